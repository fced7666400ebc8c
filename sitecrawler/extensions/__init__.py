"""A run, and what watches it. All are switched off for other spiders."""
