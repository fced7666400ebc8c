import pydoc
import re

import click
import pytest

from sitecrawler.addon import MANNERS
from sitecrawler.audit.findings import Check
from sitecrawler.cli import group
from sitecrawler.codes import Outcome, Reason, State
from sitecrawler.params import ARGUMENTS
from sitecrawler.queries.tables import VIEWS
from sitecrawler.spiders.stock_settings import WITHOUT_EFFECT, WITHOUT_EFFECT_IN_OUR_HANDLER
from sitecrawler.store.database import open_for_writing
from tests.harness import ROOT

PAGES = {path: path.read_text() for path in [ROOT / "README.md", *ROOT.glob("docs/*.md")]}
REFERENCE = PAGES[ROOT / "docs/reference.md"]
SOURCE = "\n".join(path.read_text() for path in ROOT.glob("sitecrawler/**/*.py"))
BETWEEN_WORKER_AND_CHILD = {"SITECRAWLER_AFTER_CRASH", "SITECRAWLER_CONTINUING", "SITECRAWLER_FLEET_"}
BETWEEN_WORKER_AND_CHILD |= {"SITECRAWLER_ADDRESSES", "SITECRAWLER_ON_SITE"}  # from `audit` to its crawls


def table(heading, page=REFERENCE):
    section = page.partition(f"\n## {heading}\n")[2].partition("\n## ")[0]
    return dict(re.findall(r"^\| `([^`]+)` \|(.*)", section, re.MULTILINE))


def test_arguments_and_their_defaults():
    rows = table("Arguments")
    assert set(rows) == set(ARGUMENTS)
    for name, argument in ARGUMENTS.items():
        assert not argument.default or rows[name].startswith(f" `{argument.default}` |")


def test_settings():
    used = set(re.findall(r"SITECRAWLER_[A-Z_]+", SOURCE)) - BETWEEN_WORKER_AND_CHILD
    assert used - set(table("Settings")) <= {"SITECRAWLER_FLEET_DATABASE"}


def test_views_and_their_columns(tmp_path):
    db = open_for_writing(tmp_path / "new.db")
    views = db.column("SELECT name FROM sqlite_master WHERE type = 'view' AND name != 'stored_pages'")
    columns = {view: db.column("SELECT name FROM pragma_table_info(?)", view) for view in views}
    db.close()
    assert {view: re.findall(r"`(\w+)`", row.split("|")[1]) for view, row in table("Views").items()} == columns
    assert set(VIEWS) == set(views)


def test_codes():
    assert set(table("Reason codes")) == set(Reason)
    assert all(f"`{word}`" in REFERENCE for word in (*State, *Outcome))
    severities = {code: row.split()[0] for code, row in table("Checks", PAGES[ROOT / "docs/audit-checks.md"]).items()}
    assert severities == {check: check.severity for check in Check}


def test_exit_statuses():
    used = re.findall(r"(?:exit_status = |_STATUS = |sys\.exit\(|Outcome\.\w+: )(\d+)", SOURCE)
    assert {"0", *used} == set(table("Exit statuses"))


def commands(parent=group, name="sitecrawler"):
    for word, command in parent.commands.items():
        yield from (
            commands(command, f"{name} {word}") if isinstance(command, click.Group) else [(f"{name} {word}", command)]
        )


@pytest.mark.parametrize(("name", "command"), list(commands()))
def test_commands_and_their_options(name, command):
    manual = " ".join("".join(PAGES.values()).split())
    assert name in manual
    for option in command.params:
        if isinstance(option, click.Option) and option.name not in ARGUMENTS:
            assert any(re.search(rf"[` ]{spelling}\b", manual) for spelling in option.opts), option.opts


RELEASED_PATHS = """
addon.Addon commands exporters.TextCsvItemExporter handler.HttpHandler logs.QuietFormatter
middlewares.addresses.PrivateAddressMiddleware middlewares.auth.SeedAuthMiddleware middlewares.fairqueue.FairQueue
middlewares.directives.DirectivesSpiderMiddleware middlewares.pace.PaceMiddleware
middlewares.retryafter.RetryAfterMiddleware middlewares.robotsmeta.RobotsMetaMiddleware
middlewares.robotstxt.RobotsTxtMiddleware middlewares.sizecap.SizeCapMiddleware
middlewares.useragent.UserAgentMiddleware pipelines.DatabasePipeline extensions.progress.Progress
scheduler.DatabaseScheduler settings spiders spiders.site.SiteSpider
"""


def test_dotted_paths():
    listed = set(table("Dotted paths"))
    in_settings = re.findall(r'"(sitecrawler\.[\w.]+)"', (ROOT / "sitecrawler/settings.py").read_text())
    assert {*in_settings, *MANNERS, *(f"sitecrawler.{path}" for path in RELEASED_PATHS.split())} <= listed
    assert all(map(pydoc.locate, listed))


def test_settings_without_effect():
    page = PAGES[ROOT / "docs/extending.md"]
    for beginnings in (*WITHOUT_EFFECT, WITHOUT_EFFECT_IN_OUR_HANDLER):
        assert all(f"`{beginning}" in page for beginning in beginnings), beginnings
