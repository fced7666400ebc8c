"""Stored pages."""
