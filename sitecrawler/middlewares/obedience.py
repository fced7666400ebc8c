"""A released path. The middleware itself is in directives.py."""

from sitecrawler.middlewares.directives import DirectivesSpiderMiddleware, obey_directives

__all__ = ["DirectivesSpiderMiddleware", "obey_directives"]
