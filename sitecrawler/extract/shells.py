"""A shell is a page that is empty until its scripts fill it. How sure we must be depends on what follows."""

import re
from collections.abc import Set

_LITTLE_TEXT = 200
_MOUNT_POINTS = ("root", "app", "__next", "__nuxt", "___gatsby", "swagger-ui", "redoc")  # the ids that apps fill
_EMPTY_MOUNT = re.compile(
    rb"""<(?:(?:div|main)\b[^<>]{0,200}\bid=["']?(?:%s)\b|app-root)[^<>]{0,200}>\s*</"""
    % "|".join(_MOUNT_POINTS).encode()
)


def has_little_text(text: str | None) -> bool:
    return len(text or "") < _LITTLE_TEXT


def may_be_a_shell(text: str | None, body: bytes) -> bool:
    """Whether a page with scripts may be a shell. A wrong yes costs only a rendering."""
    return has_little_text(text) or bool(_EMPTY_MOUNT.search(body))


def is_surely_a_shell(text: str | None, ids: Set[str]) -> bool:
    """Whether a page with scripts is surely a shell. A wrong yes hides the page's faults from the audit."""
    return not text or (has_little_text(text) and not ids.isdisjoint(_MOUNT_POINTS))
