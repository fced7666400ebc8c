import pytest

from sitecrawler.extract.files.delimited import read_csv

TABLE = "| Tea | Note | Yen |\n| --- | --- | --- |\n| 煎茶 |  | 1,5 |"


def read(source, encoding="utf-8", content_type="text/csv"):
    return read_csv(source.encode(encoding), content_type, "http://a.test/a.csv")


@pytest.mark.parametrize(
    ("source", "encoding"),
    [
        ('Tea,Note,Yen\r\n煎茶,,"1,5"\r\n', "utf-8-sig"),
        ('Tea, Note, Yen,,\r\r煎茶, , "1,5",,', "utf-8"),
        ("Tea;Note;Yen\n煎茶;;1,5", "utf-8"),
        ("Tea\tNote\tYen\n煎茶\t\t1,5", "utf-16"),
        ("sep=|\nTea|Note|Yen\n煎茶||1,5", "utf-8"),
    ],
)
def test_the_ways_to_save_a_table(source, encoding):
    page = read(source, encoding).page
    assert (page.title, page.main_text, page.markdown) == ("Tea Note Yen", "Tea Note Yen\n煎茶 1,5", TABLE)


def test_a_title_above_the_head():
    page = read("Fees, 2026\n\nTea;Note;Yen\n煎茶;;1,5", "cp932", "text/csv; charset=Shift_JIS").page
    assert page.markdown == "Fees, 2026\n\n" + TABLE


def test_a_cell_may_have_lines_and_any_length():
    assert read(f'a,"b\nc"\nd,{"e" * 200_000}').page.text == f"a b c\nd {'e' * 200_000}"


def test_bytes_that_are_no_text_are_not_read():
    assert read("a,\0\0b") is None
    assert read("a,b\nc\0,d").page.text == "a b\nc d"
