"""Politeness. Nothing here knows the database, and what addon.py installs works in any Scrapy project."""
