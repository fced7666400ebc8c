"""The stored copies of robots.txt, and the rules that this run has read."""

from sitecrawler.params import Params
from sitecrawler.policy.robots import Robots, RobotsFile
from sitecrawler.store.database import Database
from sitecrawler.store.runs import RunLog
from sitecrawler.urls import WEB_SCHEMES, origin_of


class RobotsFiles:
    """Keeps the table `robots_files`."""

    def __init__(self, db: Database, run: RunLog, params: Params) -> None:
        self._db, self._run = db, run
        self._agent, self._is_obeyed = params.agent, params.robots == "obey"
        self.by_origin: dict[str, Robots] = {}

    def allow(self, fetch_url: str) -> bool | None:
        """Whether robots.txt allows a URL, or None until this run has read that of its origin."""
        if not self._is_obeyed:
            return True
        rules = self.by_origin.get(origin_of(fetch_url))
        return rules.allows(fetch_url) if rules else None

    def saved(self, origin: str) -> RobotsFile | None:
        saved = self._db.execute("SELECT body, fetched_at FROM robots_files WHERE origin = ?", (origin,)).fetchone()
        return RobotsFile(origin, *saved) if saved else None

    def last_crawl_delay(self, host: str) -> float:
        files = filter(None, (self.saved(scheme + host) for scheme in WEB_SCHEMES if self._is_obeyed))
        return max((Robots(file.body, self._agent).crawl_delay for file in files), default=0)

    def save(self, file: RobotsFile, rules: Robots) -> bool:
        """Store a file that has just been read, and return whether its origin's rows have yet to be judged by it."""
        self.by_origin[file.origin] = rules
        self._db.execute(
            "INSERT INTO robots_files (origin, fetched_at, changed_run, body) VALUES (?1, ?2, ?3, ?4)"
            " ON CONFLICT (origin) DO UPDATE SET changed_run = CASE WHEN body = ?4 THEN changed_run ELSE ?3 END,"
            " applied_for = CASE WHEN body = ?4 THEN applied_for END,"
            " previous_body = CASE WHEN body = ?4 THEN previous_body ELSE body END, fetched_at = ?2, body = ?4",
            (file.origin, file.fetched_at, self._run.id, file.body),
        )
        sql = "UPDATE robots_files SET applied_for = ?1 WHERE origin = ?2 AND applied_for IS NOT ?1"
        return self._db.execute(sql, (self._agent, file.origin)).rowcount > 0

    def previous_rules(self, origin: str) -> Robots:
        body = self._db.value("SELECT previous_body FROM robots_files WHERE origin = ?", origin)
        return Robots(body or b"", self._agent)

    def mark_unapplied(self, host: str) -> None:
        sql = "UPDATE robots_files SET applied_for = NULL WHERE origin IN ('http://' || ?1, 'https://' || ?1)"
        self._db.execute(sql, (host,))
