// How a cause, a page and a change are drawn: a summary, and a body that is made when the row is opened.

const FIRST_ITEMS = 10;
const MORE_ITEMS = 100;
const SEVERITIES = ["error", "warning", "notice"];
const PARTS = { text: "main text", links: "links in the main content" };

const tag = (tone, text) => element("span", `tag ${tone}`, text);
const line = (className, ...children) => children.some(Boolean) && element("span", `line ${className}`, ...children);
const summaryOf = (lines, ...figures) => [element("span", "what", ...lines), element("span", "figures", ...figures)];

const labelled = (label, value) => element("span", "", element("span", "label", `${label}: `), value);
const linkText = (text) => labelled("Link text", element("q", "", element("bdi", "", text)));

// The address keeps its length under `key`, so that Back and printing don't shorten it. `tell` says what is not shown.
function longList(key, items, draw, tell) {
  const list = element("ul", "findings");
  const count = element("span", "quiet");
  const more = element("button", "", "Show more");
  function growTo(length) {
    const added = items.slice(list.children.length, length).map(draw);
    for (const item of added) list.append(item);
    count.textContent = tell(list.children.length);
    more.hidden = list.children.length === items.length;
    return added[0];
  }
  more.onclick = () => {
    Object.assign(growTo(list.children.length + MORE_ITEMS), { tabIndex: -1 }).focus();
    writeState({ more: readState().more.set(key, list.children.length) }, "replaceState");
  };
  growTo(Math.max(readState().more.get(key) || 0, FIRST_ITEMS));
  return element("div", "", list, element("p", "more", more, count));
}

const andMore = (shown, total) => (shown < total ? `and ${number(total - shown)} more.` : "");

// `total` also counts those that the report does not hold.
function findingList(key, findings, total, draw) {
  const leftOut = total > findings.length ? ` The report leaves out ${number(total - findings.length)}.` : "";
  const tell = (shown) => (shown < total ? `${number(shown)} of ${counted(total, "finding")}.${leftOut}` : "");
  return longList(key, findings, draw, tell);
}

// Leaves out what the cause has already said.
function particulars(finding, cause) {
  const parts = [
    finding.target && !cause?.hasOneTarget && labelled(finding.check.target, link(finding.target)),
    finding.detail !== cause?.detail && element("bdi", "", readable(finding.detail)),
    finding.anchor && linkText(finding.anchor),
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
          total > onPages && tag("plain", counted(total, "finding")),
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
    /^https?:\/\//.test(cause.subject) && element("p", "", link(cause.subject, `Open ${brief(cause.subject)}`)),
    element("h3", "", "Found on"),
    findingList(causeRow.key({ cause }), findings, total, (finding) =>
      element(
        "li",
        "",
        labelled("Page", link(finding.url)),
        finding.isNew && tag("plain", "New"),
        particulars(finding, cause),
      ),
    ),
  ],
};

function inboundOf(page) {
  const links = linksTo(page);
  const cap = links.length < page.linkCount ? ` The report lists at most ${data.mostInbound} for a page.` : "";
  const draw = ({ url, anchor }) => element("li", "", link(url), line("quiet", anchor ? linkText(anchor) : "No link text"));
  const redirects = pages.filter((other) => other.redirectTo === page.url);
  const drawRedirect = ({ url }) => element("li", "", link(url));
  return [
    element("h3", "", page.linkCount ? `Linked from ${counted(page.linkCount, "page")}` : "No crawled page links to it."),
    page.linkCount && longList(`links ${page.url}`, links, draw, (shown) => andMore(shown, page.linkCount) + cap),
    redirects.length && element("h3", "", "Addresses that redirect to it"),
    redirects.length &&
      longList(`redirects ${page.url}`, redirects, drawRedirect, (shown) => andMore(shown, redirects.length)),
  ];
}

const pageRow = {
  key: (page) => page.url,
  tone: (page) => ({ healthy: "good", rest: "muted" })[page.health] ?? page.health,
  summary(page) {
    const state = data.states[page.state];
    const status = page.status ? `${page.status} ` : "";
    const linked = `Linked from ${counted(page.linkCount, "page")}`;
    const faults = SEVERITIES.map((name, at) => page.counts[at] && tag(name, counted(page.counts[at], name)));
    return summaryOf(
      [
        line("name", brief(page.url)),
        line("quiet", page.redirectTo ? `→ ${brief(page.redirectTo)}` : page.title),
        line("tags", ...faults, ...changesOf(page.url).map(changeTag), page.linkCount && element("span", "", linked)),
      ],
      element("span", "", status + state.label),
    );
  },
  body(page) {
    const isDead = page.health === "dead";
    const facts = [
      data.states[page.state].meaning,
      page.reason && `Reason: ${page.reason}.`,
      page.depth !== null && (page.depth ? `It is ${counted(page.depth, "click")} from the start.` : "It is a seed."),
      !page.total && (isDead ? page.linkCount && "Correct the links to it, or restore it." : "It has no findings."),
      !changesOf(page.url).length && !data.isFirstCrawl && data.hasAllChanges && "The last crawl saw no change.",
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
      page.total && findingList(page.url, findingsOn(page.url), page.total, draw),
      ...changesOf(page.url).flatMap((change) => [
        element("h3", "", `In run ${change.run}`),
        element("p", "", howChanged(change), " ", change.remark),
        ...diffOf(change),
      ]),
      ...inboundOf(page),
    ];
  },
};

function diffOf(change) {
  const source = withDiff(change);
  if (!source) return [];
  const drawn = source.lines.map(([sign, pieces]) =>
    element(
      { "-": "del", "+": "ins", "@": "h4" }[sign] ?? "div",
      "",
      ...pieces.map(([text, isMarked]) => (isMarked ? element("mark", "", text) : text)),
    ),
  );
  return [
    source !== change && element("p", "", "It had the same edit as ", link(source.url), ", whose diff this is."),
    element("div", "diff", ...drawn),
  ];
}

const changeTag = ({ kind }) => tag(data.changeKinds[kind].tone, data.changeKinds[kind].label);

function howChanged(change) {
  if (change.movedTo) return `It now redirects to ${brief(change.movedTo)}`;
  if (!change.what) return data.changeKinds[change.kind].meaning;
  return `The ${new Intl.ListFormat("en").format(change.what.split(",").map((part) => PARTS[part] ?? part))} changed.`;
}

// A row is one edit, with the other pages that have had it.
const changeRow = {
  key: ({ change }) => `${change.run} ${change.url}`,
  tone: ({ change }) => data.changeKinds[change.kind].tone,
  summary: ({ change, same }) =>
    summaryOf(
      [
        line("name", brief(change.url)),
        line("quiet", change.title),
        line("", howChanged(change)),
        line(
          "tags",
          same.length && tag("plain", `Same edit on ${counted(same.length, "more page")}`),
          change.first === null && tag("plain", "Copy or listing"),
        ),
      ],
      changeTag(change),
    ),
  body({ change, same }) {
    const draw = (other) => element("li", "", link(other.url), line("quiet", other.title));
    return [
      element("p", "", link(change.url, "Open the page"), ` · This was seen in run ${change.run}. `, change.remark),
      ...diffOf(change),
      same.length && element("h3", "", "The same edit on"),
      same.length && longList(changeRow.key({ change }), same, draw, (shown) => andMore(shown, same.length)),
    ];
  },
};
