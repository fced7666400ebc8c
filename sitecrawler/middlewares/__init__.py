"""The manners. Nothing here knows the database, so it works in any Scrapy project."""
