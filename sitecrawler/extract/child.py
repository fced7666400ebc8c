"""The worker's side. It imports little, to start quickly and stay small."""

import gc
import pickle
import resource
import signal
import sys
from contextlib import suppress
from typing import Any

from sitecrawler.codes import Reason
from sitecrawler.extract.encoding import decode
from sitecrawler.extract.html import read_html
from sitecrawler.extract.limits import memory_limit
from sitecrawler.extract.markup.flatten import flatten
from sitecrawler.extract.values import Document, ReadOptions
from sitecrawler.units import MB

HEADER = 8  # the bytes that give a message's length
_MAX_MEMORY = 2 * 1024**3
_PAGE_MEMORY, _MEMORY_PER_BYTE = 100 * MB, 400  # a table of one-digit cells takes about 250


def read_pdf(body: bytes, url: str) -> Document:
    from sitecrawler.extract.files import pdf  # each file type's library loads only here

    return pdf.read_pdf(body, url)


def read_office(body: bytes, url: str) -> Document | None:
    from sitecrawler.extract.files import office

    try:
        return office.read_office(body, url)
    except MemoryError:
        return Document.unreadable(Reason.TOO_COMPLEX)
    finally:
        gc.collect()  # a package's parts refer to each other, and hold the whole file


def read_csv(body: bytes, content_type: str | None, url: str) -> Document | None:
    from sitecrawler.extract.files import delimited

    try:
        return delimited.read_csv(body, content_type, url)
    except MemoryError:
        return Document.unreadable(Reason.TOO_COMPLEX)


def read_markdown(body: bytes, content_type: str | None, url: str) -> Document:
    from sitecrawler.extract.files import markdown

    return markdown.read_markdown(body, content_type, url)


def read_large_html(body: bytes, content_type: str | None, url: str, options: ReadOptions) -> Document:
    with memory_limit(_PAGE_MEMORY + _MEMORY_PER_BYTE * len(body)):
        return read_html(body, content_type, url, options)


def read_flattened_html(body: bytes, content_type: str | None, url: str, options: ReadOptions) -> Document:
    flat = flatten(decode(body, content_type)).encode()
    return read_html(flat, "text/html; charset=utf-8", url, options)._replace(problem=Reason.PARTLY_READ)


def serve() -> None:
    """Answer calls until the parent closes the pipe or dies."""
    with suppress(ValueError, OSError):
        resource.setrlimit(resource.RLIMIT_DATA, (_MAX_MEMORY, _MAX_MEMORY))
    gc.freeze()
    gc.set_threshold(100_000)  # a large page is that many short-lived objects
    source, sink = sys.stdin.buffer, sys.stdout.buffer
    sys.stdout = sys.stderr
    while header := source.read(HEADER):
        cpu_seconds, function, arguments = pickle.loads(source.read(int.from_bytes(header)))
        signal.setitimer(signal.ITIMER_PROF, cpu_seconds)  # unhandled, so it ends us inside C code too
        answer: tuple[bool, Any]
        try:
            answer = True, function(*arguments)
        except BaseException as error:  # a Rust panic is no Exception
            answer = False, repr(error)
        message = pickle.dumps(answer, pickle.HIGHEST_PROTOCOL)
        sink.write(len(message).to_bytes(HEADER) + message)
        sink.flush()
        del arguments, answer, message
