// What opens under a row: every process's figure, as a chart and as numbers.

// The base is a hollow ring and the head a solid diamond.
const sideMark = (side, x, y, radius, ...children) => (side === "base"
  ? shape("circle", { class: "base-mark", cx: x, cy: y, r: radius }, children)
  : shape("path", { class: "head-mark", d: `M${x} ${y - radius - 1}l${radius + 1} ${radius + 1}l${-radius - 1} ${radius + 1}l${-radius - 1} ${-radius - 1}z` }, children));

function drawRounds(row, sides, width, height) {
  const count = Math.max(sides.base.length, sides.head.length);
  const [right, bottom] = [width - 4, height - 22];
  const { grid, y, left } = valueAxis(extent(sides.base.concat(sides.head)), row.unit, { top: 8, bottom, right });
  const pitch = (right - left) / count;
  const x = (index) => left + (index + 0.5) * pitch;
  const radius = Math.max(1.5, Math.min(3.5, pitch / 3));
  const stride = Math.max(1, roundStep(44 / pitch));
  const numbers = Array.from({ length: Math.floor(count / stride) }, (_, i) => (i + 1) * stride);
  const ties = row.observed.paired ? sides.base.map((value, i) => `M${x(i)} ${y(value)}V${y(sides.head[i])}`) : [];
  const marks = (side) => sides[side].map((value, i) =>
    sideMark(side, x(i), y(value), radius, shape("title", {}, `${side} ${i + 1}: ${quantity(value, row.unit, 4)}`)));
  return [
    ...grid,
    ...numbers.map((number) => shape("text", { x: x(number - 1), y: height - 4, "text-anchor": "middle" }, number)),
    shape("text", { x: left - 8, y: height - 4, "text-anchor": "end" }, row.observed.paired ? "round" : "run"),
    shape("path", { class: "tie", d: ties.join("") }),
    shape("g", {}, marks("base"), marks("head")),
  ];
}

function roundsListing(row, { base, head }) {
  const { paired } = row.observed;
  const lines = (base.length > head.length ? base : head).map((_, i) => [
    i + 1, quantity(base[i], row.unit, 4), quantity(head[i], row.unit, 4),
    ...(paired ? [percentChange(base[i] === head[i] ? 0 : head[i] / base[i] - 1)] : []),
  ]);
  const columns = { [paired ? "Round" : "Run"]: "number", Base: "number", Head: "number" };
  return listing(paired ? { ...columns, Change: "number" } : columns, lines);
}

function roundsFacts(row, { base, head }) {
  const { paired, lockstep } = row.observed;
  return [
    paired ? `The base and the head ran ${lockstep ? "in lockstep" : "in turns"} for ${counted(base.length, "round")}.`
      : `The base had ${counted(base.length, "run")} and the head ${head.length}, and they were not paired.`,
    row.noise != null && `The noise is ${percent(row.noise)}.`,
    row.threshold != null ? `The threshold is ${percent(row.threshold)}.` : "This row cannot fail the check.",
    row.better !== "unknown" && `A ${row.better} value is better.`,
  ].filter(Boolean).join(" ");
}

function roundsPanel(benchmark, row) {
  const sides = { base: unpack(row.observed.base), head: unpack(row.observed.head) };
  const panel = element("div", { class: "stack" },
    !benchmark.path?.endsWith(benchmark.name) && element("p", {}, code(benchmark.path)),
    row.message && element("pre", {}, row.message));
  if (sides.base.length + sides.head.length === 0)
    return fill(panel, {}, [element("p", { class: "muted" }, "Nothing was measured.")]);
  const legend = ["base", "head"].map((side) =>
    element("span", {}, shape("svg", { width: 14, height: 12, "aria-hidden": "true" }, sideMark(side, 6, 7, 3.5)), side));
  const numbers = element("details", {}, element("summary", {}, "The numbers"));
  numbers.addEventListener("toggle", () => numbers.append(roundsListing(row, sides)), { once: true });
  return fill(panel, {}, [
    element("div", { class: "toolbar" }, legend, element("span", { class: "muted" }, roundsFacts(row, sides))),
    chartBox({ role: "img", "aria-label": "The figure of each process; the numbers follow" }, (...size) => drawRounds(row, sides, ...size)),
    numbers,
  ]);
}
