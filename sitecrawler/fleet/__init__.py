"""Many sites on many machines. Needs the extra `fleet`, and is imported only when asked for."""
