"""Expected faults. Each is shown as one line and has an exit status."""


class CrawlError(Exception):
    exit_status = 1


class BadArgument(CrawlError):
    exit_status = 2


class DatabaseError(CrawlError):
    """The database can't be used."""


class DatabaseBusy(CrawlError):
    exit_status = 75  # EX_TEMPFAIL
