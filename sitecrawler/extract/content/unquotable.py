"""The stretches of the main text that a page keeps out of snippets with data-nosnippet."""

from selectolax.lexbor import LexborNode

from sitecrawler.extract.markup.tree import with_attribute

_MOST_PIECES = 500


def marked_pieces(body: LexborNode) -> list[list[str]] | None:
    """Each marked element's runs of text, without white space. None if there are too many to look for."""
    elements = with_attribute(body, "data-nosnippet")
    if len(elements) > _MOST_PIECES:
        return None
    pieces: list[list[str]] = []
    seen: set[int] = set()
    for element in elements:
        if element.mem_id not in seen:  # one inside another is part of it
            nodes = list(element.traverse(include_text=True))
            seen.update(node.mem_id for node in nodes)
            pieces.append([text for node in nodes if (text := "".join((node.text_content or "").split()))])
    return pieces


def unquotable(main_text: str, elements: list[list[str]] | None) -> tuple[str, ...]:
    """An element may have lost some of its text as furniture. What is left of it is then looked for run by run."""
    if elements is None:
        return (main_text,)
    if not any(elements):
        return ()
    places = [place for place, letter in enumerate(main_text) if not letter.isspace()]
    squeezed, found = "".join(main_text.split()), []
    wanted = [piece for runs in elements for piece in (["".join(runs)] if "".join(runs) in squeezed else runs) if piece]
    if len(wanted) > _MOST_PIECES:
        return (main_text,)
    for piece in dict.fromkeys(wanted):
        start = squeezed.find(piece)
        while start >= 0:  # the same words may stand elsewhere, spaced otherwise
            found.append(main_text[places[start] : places[start + len(piece) - 1] + 1])
            start = squeezed.find(piece, start + len(piece))
    return tuple(sorted(set(found), key=lambda piece: (-len(piece), piece)))
