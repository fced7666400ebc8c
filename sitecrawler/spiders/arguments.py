"""From -a arguments, a subclass's attributes and Scrapy's settings to one run's parameters."""

import inspect
import re
from collections.abc import Mapping
from hashlib import sha256
from pathlib import Path
from typing import Any

from scrapy import Spider
from scrapy.settings import BaseSettings
from scrapy.utils.python import global_object_name, to_unicode

from sitecrawler.download.options import SETTING_NAMES, arguments_in, is_set
from sitecrawler.exceptions import BadArgument
from sitecrawler.frontier import Orders
from sitecrawler.pages.reading import Reading
from sitecrawler.params import ARGUMENTS, Params, check_names, parse_argument
from sitecrawler.params.mode import Mode
from sitecrawler.params.seeds import parse_seed
from sitecrawler.policy.credentials import headers_by_origin

_FROM_SCRAPYD = ("_job", "_version")
_CREDENTIALS = re.compile(r"^(?!Proxy-).*(?:Cookie|Auth|Key|Token|Secret|Session|Passw)", re.IGNORECASE)


def split(cls: type[Spider], base: type[Spider], given: Mapping[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
    """Separate our arguments from those that are the subclass's own. Any other is refused."""
    own = set(_FROM_SCRAPYD)
    for subclass in cls.__mro__:
        if not issubclass(base, subclass):
            attributes = {name for name, value in vars(subclass).items() if not callable(value)}
            own |= (attributes | set(inspect.get_annotations(subclass))) - set(dir(base))
            if "__init__" in vars(subclass):
                parameters = list(inspect.signature(vars(subclass)["__init__"]).parameters.values())[1:]
                own |= {one.name for one in parameters if one.kind not in (one.VAR_POSITIONAL, one.VAR_KEYWORD)}
    check_names(given, own)
    ours = {name: value for name, value in given.items() if name in ARGUMENTS}
    return ours, {name: value for name, value in given.items() if name in own}


def params_of(spider: Spider, given: Mapping[str, Any]) -> Params:
    """Parse the run's arguments. One that is given wins over the spider's attribute, and that over a setting."""
    settings = spider.settings
    raw: dict[str, Any] = arguments_in(settings)
    if settings.getint("DEPTH_LIMIT"):
        raw["max_depth"] = settings["DEPTH_LIMIT"]
    if is_set(settings, "CONCURRENT_REQUESTS_PER_DOMAIN"):
        raw["concurrency"] = max(1, settings.getint("CONCURRENT_REQUESTS_PER_DOMAIN"))
    if spider.start_urls and "seeds" not in given:
        raw["seed"] = spider.start_urls
    for name in ARGUMENTS:
        if (value := getattr(spider, name, None)) is not None and not callable(value):
            raw[name] = value
    raw = {name: _as_text(value) for name, value in {**raw, **given}.items()}
    if (floor := settings.getfloat("DOWNLOAD_DELAY")) > parse_argument("delay", raw.get("delay")):
        raw["delay"] = f"{floor:f}"
    return Params.parse(raw, least_delay=floor)


def _as_text(value: Any) -> str | None:
    if isinstance(value, list | tuple):
        return "\n".join(map(str, value))
    return None if value is None else str(value)


def configure_middlewares(settings: BaseSettings, params: Params) -> None:
    """Turn arguments into the settings that the middlewares read. They get each host's delay from the run."""
    values = {key: getattr(params, name) for name, key in SETTING_NAMES.items()}
    values["SITECRAWLER_MAX_WAIT"] = f"{min(params.max_wait, params.max_time or params.max_wait):f}"
    values["ROBOTSTXT_OBEY"] = params.robots == "obey"
    values["CONCURRENT_REQUESTS_PER_DOMAIN"] = params.concurrency
    settings.setdict(values, "cmdline")


def take_credentials(settings: BaseSettings, params: Params) -> dict[str, dict[str, str]]:
    """Return the secret headers by origin, and take them out of DEFAULT_REQUEST_HEADERS, which go to every host."""
    defaults, headers = settings.getdict("DEFAULT_REQUEST_HEADERS"), {}
    for key in list(defaults):
        if _CREDENTIALS.search(name := to_unicode(key).title()) and (value := defaults.pop(key)):
            headers[name] = "; ".join(map(to_unicode, value if isinstance(value, list) else [value]))
    settings.set("DEFAULT_REQUEST_HEADERS", defaults, "cmdline")
    return headers_by_origin(((seed.url, seed.authorization) for seed in params.all_seeds), headers | params.headers)


def orders_of(
    spider: Spider, params: Params, own: Mapping[str, Any], headers: Mapping[str, Mapping[str, str]]
) -> Orders:
    settings = spider.settings
    names = {origin: list(its_headers) for origin, its_headers in headers.items()}
    return Orders(
        params, _reading_of(spider, params, own), _mode_of(settings), names, settings.getdict("DOWNLOAD_SLOTS")
    )


def _mode_of(settings: BaseSettings) -> Mode:
    """Read the settings by which our own commands steer a crawl in another process."""
    try:
        refetch = tuple(parse_seed(url).url for url in str(settings["SITECRAWLER_REFETCH"] or "").split())
    except ValueError as error:
        raise BadArgument(f"bad SITECRAWLER_REFETCH: {error}") from None
    listing = settings["SITECRAWLER_ADDRESSES"]
    return Mode(
        refetch,
        old_addresses=tuple(Path(listing).read_text("utf-8").split()) if listing else (),
        stays_on_site=settings.getbool("SITECRAWLER_ON_SITE"),
        is_continuing=settings.getbool("SITECRAWLER_CONTINUING"),
        after_crash=settings.getbool("SITECRAWLER_AFTER_CRASH"),
    )


def _reading_of(spider: Spider, params: Params, own: Mapping[str, Any]) -> Reading:
    """Say how this run reads pages, less what each site may have of its own."""
    components = (type(spider), *spider.settings.getdict("ITEM_PIPELINES"))
    paths = (one if isinstance(one, str) else global_object_name(one) for one in components)
    arguments = sorted(f"{name}={value}" for name, value in own.items() if name not in _FROM_SCRAPYD)
    theirs = [*(path for path in paths if not path.startswith("sitecrawler.")), *arguments]
    return Reading(
        cap=[params.max_bytes, params.max_pdf_bytes],
        agent=params.agent,
        assets="assets" in params.check,
        directives=params.directives,
        headers=sorted(params.headers) or None,
        # An argument may be a password, so the digest is too short to confirm a guess.
        components=sha256(repr(theirs).encode()).hexdigest()[:4] if theirs else None,
    )
