"""Endless, repetitive and costly corners of a site. Pure decisions, like those in policy/."""
