"""Questions about a database that was opened for reading."""
