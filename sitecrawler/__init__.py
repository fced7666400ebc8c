"""A polite crawler that keeps one SQLite file that knows a site."""

__version__ = "1.0.0"
