"""What a site or the user asks of us, as pure rules: no Scrapy, no SQL and no clock."""
