// The address holds all the state. A control only changes the address, and everything is drawn from there.

const PAGE_SIZE = 25;
const PRINTED_ROWS = 500;
const FILTERS = ["kind", "order", "path", "words"];

const byId = (id) => document.getElementById(id);
const kindsOf = remembered((name) => new Map([["", "Everything"], ...views[name].kinds()]));
let shown = {}; // the state that is drawn, with its rows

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
  };
}

function writeState(changed, method) {
  const { open, page, ...filters } = { ...readState(), ...changed };
  const pairs = [...Object.entries(filters), ["page", page > 1 && page], ...open.map((key) => ["open", key])];
  history[method](null, "", `#${new URLSearchParams(pairs.filter(([, value]) => value))}`);
}

function drawRow(row, item, open) {
  const key = row.key(item);
  const details = element("details", row.tone(item), element("summary", "", ...row.summary(item)));
  const fill = () => details.children.length === 1 && details.append(element("div", "body", ...row.body(item)));
  details.open = open.includes(key);
  if (details.open) fill();
  // The toggle event comes later, when the address may be another.
  details.firstChild.onclick = () => {
    const others = readState().open.filter((other) => other !== key);
    writeState({ open: details.open ? others : [...others, key] }, "replaceState");
    fill();
  };
  return details;
}

function drawControls(state, view) {
  if (state.view !== shown.view) {
    for (const part of document.querySelectorAll("[data-view]")) part.hidden = part.dataset.view !== state.view;
    for (const tab of document.querySelectorAll("[data-tab]")) tab.ariaCurrent = tab.dataset.tab === state.view;
    byId("kind").replaceChildren(...[...kindsOf(state.view)].map(([name, label]) => new Option(label, name)));
    byId("order").replaceChildren(...Object.entries(view.orders).map(([name, [label]]) => new Option(label, name)));
    byId("words").placeholder = view.hint;
    byId("browser").hidden = !view.size;
  }
  // Setting a value anew would end an input method's composition.
  for (const name of FILTERS) if (byId(name).value !== state[name]) byId(name).value = state[name];
  byId("filtered").textContent = [
    `Showing: ${kindsOf(state.view).get(state.kind)}.`,
    state.path && `Page address: “${state.path}”.`,
    state.words && `Other text: “${state.words}”.`,
  ].join(" ");
}

function rowsFor(state, view) {
  if (["view", ...FILTERS].every((name) => state[name] === shown[name])) return shown.rows;
  const [rows, [, order]] = [view.select(state), view.orders[state.order]];
  return order ? rows.sort(order) : rows;
}

// Only one page of rows is in the document, however many there are.
function draw({ isPrinting = false } = {}) {
  const state = readState();
  const view = views[state.view];
  const rows = rowsFor(state, view);
  drawControls(state, view);
  const lastPage = Math.ceil(rows.length / PAGE_SIZE) || 1;
  shown = { ...state, rows, lastPage, page: Math.min(state.page, lastPage) };

  const first = (shown.page - 1) * PAGE_SIZE;
  const start = isPrinting ? first - (first % PRINTED_ROWS) : first;
  const visible = rows.slice(start, start + (isPrinting ? PRINTED_ROWS : PAGE_SIZE));
  const range = `${number(start + 1)}–${number(start + visible.length)} of ${counted(rows.length, view.noun)}`;
  byId("count").textContent = rows.length ? range + (view.remark?.(rows) ?? "") : `No ${view.noun} matches.`;
  byId("list").replaceChildren(...visible.map((item) => drawRow(view.row, item, state.open)));
  byId("list").classList.toggle("paged", lastPage > 1);
  // A button that is really disabled would drop the keyboard's focus.
  byId("previous").ariaDisabled = shown.page === 1;
  byId("next").ariaDisabled = shown.page === lastPage;
}

function turn(step) {
  const page = shown.page + step;
  if (page < 1 || page > shown.lastPage) return;
  writeState({ page, open: [] }, "pushState");
  draw();
  if (byId("top").getBoundingClientRect().top < 0) byId("top").scrollIntoView();
}

for (const name of FILTERS) {
  const control = byId(name);
  control.oninput = () => {
    const isStillTyping = control.type === "search" && shown[name] && control.value; // one step back undoes it all
    writeState({ [name]: control.value, page: 1, open: [] }, isStillTyping ? "replaceState" : "pushState");
    draw();
  };
}
byId("previous").onclick = () => turn(-1);
byId("next").onclick = () => turn(1);

// A summary's link names a whole state, so no earlier filter spoils its count. Its list may be off the screen.
for (const summaryLink of document.querySelectorAll("aside a, .tiles a")) {
  summaryLink.onclick = (event) => {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    history.pushState(null, "", summaryLink.hash);
    draw();
    Object.assign(byId("count"), { tabIndex: -1 }).focus({ preventScroll: true });
    document.querySelector("nav").scrollIntoView();
  };
}

addEventListener("hashchange", () => draw());
addEventListener("beforeprint", () => draw({ isPrinting: true }));
addEventListener("afterprint", () => draw());
draw();
