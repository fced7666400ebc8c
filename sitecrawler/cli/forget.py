from pathlib import Path

import click

from sitecrawler import forget as takedowns
from sitecrawler.cli.output import database_argument, say
from sitecrawler.policy.units import counted, format_time
from sitecrawler.policy.urls import readable
from sitecrawler.store import forgotten
from sitecrawler.store.database import open_for_reading


@click.command()
@database_argument
@click.argument("targets", metavar="TARGET...", nargs=-1)
@click.option("--dry-run", is_flag=True, help="Only say what would be erased.")
@click.option("--list", "lists", is_flag=True, help="Show what has been forgotten.")
@click.option("--undo", is_flag=True, help="Let later crawls fetch these targets again.")
def forget(path: Path, targets: tuple[str, ...], dry_run: bool, lists: bool, undo: bool) -> None:
    """Erase what is stored from a host, a URL or a prefix that ends in *, and never ask for it again."""
    run_forget(path, targets, dry_run, lists, undo)


def run_forget(path: Path, targets: tuple[str, ...], dry_run: bool, lists: bool, undo: bool) -> None:
    if dry_run + lists + undo > 1:
        raise click.UsageError("give only one of --dry-run, --list and --undo")
    if lists == bool(targets):
        raise click.UsageError("--list takes no target" if lists else "give a host, a URL or a prefix that ends in *")
    if lists:
        with open_for_reading(path) as db:
            for target, at in forgotten.targets(db).items():
                say(f"{format_time(at)}  {readable(str(target))}")
    elif undo:
        for target, wider in takedowns.undo(path, targets).items():
            then = f"is still kept out by {wider}" if wider else "may be fetched again by the next crawl"
            say(readable(f"{target} {then}"))
    else:
        _show((takedowns.plan if dry_run else takedowns.forget)(path, targets), dry_run)


def _show(takedown: takedowns.Takedown, is_dry: bool) -> None:
    for target, ids, pages, versions, links in takedown.extents:
        kind = "host" if target.is_whole_host else "prefix" if target.is_prefix else "URL"
        amounts = f"{counted(pages, 'page')}, {counted(versions, 'earlier version')} and {counted(links, 'link')}"
        erased = f"{'would erase' if is_dry else 'erased'} {amounts}" if ids else "nothing is stored from there"
        say(f"The {kind} {readable(str(target))}: {erased}. No later crawl {'would' if is_dry else 'will'} ask for it.")
    for name, pages in takedown.related_hosts.items():
        say(f"{readable(name)} still has {counted(pages, 'page')}. If that is the same owner's, name it too.", "yellow")
    archives = f"the WARC files in {', '.join(takedown.warc_folders)}" if takedown.warc_folders else "WARC files"
    say(f"This does not reach {archives}, exports, reports, backups or Scrapy's HTTP cache.")
