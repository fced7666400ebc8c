"""One cause is one entry, however many pages show it."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import takewhile
from typing import NamedTuple

from sitecrawler.audit.findings import UNDER_ANOTHER_CANONICAL, Check, Finding
from sitecrawler.families.views import plain_address
from sitecrawler.units import counted
from sitecrawler.urls import readable

SEVERITIES = ("error", "warning", "notice")
OF_DEAD_ADDRESSES = (Check.BROKEN_LINK, Check.BROKEN_ASSET)  # their subject, if any, is a missing folder

_OF_COPIES = (Check.DUPLICATE, Check.NEAR_DUPLICATE, Check.CANONICAL)
_FEWEST_MIRRORED = 3  # pages that two folders share
_FEWEST_VIEWS = 3
_FEWEST_IN_FURNITURE = 3
_FEWEST_UNPLACED = 10  # pages that name one asset, whose place in them we don't know
_FOLDERS_NAMED = 12


class Cause(NamedTuple):
    """The findings that one fix removes."""

    check: Check
    subject: str | None  # what they share, such as the dead address; None if it is only the kind of fault
    detail: str
    findings: list[Finding]
    in_template: bool = False  # it lies in the furniture that these pages share
    extent: str = ""  # the end of `detail` that tells how much of a missing folder is linked


def causes_of(findings: Iterable[Finding]) -> list[Cause]:
    """Group findings into causes, the worst first, and then by how much a fix removes."""
    by_check: dict[Check, list[Finding]] = defaultdict(list)
    for finding in findings:
        by_check[finding.check].append(finding)
    causes: list[Cause] = []
    for check, some in by_check.items():
        if check in _OF_COPIES:
            views, some = _views(check, some)
            mirrors, some = _mirrors(check, some)
            causes += [*views, *mirrors]
        causes += _by_subject(check, some)
    return sorted(causes, key=lambda cause: (SEVERITIES.index(cause.check.severity), -len(cause.findings)))


def _by_subject(check: Check, findings: list[Finding]) -> Iterator[Cause]:
    groups: dict[str | None, list[Finding]] = defaultdict(list)
    for finding in findings:
        groups[finding.subject or finding.target].append(finding)
    for subject, group in groups.items():
        for some in _by_source(check, group):
            details = Counter(finding.detail for finding in some)
            detail = details.most_common(1)[0][0] + (", and the like" if len(details) > 1 else "")
            extent = ""
            if check in OF_DEAD_ADDRESSES and some[0].subject:
                extent = f" for all {counted(len({one.target for one in some}), 'linked file')} of this folder"
            yield Cause(check, subject, detail + extent, some, _is_in_template(check, some), extent)


def _by_source(check: Check, findings: list[Finding]) -> list[list[Finding]]:
    """Split findings by the text that holds them, since the same slip in two pages' own texts takes two fixes."""
    if _is_in_template(check, findings):
        return [findings]
    parts: dict[bytes | None, list[Finding]] = defaultdict(list)
    for finding in findings:
        parts[finding.text_digest].append(finding)
    return list(parts.values())


def _is_in_template(check: Check, findings: list[Finding]) -> bool:
    places = Counter(finding.in_furniture for finding in findings)
    is_of_markup = check in (Check.BROKEN_ASSET, Check.BROKEN_FRAGMENT, Check.MIXED_CONTENT, Check.MISSING_ALT)
    if is_of_markup and len({_name(one.url) for one in findings if one.in_furniture is None}) >= _FEWEST_UNPLACED:
        return True
    return places[True] >= max(_FEWEST_IN_FURNITURE, len(findings) / 2)


def _name(url: str) -> str:
    """Return the last name in a page's path. Its translations and mirrors share that, and its faults too."""
    return url.removesuffix("/index.html").rstrip("/").rpartition("/")[2]


def _views(check: Check, findings: list[Finding]) -> tuple[list[Cause], list[Finding]]:
    """Return a cause for each page whose views repeat one another, as a list's orders do, and the other findings."""
    pages = [plain_address(one.url) if "?" in one.url and _is_of_a_copy(one) else None for one in findings]
    counts = Counter(pages)
    groups: dict[str, list[Finding]] = defaultdict(list)
    others: list[Finding] = []
    for finding, page in zip(findings, pages, strict=True):
        (groups[page] if page and counts[page] >= _FEWEST_VIEWS else others).append(finding)
    detail = "one canonical in its template would cover these views of the page"
    return [Cause(check, page, detail, some) for page, some in groups.items()], others


def _mirrors(check: Check, findings: list[Finding]) -> tuple[list[Cause], list[Finding]]:
    """Return a cause for each set of folders with the same pages under the same names, and the other findings."""
    pairs = [_folders(one.url, one.target or "") if _is_of_a_copy(one) else None for one in findings]
    sets: dict[str, set[str]] = {}
    for pair, count in Counter(pairs).items():
        if pair and count >= _FEWEST_MIRRORED:
            smaller, larger = sorted((sets.setdefault(folder, {folder}) for folder in pair), key=len)
            larger |= smaller
            sets.update(dict.fromkeys(smaller, larger))
    groups: dict[int, list[tuple[Finding, str]]] = defaultdict(list)
    others = []
    for finding, pair in zip(findings, pairs, strict=True):
        if pair and pair[1] in sets.get(pair[0], ()):
            groups[id(sets[pair[0]])].append((finding, pair[1]))
        else:
            others.append(finding)
    causes = []
    for group in groups.values():
        original = Counter(folder for _, folder in group).most_common(1)[0][0]
        detail = _mirror_detail(check, original, sorted(sets[original] - {original}))
        causes.append(Cause(check, original, detail, [finding for finding, _ in group]))
    return causes, others


def _is_of_a_copy(finding: Finding) -> bool:
    return finding.check is not Check.CANONICAL or finding.detail == UNDER_ANOTHER_CANONICAL


def _folders(url: str, other: str) -> tuple[str, str] | None:
    """Return both URLs without the end that they share, or None if they share none."""
    ours, theirs = url.split("/"), other.split("/")
    shared = sum(takewhile(bool, map(str.__eq__, ours[:2:-1], theirs[:2:-1])))  # the host is never shared
    return ("/".join(ours[:-shared]) + "/", "/".join(theirs[:-shared]) + "/") if shared else None


def _mirror_detail(check: Check, original: str, mirrors: list[str]) -> str:
    origin = "/".join(original.split("/")[:3])
    names = [readable(one.removeprefix(origin) if one.startswith(f"{origin}/") else one) for one in mirrors]
    more = f" and {len(names) - _FOLDERS_NAMED:,} more" if len(names) > _FOLDERS_NAMED else ""
    same = "nearly the same" if check is Check.NEAR_DUPLICATE else "the same"
    return f"{same} pages are under {', '.join(names[:_FOLDERS_NAMED])}{more}"
