"""A real PostgreSQL on loopback, and a fleet that uses it."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import psycopg
from psycopg.rows import dict_row

from tests.harness import free_port, wait_until

PASSWORD = "s3cret-pw"


def find_postgres():
    found = [*sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb")), shutil.which("initdb")]
    return next((Path(path).parent for path in found if path), None)


class Postgres:
    def __init__(self, programs):
        self._programs, self._user = programs, "postgres" if os.geteuid() == 0 else None  # it won't run as root
        self._folder, self.port = Path(tempfile.mkdtemp(prefix="sitecrawler-pg-")), free_port()
        self.url = f"postgresql://fleet:{PASSWORD}@127.0.0.1:{self.port}/postgres"
        (self._folder / "password").write_text(PASSWORD)
        if self._user:
            shutil.chown(self._folder, self._user)
        self._run(
            "initdb", "data", "-U", "fleet", "-A", "scram-sha-256", "--pwfile=password", "-E", "UTF8", "--no-sync"
        )
        self.start()

    def _run(self, program, *arguments, check=True):
        command = [self._programs / program, *arguments]
        subprocess.run(command, cwd=self._folder, user=self._user, check=check, stdout=subprocess.DEVNULL)

    def start(self):
        self._run("pg_ctl", "start", "-D", "data", "-l", "log", "-o", f"-h 127.0.0.1 -p {self.port} -k ''")

    def stop(self):
        self._run("pg_ctl", "stop", "-D", "data", "-m", "immediate", check=False)

    def rows(self, sql):
        with psycopg.connect(self.url, row_factory=dict_row) as connection:
            cursor = connection.execute(sql)
            return cursor.fetchall() if cursor.description else []

    def close(self):
        self.stop()
        shutil.rmtree(self._folder)


class Fleet:
    def __init__(self, crawls, postgres, store=None):
        self._crawls, self.postgres, self.store = crawls, postgres, store or crawls.folder / "store"
        self.scratch = crawls.folder / "scratch"
        self.scratch.mkdir()
        self.logs = []
        settings = {"SITECRAWLER_FLEET_DATABASE": postgres.url, "SITECRAWLER_FLEET_STORE": str(self.store)}
        crawls.environment |= {**settings, "TMPDIR": str(self.scratch)}

    def _start(self, *arguments, **more):
        return self._crawls.spawn([sys.executable, "-m", "sitecrawler", "fleet", *arguments], **more)

    def __call__(self, *arguments, status=0):
        done = self._crawls.finish(self._start(*arguments), status)
        return done.stderr if status else done.stdout

    def worker(self, *options):
        self.logs.append(self._crawls.folder / f"worker{len(self.logs)}.log")
        with self.logs[-1].open("w") as log:
            return self._start("worker", *options, stderr=log)

    @property
    def log(self):
        return "".join(path.read_text() for path in self.logs)

    def status(self):
        return {site["host"]: site for site in json.loads(self("status", "--json"))}

    def sites(self):
        """The same, quickly enough to poll."""
        return {site["host"]: site for site in self.postgres.rows("SELECT * FROM sitecrawler_sites")}

    def wait_for(self, site, seconds=90, **expected):
        def matches():
            found = self.sites()[site.host]
            return found if all(found[name] == value for name, value in expected.items()) else None

        return wait_until(matches, seconds, pause=0.2)
