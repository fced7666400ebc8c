"""The formats of the file. NNN_name.sql leads from format NNN - 1 to NNN, and is never edited once it is released."""

import re
import sqlite3
from contextlib import closing
from importlib import resources

APPLICATION_ID = 0x53437277  # "SCrw"


def migrations() -> list[str]:
    files = resources.files(__name__).iterdir()
    return [file.read_text("utf-8") for file in sorted(files, key=lambda f: f.name) if file.name.endswith(".sql")]


def migrate(connection: sqlite3.Connection, version: int) -> None:
    """In one transaction, so that a kill leaves the old format or the new one."""
    scripts = migrations()
    if version < len(scripts):
        connection.executescript(
            f"BEGIN; {';'.join(scripts[version:])};"
            f" PRAGMA application_id = {APPLICATION_ID}; PRAGMA user_version = {len(scripts)}; COMMIT"
        )


def show_as_current(connection: sqlite3.Connection, version: int) -> None:
    """For a reader, which may not migrate. Temporary views stand in for what is missing, with nulls."""
    scripts = migrations()
    if version == len(scripts):
        return
    old_names = {new: old for old, new in re.findall(r"RENAME COLUMN (\w+) TO (\w+)", "".join(scripts[version:]))}
    connection.execute("PRAGMA temp_store = MEMORY")
    with closing(sqlite3.connect(":memory:")) as current:
        migrate(current, 0)
        for (table,) in current.execute("SELECT name FROM sqlite_master WHERE type = 'table'"):
            wanted, present = _columns(current, table), _columns(connection, table)
            if wanted != present:
                sources = (old_names.get(name, name) if name not in present else name for name in wanted)
                values = ", ".join(name if name in present else "NULL" for name in sources)
                rows = f"FROM main.{table}" if present else "WHERE 0"
                connection.execute(f"CREATE TEMP VIEW {table} ({', '.join(wanted)}) AS SELECT {values} {rows}")
        for (sql,) in current.execute("SELECT sql FROM sqlite_master WHERE type = 'view'"):
            connection.execute(sql.replace("CREATE VIEW", "CREATE TEMP VIEW", 1))


def _columns(connection: sqlite3.Connection, table: str) -> list[str]:
    return [name for (name,) in connection.execute("SELECT name FROM pragma_table_info(?, 'main')", (table,))]
