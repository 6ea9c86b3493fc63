// What the charts share: SVG shapes, sizing and the value axis.

const shape = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

// From each chart's box to a function that draws it at a size, unless it has that size already.
const painters = new WeakMap();

// A box that is drawn by `draw(width, height)` when it first nears the screen, and again when its size changes.
function chartBox(attributes, draw) {
  const box = element("div", { class: "chart", ...attributes });
  let drawn;
  painters.set(box, (width, height) => {
    const viewBox = `0 0 ${width} ${height}`;
    if (!width || viewBox === drawn) return;
    drawn = viewBox;
    setChildren(box, shape("svg", { viewBox, "aria-hidden": "true" }, draw(width, height)));
  });
  const sight = new IntersectionObserver((entries) => {
    if (!entries.some((entry) => entry.isIntersecting)) return;
    sight.disconnect();
    paintCharts([box]);
    new ResizeObserver(() => paintCharts([box])).observe(box);
  }, { rootMargin: "400px" });
  sight.observe(box);
  return box;
}

// All are measured before any is drawn, so that the page is laid out only once.
function paintCharts(boxes) {
  const sizes = boxes.map((box) => [box.clientWidth, box.clientHeight]);
  boxes.forEach((box, i) => painters.get(box)(...sizes[i]));
}

// Paper has no screen for a chart to come near. The listener is added last, so that the lists are whole by then,
// and the query's gives the charts the paper's width where a browser allows that.
const paintAllCharts = () => paintCharts([...document.querySelectorAll(".chart")]);
queueMicrotask(() => addEventListener("beforeprint", paintAllCharts));
matchMedia("print").addEventListener("change", paintAllCharts);

// The least and the most of a list that may hold nulls.
function extent(values) {
  let [least, most] = [Infinity, -Infinity];
  for (const value of values) {
    if (value === null) continue;
    least = Math.min(least, value);
    most = Math.max(most, value);
  }
  return [least, most];
}

// 1, 2 or 5 times a power of ten, and at least `size`.
function roundStep(size) {
  const power = 10 ** Math.floor(Math.log10(size));
  return power * ([1, 2, 5].find((multiple) => multiple * power >= size) ?? 10);
}

// Grid lines with labels between the heights `top` and `bottom`. Gives them, `y` for a value, and where the plot
// may start. The axis spans 8% of the values' size or more, so that noise does not look like a change.
function valueAxis([least, most], unit, { top, bottom, right }) {
  const largest = Math.max(Math.abs(least), Math.abs(most));
  const margin = Math.max(0, (0.08 * largest - (most - least)) / 2) || (largest ? 0 : 1);
  const { size, suffix } = unitStep(unit, largest);
  const step = roundStep((most - least + 2 * margin) / size / Math.max(4, (bottom - top) / 32));
  const first = Math.floor((least >= 0 ? Math.max(0, least - margin) : least - margin) / size / step);
  const last = Math.ceil((most + margin) / size / step);
  const ticks = Array.from({ length: last - first + 1 }, (_, i) => (first + i) * step);
  const y = (value) => bottom - ((value / size / step - first) / (last - first)) * (bottom - top);
  const labels = ticks.map((tick) => Number(tick.toPrecision(6)) + suffix.slice(0, 12));
  const left = 12 + 6.2 * Math.max(6, ...labels.map((label) => label.length));
  const grid = ticks.map((tick, i) => shape("g", { transform: `translate(0 ${Math.round(y(tick * size)) + 0.5})` },
    shape("line", { class: "grid", x1: left, x2: right }),
    shape("text", { x: left - 8, y: 4, "text-anchor": "end" }, labels[i])));
  return { grid, y, left };
}
