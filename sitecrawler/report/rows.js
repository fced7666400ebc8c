// How a cause, a page and a change are drawn: a summary, and a body that is made when the row is opened.

const FIRST_FINDINGS = 10;
const MORE_FINDINGS = 100;
const SEVERITIES = ["error", "warning", "notice"];
const PARTS = { text: "main text", links: "links in the main content" };

const tag = (tone, text) => element("span", `tag ${tone}`, text);
const line = (className, ...children) => children.some(Boolean) && element("span", `line ${className}`, ...children);
const summaryOf = (lines, ...figures) => [element("span", "what", ...lines), element("span", "figures", ...figures)];

// `total` also counts those that the report does not hold.
function findingList(findings, total, draw) {
  const list = element("ul", "findings");
  const count = element("span", "quiet");
  const more = element("button", "", "Show more");
  function add(size) {
    const items = findings.slice(list.children.length, list.children.length + size).map(draw);
    list.append(...items);
    const shown = list.children.length;
    const leftOut = total > findings.length ? ` The report leaves out ${number(total - findings.length)}.` : "";
    count.textContent = shown < total ? `${number(shown)} of ${counted(total, "finding")}.${leftOut}` : "";
    more.hidden = shown === findings.length;
    return items[0];
  }
  more.onclick = () => Object.assign(add(MORE_FINDINGS), { tabIndex: -1 }).focus();
  add(FIRST_FINDINGS);
  return element("div", "", list, element("p", "more", more, count));
}

// Leaves out what the cause has already said.
function particulars(finding, cause) {
  const parts = [
    finding.target && finding.target !== cause?.subject && link(finding.target),
    finding.detail !== cause?.detail && element("bdi", "", readable(finding.detail)),
    finding.anchor && element("span", "", "link text ", element("q", "", element("bdi", "", finding.anchor))),
  ];
  return line("quiet", ...parts.filter(Boolean).flatMap((part, at) => [at && " · ", part]));
}

const causeRow = {
  key: ({ cause }) => `${cause.code} ${cause.subject ?? cause.detail}`,
  tone: ({ cause }) => cause.check.severity,
  summary({ cause, findings, total }) {
    const { check } = cause;
    const onPages = total === cause.total ? cause.pageCount : new Set(findings.map((finding) => finding.url)).size;
    const subject = cause.subject ?? (cause.pageCount === 1 ? findings[0].url : null);
    const fresh = findings.filter((finding) => finding.isNew).length;
    return summaryOf(
      [
        line(
          "tags",
          tag(check.severity, capitalized(check.severity)),
          subject && element("span", "", check.heading),
          cause.inTemplate && tag("plain", "In the template"),
          fresh && tag("plain", fresh === findings.length ? "New" : `${number(fresh)} new`),
        ),
        line("name", subject ? brief(subject) : check.heading),
        line("quiet", cause.detail && element("bdi", "", readable(cause.detail))),
        line("advice", check.advice),
      ],
      element("b", "", number(onPages)),
      onPages < cause.pageCount ? ` of ${counted(cause.pageCount, "page")}` : onPages === 1 ? " page" : " pages",
    );
  },
  body: ({ cause, findings, total }) => [
    cause.inTemplate && element("p", "", "These pages seem to get it from a shared template, so look there first."),
    /^https?:\/\//.test(cause.subject) && element("p", "", link(cause.subject, "Open this address")),
    element("h3", "", "Found on"),
    findingList(findings, total, (finding) =>
      element("li", "", link(finding.url), finding.isNew && tag("plain", "New"), particulars(finding, cause)),
    ),
  ],
};

const pageRow = {
  key: (page) => page.url,
  tone: (page) => ({ healthy: "good", rest: "muted" })[page.health] ?? page.health,
  summary(page) {
    const state = data.states[page.state];
    const status = page.status ? `${page.status} ` : "";
    const faults = SEVERITIES.map((name, at) => page.counts[at] && tag(name, counted(page.counts[at], name)));
    return summaryOf(
      [
        line("name", brief(page.url)),
        line("quiet", page.redirectTo ? `→ ${brief(page.redirectTo)}` : page.title),
        line("tags", ...faults),
      ],
      element("span", "", status + state.label),
    );
  },
  body(page) {
    const facts = [
      data.states[page.state].meaning,
      page.reason && `Reason: ${page.reason}.`,
      page.depth !== null && (page.depth ? `It is ${counted(page.depth, "click")} from the start.` : "It is a seed."),
      !page.total && "It has no findings.",
    ];
    const draw = (finding) =>
      element(
        "li",
        finding.check.severity,
        element("b", "dot", finding.check.heading),
        finding.isNew && tag("plain", "New"),
        particulars(finding),
        line("advice", finding.check.advice),
      );
    return [
      element("p", "", link(page.url, "Open the page"), " · ", facts.filter(Boolean).join(" ")),
      page.total && findingList(findingsOn(page.url), page.total, draw),
    ];
  },
};

// Marks the stretch of `text` between what it shares with `other` at its start and at its end.
function withEditMarked(text, other) {
  const [own, theirs] = [text, other].map((whole) => whole.match(/[\p{sc=Latin}\d]+|./gsu) ?? []);
  const most = Math.min(own.length, theirs.length);
  let [start, end] = [0, 0];
  while (start < most && own[start] === theirs[start]) start++;
  while (start + end < most && own.at(-1 - end) === theirs.at(-1 - end)) end++;
  const part = (from, to) => own.slice(from, to).join("");
  const edit = part(start, own.length - end);
  return start + end ? [part(0, start), edit && element("mark", "", edit), part(own.length - end)] : [text];
}

function diffOf(diff) {
  const lines = diff.split("\n").slice(3); // after the two names and the first position
  const sign = (at) => lines[at]?.[0];
  const isReplaced = (at) => sign(at) === "-" && sign(at + 1) === "+" && sign(at - 1) !== "-" && sign(at + 2) !== "+";
  const drawn = lines.map((text, at) => {
    if (sign(at) === "@") return element("div", "quiet", "⋯");
    const other = isReplaced(at) ? lines[at + 1] : isReplaced(at - 1) ? lines[at - 1] : "";
    return element({ "-": "del", "+": "ins" }[sign(at)] ?? "div", "", ...withEditMarked(text.slice(1), other.slice(1)));
  });
  return element("div", "diff", ...drawn);
}

function howChanged(change) {
  if (change.movedTo) return `It now redirects to ${brief(change.movedTo)}`;
  if (!change.what) return data.changeKinds[change.kind].meaning;
  return `The ${new Intl.ListFormat("en").format(change.what.split(",").map((part) => PARTS[part] ?? part))} changed.`;
}

const changeRow = {
  key: (change) => `${change.run} ${change.url}`,
  tone: (change) => data.changeKinds[change.kind].tone,
  summary(change) {
    const { tone, label } = data.changeKinds[change.kind];
    const lines = [line("name", brief(change.url)), line("quiet", change.title), line("", howChanged(change))];
    return summaryOf(lines, tag(tone, label));
  },
  body: (change) => [
    element("p", "", link(change.url, "Open the page"), ` · This was seen in run ${change.run}. `, change.remark),
    change.diff && diffOf(change.diff),
  ],
};
