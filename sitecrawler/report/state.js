// The address holds all the state. A control only changes the address, and everything is drawn from there.

const kindsOf = remembered((name) => new Map([["", "Everything"], ...views[name].kinds()]));

// An address may come from an older report, so what this one doesn't know is dropped.
function readState() {
  const given = new URLSearchParams(location.hash.slice(1));
  const text = (name) => given.get(name) ?? "";
  const view = Object.hasOwn(views, text("view")) ? text("view") : "causes";
  return {
    view,
    kind: kindsOf(view).has(text("kind")) ? text("kind") : "",
    order: Object.hasOwn(views[view].orders, text("order")) ? text("order") : "",
    path: text("path"),
    words: text("words"),
    page: Math.max(parseInt(text("page"), 10) || 1, 1),
    open: given.getAll("open"),
    more: new Map(given.getAll("more").map((one) => [one.slice(one.indexOf(" ") + 1), parseInt(one, 10)])), // lists' lengths
  };
}

function hashOf({ page, open = [], more = [], ...filters }) {
  const pairs = [
    ...Object.entries(filters),
    ["page", page > 1 && page],
    ...open.map((key) => ["open", key]),
    ...[...more].map(([key, length]) => ["more", `${length} ${key}`]),
  ];
  return `#${new URLSearchParams(pairs.filter(([, value]) => value))}`;
}

function writeState(changed, method) {
  history[method](null, "", hashOf({ ...readState(), ...changed }));
}
