"""Our manners for any Scrapy project: ADDONS = {"sitecrawler.addon.Addon": 100}."""

from scrapy.settings import Settings
from scrapy.utils.misc import load_object

_OURS = "sitecrawler.middlewares."
MANNERS = {
    _OURS + "robotstxt.RobotsTxtMiddleware": 100,
    _OURS + "useragent.UserAgentMiddleware": 500,
    _OURS + "robotsmeta.RobotsMetaMiddleware": 540,
    _OURS + "sizecap.SizeCapMiddleware": 590,
    _OURS + "addresses.PrivateAddressMiddleware": 760,
    # Next to the downloader, where retries and redirects pass and cached answers don't.
    _OURS + "retryafter.RetryAfterMiddleware": 980,
    _OURS + "pace.PaceMiddleware": 990,
}
_REPLACED = (
    "scrapy.downloadermiddlewares.robotstxt.RobotsTxtMiddleware",
    "scrapy.downloadermiddlewares.useragent.UserAgentMiddleware",
    "scrapy.downloadermiddlewares.httpcompression.HttpCompressionMiddleware",
)


class Addon:
    def update_settings(self, settings: Settings) -> None:
        reactor = settings["TWISTED_REACTOR"] or ""
        if settings.getbool("TWISTED_REACTOR_ENABLED") and "asyncio" not in reactor.lower():
            raise ValueError("sitecrawler's add-on needs Scrapy's default TWISTED_REACTOR, the asyncio one")
        add = settings.setdefault_in_component_priority_dict  # what the project has placed stays
        for path, priority in {**dict.fromkeys(_REPLACED), **MANNERS}.items():
            add("DOWNLOADER_MIDDLEWARES", load_object(path), priority)
        add("SPIDER_MIDDLEWARES", load_object(_OURS + "directives.DirectivesSpiderMiddleware"), 850)
        settings.set("ROBOTSTXT_OBEY", True, "addon")
        settings.set("DOWNLOAD_DELAY_JITTER", 0, "addon")  # Scrapy's jitter also shortens a delay
        if not settings.getint("CONCURRENT_REQUESTS_PER_IP"):
            settings.set("SCHEDULER_PRIORITY_QUEUE", _OURS + "fairqueue.FairQueue", "addon")
