// A profile: the functions that gained most, and a differential flame graph. Every figure is a share of the
// base's whole time for equal work, so the head's may add up to more than 100%.

const FRAME_HEIGHT = 22;
const NARROWEST_FRAME = 0.002; // of the graph's width; zooming brings out the rest
const LEAST_GAIN = 0.005;
const MOST_HOTSPOTS = 20;
const MOST_FOUND = 5;

const gainOf = (frame) => frame.head - frame.base;

// Merges [folded stack, base, head] entries into a tree. `own` is the gain in a frame but not in its callees.
function frameTree(stacks) {
  const newFrame = (name, parent) => ({ name, parent, base: 0, head: 0, own: 0, callees: new Map() });
  const root = newFrame("all", null);
  for (const [stack, base, head] of stacks) {
    let frame = root;
    for (const name of stack.split(";")) {
      if (!frame.callees.has(name)) frame.callees.set(name, newFrame(name, frame));
      frame = frame.callees.get(name);
    }
    frame.own += head - base;
    for (; frame; frame = frame.parent) {
      frame.base += base;
      frame.head += head;
    }
  }
  return root;
}

const framesBelow = (frame) => [...frame.callees.values()].flatMap((callee) => [callee, ...framesBelow(callee)]);

// A frame's callers and itself, as in a folded stack. The root's is empty.
const stackOf = (frame) => (frame.parent?.parent ? `${stackOf(frame.parent)};${frame.name}` : frame.parent ? frame.name : "");
const frameAt = (root, stack) => stack?.split(";").reduce((frame, name) => frame?.callees.get(name), root) ?? root;

// The widest frame of each function whose name holds `word`, largest change first.
function framesFound(root, word) {
  const width = (frame) => Math.max(frame.base, frame.head);
  const frames = word ? framesBelow(root).filter(({ name }) => name.toLowerCase().includes(word)) : [];
  const widest = new Map(frames.sort((a, b) => width(a) - width(b)).map((frame) => [frame.name, frame]));
  return [...widest.values()].sort((a, b) => Math.abs(gainOf(b)) - Math.abs(gainOf(a)));
}

// What a search found. The graph alone would not show a frame that is too narrow, or that only the other side has.
function foundList(frames, zoom) {
  if (frames.length === 0) return element("li", { class: "muted" }, "No function matches.");
  const where = ({ base, head }) => (head === 0 ? " Only the base has it." : base === 0 ? " Only the head has it." : "");
  return [
    frames.slice(0, MOST_FOUND).map((frame) => element("li", {},
      element("button", { type: "button", class: "bare link", onclick: () => zoom(frame) }, code(frame.name)),
      element("span", { class: "muted" }, ` ${frameFigures(frame)}${where(frame)}`))),
    frames.length > MOST_FOUND && element("li", { class: "muted" }, `The search also matches ${counted(frames.length - MOST_FOUND, "other function")}.`),
  ];
}

// Rows of {frame, left, width}, with `zoomed` and its callers at full width and callees in order of name.
function frameRows(zoomed, side) {
  const rows = [];
  for (let frame = zoomed; frame; frame = frame.parent) rows.unshift([{ frame, left: 0, width: 1 }]);
  for (;;) {
    const row = rows.at(-1).flatMap(({ frame: caller, left }) =>
      [...caller.callees.values()].sort((a, b) => compareNames(a.name, b.name)).map((frame) => {
        const box = { frame, left, width: frame[side] / zoomed[side] };
        left += box.width;
        return box;
      }).filter((box) => box.width >= NARROWEST_FRAME));
    if (row.length === 0) return rows;
    rows.push(row);
  }
}

const frameFigures = (frame) =>
  `takes ${percent(frame.base)} in the base and ${percent(frame.head)} in the head, ` +
  `a change of ${percentChange(gainOf(frame))} (${percentChange(frame.own)} in its own code).`;

// The hue says whether a frame gained or lost with its callees, and the strength how much it did so by itself.
function frameButton({ frame, left, width }, depth, largestGain) {
  const gain = gainOf(frame);
  const hasChanged = Math.abs(gain) >= LEAST_GAIN;
  return element("button", {
    type: "button",
    class: `frame ${!hasChanged ? "" : gain > 0 ? "gained" : "lost"} ${frame.own >= LEAST_GAIN ? "culprit" : ""}`,
    tabindex: -1,
    "aria-label": `${frame.name} ${frameFigures(frame)}`,
    style: {
      left: `${100 * left}%`,
      width: `${100 * width}%`,
      top: `${depth * FRAME_HEIGHT}px`,
      "--strength": `${16 + 44 * Math.sqrt(Math.abs(frame.own) / largestGain)}%`,
    },
  }, hasChanged && element("b", {}, `${gain > 0 ? "▲" : "▼"} ${percentChange(gain)} `), frame.name);
}

// The box that an arrow key leads to: a caller, the widest callee, or a neighbour.
function boxToward(key, rows, box) {
  const depth = rows.findIndex((row) => row.includes(box));
  if (key === "ArrowUp") return rows[depth - 1]?.find(({ frame }) => frame === box.frame.parent);
  if (key === "ArrowDown")
    return rows[depth + 1]?.filter(({ frame }) => frame.parent === box.frame).sort((a, b) => b.width - a.width)[0];
  return rows[depth][rows[depth].indexOf(box) + (key === "ArrowRight" ? 1 : -1)];
}

// `suffix` tells this graph's part of the address from those of other profiles.
function flameGraph(stacks, suffix) {
  const root = frameTree(stacks);
  const graph = element("div", { class: "flame", role: "group", "aria-label": "Flame graph; arrows move, Enter zooms, Escape zooms out" });
  const readout = element("p", { class: "readout" });
  const search = element("input", { type: "search", value: view.get(`find${suffix}`), placeholder: "Find a function", "aria-label": "Find a function", oninput: find });
  const found = element("ul", { class: "found", role: "status" });
  const reset = element("button", { type: "button", onclick: () => draw(root).focus() }, "Zoom out");
  const chips = element("div", { class: "chips", role: "group", "aria-label": "Widths" });
  const sought = () => search.value.trim().toLowerCase();
  let [rows, side] = [[], view.get(`widths${suffix}`) === "base" ? "base" : "head"];

  function setSide(chosen) {
    side = chosen;
    choose(`widths${suffix}`, side === "base" && side);
  }

  const showSides = () => bindChips(chips, [["head", "Head's widths"], ["base", "Base's widths"]], side, (chosen) => {
    setSide(chosen);
    draw(root);
  });

  // Turns to the other side if this one ran none of the frames. Returns whether it did.
  function turnTo(frames) {
    const other = side === "base" ? "head" : "base";
    if (frames.some((frame) => frame[side] > 0) || !frames.some((frame) => frame[other] > 0)) return false;
    setSide(other);
    showSides();
    return true;
  }

  function zoom(frame) {
    turnTo([frame]);
    return draw(frame);
  }

  function listFound() {
    const frames = framesFound(root, sought());
    found.hidden = !sought();
    setChildren(found, sought() && foundList(frames, (frame) => zoom(frame).focus()));
    return frames;
  }

  function find() {
    choose(`find${suffix}`, search.value);
    if (turnTo(listFound())) draw(root);
    else highlight();
  }

  function highlight() {
    for (const { frame, button } of rows.flat())
      button.classList.toggle("faded", !frame.name.toLowerCase().includes(sought()));
  }

  const describe = (frame) => setChildren(readout, code(frame.name), element("span", { class: "muted" }, ` ${frameFigures(frame)}`));

  function steer(event, box) {
    if (event.key === "Escape") draw(root).focus();
    if (!event.key.startsWith("Arrow")) return;
    event.preventDefault();
    boxToward(event.key, rows, box)?.button.focus();
  }

  // Returns the button of `zoomed`, which is the graph's one tab stop.
  function draw(zoomed) {
    rows = frameRows(zoomed, side);
    choose(`zoom${suffix}`, stackOf(zoomed));
    graph.classList.toggle("zoomed", zoomed !== root);
    const largestGain = Math.max(0.1, extent(rows.flat().map(({ frame }) => Math.abs(frame.own)))[1]);
    setChildren(graph, rows.map((row, depth) => row.map((box) => {
      box.button = fill(frameButton(box, depth, largestGain), {
        onclick: () => draw(box.frame).focus(),
        onkeydown: (event) => steer(event, box),
        onfocus: () => describe(box.frame),
        onpointermove: () => describe(box.frame),
      }, []);
      return box.button;
    })));
    graph.style.height = `${rows.length * FRAME_HEIGHT}px`;
    reset.hidden = zoomed === root;
    highlight();
    describe(zoomed);
    const { button } = rows.flat().find(({ frame }) => frame === zoomed);
    button.tabIndex = 0;
    return button;
  }

  showSides();
  listFound();
  zoom(frameAt(root, view.get(`zoom${suffix}`)));
  return [
    element("div", { class: "toolbar controls" }, search, reset, chips),
    found,
    element("div", {}, graph, readout),
    element("p", { class: "muted" }, "Each box is a function, drawn under the one that called it, and its width is its time. " +
      "▲ marks one that takes longer than in the base, and ▼ one that takes less time. " +
      "A striped box got slower in its own code. Choose a box to zoom in and read its whole name."),
  ];
}

function hotspotListing(hotspots) {
  const shown = hotspots.filter((hotspot, i) => i === 0 || gainOf(hotspot) >= LEAST_GAIN).slice(0, MOST_HOTSPOTS);
  return listing({ Function: "function", Base: "number", Head: "number", Gained: "number" },
    shown.map((hotspot) => [
      [code(hotspot.name), hotspot.place && [" ", element("span", { class: "muted" }, hotspot.place)]],
      percent(hotspot.base), percent(hotspot.head), element("b", {}, percentChange(gainOf(hotspot))),
    ]));
}

function profileCard({ path, hotspots, stacks }, index) {
  return element("section", { class: "card stack profile" },
    element("div", {},
      element("h2", { tabindex: -1 }, "Where the time went in ", nameCode(path)),
      element("p", { class: "muted" }, "Each figure is a share of the time that the base takes for the same work, so the head's can add up to more than 100%.")),
    hotspots.length > 0 && hotspotListing(hotspots),
    stacks.length > 0 && flameGraph(stacks, index > 0 ? index + 1 : ""));
}
