"use strict";
// Unpacks what findings.py and changes.py have packed. The report's scripts are joined into one.

const data = JSON.parse(document.getElementById("data").textContent);
const { strings } = data;

const pages = data.pages.map(([url, fetchUrl, title, health, state, reason, redirectTo, status, depth, ...counts]) => ({
  url: strings[url],
  fetchUrl: strings[fetchUrl],
  title: strings[title],
  health: strings[health],
  state: strings[state],
  reason: strings[reason],
  redirectTo: strings[redirectTo],
  status,
  depth,
  counts, // of errors, warnings and notices
  total: counts[0] + counts[1] + counts[2],
}));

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
  return { check, inTemplate, total, pageCount, findings, ...texts };
});

const changes = data.changes.map(([kind, url, title, run, movedTo, what, diff, remark]) => (
  { kind, url, title, run, movedTo, what, diff, remark }
));

function remembered(compute) {
  const known = new Map();
  return (key) => known.get(key) ?? known.set(key, compute(key)).get(key);
}

// These two are built when a row is first opened, so that the report itself opens sooner.
let pagesByUrl, findingsByUrl;

// A stored URL may lack the last slash that its server needs.
function spellingOf(url) {
  pagesByUrl ??= new Map(pages.map((page) => [page.url, page]));
  return pagesByUrl.get(url)?.fetchUrl ?? url;
}

function findingsOn(url) {
  if (!findingsByUrl) {
    findingsByUrl = remembered(() => []);
    for (const cause of causes) cause.findings.forEach((finding) => findingsByUrl(finding.url).push(finding));
  }
  return findingsByUrl(url);
}
