"""Scrapy's commands that run a spider, with exit statuses that cron can rely on."""
