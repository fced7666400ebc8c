"""A released path. The middleware itself is in directives.py."""

from sitecrawler.middlewares.directives import DirectivesSpiderMiddleware

__all__ = ["DirectivesSpiderMiddleware"]
