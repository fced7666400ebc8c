"""Numbered SQL files. A released one is never edited: add the next number."""
