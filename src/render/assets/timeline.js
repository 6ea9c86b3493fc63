// One series' chart: its points in the order of their commits, its steps, and a cursor that reads them.

const MOST_DOTS = 80;

const shortId = (index) => data.commits[index].id.slice(0, 7);
const commitIndexes = new Map(data.commits.map(({ id }, index) => [id, index]));

function dayOf(index) {
  const date = new Date(1000 * data.commits[index].time);
  return data.commits[index].time > 0 && date.getUTCFullYear() <= 9999 ? date.toISOString().slice(0, 10) : "";
}

const utcDayOf = (index) => dayOf(index) && `${dayOf(index)}\u00a0UTC`;

// A link to the repository's page about some commits, or plain content where it has no address.
function repositoryLink(page, indexes, content) {
  const ids = indexes.map((index) => encodeURIComponent(data.commits[index].id)).join("...");
  return data.repository ? element("a", { href: `${data.repository}/${page}/${ids}` }, content) : content;
}
const commitLink = (index) => repositoryLink("commit", [index], code(shortId(index)));
const subjectOf = (index) => element("bdi", {}, data.commits[index].subject);

// The arrow gives the direction of the value, and the word whether that is good.
function stepLook(series, step) {
  const arrow = step.change > 0 ? "▲" : "▼";
  if (series.better === "unknown") return { arrow, tone: "info", word: "changed" };
  return step.worse ? { arrow, tone: "bad", word: "worse" } : { arrow, tone: "good", word: "better" };
}

// The points from commit `first` on, as {commit, value, machine}.
function pointsOf(series, first) {
  const values = unpack(byId("raw").checked && series.measured ? series.measured : series.levels);
  const [skipped, machines] = [series.skipped, series.machines].map((list) => list && unpack(list));
  let commit = -1;
  return values.map((value, i) => {
    commit += 1 + (skipped?.[i] ?? 0);
    return { commit, value, machine: machines?.[i] ?? 0 };
  }).filter((point) => point.commit >= first && point.value !== null);
}

function dayLabels(first, x, width, height) {
  const span = data.commits.length - 1 - first;
  const intervals = Math.min(span, Math.max(1, Math.floor(width / 170)));
  const byDay = dayOf(first) !== dayOf(first + span);
  return Array.from({ length: intervals + 1 }, (_, i) => {
    const commit = first + Math.round((span * i) / (intervals || 1));
    const anchor = i === 0 ? "start" : i === intervals ? "end" : "middle";
    return shape("text", { x: x(commit), y: height - 3, "text-anchor": anchor }, (byDay && (i === intervals ? utcDayOf : dayOf)(commit)) || shortId(commit));
  });
}

// Each step shades the commits that could have caused it. Where labels would collide, the larger step keeps its own.
function stepMarks(series, steps, x, { top, bottom, right }) {
  const labelled = [];
  return [...steps].sort((a, b) => stepSize(b) - stepSize(a)).map((step) => {
    const { arrow, tone } = stepLook(series, step);
    const at = x(step.after);
    const labelAt = Math.min(at, right - 22);
    const hasRoom = labelled.every((other) => Math.abs(other - labelAt) > 58);
    if (hasRoom) labelled.push(labelAt);
    return shape("g", { class: `step ${tone}` },
      shape("rect", { x: x(step.before), y: top, width: at - x(step.before), height: bottom - top }),
      shape("line", { x1: at, x2: at, y1: top, y2: bottom }),
      hasRoom && shape("text", { x: labelAt, y: top - 5, "text-anchor": "middle" }, `${arrow} ${percentChange(step.change)}`));
  });
}

const driftOrigin = (series) => series.driftStart?.slice(0, 7) ?? data.driftName ?? data.driftStart?.slice(0, 7) ?? "";

// A line at the commit that the series' drift is measured from, unless the chart starts there.
function driftMark(series, first, x, { top, bottom, right }) {
  const commit = series.drift == null ? -1 : commitIndexes.get(series.driftStart ?? data.driftStart) ?? -1;
  if (commit <= first) return null;
  const isRight = x(commit) > right - 90;
  return shape("g", { class: "start" },
    shape("line", { x1: x(commit), x2: x(commit), y1: top, y2: bottom }),
    shape("text", { x: x(commit) + (isRight ? -4 : 4), y: top + 12, "text-anchor": isRight ? "end" : "start" }, driftOrigin(series).slice(0, 14)));
}

const stepSize = (step) => Math.min(100, Math.abs(Math.log1p(Math.max(step.change ?? 0, -1))));

// The lowest and the highest point in each column of pixels, in order. They look the same as all the points do.
function outline(points, x) {
  const columns = [];
  for (const point of points) {
    const column = (columns[Math.floor(x(point.commit))] ??= { low: point, high: point });
    if (point.value < column.low.value) column.low = point;
    if (point.value > column.high.value) column.high = point;
  }
  return columns.flatMap(({ low, high }) => (low === high ? [low] : low.commit < high.commit ? [low, high] : [high, low]));
}

// The point that a key leads to from the one at `index`, or undefined.
function pointToward(key, points, steps, index) {
  const stops = steps.map((step) => points.findIndex((point) => point.commit >= step.after));
  return {
    ArrowLeft: index - 1, ArrowDown: index - 1, ArrowRight: index + 1, ArrowUp: index + 1,
    Home: 0, End: points.length - 1,
    PageUp: stops.findLast((stop) => stop < index) ?? 0,
    PageDown: stops.find((stop) => stop > index) ?? points.length - 1,
  }[key];
}

// The chart, and the line under it that describes the point at the cursor.
function timeline(series, steps, first) {
  const points = pointsOf(series, first);
  if (points.length === 0) return element("p", { class: "muted" }, "This series was not measured in these commits.");
  const readout = element("p", { class: "readout" });
  const cursor = shape("circle", { class: "cursor", r: 4 });
  let [x, y, selected] = [() => 0, () => 0, points.length - 1];

  function select(index) {
    selected = Math.max(0, Math.min(points.length - 1, index));
    const { commit, value, machine } = points[selected];
    fill(cursor, { cx: x(commit), cy: y(value) }, []);
    setChildren(readout, element("b", {}, quantity(value, series.unit)), " at ", commitLink(commit), " ",
      element("span", { class: "muted" }, utcDayOf(commit), " ", subjectOf(commit)),
      data.machines.length > 1 && element("span", { class: "muted machine" }, ` on ${data.machines[machine]}`));
    fill(box, { "aria-valuenow": selected + 1, "aria-valuetext": readout.textContent }, []);
  }

  function draw(width, height) {
    const area = { top: 18, bottom: height - 20, right: width - 6 };
    const values = points.map((point) => point.value);
    const axis = valueAxis(extent(byId("zero").checked ? [0, ...values] : values), series.unit, area);
    const span = Math.max(1, data.commits.length - 1 - first);
    x = (commit) => axis.left + (Math.max(0, commit - first) / span) * (area.right - axis.left);
    y = axis.y;
    select(selected);
    const places = outline(points, x).map(({ commit, value }) => `${x(commit).toFixed(1)} ${y(value).toFixed(1)}`);
    return [
      ...axis.grid, ...dayLabels(first, x, width, height), ...stepMarks(series, steps, x, area), driftMark(series, first, x, area),
      shape("path", { class: "trace", d: `M${places.join("L")}` }),
      points.length <= MOST_DOTS && shape("path", { class: "trace dots", d: places.map((place) => `M${place}h0`).join("") }),
      cursor,
    ];
  }

  function follow(event) {
    // The line only grows, so that the cards below do not jump up and down with each subject's length.
    readout.style.minHeight = `${readout.offsetHeight}px`;
    const at = event.clientX - box.getBoundingClientRect().left;
    const distance = (index) => Math.abs(x(points[index].commit) - at);
    select(points.reduce((nearest, _, index) => (distance(index) < distance(nearest) ? index : nearest), 0));
  }

  function steer(event) {
    const index = pointToward(event.key, points, steps, selected);
    if (index === undefined || event.altKey) return;
    event.preventDefault();
    select(index);
  }

  const box = chartBox({
    role: "slider", tabindex: 0, "aria-valuemin": 1, "aria-valuemax": points.length,
    "aria-label": `${series.name} ${series.metric} by commit; Page Up and Page Down go to steps`,
    onpointermove: follow, onpointerdown: follow, onkeydown: steer,
  }, draw);
  select(selected);
  return [box, readout];
}
