import time
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path

import click

from sitecrawler.cli.options import json_option
from sitecrawler.cli.output import say, say_json
from sitecrawler.exceptions import BadArgument, DatabaseError
from sitecrawler.health.sites import SiteHealth
from sitecrawler.health.sites import health as health_of
from sitecrawler.health.standing import HealthState
from sitecrawler.params.types import positive_duration
from sitecrawler.store.database import databases_in
from sitecrawler.store.readers import open_for_reading

_COLORS = {HealthState.FAILING: "red", HealthState.WAITING: "yellow"}


@click.command()
@click.argument("paths", metavar="DB...", nargs=-1, required=True, type=click.Path(path_type=Path))
@click.option(
    "--max-age", default="8d", metavar="TIME", help="A site fails if it was not crawled for so long. [default: 8d]"
)
@json_option
def health(paths: tuple[Path, ...], max_age: str, as_json: bool) -> int:
    """Which sites are failing, since when and why. Exits with 3 if one is. DB may be a folder of databases."""
    try:
        seconds = positive_duration(max_age)
    except ValueError as error:
        raise BadArgument(f"bad --max-age {max_age!r}: {error}") from None
    files = databases_in(paths)
    sites = sorted(_sites(files, seconds), key=lambda site: (list(HealthState).index(site.state), site.host or ""))
    if as_json:
        say_json([asdict(site) for site in sites])
    else:
        _show(sites)
    return 3 if any(site.state == HealthState.FAILING for site in sites) else 0


def _sites(files: list[Path], max_age: float) -> Iterator[SiteHealth]:
    """Yield the sites of these files. A bad file among many counts as a failing site, and hides no other."""
    for file in files:
        try:
            with open_for_reading(file) as db:
                found = health_of(db, time.time(), max_age)
        except DatabaseError as error:
            if len(files) == 1:
                raise
            found = [SiteHealth(None, HealthState.FAILING, str(error), None, 0, None, str(file))]
        yield from found


def _show(sites: list[SiteHealth]) -> None:
    width = max([len("Host"), *(len(site.host or "") for site in sites)])
    line = f"{{:<{width}}}  {{:<7}}  {{:>9}}  {{:<17}}  {{:<17}}  {{}}".format
    say(line("Host", "State", "Pages", "Last success", "Failing since", "Cause"), bold=True)
    for site in sites:
        times = _to_the_minute(site.last_success) or "never", _to_the_minute(site.since)
        cells = site.host or "?", site.state, f"{site.pages:,}", *times, site.cause or ""
        say(line(*cells).rstrip(), _COLORS.get(site.state))


def _to_the_minute(moment: str | None) -> str:
    return moment[:16].replace("T", " ") + "Z" if moment else ""
