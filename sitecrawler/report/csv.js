// The whole of a filtered list as a file for a spreadsheet.

const EXCEL_CELL = 32767; // what is beyond spills into the next row
const FORMULA = /^(\s*[=+\-@＝＋－＠]|[\t\r])/; // as in escaping.py

const address = (url) => url && readable(spellingOf(url));
const yesOrNo = (value) => (value ? "yes" : "no");

// For each view, the columns and the records of one row.
const tables = {
  causes: {
    columns: ["severity", "check", "cause", "page", "target", "link_text", "detail", "new", "in_template", "advice"],
    records: ({ cause, findings }) =>
      findings.map((one) => [
        ...[cause.check.severity, cause.code, address(cause.subject), address(one.url), address(one.target)],
        ...[one.anchor, readable(one.detail), yesOrNo(one.isNew), yesOrNo(cause.inTemplate), cause.check.advice],
      ]),
  },
  pages: {
    columns: [
      ...["page", "title", "state", "status", "redirects_to", "depth"],
      ...["errors", "warnings", "notices", "linked_from", "change"],
    ],
    records: (page) => [
      [
        ...[address(page.url), page.title, page.state, page.status || null, address(page.redirectTo), page.depth],
        ...[...page.counts, page.linkCount, changesOf(page.url).map(({ kind }) => data.changeKinds[kind].label).join(", ")],
      ],
    ],
  },
  changes: {
    columns: ["run", "change", "page", "title", "what", "moved_to", "same_edit_as", "diff", "remark"],
    records: ({ change, same }) =>
      [change, ...same].map((one) => [
        ...[one.run, data.changeKinds[one.kind].label, address(one.url), one.title, one.what, address(one.movedTo)],
        ...[changes[one.first] === one ? null : address(changes[one.first]?.url), one.lines && diffText(one), one.remark],
      ]),
  },
};

function cellOf(value) {
  if (typeof value !== "string") return value ?? "";
  const text = (FORMULA.test(value) ? `'${value}` : value).slice(0, EXCEL_CELL);
  return `"${text.replaceAll('"', '""')}"`;
}

function download(view, rows) {
  const { columns, records } = tables[view];
  const lines = [columns, ...rows.flatMap(records)].map((record) => `${record.map(cellOf).join(",")}\r\n`);
  // Without the byte order mark, Excel guesses a legacy encoding.
  const href = URL.createObjectURL(new Blob(["\ufeff", lines.join("")], { type: "text/csv;charset=utf-8" }));
  Object.assign(element("a"), { href, download: `${view}.csv` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000); // some browsers read it only once the user has agreed
}
