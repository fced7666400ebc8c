import pytest

from sitecrawler.exceptions import BadArgument
from sitecrawler.params import Params

TABLE = '名前,URL,メモ\r\n"店, 本店",https://a.jp/日本,b.jp\r\n\r\n支店,c.jp,\r\n'


def urls(**arguments):
    return [seed.url for seed in Params.parse(arguments).all_seeds]


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("seed", "example"),
        ("seed", "ftp://example.com"),
        ("delay", "-1"),
        ("delay", "nan"),
        ("concurrency", "0"),
        ("max_time", "soon"),
        ("include", "("),
        ("robots", "maybe"),
        ("agent", "my bot"),
        ("seeds", "/no/such/file"),
    ],
)
def test_a_bad_value_is_quoted(name, value):
    with pytest.raises(BadArgument) as error:
        Params.parse({"seed": "example.com", name: value})
    assert repr(value) in str(error.value)


def test_values():
    params = Params.parse({"seed": "example.com", "max_time": "30m", "max_bytes": "1.5MB"})
    assert (params.max_time, params.max_bytes, params.delay) == (1800, 1572864, 1)
    assert urls(seed="example.com\nhttp://b.jp:81/x") == ["https://example.com/", "http://b.jp:81/x"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp932"])
@pytest.mark.parametrize("text", [TABLE, TABLE.replace(",", "\t"), "# 一覧\nhttps://a.jp/日本 # note\n\n  c.jp  "])
def test_a_seeds_file_as_people_save_it(tmp_path, text, encoding):
    (tmp_path / "seeds").write_bytes(text.encode(encoding))
    assert urls(seeds=tmp_path / "seeds") == ["https://a.jp/%E6%97%A5%E6%9C%AC", "https://c.jp/"]


def test_a_bad_line_of_a_seeds_file_is_named(tmp_path):
    (tmp_path / "seeds").write_text("a.jp\nhtps://me:secret@b.jp\n")
    with pytest.raises(BadArgument, match=r"line 2: 'htps://\*\*\*@b\.jp'"):
        urls(seeds=tmp_path / "seeds")
