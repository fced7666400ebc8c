"""A build's `_redirects` file, as Netlify reads it."""

import re
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote, unquote

from sitecrawler.exceptions import BadArgument

# A rule with a condition, such as a country or a query, is not for every visitor, so it is passed over.
_RULE = re.compile(r"(?:https?://([^/\s]+))?(/\S*)\s+((?:/|https?://)\S*)(?:\s+([2-5]\d\d)(!?))?(?:\s+#.*)?")
_PLACEHOLDER = re.compile(r":([A-Za-z]\w*)")


class Rule(NamedTuple):
    host: str | None
    names: list[str]  # of its path. One may be a placeholder, and the last may end in *
    target: str
    status: int
    is_forced: bool  # it holds even where there is a file

    def target_for(self, host: str, path: str) -> str | None:
        """Return where it sends that request, or None if it does not match."""
        asked, values = _names(path), {}
        if self.host not in (None, host):
            return None
        for place, name in enumerate(self.names):
            rest = "/".join(asked[place:])
            if name.endswith("*") and rest.startswith(name[:-1]):
                values["splat"] = rest[len(name) - 1 :] + "/" * (bool(rest) and path.endswith("/"))
                break
            if not rest or not (name.startswith(":") or name == asked[place]):
                return None
            values[name[1:] if name.startswith(":") else ""] = asked[place]
        else:
            if len(asked) != len(self.names):
                return None
        return _PLACEHOLDER.sub(lambda found: quote(values[found[1]]) if found[1] in values else found[0], self.target)


def read_rules(file: Path) -> list[Rule]:
    try:
        lines = file.read_text("utf-8-sig", errors="replace").splitlines()
    except OSError as error:
        raise BadArgument(f"can't read {file}: {error.strerror}") from None
    rules = filter(None, (_RULE.fullmatch(line.strip()) for line in lines))
    return [Rule(rule[1], _names(rule[2]), rule[3], int(rule[4] or 301), bool(rule[5])) for rule in rules]


def _names(path: str) -> list[str]:
    return [unquote(name) for name in path.split("/") if name]
