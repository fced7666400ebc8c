"""Whether a page that came with a success says that there is no such page."""

import re

_LONGEST = 600  # characters of main text. An article about the error is longer than the error
_BETWEEN_PARTS = re.compile(r" [-–—·/»] |[|｜:：]")
_NOT_FOUND = re.compile(
    r"(?:(?:oops|sorry|error|http|404|エラー)\W*)*"
    r"(?:(?:(?:the|this|that) )?(?:requested )?(?:(?:page|file|article|product|post|content|url) )?"
    r"(?:you(?: are| were|.re) looking for |you requested )?"
    r"(?:(?:was |is )?not found|(?:could not|couldn.t|cannot|can.t) be found|(?:does not|doesn.t|no longer) exists?)"
    r"|we (?:could not|couldn.t|cannot|can.t) find (?:that|this|the) page"
    r"|.{0,15}(?:ページ|記事|ファイル|商品)[はが]、?(?:見つかりません|みつかりません|存在しません)(?:でした)?"
    r"|seite nicht gefunden|page (?:introuvable|non trouvée)|página no encontrada|页面未找到|页面不存在"
    r"|error 404|404 error|404 ?エラー)"
    r"\W*(?:(?:error )?404\W*)?",
    re.IGNORECASE,
)
_OF_THE_WEB = re.compile(r"\b404\b|page|seite|página|ページ|页面", re.IGNORECASE)
_ERROR_PAGES_ADDRESS = re.compile(r"(?:error[-_]?)?404(?:[-_]?error)?|.*not[-_]?found", re.IGNORECASE)


def says_not_found(title: str | None, heading: str | None, main_text: str) -> bool:
    if len(main_text) > _LONGEST:
        return False
    if "404" in ((title or "").strip(), (heading or "").strip()):
        return True
    in_heading = _parts(heading)
    if any(map(_NOT_FOUND.fullmatch, in_heading)):
        # A heading seldom holds the site's name, so "E1001: File not found" is a manual's page about that error.
        return bool(_NOT_FOUND.fullmatch(" ".join(in_heading)) or _OF_THE_WEB.search(" ".join(in_heading)))
    return any(map(_NOT_FOUND.fullmatch, _parts(title)))


def _parts(text: str | None) -> list[str]:
    return [" ".join(part.split()) for part in _BETWEEN_PARTS.split(text[:200])] if text else []


def is_named_for_the_error(path: str) -> bool:
    """Whether it is an error page's own path, such as /404.html, which rightly answers with success."""
    words = re.split(r"[/.]", path)
    return any(map(_ERROR_PAGES_ADDRESS.fullmatch, words))
