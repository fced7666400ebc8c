"""Keeps the spider's components in place, whatever a user's settings have replaced."""

from scrapy.settings import BaseSettings
from scrapy.utils.misc import load_object

from sitecrawler import settings as project
from sitecrawler.exceptions import BadArgument
from sitecrawler.frontier import Orders
from sitecrawler.middlewares.onsite import OnSiteMiddleware

_COMPONENTS = ("ADDONS", "DOWNLOADER_MIDDLEWARES", "SPIDER_MIDDLEWARES", "EXTENSIONS", "ITEM_PIPELINES")
_TABLES = ("DOWNLOAD_HANDLERS", "FEED_EXPORTERS", "FEED_STORAGES")
_OF_THE_PROJECT = ("BOT_NAME", "SPIDER_MODULES", "COMMANDS_MODULE")
# Nothing that a site names may read a local file. Other spiders and `scrapy shell` keep these.
_OTHER_SCHEMES = ("file", "ftp", "s3")
# Scrapy imports these even when they are off, and with them aiohttp, requests and Twisted's shell.
_SWITCHES = {
    "COOKIES_ENABLED": ("DOWNLOADER_MIDDLEWARES_BASE", "scrapy.downloadermiddlewares.cookies.CookiesMiddleware"),
    "TELNETCONSOLE_ENABLED": ("EXTENSIONS_BASE", "scrapy.extensions.telnet.TelnetConsole"),
    "REMOTE_CONTROL_ENABLED": ("EXTENSIONS_BASE", "scrapy.extensions.remote_control.RemoteControl"),
}


def install(settings: BaseSettings) -> None:
    """Add the project's settings, since `-s ITEM_PIPELINES=...` replaces a whole one, and a subclass may lack all."""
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
    for switch, (name, path) in _SWITCHES.items():
        if not settings.getbool(switch):
            settings[name].pop(path, None)


def confine(settings: BaseSettings, orders: Orders) -> None:
    """Install what keeps requests from the real site under `source`, and from other sites in an audit."""
    if orders.mode.stays_on_site:
        settings.setdefault_in_component_priority_dict("DOWNLOADER_MIDDLEWARES", OnSiteMiddleware, 95)
    if stand_in := orders.params.stand_in:
        if stand_in.exposes(orders.header_names):
            raise BadArgument("bad source: a header or password for an https seed is never sent over http")
        for scheme in ("http", "https"):
            settings["DOWNLOAD_HANDLERS"].set(scheme, "sitecrawler.handler.source.SourceHandler", "cmdline")
        settings.set("HTTPCACHE_ENABLED", False, "cmdline")  # it would mix the source's answers with the real site's
