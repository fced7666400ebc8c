"""The project's Scrapy settings. The crawl's own options are its -a arguments."""

BOT_NAME = "sitecrawler"
SPIDER_MODULES = ["sitecrawler.spiders"]
COMMANDS_MODULE = "sitecrawler.commands"

# The `site` spider keeps these components even if you replace a whole setting. To switch one off, give it None.
ADDONS = {"sitecrawler.addon.Addon": 100}  # the middlewares that enforce the manners
SCHEDULER = "sitecrawler.scheduler.DatabaseScheduler"
DOWNLOAD_HANDLERS = {"http": "sitecrawler.handler.HttpHandler", "https": "sitecrawler.handler.HttpHandler"}
DOWNLOADER_MIDDLEWARES = {
    "sitecrawler.middlewares.forgotten.ForgottenMiddleware": 90,
    "sitecrawler.middlewares.proxies.ProxyMiddleware": 745,
    "sitecrawler.middlewares.auth.SeedAuthMiddleware": 995,
}
HTTPPROXY_AUTH_ENCODING = "utf-8"  # as curl sends it
ITEM_PIPELINES = {
    "sitecrawler.pipelines.NormalizePipeline": 98,
    "sitecrawler.pipelines.WarcPipeline": 99,
    "sitecrawler.pipelines.DatabasePipeline": 100,
}
ITEM_PROCESSOR = "sitecrawler.pipelines.PipelineManager"
EXTENSIONS = {
    "sitecrawler.extensions.run.Run": 10,
    "sitecrawler.extensions.watchdog.Watchdog": 20,
    "sitecrawler.extensions.progress.Progress": 30,
    "sitecrawler.extensions.summary.Summary": 40,
}

COOKIES_ENABLED = False  # Scrapy's cookie middleware downloads a suffix list from outside hosts
TELNETCONSOLE_ENABLED = REMOTE_CONTROL_ENABLED = False  # the crawler opens no port

CONCURRENT_REQUESTS = 512  # over all hosts
CONCURRENT_ITEMS = 1  # each response gives one
DOWNLOAD_TIMEOUT = 30
SITECRAWLER_RENDER_TIMEOUT = 20
HTTPCACHE_IGNORE_HTTP_CODES = [429, *range(500, 600)]  # or a retry would get the same error from the cache
DOWNLOAD_VERIFY_CERTIFICATES = True
# No Accept-Language, like Googlebot: a site shows its own language.
DEFAULT_REQUEST_HEADERS = {"Accept": "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8"}

FEED_EXPORT_ENCODING = "utf-8"
FEED_EXPORTERS = {"csv": "sitecrawler.exporters.TextCsvItemExporter"}
FEED_STORAGES = {
    "": "sitecrawler.exporters.FileStorage",
    "file": "sitecrawler.exporters.FileStorage",
    "stdout": "sitecrawler.exporters.StdoutStorage",
}

STATS_CLASS = "sitecrawler.stats.QuickStatsCollector"
LOG_LEVEL = "INFO"
LOG_FORMAT = "%(asctime)s %(levelname)s: %(message)s"
LOG_FORMATTER = "sitecrawler.logs.QuietFormatter"
LOG_VERSIONS: list[str] = []
LOGSTATS_INTERVAL = 30.0
WARN_ON_GENERATOR_RETURN_VALUE = False
