from collections.abc import Iterator, Sequence
from pathlib import Path

import click

from sitecrawler import forget as takedowns
from sitecrawler.cli.options import F, database_argument
from sitecrawler.cli.output import say
from sitecrawler.fleet.sealing import refuse_a_fleets_file
from sitecrawler.store import forgotten
from sitecrawler.store.readers import open_for_reading
from sitecrawler.units import counted, format_time
from sitecrawler.urls import readable

_MOST_NAMED = 10


def forget_options(command: F) -> F:
    for decorate in (
        click.option("--undo", is_flag=True, help="Let later crawls fetch these targets again."),
        click.option("--list", "lists", is_flag=True, help="Show what has been forgotten."),
        click.option("--dry-run", is_flag=True, help="Only say what would be erased."),
        click.argument("targets", metavar="TARGET...", nargs=-1),
    ):
        command = decorate(command)
    return command


@click.command()
@database_argument
@forget_options
def forget(path: Path, targets: tuple[str, ...], dry_run: bool, lists: bool, undo: bool) -> None:
    """Erase what is stored from a host, a URL or a prefix that ends in *, and never ask for it again."""
    if lists == bool(targets):
        raise click.UsageError("--list takes no target" if lists else "give a host, a URL or a prefix that ends in *")
    if not (dry_run or lists):
        refuse_a_fleets_file(path, "use `sitecrawler fleet forget`")
    for line in carry_out(path, targets, dry_run, lists, undo):
        say(readable(line))


def carry_out(path: Path, targets: Sequence[str], dry_run: bool, lists: bool, undo: bool) -> list[str]:
    """Forget, list or undo, and return the lines that say what was done."""
    if dry_run + lists + undo > 1:
        raise click.UsageError("give only one of --dry-run, --list and --undo")
    if lists:
        with open_for_reading(path) as db:
            return [f"{format_time(at)}  {target}" for target, at in forgotten.targets(db).items()]
    if undo:
        return [
            f"{target} is still kept out by {wider}" if wider else f"{target} may be fetched again by the next crawl"
            for target, wider in takedowns.undo(path, targets).items()
        ]
    return list(_account((takedowns.plan if dry_run else takedowns.forget)(path, targets), dry_run))


def _account(takedown: takedowns.Takedown, is_dry: bool) -> Iterator[str]:
    copies = [extent.target for extent in takedown.extents if extent.copy_of]
    for target, ids, pages, versions, links, _ in (extent for extent in takedown.extents if not extent.copy_of):
        kind = "host" if target.is_whole_host else "prefix" if target.is_prefix else "URL"
        amounts = f"{counted(pages, 'page')}, {counted(versions, 'earlier version')} and {counted(links, 'link')}"
        erased = f"{'would erase' if is_dry else 'erased'} {amounts}" if ids else "nothing is stored from there"
        yield f"The {kind} {target}: {erased}. No later crawl {'would' if is_dry else 'will'} ask for it."
    for target in copies[:_MOST_NAMED]:
        yield f"Its copy {target} {'would go' if is_dry else 'went'} with it."
    if others := copies[_MOST_NAMED:]:
        yield f"So {'would' if is_dry else 'did'} {counted(len(others), 'more page')}."
    for name, pages in takedown.related_hosts.items():
        yield f"{name} still has {counted(pages, 'page')}. If that is the same owner's, name it too."
    for url in takedown.other_addresses[:_MOST_NAMED]:
        yield f"The same page may still be stored as {url}. To erase it, name it too."
    if more := takedown.other_addresses[_MOST_NAMED:]:
        yield f"The same goes for {counted(len(more), 'more page')}."
    archives = f"the WARC files in {', '.join(takedown.warc_folders)}" if takedown.warc_folders else "WARC files"
    yield f"This does not reach {archives}, exports, reports, backups or Scrapy's HTTP cache."
