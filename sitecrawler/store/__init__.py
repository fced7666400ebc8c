"""The SQLite file itself: opening, migrating and locking it, and committing to it."""
