// A history's page: the commits at which something stepped, then a card for each series.

const PAGE_SERIES = 24;
const OPEN_STEPS = 3; // on a card that is not enlarged
const OPEN_RANGES = 5;
const OPEN_DRIFTS = 3;

const GROUPS = [
  { key: "", title: "All", holds: () => true },
  { key: "drifted", title: "drifted", holds: (series) => series.drifted },
  { key: "worse", title: "stepped worse", holds: (series) => shownSteps(series).some((step) => step.worse) },
  { key: "better", title: "stepped better", holds: (series) => shownSteps(series).some((step) => stepLook(series, step).word === "better") },
  { key: "crept", title: "worse since the first record", holds: (series) => hasCreptUnflagged(series) },
  { key: "steady", title: "steady", holds: (series) => !series.drifted && !series.crept && shownSteps(series).length === 0 },
];

const firstCommit = () => Math.max(0, data.commits.length - (Number(byId("last").value) || Infinity));
const shownSteps = (series) => series.steps.filter((step) => step.after > firstCommit());

// A recent release starts drift afresh, but a series that crept before it is not steady for that.
const hasCreptUnflagged = (series) => series.crept && !series.drifted;

function overallChange(series) {
  const levels = unpack(series.levels).filter((level) => level !== null);
  return levels.at(-1) / levels[0] - 1;
}

const hasSurelyWorsened = ({ better, driftLow, driftHigh }) => (better === "lower" ? driftLow > 0 : better === "higher" && driftHigh < 0);

// What the steps add up to, so that a regression that was mended comes after one that stands.
function harmOf(series) {
  const steps = shownSteps(series);
  const net = steps.reduce((sum, step) => sum + (step.worse ? stepSize(step) : -stepSize(step)), 0);
  const drift = series.drifted || hasSurelyWorsened(series) ? stepSize({ change: series.drift }) : 0;
  return Math.max(net, drift, hasCreptUnflagged(series) ? stepSize({ change: series.overall }) : 0, steps.some((step) => step.worse) ? 2e-9 : steps.length ? 1e-9 : 0);
}

const ORDERS = {
  "": (a, b) => harmOf(b) - harmOf(a),
  recent: (a, b) => (b.steps.at(-1)?.after ?? -1) - (a.steps.at(-1)?.after ?? -1),
  name: (a, b) => compareNames(a.name, b.name),
};

const intervalText = (low, high) => (low == null || high == null ? "" : `${percentChange(low)} … ${percentChange(high)}`);
const isOneCommit = ({ before, after }) => after === before + 1 && !data.commits[after].gap;
const rangeText = (range) => (isOneCommit(range) ? shortId(range.after) : `${shortId(range.before)}…${shortId(range.after)}`);
const rangeLink = (range) => (isOneCommit(range) ? commitLink(range.after)
  : repositoryLink("compare", [range.before, range.after], code(rangeText(range))));
const seriesName = (series) => [nameCode(series.name), " ", element("span", { class: "muted" }, series.metric)];

function stepLine(series, step) {
  const { arrow, tone, word } = stepLook(series, step);
  const interval = intervalText(step.low, step.high);
  const evidence = [interval && `95% interval ${interval}`, step.paired && "measured side by side"].filter(Boolean).join(", ");
  return element("li", {},
    element("span", { class: `toned ${tone}` }, `${arrow} ${percentChange(step.change)} ${word}`), " ", rangeLink(step), " ",
    repositoryLink("commit", [step.after], subjectOf(step.after)),
    evidence && element("span", { class: "evidence muted" }, ` (${evidence})`));
}

function driftBadge(series) {
  if (series.drift == null) return null;
  const interval = intervalText(series.driftLow, series.driftHigh);
  return element("span", { class: `drift ${series.drifted ? "toned warn" : "muted"}` },
    series.drifted ? "! drifted " : "drift ", percentChange(series.drift), " since ", code(driftOrigin(series)),
    interval && element("span", { class: "evidence" }, " ", element("span", { class: "together" }, `(95% interval ${interval})`)));
}

const creepLine = (series) => hasCreptUnflagged(series) &&
  element("p", { class: "creep toned warn" }, `It has changed by ${percentChange(series.overall)} since its first record.`);

function pointListing(series) {
  const numbers = element("details", {}, element("summary", {}, "The numbers"));
  const lines = () => pointsOf(series, firstCommit()).reverse().map(({ commit, value, machine }) =>
    [commitLink(commit), dayOf(commit), quantity(value, series.unit, 4), subjectOf(commit), data.machines[machine]]);
  const columns = { Commit: "fixed", "Date (UTC)": "fixed", Value: "number", Subject: "subject", Machine: "fixed" };
  numbers.addEventListener("toggle", () => numbers.append(listing(columns, lines())), { once: true });
  return numbers;
}

function seriesCard(series) {
  const steps = shownSteps(series);
  const enlarge = () => {
    setOpen(series, !isOpen(series));
    card.classList.toggle("open", isOpen(series));
    opener.setAttribute("aria-expanded", isOpen(series));
    opener.focus();
    card.scrollIntoView({ block: "nearest" });
  };
  const opener = element("button", { type: "button", class: "bare opener", title: "Enlarge or shrink the chart", "aria-expanded": String(isOpen(series)), onclick: enlarge },
    nameCode(series.name), " ", element("span", { class: "muted" }, series.metric, series.better === "higher" && ", higher is better"));
  const lines = steps.map((step) => stepLine(series, step)).reverse();
  for (const line of lines.slice(OPEN_STEPS)) line.classList.add("earlier");
  const card = element("article", { class: `card stack series ${isOpen(series) ? "open" : ""}` },
    element("header", {}, element("h3", {}, opener), driftBadge(series)),
    creepLine(series),
    timeline(series, steps, firstCommit()),
    lines.length > 0 && element("ul", { class: "steps" }, lines),
    lines.length > OPEN_STEPS && element("button", { type: "button", class: "bare link rest", onclick: enlarge },
      "Show ", counted(lines.length - OPEN_STEPS, "earlier step")),
    pointListing(series));
  return card;
}

// The steps of all series by the commit at which they were first seen, newest first, with the widest range.
function stepsByCommit() {
  const groups = new Map();
  for (const series of data.series)
    for (const step of series.steps) {
      if (!groups.has(step.after)) groups.set(step.after, { before: step.before, after: step.after, members: [] });
      const group = groups.get(step.after);
      group.before = Math.min(group.before, step.before);
      group.members.push({ series, step });
    }
  return [...groups.values()].sort((a, b) => b.after - a.after);
}

// The commit, and under it the series that moved most in each direction.
function commitLine(group, search) {
  const tallies = ["worse", "better", "changed"].map((word) => {
    const members = group.members.filter(({ series, step }) => stepLook(series, step).word === word);
    if (members.length === 0) return null;
    const { series, step } = members.reduce((a, b) => (stepSize(b.step) > stepSize(a.step) ? b : a));
    const { arrow, tone } = stepLook(series, step);
    return element("button", { type: "button", class: "bare tally", title: "Show the series that stepped here", onclick: () => search(rangeText(group)) },
      element("span", { class: `toned ${tone}` }, `${arrow} ${percentChange(step.change)} ${word}`), " ", seriesName(series),
      members.length > 1 && element("span", { class: "link together" }, `\u00a0and ${members.length - 1} more`));
  });
  return element("li", {}, tallies,
    element("p", {}, element("span", { class: "muted" }, utcDayOf(group.after)), " ", rangeLink(group), " ", subjectOf(group.after)));
}

function driftLine(series, search) {
  return element("li", {}, element("button", { type: "button", class: "bare tally", title: "Show this series", onclick: () => search(`${series.name} ${series.metric}`) },
    element("span", { class: "toned warn" }, `! ${percentChange(series.drift)} drift since `, code(driftOrigin(series))), "in ", seriesName(series)));
}

// The first `count` lines, and the rest once they are asked for.
function foldedList(name, items, count, build, describeRest) {
  const list = (some) => element("ul", { class: `findings ${name}` }, some.map(build));
  const rest = element("details", {}, element("summary", {}, describeRest(items.length - count)));
  rest.addEventListener("toggle", () => rest.append(list(items.slice(count))), { once: true });
  return [items.length > 0 && list(items.slice(0, count)), items.length > count && rest];
}

function historyHeadline() {
  const total = counted(data.series.length, "series", "series");
  const count = (test) => data.series.filter(test).length;
  const clauses = [
    [count((series) => series.drifted), "drifted past the limit"],
    [count((series) => series.steps.some((step) => step.worse)), "stepped for the worse"],
    [count(hasCreptUnflagged), "got slowly worse over the whole history"],
  ].filter(([number]) => number > 0);
  if (data.series.length === 0) return "nothing has been recorded yet";
  if (clauses.length === 0) return `none of ${total} stepped for the worse${data.driftSentence ? " or drifted past the limit" : ""}`;
  return clauses.map(([number, what], i) => (i === 0 ? `${number} of ${total} ${what}` : `${number} ${what}`)).join(", and ");
}

function showSummary(search) {
  const days = data.commits.map((_, index) => dayOf(index)).filter(Boolean).sort();
  const facts = [
    data.repository && element("a", { href: data.repository }, data.repository.replace(/^https?:\/\//, "")),
    counted(data.commits.length, "commit"),
    days.length > 0 && `${[...new Set([days[0], days.at(-1)])].join(" to ")} UTC`,
    data.machines.length > 1 ? counted(data.machines.length, "kind of machine", "kinds of machine") : data.machines[0],
  ];
  const drifted = data.series.filter((series) => series.drifted)
    .sort((a, b) => stepSize({ change: b.drift }) - stepSize({ change: a.drift }));
  setChildren(byId("summary"),
    element("div", {},
      element("h1", {}, historyHeadline()),
      factLine(facts)),
    noteList(data.notes),
    foldedList("drifts", drifted, OPEN_DRIFTS, (series) => driftLine(series, search), (left) => `${left} more that drifted`),
    foldedList("commits", stepsByCommit(), OPEN_RANGES, (group) => commitLine(group, search),
      (left) => `${counted(left, "earlier commit")} with steps`),
    data.series.length > 0 && element("p", { class: "terms muted" },
      "A series is one metric of one benchmark. A step is a sudden change that is past the threshold and too large to be noise. ",
      data.driftSentence && sentence(data.driftSentence)));
}

const showCards = pagedList(byId("charts"), PAGE_SERIES, ["series", "series"], seriesCard);

// Whether a word is a step's range as this page, the terminal or git prints it, or one of the commits in that.
function namesStep(word, step) {
  const [start, end] = word.split(/…|\.{2,3}/);
  const begins = (prefix, index) => data.commits[index].id.startsWith(prefix);
  if (start.length < 7) return false;
  // The summary prints the widest range of the steps that end at one commit.
  if (end !== undefined) return begins(end, step.after) && (end.length >= 7 || begins(start, step.before));
  const first = isOneCommit(step) ? step.after : step.before;
  return data.commits.slice(first, step.after + 1).some(({ id }) => id.startsWith(start));
}

function isFound(series) {
  const text = series.key.toLowerCase();
  return searchWords().every((word) => text.includes(word) || series.steps.some((step) => namesStep(word, step)));
}

function showSeries() {
  const group = GROUPS.find(({ key }) => key === chosenGroup()) ?? GROUPS[0];
  showCards(data.series.filter((series) => group.holds(series) && isFound(series)).sort(ORDERS[byId("sort").value]), isOpen);
}

let chosenGroup;

function showGroups() {
  const choices = GROUPS.map(({ key, title, holds }) => ({ key, title, count: data.series.filter(holds).length }))
    .filter(({ key, count }) => count > 0 || !key)
    .map(({ key, title, count }) => [key, key ? `${count} ${title}` : title]);
  chosenGroup = bindChips(byId("sections"), choices, view.get("show"), (key) => {
    choose("show", key);
    showSeries();
  });
  showSeries();
}

assignKeys(data.series, (series) => `${series.name} ${series.metric}`);
for (const series of data.series.filter(hasCreptUnflagged)) series.overall = overallChange(series);
for (const option of [...byId("last").options]) if (Number(option.value) >= data.commits.length) option.remove();
byId("last").parentNode.hidden = byId("last").length === 1;
byId("raw").parentNode.hidden = !data.series.some((series) => series.measured);
byId("results").hidden = data.series.length === 0;
for (const id of ["search", "sort", "zero", "raw"]) bindControl(id, showSeries);
bindControl("last", showGroups);
showGroups();
showSummary((text) => {
  byId("search").value = text;
  byId("last").value = "";
  for (const [key, value] of [["search", text], ["last"], ["show"]]) choose(key, value);
  showGroups();
  byId("results").scrollIntoView();
  byId("charts").querySelector(".opener").focus({ preventScroll: true });
});
reveal(document.querySelector(".series.open"));
