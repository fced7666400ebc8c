// What each view lists, and how it is filtered and ordered. The first order is the one in which the rows come.

const { compare } = new Intl.Collator("en", { numeric: true });
const byAddress = (a, b) => compare(a.url, b.url);
const labelsOf = (words, isUsed) =>
  Object.entries(words).filter(([name]) => isUsed(name)).map(([name, word]) => [name, word.label ?? word.heading]);
const tiles = [...document.querySelectorAll(".tiles a")];

const causesView = {
  noun: "cause",
  row: causeRow,
  size: causes.length,
  hint: "Target, link text",
  kinds: () => [
    ...(causes.some((cause) => cause.findings.some((finding) => finding.isNew)) ? [["new", "New findings"]] : []),
    ...(causes.some((cause) => cause.inTemplate) ? [["template", "In the template"]] : []),
    ...SEVERITIES.flatMap((severity) => {
      const kinds = labelsOf(data.checks, (code) => data.checks[code].severity === severity);
      return kinds.length ? [[severity, `All ${severity}s`], ...kinds] : [];
    }),
  ],
  orders: {
    "": ["Worst first"],
    most: ["Most findings", (a, b) => b.total - a.total],
    address: ["By address", (a, b) => compare(a.cause.subject ?? "", b.cause.subject ?? "")],
  },
  select({ kind, path, words }) {
    const [isAt, holds] = [addressTest(path), wordsTest(words)];
    const isOfKind = (cause) =>
      ["", "new", cause.code, cause.check.severity].includes(kind) || (kind === "template" && cause.inTemplate);
    const chosen = causes.filter(isOfKind);
    if (!path && !words && kind !== "new") {
      return chosen.map((cause) => ({ cause, findings: cause.findings, total: cause.total }));
    }
    const rank = (row) => SEVERITIES.indexOf(row.cause.check.severity);
    return chosen
      .map((cause) => {
        const findings = cause.findings.filter(
          (one) =>
            (kind !== "new" || one.isNew) &&
            isAt(one.url) &&
            holds(cause.subject, cause.check.heading, one.target, one.anchor, one.detail),
        );
        return { cause, findings, total: findings.length };
      })
      .filter((row) => row.total)
      .sort((a, b) => rank(a) - rank(b) || b.total - a.total);
  },
  remark: (rows) => ` · ${counted(rows.reduce((sum, row) => sum + row.total, 0), "finding")}`,
};

const pagesView = {
  noun: "page",
  row: pageRow,
  size: pages.length,
  hint: "Title or redirect",
  kinds: () => [
    ...tiles.map((tile) => [new URLSearchParams(tile.hash).get("kind"), tile.lastElementChild.textContent]),
    ...labelsOf(data.states, (state) => pages.some((page) => page.state === state)).map(([state, label]) => [
      state,
      `State: ${label}`,
    ]),
  ],
  orders: {
    "": ["Worst first"],
    most: ["Most findings", (a, b) => b.total - a.total],
    address: ["By address", byAddress],
    deepest: ["Deepest first", (a, b) => b.depth - a.depth],
  },
  select({ kind, path, words }) {
    const [isAt, holds] = [addressTest(path), wordsTest(words)];
    const isOfKind = (page) => !kind || kind === page.health || kind === page.state;
    return pages.filter((page) => isOfKind(page) && isAt(page.url) && holds(page.title, page.redirectTo));
  },
};

const changesView = {
  noun: "change",
  row: changeRow,
  size: changes.length,
  hint: "Title or diff",
  kinds: () => [
    ...labelsOf(data.changeKinds, (kind) => changes.some((change) => change.kind === kind)),
    ...(changes.some((change) => change.first === null) ? [["repeat", "Copies and listings"]] : []),
  ],
  orders: { "": ["Losses first"], address: ["By address", (a, b) => byAddress(a.change, b.change)] },
  select({ kind, path, words }) {
    const [isAt, holds] = [addressTest(path), wordsTest(words)];
    const rows = new Map();
    for (const one of changes) {
      // Whoever asks for an address wants to know of its change, even if that repeats another.
      const isRepeat = one.first === null;
      const isOfKind = kind === "repeat" ? isRepeat : (!kind || kind === one.kind) && (!isRepeat || path);
      if (!isOfKind || !isAt(one.url)) continue;
      if (words && !holds(one.title, one.movedTo, one.what, diffText(withDiff(one)))) continue;
      const group = one.first ?? one;
      if (rows.has(group)) rows.get(group).same.push(one);
      else rows.set(group, { change: one, same: [] });
    }
    return [...rows.values()];
  },
  remark(rows) {
    const others = rows.reduce((sum, row) => sum + row.same.length, 0);
    return others ? ` · ${counted(rows.length + others, "page")}` : "";
  },
};

const views = { causes: causesView, pages: pagesView, changes: changesView };
