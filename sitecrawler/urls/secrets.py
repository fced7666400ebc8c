"""Takes the crawler's session id out of an address that others will see.

Identity drops only the names that are certain, since merging two real pages loses one. This can afford to drop more.
"""

import re

_IN_QUERY = re.compile(
    r"(?<=[?&])(?:[\w.-]{0,20}sess(?:ion)?[_-]?(?:id|key)?|sid|ocsid|oscsid|zenid)=[\w%,.-]{12,}(?:&|(?=#)|$)", re.I
)
# The last is ASP.NET's.
_IN_PATH = re.compile(r";(?:jsessionid|phpsessid)=[^/;?#]*|/\((?:[SAF]\([\w-]+\))+\)(?=/)", re.I)


def without_session(url: str) -> str:
    shorter = _IN_PATH.sub("", url) if ";" in url or "(" in url else url
    shorter = _IN_QUERY.sub("", shorter) if "?" in url else shorter
    return url if shorter == url else re.sub(r"[?&](?=#|$)", "", shorter)
