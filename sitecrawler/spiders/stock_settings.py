"""Scrapy's settings that the crawl does not go by, and what it does instead."""

import logging

from scrapy import Spider

from sitecrawler.download.options import is_set
from sitecrawler.params import Params

logger = logging.getLogger(__name__)

#: By how their names begin.
WITHOUT_EFFECT = {
    ("JOBDIR",): "the database keeps the queue, and the same command resumes it (see the argument db)",
    ("SCHEDULER_", "DEPTH_PRIORITY"): "the database is the queue, and likely content goes first",
    ("DUPEFILTER_",): "each URL has one row (see the arguments drop_params and trailing_slash)",
    ("DEPTH_STATS_VERBOSE",): "the view urls has each page's depth",
    ("RETRY_",): "a network error, 429 or 5xx gets three tries, and another in the next run",
    ("REDIRECT_", "METAREFRESH_"): "each redirect is a row, and up to 10 are followed",
    ("HTTPERROR_",): "every status is recorded in the view urls",
    ("REFERER_", "REFERRER_"): "no Referer is sent (see the argument header)",
    ("URLLENGTH_LIMIT",): "a URL may have 8,192 characters (see the argument exclude)",
    ("ROBOTSTXT_OBEY",): "use the argument robots",
    ("ROBOTSTXT_USER_AGENT", "ROBOTSTXT_PARSER"): "robots.txt is read by RFC 9309, for the argument agent",
    ("DOWNLOAD_MAXSIZE", "DOWNLOAD_WARNSIZE"): "use the arguments max_bytes and max_pdf_bytes",
    ("DOWNLOAD_FAIL_ON_DATALOSS",): "a body that breaks off is always a network_error",
    ("CONCURRENT_REQUESTS_PER_IP",): "use the arguments concurrency, for each host, and per_address",
}
#: Those of Scrapy's own HTTP clients.
WITHOUT_EFFECT_IN_OUR_HANDLER = ("DOWNLOAD_TLS_", "DOWNLOADER_CLIENT", "DNS", "TWISTED_DNS_", "HTTP2_", "HTTPX_")


def warn_of_those_without_effect(spider: Spider, params: Params) -> None:
    settings, advice = spider.settings, dict(WITHOUT_EFFECT)
    if "sitecrawler" in str(settings["DOWNLOAD_HANDLERS"]["https"]):
        advice[WITHOUT_EFFECT_IN_OUR_HANDLER] = "sitecrawler.handler.HttpHandler uses libcurl and the system's DNS"
    for name in settings:
        agrees = name == "ROBOTSTXT_OBEY" and settings.getbool(name) == (params.robots == "obey")
        if is_set(settings, name) and not agrees:
            for beginnings, instead in advice.items():
                if name.startswith(beginnings):
                    logger.warning("%s has no effect on this crawl: %s", name, instead)
    if settings["COMMANDS_MODULE"] != "sitecrawler.commands":
        logger.warning('Scrapy exits with 0 even if this crawl fails, unless COMMANDS_MODULE = "sitecrawler.commands"')
    if getattr(spider, "allowed_domains", None):
        logger.warning("allowed_domains has no effect on this crawl: it keeps to its seeds' hosts (see subdomains)")
