// The table of benchmarks. A benchmark's rows stay together when it is sorted or searched.

// Each section has a mark, so that colour is never alone.
const SECTIONS = {
  failing: { tone: "bad", mark: "✕" },
  doubtful: { tone: "warn", mark: "?" },
  accepted: { tone: "info", mark: "✓" },
  drifted: { tone: "warn", mark: "!" },
  past: { tone: "warn", mark: "!" },
  improved: { tone: "good", mark: "✓" },
  moved: { tone: "plain", mark: "~" },
  listed: { tone: "plain", mark: "–" },
  quiet: { tone: "plain", mark: "" },
};
const PAGE_BENCHMARKS = 100;

const leadOf = (benchmark) => benchmark.rows[benchmark.lead];

// What a column sorts by. Those with no value come last either way.
const SORT_KEYS = new Map(Object.entries({
  verdict: (benchmark) => benchmark.rank,
  name: (benchmark) => benchmark.name ?? "",
  base: (benchmark) => benchmark.rows[0].base,
  head: (benchmark) => benchmark.rows[0].head,
  change: (benchmark) => leadOf(benchmark).change,
  interval: (benchmark) => leadOf(benchmark).high,
  baseline: (benchmark) => leadOf(benchmark).baseline,
  drift: (benchmark) => leadOf(benchmark).drift,
}));

// Tests a row for every word in the search box.
function searchTest() {
  const words = searchWords();
  return (row) => words.every((word) => row.text.includes(word) || row.functions?.includes(word));
}

// The functions that either side ran, as text to search, by the benchmark that was profiled.
function profiledFunctions() {
  return new Map(data.profiles.map(({ path, hotspots, stacks }) => {
    const names = new Set([...hotspots.map(({ name }) => name), ...stacks.flatMap(([stack]) => stack.split(";"))]);
    return [path, [...names].join(" ").toLowerCase()];
  }));
}

// The table takes the first of its three shapes that fits. That depends on its columns as well as on the screen.
function fitTable() {
  const [results, table] = [byId("results"), byId("table")];
  const isPhone = matchMedia("(max-width: 46rem)").matches;
  for (const shape of isPhone ? ["stacked"] : ["wide", "tight", "stacked"]) {
    results.dataset.shape = shape;
    if (table.offsetWidth <= results.clientWidth) break;
  }
}

function keepTableFitted() {
  const widths = () => `${byId("results").clientWidth} ${byId("table").offsetWidth}`;
  let fitted;
  const observer = new ResizeObserver(() => requestAnimationFrame(() => {
    if (widths() === fitted) return;
    fitTable();
    fitted = widths();
  }));
  observer.observe(byId("results"));
  observer.observe(byId("table"));
}

// A drag that selects text in a row ends with a click on it.
let pressed = { clientX: 0, clientY: 0 };
addEventListener("pointerdown", (event) => (pressed = event));
const endsSelecting = (click) => click.detail > 0 && !getSelection().isCollapsed &&
  Math.hypot(click.clientX - pressed.clientX, click.clientY - pressed.clientY) > 4;

function chosenOrder() {
  const [column, direction] = (view.get("sort") ?? "").split(".");
  return SORT_KEYS.has(column) ? { column, isDown: direction === "down" } : { column: "verdict", isDown: false };
}

function sorted(benchmarks) {
  const { column, isDown } = chosenOrder();
  const key = SORT_KEYS.get(column);
  const compare = column === "name" ? compareNames : (a, b) => a - b;
  const known = benchmarks.filter((benchmark) => key(benchmark) != null);
  known.sort((a, b) => (isDown ? -1 : 1) * compare(key(a), key(b)));
  return known.concat(benchmarks.filter((benchmark) => key(benchmark) == null));
}

// Where a change lies in an interval's plot, in percent. All rows share the scale, which is even near zero and
// logarithmic beyond, so that 3% and 300% can both be read.
function intervalPlace(change) {
  const stretch = (fraction) => Math.asinh(Math.log1p(Math.max(fraction, -1)) / 0.04);
  return 50 + 47 * Math.max(-1, Math.min(1, stretch(change) / stretch(19)));
}

function intervalPlot(row) {
  const span = (name, low, high) => element("i", {
    class: name,
    style: { left: `${intervalPlace(low)}%`, right: `${100 - intervalPlace(high)}%` },
  });
  return element("span", { class: "plot", "aria-hidden": "true" },
    row.threshold != null && span("band", 1 / (1 + row.threshold) - 1, row.threshold),
    span("whisker", row.low, row.high),
    row.change != null && span("dot", row.change, row.change));
}

function tableCell(row, column) {
  const text = row.cells[column];
  const content = column === "interval" && text ? [element("span", {}, text), intervalPlot(row)] : text;
  return element("td", { class: `${column} number`, "data-title": data.columns[column] }, content);
}

function tableLine(benchmark, row, columns) {
  const { tone, mark } = SECTIONS[row.section];
  const isFirst = row === benchmark.rows[0];
  const opener = element("button", { type: "button", class: "bare opener", "aria-expanded": String(isOpen(row)) },
    isFirst && nameCode(benchmark.name), " ", row.metric && element("span", { class: "muted" }, row.metric));
  const detail = () => element("tr", { class: "detail" },
    element("td", { colspan: columns.length + 2 }, roundsPanel(benchmark, row)));
  const toggle = (event) => {
    if (endsSelecting(event)) return;
    setOpen(row, !isOpen(row));
    opener.setAttribute("aria-expanded", isOpen(row));
    if (isOpen(row)) line.after(detail());
    else line.nextSibling.remove();
  };
  const line = element("tr", { class: `line ${tone} ${row.section} ${row.verdict ? "" : "derived"}`, onclick: toggle },
    element("th", { class: "name", scope: "row" }, opener, row.cells.note && element("p", { class: "note" }, row.cells.note)),
    element("td", { class: "status" }, element("span", {}, mark && `${mark} `, row.pastLimit ? "past limit" : row.section === "drifted" ? "drifted" : row.verdict)),
    columns.map((column) => tableCell(row, column)));
  return [line, isOpen(row) && detail()];
}

function columnTitle(column, title, redraw) {
  const sort = () => {
    const order = chosenOrder();
    const isDown = order.column === column ? !order.isDown : column !== "name" && column !== "verdict";
    choose("sort", `${column}.${isDown ? "down" : "up"}`);
    redraw();
  };
  const isFigure = column in data.columns;
  const hint = column === "interval" && "The bar is the interval, the dot the change, and the shaded band the threshold.";
  return element("th", { scope: "col", class: isFigure && "number", "data-column": column, title: hint },
    SORT_KEYS.has(column) ? element("button", { type: "button", class: "bare", onclick: sort }, title) : title);
}

function markOrder() {
  const { column, isDown } = chosenOrder();
  for (const title of byId("titles").children) {
    if (title.dataset.column === column) title.setAttribute("aria-sort", isDown ? "descending" : "ascending");
    else title.removeAttribute("aria-sort");
  }
}

function sectionChoices() {
  const choices = Object.entries(data.sections).map(([key, title]) => {
    const { tone, mark } = SECTIONS[key];
    return [key, [mark && element("span", { class: `toned ${tone}`, "aria-hidden": "true" }, `${mark} `), title]];
  });
  return [["", "All"], ...choices];
}

function showTable() {
  const functions = profiledFunctions();
  const rows = data.benchmarks.flatMap((benchmark, rank) => {
    benchmark.rank = rank;
    for (const row of benchmark.rows) {
      // A benchmark's time is shown without the name of its metric.
      row.name = `${benchmark.name ?? ""} ${row.metric ?? "time"}`;
      row.text = [row.name, benchmark.path, row.cells.note].join(" ").toLowerCase();
      row.functions = functions.get(benchmark.profile);
    }
    return benchmark.rows;
  });
  assignKeys(rows, (row) => row.name);
  const columns = Object.keys(data.columns).filter((column) => column !== "note" && rows.some((row) => row.cells[column]));
  const show = pagedList(byId("table"), PAGE_BENCHMARKS, ["benchmark"], (benchmark) => {
    // A search that finds only a minor row brings that row out.
    const matches = searchTest();
    const isWanted = (row) => !row.minor || isOpen(row) || byId("minor").checked || (matches(row) && !matches(benchmark.rows[0]));
    return element("tbody", {}, benchmark.rows.filter(isWanted).map((row) => tableLine(benchmark, row, columns)));
  });
  const redraw = () => {
    const matches = searchTest();
    markOrder();
    show(sorted(data.benchmarks.filter((benchmark) =>
      (!section() || benchmark.section === section()) && benchmark.rows.some(matches))), (benchmark) => benchmark.rows.some(isOpen));
    fitTable();
  };
  const section = bindChips(byId("sections"), sectionChoices(), view.get("show"), (key) => {
    choose("show", key);
    redraw();
  });
  const titles = [["name", "Benchmark"], ["verdict", "Verdict"], ...columns.map((column) => [column, data.columns[column]])];
  setChildren(byId("titles"), titles.map(([column, title]) => columnTitle(column, title, redraw)));
  bindControl("search", redraw);
  bindControl("minor", redraw);
  byId("minor").parentNode.hidden = !rows.some((row) => row.minor);
  byId("results").hidden = false;
  redraw();
  keepTableFitted();
}
