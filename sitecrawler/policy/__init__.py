"""Pure decisions: no Scrapy, no SQL and no clock."""
