"""Families of URLs."""
