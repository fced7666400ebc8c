"""A released path. The extension itself is in extensions/."""

from sitecrawler.extensions.progress import Progress

__all__ = ["Progress"]
