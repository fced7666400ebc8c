// Draws the state that the address holds, and lets the controls change it.

const PAGE_SIZE = 25;
const PRINTED_ROWS = 500;
const FILTERS = ["kind", "order", "path", "words"];

const byId = (id) => document.getElementById(id);
const choices = {}; // the kind and order that each tab last had, since those differ from tab to tab
const steps = document.querySelectorAll("[data-step]");
let shown = {}; // the state that is drawn, with its rows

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
  choices[state.view] = { kind: state.kind, order: state.order };
  for (const tab of document.querySelectorAll("[data-tab]")) {
    tab.href = hashOf({ view: tab.dataset.tab, ...choices[tab.dataset.tab], path: state.path, words: state.words });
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
  byId("rows").classList.toggle("paged", lastPage > 1);
  byId("below").hidden = lastPage === 1;
  byId("place").textContent = range;
  // A button that is really disabled would drop the keyboard's focus.
  for (const button of steps) button.ariaDisabled = shown.page === (button.dataset.step < 0 ? 1 : lastPage);
}

const focusOnCount = () => Object.assign(byId("count"), { tabIndex: -1 }).focus({ preventScroll: true });

function turn(button) {
  const page = shown.page + Number(button.dataset.step);
  if (page < 1 || page > shown.lastPage) return;
  writeState({ page, open: [], more: [] }, "pushState");
  draw();
  if (byId("top").getBoundingClientRect().top < 0) byId("top").scrollIntoView();
  if (byId("below").contains(button)) focusOnCount(); // the new rows are read from the top
}

for (const name of FILTERS) {
  const control = byId(name);
  control.oninput = () => {
    const isStillTyping = control.type === "search" && shown[name] && control.value; // one step back undoes it all
    writeState({ [name]: control.value, page: 1, open: [], more: [] }, isStillTyping ? "replaceState" : "pushState");
    draw();
  };
}
for (const button of steps) button.onclick = () => turn(button);
byId("download").onclick = () => download(shown.view, shown.rows);

// A summary's link names a whole state, so no earlier filter spoils its count. Its list may be off the screen.
for (const summaryLink of document.querySelectorAll("aside a, .tiles a")) {
  summaryLink.onclick = (event) => {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    history.pushState(null, "", summaryLink.hash);
    draw();
    focusOnCount();
    document.querySelector("nav").scrollIntoView();
  };
}

addEventListener("hashchange", () => draw());
addEventListener("beforeprint", () => draw({ isPrinting: true }));
addEventListener("afterprint", () => draw());
draw();
