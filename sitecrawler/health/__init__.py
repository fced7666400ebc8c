"""How each host is doing."""
