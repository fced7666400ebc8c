"""The formats of the file. NNN_name.sql leads from format NNN - 1 to NNN, and is never edited once it is released."""

import sqlite3
from importlib import resources

APPLICATION_ID = 0x53437277  # "SCrw"


def migrations() -> list[str]:
    files = resources.files(__name__).iterdir()
    return [file.read_text("utf-8") for file in sorted(files, key=lambda f: f.name) if file.name.endswith(".sql")]


def migrate(connection: sqlite3.Connection, version: int) -> None:
    """Convert a file in one transaction, so that a kill leaves the old format or the new one."""
    scripts = migrations()
    if version < len(scripts):
        connection.executescript(
            f"BEGIN; {';'.join(scripts[version:])};"
            f" PRAGMA application_id = {APPLICATION_ID}; PRAGMA user_version = {len(scripts)}; COMMIT"
        )
