"use strict";

const PAGE_SIZE = 25;

// Strings become text nodes, so crawled text can never be markup.
function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function readable(url) {
  return url.replace(/(%[89a-f][0-9a-f])+/gi, (escapes) => {
    try {
      const text = decodeURIComponent(escapes);
      return /[\p{C}\p{Z}]/u.test(text) ? escapes : text;
    } catch {
      return escapes;
    }
  });
}

// A report on one site shows its URLs as paths.
function brief(url) {
  const isOwn = data.origin && `${url}/`.startsWith(`${data.origin}/`);
  return readable(isOwn ? url.slice(data.origin.length) || "/" : url);
}

// Only the rows of the current page are in the document, however many there are.
function table(section, headings, urlColumns, rawRows) {
  if (!rawRows.length) {
    section.append(element("p", { className: "quiet" }, "None."));
    return;
  }
  const rows = rawRows.map((raw) => {
    const shown = raw.map((value, column) => (urlColumns.includes(column) ? brief(value ?? "") : value ?? ""));
    return { raw, shown };
  });
  const kinds = [...new Set(rawRows.map((raw) => raw[0]))];
  const kind = element("select", { ariaLabel: headings[0] }, new Option("All", ""), ...kinds.map((k) => new Option(k)));
  const filter = element("input", { type: "search", placeholder: "Filter", ariaLabel: "Filter" });
  const position = element("span", { className: "quiet", role: "status" });
  const previous = element("button", { onclick: () => draw(start - PAGE_SIZE) }, "Previous");
  const next = element("button", { onclick: () => draw(start + PAGE_SIZE) }, "Next");
  const heads = headings.map((text, column) => element("th", {}, element("button", { onclick: () => sort(column) }, text)));
  const body = element("tbody", {});
  let matching = rows;
  let start = 0;

  function cell(row, column) {
    const isLink = urlColumns.includes(column) && /^https?:\/\//.test(row.raw[column]);
    const text = row.shown[column];
    return element("td", {}, isLink ? element("a", { href: row.raw[column], rel: "noreferrer" }, text) : text);
  }

  function draw(from) {
    start = from;
    const visible = matching.slice(start, start + PAGE_SIZE);
    body.replaceChildren(...visible.map((row) => element("tr", {}, ...headings.map((_, column) => cell(row, column)))));
    const [first, last, total] = [start + 1, start + visible.length, matching.length].map((n) => n.toLocaleString("en"));
    position.textContent = visible.length ? `${first}–${last} of ${total}` : "No match";
    previous.disabled = start === 0;
    next.disabled = start + PAGE_SIZE >= matching.length;
  }

  function select() {
    const words = filter.value.toLowerCase().split(/\s+/).filter(Boolean);
    const holds = (row, word) => (row.text ??= row.shown.join("\n").toLowerCase()).includes(brief(word));
    matching = rows.filter((row) => (!kind.value || row.raw[0] === kind.value) && words.every((w) => holds(row, w)));
    draw(0);
  }

  function sort(column) {
    const sign = heads[column].ariaSort === "ascending" ? -1 : 1;
    heads.forEach((head) => (head.ariaSort = null));
    heads[column].ariaSort = sign > 0 ? "ascending" : "descending";
    const { compare } = new Intl.Collator("en", { numeric: true });
    rows.sort((a, b) => sign * compare(a.shown[column], b.shown[column]));
    select();
  }

  kind.onchange = filter.oninput = select;
  section.append(
    element("div", { className: "tools" }, kind, filter, position, previous, next),
    element("div", { className: "scroll" }, element("table", {}, element("thead", {}, element("tr", {}, ...heads)), body)),
  );
  draw(0);
}

const data = JSON.parse(document.getElementById("data").textContent);
table(document.getElementById("findings"), ["Finding", "Page", "Detail", "Other URL", "Link text", "New"], [1, 3], data.findings);
table(document.getElementById("changes"), ["Change", "Page", "Title", "Moved to"], [1, 3], data.changes);

for (const link of document.querySelectorAll("[data-kind]")) {
  link.onclick = () => {
    const kind = document.querySelector("#findings select");
    kind.value = link.dataset.kind;
    kind.onchange();
  };
}
