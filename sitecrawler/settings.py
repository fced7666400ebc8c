"""Scrapy's settings for the `site` spider. The crawl's own options are its -a arguments."""

from urllib.request import getproxies

from sitecrawler.addon import MANNERS

BOT_NAME = "sitecrawler"
SPIDER_MODULES = ["sitecrawler.spiders"]
COMMANDS_MODULE = "sitecrawler.commands"
SCHEDULER = "sitecrawler.scheduler.DatabaseScheduler"

# Ours are in the *_BASE settings, which leaves the plain ones to the user.
ITEM_PIPELINES_BASE = {"sitecrawler.pipelines.DatabasePipeline": 100}
DOWNLOAD_HANDLERS_BASE = dict.fromkeys(("http", "https"), "sitecrawler.handler.HttpHandler")
# Redirects and retries are rows of the queue. The stock cookie middleware would download a suffix list.
DOWNLOADER_MIDDLEWARES_BASE = {
    **MANNERS,
    "sitecrawler.middlewares.auth.SeedAuthMiddleware": 300,
    "scrapy.downloadermiddlewares.defaultheaders.DefaultHeadersMiddleware": 400,
    "scrapy.downloadermiddlewares.httpproxy.HttpProxyMiddleware": 750,
}
HTTPPROXY_ENABLED = not getproxies().keys().isdisjoint({"http", "https"})
SPIDER_MIDDLEWARES_BASE: dict[str, int] = {}
# No telnet console and no remote control: the crawler opens no port.
EXTENSIONS_BASE = {
    "sitecrawler.stats.RunStats": 0,
    "scrapy.extensions.closespider.CloseSpider": 0,
    "scrapy.extensions.feedexport.FeedExporter": 0,
    "sitecrawler.progress.Progress": 0,
}
COOKIES_ENABLED = TELNETCONSOLE_ENABLED = REMOTE_CONTROL_ENABLED = False

CONCURRENT_REQUESTS = 512  # over all hosts
CONCURRENT_ITEMS = 1  # each response gives one
DOWNLOAD_TIMEOUT = 30
SITECRAWLER_RENDER_TIMEOUT = 20
DOWNLOAD_DELAY_JITTER = 0
DOWNLOAD_VERIFY_CERTIFICATES = True
# No Accept-Language, like Googlebot: a site shows its own language.
DEFAULT_REQUEST_HEADERS = {"Accept": "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8"}

FEED_EXPORT_ENCODING = "utf-8"
FEED_EXPORTERS = {"csv": "sitecrawler.exporters.TextCsvItemExporter"}

LOG_LEVEL = "INFO"
LOG_FORMAT = "%(asctime)s %(levelname)s: %(message)s"
LOG_FORMATTER = "sitecrawler.logs.QuietFormatter"
LOG_VERSIONS: list[str] = []
LOGSTATS_INTERVAL = 30.0
WARN_ON_GENERATOR_RETURN_VALUE = False
