import gzip
import zlib

import brotli
from hypothesis import given
from hypothesis import strategies as st

from sitecrawler.extract.inflate import zstd
from sitecrawler.middlewares.sizecap import Meter

PACKERS = [
    ("", bytes),
    ("gzip", gzip.compress),
    ("gzip", lambda body: gzip.compress(body[:9]) + gzip.compress(body[9:])),
    ("deflate", zlib.compress),
    ("br", brotli.compress),
    ("zstd", zstd.compress),
    ("gzip, br", lambda body: brotli.compress(gzip.compress(body))),
]
bodies = st.builds(lambda piece, times: piece * times, st.binary(max_size=50), st.integers(1, 200))


@given(bodies, st.sampled_from(PACKERS), st.integers(0, 5000), st.integers(1, 500))
def test_the_kept_body_is_the_start_of_the_real_one_however_it_arrives(body, packer, room, step):
    encoding, pack = packer
    wire, meter, arrived = pack(body), Meter(room, encoding), b""
    for start in range(0, len(wire), step):
        arrived += wire[start : start + step]
        if not meter.feed(wire[start : start + step]):
            break
    assert (meter.body(arrived), meter.is_cut) == (body[:room], len(body) > room)
