"""Running the product as a user does, and reading what it leaves behind."""

import gzip
import json
import os
import signal
import socket
import sqlite3
import subprocess
import sys
import time
from base64 import b64encode
from contextlib import closing, suppress
from pathlib import Path

from warcio.archiveiterator import ArchiveIterator

from tests import forkserver

ROOT = Path(__file__).parent.parent


def clean_environment(**more):
    kept = {name: value for name, value in os.environ.items() if not name.lower().endswith("_proxy")}
    kept.pop("SITECRAWLER_DATA_DIR", None)
    return {**kept, "PYTHONPATH": str(ROOT), **{name: str(value) for name, value in more.items()}}


def wait_until(condition, seconds=60, pause=0.02):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "the condition never came true"
        time.sleep(pause)
    return found


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def is_listening(port, address="127.0.0.1"):
    with socket.socket() as probe:
        return probe.connect_ex((address, port)) == 0


def query(path, sql, *parameters):
    with closing(sqlite3.connect(path)) as connection, connection:
        rows = connection.execute(sql, parameters).fetchall()
    return [row[0] if len(row) == 1 else row for row in rows]


def descendants(pid):
    listing = subprocess.run(["ps", "-eo", "pid=,ppid="], capture_output=True, text=True).stdout
    pairs = [tuple(map(int, line.split())) for line in listing.splitlines()]
    found = [pid]
    for parent in found:
        found += [child for child, of in pairs if of == parent]
    return found[1:]


def is_alive(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, text=True).stdout.strip()
    return bool(state) and not state.startswith("Z")


def path_of(url):
    return "/" + "".join(url.split("/", 3)[3:])


def lines_with(text, log):
    return [line for line in log.splitlines() if text in line]


def spellings(secret):
    """As it is, in hex, and in base64 at each of the three offsets that it can have in a longer text."""
    raw = secret.encode()
    shifted = (b64encode(bytes(shift) + raw)[(shift * 4 + 2) // 3 : (shift + len(raw)) * 4 // 3] for shift in range(3))
    return [raw, raw.hex().encode(), *shifted]


def _checked(done, status, traceback):
    assert done.returncode == status, done.stderr
    assert ("Traceback" in done.stderr) == traceback, done.stderr
    return done


class Crawls:
    """Crawls into one database. `crawl(seed, name=value)` is `scrapy crawl site -a seed=... -a name=value`."""

    def __init__(self, folder):
        self.folder = folder
        self.db = folder / "site.db"
        self.environment = clean_environment(
            SCRAPY_SETTINGS_MODULE="sitecrawler.settings", XDG_CACHE_HOME=f"{folder}-cache"
        )
        self.forks = True  # False gives each command a new interpreter, with its real start and exit
        self._started = []

    def start(self, seed, *options, before=None, **arguments):
        return self.spawn(self._command(seed, *options, **arguments), preexec_fn=before)

    def _command(self, seed, *options, spider="site", **arguments):
        arguments = {"seed": getattr(seed, "url", seed), "db": self.db, "delay": 0, **arguments}
        verb = "runspider" if spider.endswith(".py") else "crawl"
        command = [sys.executable, "-m", "scrapy", verb, spider, *map(str, options)]
        for name, value in arguments.items():
            command += ["-a", f"{name}={value}"] if value is not None else []
        return command

    def spawn(self, command, **more):
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        more = {"cwd": self.folder, "env": self.environment, **pipes, **more}
        self._started.append(subprocess.Popen(list(map(str, command)), start_new_session=True, **more))
        return self._started[-1]

    def finish(self, process, status=0, traceback=False):
        out, err = process.communicate(timeout=forkserver.TIMEOUT)
        return _checked(subprocess.CompletedProcess(process.args, process.returncode, out, err), status, traceback)

    def __call__(self, seed, *options, status=0, traceback=False, before=None, **arguments):
        """Returns what it wrote to stderr."""
        return self._complete(self._command(seed, *options, **arguments), status, traceback, before).stderr

    def run(self, program, *arguments, status=0):
        """Any command of `scrapy` or `sitecrawler`."""
        return self._complete([sys.executable, "-m", program, *map(str, arguments)], status)

    def _complete(self, command, status, traceback=False, before=None):
        has_own_modules = self.environment.get("PYTHONPATH") != str(ROOT)  # they may have to load first
        if before or has_own_modules or not self.forks:
            return self.finish(self.spawn(command, preexec_fn=before), status, traceback)
        environment = {name: str(value) for name, value in self.environment.items()}
        return _checked(forkserver.run(command, self.folder, environment), status, traceback)

    def ask(self, command, *arguments, status=0):
        """Runs `sitecrawler COMMAND DB ...`, and returns what it printed: its stderr, if it is to fail."""
        done = self.run("sitecrawler", command, self.db, *arguments, status=status)
        return done.stdout or done.stderr

    def json(self, command, *arguments, status=0):
        return json.loads(self.ask(command, *arguments, "--json", status=status))

    def sql(self, sql, *parameters):
        return query(self.db, sql, *parameters)

    def urls(self, columns="state", where="kind = 'page'", view="urls"):
        """Columns by path."""
        rows = self.sql(f"SELECT url, {columns} FROM {view} WHERE {where}")
        return {path_of(url): rest[0] if len(rest) == 1 else tuple(rest) for url, *rest in rows}

    def pages(self, columns="title"):
        return self.urls(columns, "1", "pages")

    def fields(self):
        return {path: text and json.loads(text) for path, text in self.pages("fields").items()}

    def items(self, name="out.jsonl"):
        return [json.loads(line) for line in (self.folder / name).read_text().splitlines()]

    def archived(self):
        """The paths that have a response in the WARC files of warc="warc"."""
        found = set()
        for path in self.folder.glob("warc/*.warc.gz"):
            with path.open("rb") as file:
                responses = (record for record in ArchiveIterator(file) if record.rec_type == "response")
                found |= {path_of(record.rec_headers["WARC-Target-URI"]) for record in responses}
        return found

    def changes(self):
        return self.urls("change", "run = (SELECT max(id) FROM runs)", "changes")

    def holders(self, secret, log=""):
        """The names of the files in the folder that hold it in any spelling, unpacked, and "log" if that does."""
        found = {"log": log.encode()}
        for path in filter(Path.is_file, self.folder.rglob("*")):
            data = path.read_bytes()
            found[str(path.relative_to(self.folder))] = gzip.decompress(data) if data[:2] == b"\x1f\x8b" else data
        return {name for name, data in found.items() if any(form in data for form in spellings(secret))}

    @property
    def outcomes(self):
        return self.sql("SELECT outcome FROM runs ORDER BY id")

    def age(self, seconds):
        """Make everything stored that much older, as if the time had passed."""
        times = {
            "resources": "ready_at due_at fetched_at good_at changed_at first_seen dated_at",
            "sites": "not_before last_start",
            "run_log": "started_at alive_at finished_at",
            "seedings": "worked_at unwell_since",
            "fetch_log": "at",
            "change_log": "at",
        }
        for table, names in times.items():
            columns = set(names.split()) & set(self.sql("SELECT name FROM pragma_table_info(?)", table))
            if columns:
                self.sql(f"UPDATE {table} SET " + ", ".join(f"{name} = {name} - ?1" for name in columns), seconds)
        if self.sql("SELECT 1 FROM sqlite_master WHERE name = 'families'"):
            older = "json_set(record, '$.left_at', json_extract(record, '$.left_at') - ?)"
            self.sql(f"UPDATE families SET record = {older}", seconds)

    def multiply_pages(self, count):
        """Add this many empty pages, far quicker than a crawl would."""
        self.sql(
            "WITH n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < ?) INSERT INTO resources (url, fetch_url,"
            " site, kind, state, status, depth, followed, provenance, priority, first_seen, first_run, state_run)"
            " SELECT url || '/copy/' || i, url || '/copy/' || i, site, kind, state, 200, 1, 1, 1, 3, 0, 1, 1"
            " FROM n, resources WHERE id = 1",
            count,
        )
        copies = "FROM resources WHERE url LIKE '%/copy/%'"
        self.sql(
            f"INSERT INTO contents (id, revision, added_run, text_run, canonical_run) SELECT id, id, 1, 1, 1 {copies}"
        )
        self.sql(f"INSERT INTO change_log (run, resource, change, at) SELECT 1, id, 'added', 0 {copies}")

    def close(self):
        for process in self._started:
            if process.poll() is None:
                with suppress(ProcessLookupError):
                    os.killpg(process.pid, signal.SIGKILL)
                process.communicate()
