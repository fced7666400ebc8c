"""The manners. Nothing here knows the database or our spider, so it works in any Scrapy project."""
