"""Undoing Content-Encoding without ever producing more than was asked for."""

import re
import sys
import zlib
from collections.abc import Iterator
from typing import Protocol

import brotli

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

GZIP_MAGIC = b"\x1f\x8b"
_STEP = 256 * 1024
_MAX_LAYERS, _MAX_NAMES = 3, 16
_NAME = re.compile(r"""[^\s,;"']+""")
# What servers write in Content-Encoding for a body that is not encoded. Some write a charset or a media type.
_PLAIN = frozenset({"identity", "none", "null", "plain", "text", "binary", "7bit", "8bit", "chunked", "aws-chunked"})


class DamagedBody(ValueError):
    pass


class _Codec(Protocol):
    def feed(self, data: bytes) -> Iterator[bytes]: ...

    def is_whole(self) -> bool: ...


class _Zlib:
    """gzip, and deflate with or without its zlib wrapper."""

    def __init__(self, gzip: bool) -> None:
        self._gzip = gzip
        self._head = b""
        self._stream: zlib._Decompress | None = None
        self._mislabelled = self._had_member = False

    def feed(self, data: bytes) -> Iterator[bytes]:
        while data:
            if self._stream is None and not self._mislabelled:
                data, self._head = self._head + data, b""
                if len(data) < 2:
                    self._head = data
                    return
                self._begin(data)
            if self._stream is None:
                if not self._had_member:
                    yield data  # servers do call plain text gzip
                return
            while True:
                piece = self._stream.decompress(data, _STEP)
                yield piece
                data = self._stream.unconsumed_tail
                if self._stream.eof or not (data or len(piece) == _STEP):
                    break
            if self._stream.eof:
                data, self._stream, self._had_member = self._stream.unused_data, None, True

    def is_whole(self) -> bool:
        if self._stream is None:
            return self._had_member or not self._head
        # Some servers leave out the checksum after the last block. Then zlib takes what comes next for a wrong one.
        try:
            self._stream.copy().decompress(bytes(8), 1)
        except zlib.error as error:
            return str(error).endswith(("incorrect data check", "incorrect length check"))
        return False

    def _begin(self, data: bytes) -> None:
        if data.startswith(GZIP_MAGIC):
            self._stream = zlib.decompressobj(31)
        elif self._gzip or self._had_member:
            self._mislabelled = True
        else:
            wrapped = data[0] & 0x0F == 8 and int.from_bytes(data[:2]) % 31 == 0  # RFC 1950 section 2.2
            self._stream = zlib.decompressobj(15 if wrapped else -15)


class _Brotli:
    def __init__(self) -> None:
        self._stream = brotli.Decompressor()

    def feed(self, data: bytes) -> Iterator[bytes]:
        while not self._stream.is_finished():
            piece = self._stream.process(data, output_buffer_limit=_STEP)
            data = b""
            if not piece and self._stream.can_accept_more_data():
                return
            yield piece

    def is_whole(self) -> bool:
        return bool(self._stream.is_finished())


class _Zstd:
    def __init__(self) -> None:
        self._stream = zstd.ZstdDecompressor()

    def feed(self, data: bytes) -> Iterator[bytes]:
        while data or not (self._stream.needs_input or self._stream.eof):
            if self._stream.eof:
                self._stream = zstd.ZstdDecompressor()
            yield self._stream.decompress(data, _STEP)
            data = self._stream.unused_data if self._stream.eof else b""

    def is_whole(self) -> bool:
        return self._stream.eof


class _Unreadable:
    def __init__(self, why: str) -> None:
        self._why = why

    def feed(self, data: bytes) -> Iterator[bytes]:
        raise DamagedBody(self._why)

    def is_whole(self) -> bool:
        return False


def _is_charset(name: str) -> bool:
    try:
        "a".encode(name.removeprefix("charset=").removeprefix("x-").replace("windows-31j", "cp932"))
    except (LookupError, ValueError):
        return False
    return True


def _codec(name: str) -> _Codec | None:
    if name in ("gzip", "x-gzip", "deflate"):
        return _Zlib(gzip=name != "deflate")
    if name in ("br", "zstd"):
        return _Brotli() if name == "br" else _Zstd()
    if name in _PLAIN or "/" in name or _is_charset(name):
        return None
    return _Unreadable(f"unknown Content-Encoding: {name}")


class Inflater:
    """Decodes lazily: a reader that stops iterating stops the work."""

    def __init__(self, content_encoding: str) -> None:
        names = reversed(_NAME.findall(content_encoding.lower())[:_MAX_NAMES])
        self._codecs = [codec for name in names if (codec := _codec(name))]
        if len(self._codecs) > _MAX_LAYERS:
            self._codecs = [_Unreadable("too many layers of Content-Encoding")]

    @property
    def is_needed(self) -> bool:
        return bool(self._codecs)

    def feed(self, data: bytes) -> Iterator[bytes]:
        try:
            yield from self._through(data, 0)
        except (zlib.error, brotli.error, zstd.ZstdError) as error:
            raise DamagedBody(f"damaged compression: {error}") from None

    def is_whole(self) -> bool:
        """Whether what was fed so far ends where its compression does."""
        return all(codec.is_whole() for codec in self._codecs)

    def _through(self, data: bytes, layer: int) -> Iterator[bytes]:
        if layer == len(self._codecs):
            yield data
            return
        for piece in self._codecs[layer].feed(data):
            yield from self._through(piece, layer + 1)
