import pytest

from sitecrawler.extract.shells import is_surely_a_shell, may_be_a_shell

SHORT, LONG = "Loading", "A footer of some length. " * 10


@pytest.mark.parametrize(
    ("text", "id", "content", "may_be", "is_surely"),
    [
        (None, "page", "", True, True),
        (SHORT, "root", "", True, True),
        (SHORT, "page", SHORT, True, False),
        (LONG, "__next", "", True, False),
        (LONG, "swagger-ui", "", True, False),
        (LONG, "root", LONG, False, False),
        (LONG, "application", "", False, False),
    ],
)
def test_rendering_needs_less_evidence_than_the_audit(text, id, content, may_be, is_surely):
    assert may_be_a_shell(text, f'<div id="{id}">{content}</div>'.encode()) == may_be
    assert is_surely_a_shell(text, {id}) == is_surely
