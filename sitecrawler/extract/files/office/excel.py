"""A workbook: each sheet under its name, a line for each row, and then its text boxes and notes."""

from typing import IO, Any
from zipfile import ZipFile

from openpyxl.packaging.relationship import get_dependents, get_rels_path
from openpyxl.reader.excel import ExcelReader

from sitecrawler.extract.files.builder import Builder
from sitecrawler.extract.files.office.cells import cell_text
from sitecrawler.extract.files.office.paragraphs import lines, parse, text_of


def read_excel(file: IO[bytes], builder: Builder) -> str:
    # As load_workbook, which hides the package. read_only streams the rows; data_only gives formulas' results.
    reader = ExcelReader(file, read_only=True, data_only=True, keep_links=False)
    reader.read()
    if not reader.wb.sheetnames:  # openpyxl takes "Strict Open XML" for an empty workbook
        raise ValueError("no sheet could be read")
    paths = {sheet.name: relation.target for sheet, relation in reader.parser.find_sheets()}
    for sheet in reader.wb.worksheets:
        builder.add_heading(sheet.title, level=1)
        _add_rows(sheet, builder)
        _add_related(reader.archive, paths[sheet.title], builder)
    return reader.wb.properties.title or ""


def _add_rows(sheet: Any, builder: Builder) -> None:
    sheet.reset_dimensions()  # some programs state a wrong size, and openpyxl would stop there
    for row in sheet.iter_rows():
        if builder.is_full:
            break
        if cells := [cell_text(cell) for cell in row if cell.value is not None]:
            builder.add_text(" ".join(" ".join(cells).splitlines()))


def _add_related(archive: ZipFile, path: str, builder: Builder) -> None:
    """The links, shapes and notes of the part at `path`, which openpyxl leaves out."""
    members = set(archive.namelist())
    if get_rels_path(path) not in members:
        return
    for relation in get_dependents(archive, get_rels_path(path)):
        kind = relation.Type.rpartition("/")[2]
        if kind == "hyperlink" and relation.TargetMode == "External":
            builder.add_link(relation.target)
        elif kind == "comments" and relation.target in members:
            for note in parse(archive.read(relation.target)).iter("{*}text"):
                builder.add_text(text_of(note))
        elif kind in ("drawing", "diagramData", "chart") and relation.target in members:
            for line in lines(parse(archive.read(relation.target))):
                builder.add_text(line.text)
            if kind == "drawing":
                _add_related(archive, relation.target, builder)
