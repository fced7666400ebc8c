"""Keeps the spider's components in place, whatever a user's settings have replaced."""

from collections.abc import Iterable, Iterator

from scrapy import Spider
from scrapy.settings import BaseSettings
from scrapy.utils.misc import load_object
from scrapy.utils.python import global_object_name

from sitecrawler import settings as project
from sitecrawler.exceptions import BadArgument
from sitecrawler.middlewares.onsite import OnSiteMiddleware
from sitecrawler.params import Params

_COMPONENTS = ("ADDONS", "DOWNLOADER_MIDDLEWARES", "SPIDER_MIDDLEWARES", "EXTENSIONS", "ITEM_PIPELINES")
_TABLES = ("DOWNLOAD_HANDLERS", "FEED_EXPORTERS", "FEED_STORAGES")
_OF_THE_PROJECT = ("BOT_NAME", "SPIDER_MODULES", "COMMANDS_MODULE")
# Nothing that a site names may read a local file. Other spiders and `scrapy shell` keep these.
_OTHER_SCHEMES = ("file", "ftp", "s3")
# Scrapy's modules that do nothing for our own requests, and those that do nothing without their setting.
_FOR_OTHER_REQUESTS = ("offsite", "downloadtimeout", "retry", "redirect", "spidermiddlewares")
_SWITCHES = {
    "cookies": "COOKIES_ENABLED",
    "httpauth": "HTTPAUTH_USER",
    "telnet": "TELNETCONSOLE_ENABLED",
    "remote_control": "REMOTE_CONTROL_ENABLED",
}


def install(settings: BaseSettings) -> None:
    """`-s ITEM_PIPELINES=...` replaces the whole setting, and a subclass may live in another project."""
    for name, value in vars(project).items():
        if name in _COMPONENTS:
            for path, priority in value.items():
                settings.setdefault_in_component_priority_dict(name, load_object(path), priority)
        elif name in _TABLES:
            settings.set(name, {**value, **settings.getdict(name)}, settings.getpriority(name) or 0)
        elif name.isupper() and name not in _OF_THE_PROJECT:
            settings.set(name, value, "addon")
    for scheme in _OTHER_SCHEMES:
        settings["DOWNLOAD_HANDLERS"].setdefault(scheme, None)


def confine(settings: BaseSettings, params: Params, origins_with_secrets: Iterable[str]) -> None:
    """Install what keeps requests from the real site under `source`, and from other sites in an audit."""
    if settings.getbool("SITECRAWLER_ON_SITE"):
        settings.setdefault_in_component_priority_dict("DOWNLOADER_MIDDLEWARES", OnSiteMiddleware, 95)
    if params.stand_in:
        if params.stand_in.exposes(origins_with_secrets):
            raise BadArgument("bad source: a header or password for an https seed is never sent over http")
        for scheme in ("http", "https"):
            settings["DOWNLOAD_HANDLERS"].set(scheme, "sitecrawler.handler.source.SourceHandler", "cmdline")
        settings.set("HTTPCACHE_ENABLED", False, "cmdline")  # it would mix the source's answers with the real site's


def users_code(spider: Spider, *settings: str) -> Iterator[str]:
    """The paths of the spider and of the components in these settings, less ours."""
    for one in (type(spider), *(key for name in settings for key in spider.settings.getdict(name))):
        path = one if isinstance(one, str) else global_object_name(one)
        if not path.startswith("sitecrawler."):
            yield path


def unload_idle(spider: Spider) -> None:
    """With no user's code to make requests, some of Scrapy's components would only cost a sixth of our CPU.

    They are taken out of the *_BASE settings, because Scrapy imports one that is merely set to None.
    """
    if any(users_code(spider, *_COMPONENTS)):
        return
    settings = spider.settings
    off = (module for module, switch in _SWITCHES.items() if settings[switch] in (None, False, "", "0", "False"))
    idle = {*_FOR_OTHER_REQUESTS, *off}
    for name in ("DOWNLOADER_MIDDLEWARES_BASE", "SPIDER_MIDDLEWARES_BASE", "EXTENSIONS_BASE"):
        for path in list(settings[name]):
            if isinstance(path, str) and path.startswith("scrapy.") and not idle.isdisjoint(path.split(".")):
                del settings[name][path]
