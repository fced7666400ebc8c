"use strict";
// Unpacks what findings.py and changes.py have packed. The report's scripts are joined into one.

const data = JSON.parse(document.getElementById("data").textContent);
const { strings } = data;

const pages = data.pages.map(([url, fetchUrl, title, health, state, reason, redirectTo, status, depth, links, ...counts]) => ({
  url: strings[url],
  fetchUrl: strings[fetchUrl],
  title: strings[title],
  health: strings[health],
  state: strings[state],
  reason: strings[reason],
  redirectTo: strings[redirectTo],
  status,
  depth,
  linkCount: links[0],
  links, // still packed, since few are ever shown
  counts, // of errors, warnings and notices
  total: counts[0] + counts[1] + counts[2],
}));

function linksTo({ links }) {
  const listed = [];
  for (let at = 1; at < links.length; at += 2) listed.push({ url: strings[links[at]], anchor: strings[links[at + 1]] });
  return listed;
}

const causes = data.causes.map(([code, subject, detail, inTemplate, total, pageCount, listed]) => {
  const check = data.checks[strings[code]];
  const findings = [];
  for (let at = 0; at < listed.length; at += 5) {
    findings.push({
      check,
      url: strings[listed[at]],
      detail: strings[listed[at + 1]],
      target: strings[listed[at + 2]],
      anchor: strings[listed[at + 3]],
      isNew: listed[at + 4],
    });
  }
  const texts = { code: strings[code], subject: strings[subject], detail: strings[detail] };
  const hasOneTarget = findings.every((finding) => !finding.target || finding.target === texts.subject);
  return { check, hasOneTarget, inTemplate, total, pageCount, findings, ...texts };
});

// `first` is the place of the first change with the same edit. A copy or listing that only repeats others has none.
const changes = data.changes.map(([kind, url, title, run, movedTo, first, what, lines, remark]) => (
  { kind, url, title, run, movedTo, first, what, lines, remark }
));

// Where there was no room for a page's own diff, that of the first page with the same edit stands in.
const withDiff = (change) => [change, changes[change.first]].find((one) => one?.lines);
const diffText = remembered((change) =>
  change?.lines.map(([sign, pieces]) => (sign === "@" ? "" : `${sign} `) + pieces.map(([text]) => text).join("")).join("\n"),
);

function remembered(compute) {
  const known = new Map();
  return (key) => known.get(key) ?? known.set(key, compute(key)).get(key);
}

// These are built when they are first needed, so that the report itself opens sooner.
let pagesByUrl, findingsByUrl, changesByUrl;

// A stored URL may lack the last slash that its server needs.
function spellingOf(url) {
  pagesByUrl ??= new Map(pages.map((page) => [page.url, page]));
  return pagesByUrl.get(url)?.fetchUrl ?? url;
}

function changesOf(url) {
  if (!changesByUrl) {
    changesByUrl = remembered(() => []);
    for (const change of [...changes].sort((a, b) => a.run - b.run)) changesByUrl(change.url).push(change);
  }
  return changesByUrl(url);
}

function findingsOn(url) {
  if (!findingsByUrl) {
    findingsByUrl = remembered(() => []);
    for (const cause of causes) cause.findings.forEach((finding) => findingsByUrl(finding.url).push(finding));
  }
  return findingsByUrl(url);
}
