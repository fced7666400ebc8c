"""Which sites hold pages that were fetched with a password or another secret."""

from collections.abc import Iterable
from pathlib import Path

from sitecrawler.store.database import Database
from sitecrawler.store.rights import make_private


def holds_a_secret(header_names: Iterable[str]) -> bool:
    """Whether any of these headers may be a credential. A password is sent as one too."""
    return any(name.lower().partition("-")[0] != "accept" for name in header_names)


def close_to_others(db: Database) -> None:
    """Make the database private when it is first given a secret. Its owner may open it to others after that."""
    file = str(db.path.stat().st_ino)  # a restored backup is another file
    if db.meta("made_private") != file:
        for suffix in ("", ".search", ".ledger"):
            make_private(Path(f"{db.path.resolve()}{suffix}"))
        db.set_meta("made_private", file)


def note_crawl(db: Database, site: int, run: int, has_secret: bool) -> None:
    """Mark a site as private. It is public again once each of its pages has been fetched without a secret."""
    if has_secret:
        db.execute("UPDATE sites SET private_run = ? WHERE id = ?", (run, site))
        return
    db.execute(
        "UPDATE sites SET private_run = NULL WHERE id = ?1 AND private_run IS NOT NULL AND NOT EXISTS ("
        " SELECT 1 FROM resources WHERE site = ?1 AND is_stored"
        " AND good_at <= (SELECT alive_at FROM run_log WHERE id = private_run))",
        (site,),
    )


def private_sites(db: Database) -> dict[int, str]:
    """Return the hosts, by id."""
    return dict(db.execute("SELECT id, host FROM sites WHERE private_run IS NOT NULL"))
