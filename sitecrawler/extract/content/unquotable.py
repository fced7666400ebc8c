"""The stretches of the main text that a page keeps out of snippets with data-nosnippet."""

from turbohtml import Element

_MOST_PIECES = 500


def marked_pieces(root: Element) -> list[str] | None:
    """Return each marked element's text without white space, or None if nothing may be quoted."""
    elements = root.select("[data-nosnippet]:not([data-nosnippet] *)")
    if len(elements) > _MOST_PIECES or root.closest("[data-nosnippet]"):
        return None
    return [piece for element in elements if (piece := "".join(element.text.split()))]


def unquotable(main_text: str, pieces: list[str] | None) -> tuple[str, ...]:
    """Find the pieces in the main text."""
    if pieces is None:
        return (main_text,)
    if not pieces:
        return ()
    places = [place for place, letter in enumerate(main_text) if not letter.isspace()]
    squeezed, found = "".join(main_text.split()), []
    for piece in dict.fromkeys(pieces):
        start = squeezed.find(piece)
        if start < 0:
            return (main_text,)  # we can't tell where it is
        while start >= 0:  # the same words may stand elsewhere, spaced otherwise
            found.append(main_text[places[start] : places[start + len(piece) - 1] + 1])
            start = squeezed.find(piece, start + len(piece))
    return tuple(sorted(set(found), key=lambda piece: (-len(piece), piece)))
