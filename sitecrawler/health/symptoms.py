"""What is wrong with an answer, in a form that can be compared with the answers of other pages."""

import re
from enum import Enum, auto
from hashlib import blake2b
from typing import NamedTuple
from urllib.parse import unquote

from sitecrawler.codes import GONE_STATUSES, NO_PAGE_STATUSES, REFUSAL_STATUSES, Reason
from sitecrawler.extract.values import Page
from sitecrawler.pages.changes import without_tokens
from sitecrawler.urls import readable, split
from sitecrawler.visits import Fetch, Visit

_NOTICE_SIZE = 1000  # letters of main text. A page that says more has something of its own to say
_COMPARED_SIZE = 4000
_PIECE, _PIECES = 8, 20  # by which a text is looked for in another
_TOKEN = re.compile(r"[A-Za-z0-9_-]++")
_WORD = re.compile(r"(?:[A-Za-z][a-z]{0,15}|[A-Z]{1,15})(?:-[A-Za-z]{1,15})?")
_LABELLED_ID = re.compile(r"\b(?:id|ref|reference|code|ticket|token)\b ?[:#=]\s*\S+", re.I)
_RANDOM = re.compile(r"(?<=/)[0-9A-Fa-f-]{8,}(?=/|$)|(?<=/)(?=[^/]*\d)[A-Za-z0-9_]{16,}(?=/|$)")  # a part of a path
_LETTERS = re.compile(r"[^\W\d_]+")
_PERMANENT = (301, 308)
_TROUBLE = re.compile(
    r"error|went wrong|maintenance|temporar|database|try again|back soon|a moment|patience|your browser"
    r"|(?:log|sign) ?in|エラー|メンテナンス|障害|しばらく|混み合|ログイン",
    re.I,
)


class Form(Enum):
    NOTICE = auto()  # another text in the page's place
    CHALLENGE = auto()  # which a header marks as one
    REDIRECT = auto()
    MOVE = auto()  # a permanent redirect
    MISSING = auto()
    REFUSAL = auto()
    FAULT = auto()  # a server error, or no answer


class Symptom(NamedTuple):
    form: Form
    key: bytes  # the same for answers that are alike
    description: str
    place: str | None = None  # that it redirects to
    sounds_like_trouble: bool = False  # a guess, so it only makes a run that has seen little wait for the next
    links: bytes = b""  # a digest. The empty months of a calendar differ in these, and the copies of a notice don't

    @property
    def is_error(self) -> bool:
        """Whether it is an error, which never takes a copy's place."""
        return self.form in (Form.REFUSAL, Form.FAULT)

    def is_outage(self, pages: int) -> bool:
        """Whether it is an outage when so many different pages show it. Two may well be merged, and any deleted."""
        least = {Form.CHALLENGE: 1, Form.NOTICE: 2, Form.REDIRECT: 2, Form.MOVE: 3}.get(self.form)
        return least is not None and pages >= least


def _symptom(form: Form, words: str, description: str, place: str | None = None) -> Symptom:
    return Symptom(form, digest(f"{form.name} {words}"), description, place)


def digest(text: str) -> bytes:
    return blake2b(text.encode(errors="replace"), digest_size=8).digest()


def error_of(visit: Visit) -> Symptom | None:
    """Describe a refusal or a fault. A 429 is neither, since it only asks us to wait."""
    if visit.status in REFUSAL_STATUSES or visit.status in NO_PAGE_STATUSES:
        return _symptom(Form.REFUSAL, "", visit.cause)
    is_fault = visit.status >= 500 if visit.status else visit.fetch.is_transient
    return _symptom(Form.FAULT, "", visit.cause) if is_fault else None


def loss_of(stored: Page, visit: Visit, fetch: Fetch) -> Symptom | None:
    """Describe an answer that would take away most of a stored page, or return None for any other."""
    if visit.is_challenge:
        return _CHALLENGE
    if fetch.error in (Reason.REDIRECT_LOOP, Reason.BAD_REDIRECT):
        return _symptom(Form.REDIRECT, "", "a redirect that leads nowhere")
    if visit.status in GONE_STATUSES:
        return _symptom(Form.MISSING, "", visit.cause)
    if visit.redirect:
        return _redirect(visit)
    if not fetch.is_success or visit.status == 304 or visit.sitemap or (fetch.error and not visit.document):
        return None
    if not _is_taken_away(stored, visit):
        return None
    if visit.document and visit.document.says_not_found:
        return _symptom(Form.MISSING, "", 'a page that says "not found"')
    return _notice(stored, visit)


def possible_notice(visit: Visit) -> Symptom | None:
    """Describe an answer that takes nothing away, if an outage could look like it."""
    if visit.is_challenge:
        return _CHALLENGE
    if visit.redirect:
        return None if visit.status in _PERMANENT else _redirect(visit)
    is_short = _is_markup(visit) and len(visit.compared_page.judged_text) <= _NOTICE_SIZE
    if visit.status != 200 or not visit.document or not is_short or visit.document.says_not_found:
        return None
    links = without_tokens("\n".join(sorted(set(visit.document.main_links) - {visit.job.fetch_url})))
    return _notice(Page(), visit)._replace(links=digest(links))


_CHALLENGE = _symptom(Form.CHALLENGE, "", "a bot challenge")


def _is_markup(visit: Visit) -> bool:
    return "html" in (visit.content_type or "html")


def _redirect(visit: Visit) -> Symptom | None:
    """Describe a redirect, unless it is a move that keeps the page's name. A wall names it too, but is temporary."""
    if visit.redirect is None or visit.redirect_address is None:
        return None
    target = visit.redirect.target or ""
    place, _, query = target.partition("#")[0].partition("?")
    own_place, _, own_query = visit.job.url.partition("?")
    name = _name(own_place)
    keeps_its_name = query == own_query and _name(place) == name
    if keeps_its_name and (visit.status in _PERMANENT or _bare(place) == _bare(own_place)):
        return None
    description = f"a redirect to {readable(place)}"
    if visit.status in _PERMANENT:
        return _symptom(Form.MOVE, place if name in query else target, description, place)
    own_path = split(own_place)[2]
    way = place.partition(";")[0].removesuffix(own_path).removesuffix(own_path + "/").removesuffix("/" + name)
    words = _RANDOM.sub("", way)
    return _symptom(Form.REDIRECT, words, description, place)._replace(sounds_like_trouble=True)


def _bare(url: str) -> str:
    """Return a URL less its scheme, its www and its final slash."""
    return url.partition("//")[2].removeprefix("www.").rstrip("/")


def _name(url: str) -> str:
    """Return the last part of a URL's path."""
    return split(url)[2].rstrip("/").rpartition("/")[2]


def _is_taken_away(stored: Page, visit: Visit) -> bool:
    page, before = visit.compared_page, stored.judged_text
    now = page.judged_text
    if not before:  # as under noarchive
        return page.title != stored.title and _words(page.title, visit) != _words(stored.title, visit)
    is_file = now and not _is_markup(visit) and visit.content_type != "text/plain"
    is_listing = visit.document is not None and visit.document.is_listing  # as a front page is rewritten daily
    least = _NOTICE_SIZE if is_listing else _COMPARED_SIZE
    is_rewritten = page.title == stored.title and len(now) > max(least, len(before) / 2)
    if now == before or is_file or is_rewritten:
        return False
    # All of its text counts, since other rules or selectors may have chosen the stored main text.
    whole, starts = f"{page.text}\n{now}", range(0, max(len(before) - _PIECE, 0) + 1, max(len(before) // _PIECES, 1))
    is_most_left = sum(before[at : at + _PIECE] in whole for at in starts) * 2 >= len(starts)
    return not is_most_left and (not now or _words(before, visit) != _words(now, visit))


def _notice(stored: Page, visit: Visit) -> Symptom:
    """Describe a text by what is new in it, since an error may stand under the page's own title and in its layout."""
    page = visit.compared_page
    title, old_lines = page.title or "", set(stored.judged_text.split("\n"))
    lines = [line for line in page.judged_text[:_COMPARED_SIZE].split("\n") if line not in old_lines]
    text = " ".join(line for line in lines if line not in title) or " ".join(lines)
    new_title = "" if page.title == stored.title else title
    shown = text if stored.title and not new_title else new_title or text
    description = f"the notice {shown[:80]!r}" if shown else "an empty page"
    symptom = _symptom(
        Form.NOTICE, _words(_without_title(text, stored.title), visit) or _words(new_title, visit), description
    )
    is_trouble = not shown or (len(text) <= _NOTICE_SIZE and _TROUBLE.search(f"{new_title} {text}"))
    return symptom._replace(sounds_like_trouble=bool(is_trouble))


def _without_title(text: str, title: str | None) -> str:
    """Take out the page's own name, which a notice may quote."""
    for name in re.split(r" [-|–—] |｜", title or ""):
        text = text.replace(name, "") if len(name) > 1 else text
    return text


def _words(text: str | None, visit: Visit) -> str:
    """Return the words of a text, less its ids and numbers, and the page's address that it may quote."""
    text = (text or "")[:_COMPARED_SIZE]
    for url in (visit.job.fetch_url, visit.job.url):
        address = "/" + url.partition("//")[2].partition("/")[2]
        for quoted in (address, address.partition("?")[0]):
            text = text.replace(quoted, "/").replace(unquote(quoted), "/")
    text = _TOKEN.sub(lambda token: token[0] if _WORD.fullmatch(token[0]) else " ", _LABELLED_ID.sub(" ", text))
    return " ".join(_LETTERS.findall(text))
