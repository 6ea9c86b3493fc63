// What both pages share: elements, numbers, the theme, search and paging.
// Text only ever becomes text nodes; nothing here parses markup.

const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);

// Attributes that are false or missing are left out, and so are such children; `onNAME` adds a listener.
function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else if (name === "style") for (const key in value) node.style.setProperty(key, value[key]);
    else if (value !== false && value != null) node.setAttribute(name, value);
  }
  for (const child of children.flat(Infinity)) if (child || child === 0) node.append(child);
  return node;
}
const element = (tag, attributes = {}, ...children) => fill(document.createElement(tag), attributes, children);
const code = (text) => element("code", {}, text);

// A benchmark's name, which wraps after a slash or an underscore rather than inside a word.
const nameCode = (name = "") => code(name.split(/(?<=[/_])/).map((part, i) => [i > 0 && element("wbr"), part]));

// "a · b · c", which wraps between its parts.
const factLine = (facts) => element("p", { class: "facts muted" }, facts.filter(Boolean).map((fact, i, all) =>
  [element("span", {}, fact, i < all.length - 1 && "\u00a0·"), " "]));

// Text in which `backticks` mark code.
const sentence = (text) => text.split(/`([^`]*)`/).map((part, i) => (i % 2 ? code(part) : part));
const noteList = (notes) => notes.length > 0 && element("ul", { class: "notes" }, notes.map((note) => element("li", {}, sentence(note))));

function setChildren(node, ...children) {
  node.replaceChildren();
  return fill(node, {}, children);
}

// `columns` maps titles to classes; a row is a list of cells' contents.
function listing(columns, rows) {
  const classes = Object.values(columns);
  const titles = Object.keys(columns).map((title, i) => element("th", { scope: "col", class: classes[i] }, title));
  const lines = rows.map((row) => element("tr", {}, row.map((cell, i) => element("td", { class: classes[i] }, cell))));
  return element("div", { class: "listing" },
    element("table", {}, element("thead", {}, element("tr", {}, titles)), element("tbody", {}, lines)));
}

const counted = (count, one, many = `${one}s`) => `${String(count).replace(/\B(?=(\d{3})+$)/g, ",")} ${count === 1 ? one : many}`;
const unpack = ({ scale, list }) => JSON.parse(list).map((value) => (value === null ? null : value * scale));

const UNIT_STEPS = new Map([
  ["s", { first: 1e-12, factor: 1000, labels: ["ps", "ns", "µs", "ms", "s"] }],
  ["B", { first: 1, factor: 1024, labels: ["B", "KiB", "MiB", "GiB", "TiB"] }],
  ["B/s", { first: 1, factor: 1000, labels: ["B/s", "kB/s", "MB/s", "GB/s", "TB/s"] }],
]);

// The multiple of `unit` that suits `reference`, and what follows a number of that size.
function unitStep(unit = "", reference) {
  const steps = UNIT_STEPS.get(unit);
  const { first, factor, labels } = steps ?? { first: 1, factor: 1000, labels: ["", "k", "M", "G", "T"] };
  const power = Math.floor(Math.log(Math.abs(reference || 1) / first / 0.9995) / Math.log(factor));
  const index = Math.max(0, Math.min(labels.length - 1, power));
  return { size: first * factor ** index, suffix: steps ? ` ${labels[index]}` : `${labels[index]} ${unit}`.trimEnd() };
}

function quantity(value, unit, digits = 3) {
  if (value == null) return "";
  const isExact = !UNIT_STEPS.has(unit) && Number.isInteger(value) && Math.abs(value) < 1e6;
  const { size, suffix } = unitStep(unit, isExact ? 1 : value);
  const scaled = value / size;
  const isWhole = (unit !== "s" && size === 1 && Number.isInteger(value)) || Math.abs(scaled) >= 10 ** digits - 0.5;
  return (isWhole ? scaled.toFixed(0) : scaled.toPrecision(digits)) + suffix;
}

function percentChange(change) {
  if (change == null || Number.isNaN(change)) return "";
  const size = Math.abs(100 * change);
  const sign = change < 0 ? "−" : "+";
  return size < 0.05 ? "0.0%" : size > 1e8 ? `${sign}∞` : `${sign}${size.toFixed(size < 9.95 ? 1 : 0)}%`;
}
const percent = (fraction) => `${Number((100 * fraction).toFixed(fraction < 0.1 ? 1 : 0))}%`;

// Puts "sort/9" before "sort/10".
let collator;
const compareNames = (a, b) => (collator ??= new Intl.Collator("en", { numeric: true })).compare(a, b);

// What the reader chose lives in the address, so that a view can be linked to and survives a reload.
const view = new URLSearchParams(location.hash.slice(1));

// Going to an address that ends in a bare "#" would scroll to the top.
const storeView = () => history.replaceState(null, "", location.href.split("#")[0] + (view.size ? `#${view}` : ""));

function choose(key, value) {
  if (value) view.set(key, value);
  else view.delete(key);
  storeView();
}

// Gives each row or chart a `key` for the address, which is its name unless an earlier one has that too.
function assignKeys(items, nameOf) {
  const uses = new Map();
  for (const item of items) {
    const name = nameOf(item);
    uses.set(name, (uses.get(name) ?? 0) + 1);
    item.key = uses.get(name) > 1 ? `${name} (${uses.get(name)})` : name;
  }
}

const isOpen = (item) => view.has("open", item.key);

function setOpen(item, opens) {
  view.delete("open", item.key);
  if (opens) view.append("open", item.key);
  storeView();
}

// Brings up what a link points at. It waits a frame, until the page has its final shape.
const reveal = (node) => node && requestAnimationFrame(() => node.scrollIntoView());

addEventListener("hashchange", () => {
  if (String(new URLSearchParams(location.hash.slice(1))) === String(view)) return;
  // Another view starts at what it has opened, and not where this one was scrolled to.
  history.scrollRestoration = "manual";
  location.reload();
});
addEventListener("load", () => setTimeout(() => (history.scrollRestoration = "auto")));

// Keeps a search box, menu or checkbox in `view` under its id.
function bindControl(id, redraw) {
  const control = byId(id);
  const isCheckbox = control.type === "checkbox";
  if (isCheckbox) control.checked = view.has(id);
  else if (view.has(id)) control.value = view.get(id);
  if (control.selectedIndex < 0) control.selectedIndex = 0;
  control.addEventListener("input", () => {
    choose(id, isCheckbox ? control.checked && "on" : control.value);
    redraw();
  });
}

// One-of-many buttons, from [key, content] pairs. Returns a function that gives the key chosen.
function bindChips(container, choices, chosen, onChoice) {
  if (!choices.some(([key]) => key === chosen)) chosen = choices[0][0];
  const mark = () => buttons.forEach((button, i) => button.setAttribute("aria-pressed", choices[i][0] === chosen));
  const press = (key) => {
    chosen = key;
    mark();
    onChoice(key);
  };
  const buttons = choices.map(([key, content]) => element("button", { type: "button", onclick: () => press(key) }, content));
  setChildren(container, buttons);
  mark();
  return () => chosen;
}

const searchWords = () => byId("search").value.toLowerCase().split(/\s+/);

// Builds only a page of items at a time, which keeps thousands quick. Returns a function that shows a new list,
// far enough to include the last item that `isWanted`. Paper gets the whole list.
// `build` gives an element with a button of class "opener" in it, and the arrow keys move between those.
function pagedList(container, pageSize, nouns, build) {
  let items = [];
  let nodes = [];
  const extend = (count) => {
    const added = items.slice(nodes.length, nodes.length + count).map(build);
    nodes = nodes.concat(added);
    fill(container, {}, added);
    const left = items.length - nodes.length;
    const total = counted(items.length, ...nouns);
    byId("count").textContent = left ? `${nodes.length} of ${total}` : items.length ? total : "Nothing matches.";
    byId("more").hidden = !left;
    byId("more").textContent = `Show ${Math.min(left, pageSize)} more`;
    byId("all").hidden = left <= pageSize;
    return added[0]?.querySelector(".opener");
  };
  setChildren(byId("pager"),
    element("span", { id: "count", role: "status" }),
    element("button", { id: "more", type: "button", onclick: () => extend(pageSize).focus() }),
    element("button", { id: "all", type: "button", onclick: () => extend(Infinity).focus() }, "Show all"));
  const move = (event) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (!step || !event.target.matches(".opener, #search")) return;
    event.preventDefault();
    const openers = [...container.querySelectorAll(".opener")];
    const next = openers.indexOf(event.target) + step;
    (next < 0 ? byId("search") : (openers[next] ?? extend(pageSize)))?.focus();
  };
  container.addEventListener("keydown", move);
  byId("search").addEventListener("keydown", move);
  addEventListener("beforeprint", () => extend(Infinity));
  return (list, isWanted) => {
    for (const node of nodes) node.remove();
    [items, nodes] = [list, []];
    extend(Math.max(pageSize, view.has("open") ? items.findLastIndex(isWanted) + 1 : 0));
  };
}

addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.ctrlKey || event.metaKey || event.target.matches("input[type=search]")) return;
  event.preventDefault();
  byId("search").focus();
  byId("search").select();
});

function showTheme() {
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  const other = (view.get("theme") ?? system) === "dark" ? "light" : "dark";
  document.documentElement.dataset.theme = view.get("theme") ?? "";
  byId("theme").textContent = `◐ ${other === "dark" ? "Dark" : "Light"} theme`;
  byId("theme").onclick = () => {
    choose("theme", other !== system && other);
    showTheme();
  };
}
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", showTheme);
showTheme();
