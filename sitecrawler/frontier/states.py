"""A URL's next state, as a function of how its fetch went."""

from typing import NamedTuple

from sitecrawler.codes import GONE_STATUSES, TRIES, Reason, Removal, State, Wait
from sitecrawler.visits import Fetch


class Transition(NamedTuple):
    state: State
    reason: Reason | None
    wait: Wait
    failures: int = 0  # fetches in a row that ended in this state
    removal: Removal | None = None  # why its stored copy goes


def after_fetch(state: State, failures: int, fetch: Fetch) -> Transition:
    """Decide a URL's next state from its present one. With Wait.RETRY it keeps its state, failures and reason."""

    def in_a_row(new_state: State) -> int:
        return failures + 1 if state == new_state else 1

    error = fetch.error
    if fetch.is_transient and fetch.tries < TRIES:
        return Transition(state, None, Wait.RETRY, failures)
    if error in (Reason.ROBOTS_TXT, Reason.PRIVATE_ADDRESS):
        removal = Removal.ROBOTS_TXT if error == Reason.ROBOTS_TXT else Removal.EXCLUDED
        return Transition(State.BLOCKED, error, Wait.WHILE_ABSENT, in_a_row(State.BLOCKED), removal)
    if error in (Reason.IGNORED, Reason.OFF_SITE):  # asking again costs the site nothing, unless it answered first
        return Transition(State.SKIPPED, error, Wait.REVISIT if fetch.requested else Wait.NEXT_RUN)
    if error == Reason.COMPONENT_ERROR:  # not the site's fault, and probably mended by then
        return Transition(State.FAILED, error, Wait.NEXT_RUN)
    if error in (Reason.REDIRECT_LOOP, Reason.BAD_REDIRECT):
        return Transition(State.FAILED, error, Wait.WHILE_ABSENT, in_a_row(State.FAILED), Removal.GONE)
    if fetch.is_redirect:
        return Transition(State.REDIRECT, None, Wait.REVISIT, removal=Removal.MOVED)
    if fetch.status in GONE_STATUSES:
        return Transition(State.GONE, None, Wait.WHILE_ABSENT, in_a_row(State.GONE), Removal.GONE)
    if not fetch.is_success:
        return Transition(State.FAILED, error or Reason.HTTP_ERROR, Wait.AFTER_FAILURE, in_a_row(State.FAILED))
    if error == Reason.RENDER_FAILED:  # the browser died, which says nothing about the page
        return Transition(State.OK, error, Wait.NEXT_RUN)
    if error in (Reason.UNREADABLE, Reason.TOO_COMPLEX):
        return Transition(State.FAILED, error, Wait.REVISIT)
    return Transition(State.OK, error, Wait.REVISIT)  # such an error is a remark, as too_many_links is
