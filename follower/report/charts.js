// The route over time and the tempo by bar, drawn to the width of the page.

const MARGIN = { left: 40, right: 48, top: 10, bottom: 26 };
const ROUND_STEPS = [1, 2, 4, 5, 10, 20, 40, 50, 100, 200, 500, 1000, 2000, 5000];
const CLOCK_STEPS = [1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600];
const PATH_GAP = 1; // seconds; the stand's line is broken where it followed nothing for longer

const barRange = (some) => some.reduce(([low, high], { bar }) => [Math.min(low, bar), Math.max(high, bar + 1)], [Infinity, 0]);

function ticks([low, high], steps, most) {
  const step = steps.find((size) => (high - low) / size <= most) ?? steps.at(-1);
  const first = Math.ceil(low / step);
  return Array.from({ length: Math.floor(high / step) - first + 1 }, (_, index) => (first + index) * step);
}

// Ticks fall on round printed numbers, wherever pickups and split bars have moved those.
function barTicks([low, high], most) {
  const step = ROUND_STEPS.find((size) => (high - low) / size <= most) ?? 1;
  const shown = data.bars.map(([name], index) => [index + 1.5, name]).filter(([at]) => low <= at && at <= high);
  return shown.filter(([, name]) => step === 1 || name.match(/(?:^|[:@])([1-9]\d*)$/)?.[1] % step === 0);
}

// `add` draws inside the axes, and `label` anywhere.
function chart(id, height, across, up) {
  const svg = byId(id);
  const width = Math.max(svg.getBoundingClientRect().width, 2 * (MARGIN.left + MARGIN.right));
  const [left, right, top, bottom] = [MARGIN.left, width - MARGIN.right, MARGIN.top, height - MARGIN.bottom];
  const scale = ([from, to], start, end) => (value) => start + ((value - from) / (to - from)) * (end - start);
  const [x, y] = [scale(across, left, right), scale(up, bottom, top)];
  const frame = shape("rect", { x: left - 6, y: top - 6, width: right - left + 12, height: bottom - top + 12 });
  const inside = shape("g", { "clip-path": `url(#${id}-frame)` });
  svg.setAttribute("viewBox", `0 0 ${width} ${height}`);
  svg.replaceChildren(shape("clipPath", { id: `${id}-frame` }, frame), inside);
  const add = (...parts) => inside.appendChild(shape(...parts));
  const label = (attributes, text) => svg.append(shape("text", attributes, text));
  return {
    x, y, add, label, left, right, top, bottom,
    line: (points) => points.map(([a, b]) => `${x(a).toFixed(1)},${y(b).toFixed(1)}`).join(" "),
    axes(below, beside) {
      for (const [value, text] of below) label({ x: x(value), y: height - 6, "text-anchor": "middle" }, text);
      for (const [value, text] of beside) {
        add("line", { class: "grid", x1: left, x2: right, y1: y(value), y2: y(value) });
        label({ x: left - 8, y: y(value) + 4, "text-anchor": "end" }, text);
      }
    },
  };
}

// Draws the bars played in a range of time. Returns a function that moves the playhead to a time.
function drawRoute([from, to]) {
  const inView = played.filter((pass) => pass.end >= from && pass.start <= to);
  const bars = barRange(inView.length ? inView : played);
  const plot = chart("route", 380, [from, to], bars);
  const { x, add, left, right, top, bottom } = plot;
  const y = (bar) => plot.y(Math.min(Math.max(bar, bars[0]), bars[1]));
  const pages = data.pages.map((_, index) => pageBars(index).map(y));
  pages.forEach(([low, high], index) => {
    if (index % 2) add("rect", { class: "band", x: left, y: high, width: right - left, height: low - high });
    if (low - high > 13) plot.label({ x: right + 7, y: (low + high) / 2 + 4 }, `p. ${data.page_numbers[index]}`);
  });
  const times = ticks([from, to], CLOCK_STEPS, (right - left) / 60);
  plot.axes(times.map((time) => [time, clock(time)]), barTicks(bars, 10));
  for (const kind of ["other_music", "unsure", "searching"]) {
    for (const [start, end] of data[kind]) {
      add("rect", { class: kind, x: x(start), y: top, width: Math.max(x(end) - x(start), 2), height: bottom - top });
    }
  }
  for (const take of takes) {
    const legs = take.legs.map((leg) => leg.flatMap((p) => [[p.start, p.bar], [p.end, p.bar + 1]]));
    [legs[0][0][1], legs.at(-1).at(-1)[1]] = take.between; // it may begin and end inside a bar
    add("polyline", { class: "jump", style: take.colour, points: plot.line(legs.flat()) });
    for (const leg of legs) {
      add("polyline", { class: "take", style: take.colour, points: plot.line(leg) }, shape("title", {}, `Take ${take.number}`));
    }
  }
  const path = data.path.filter(([time]) => from - PATH_GAP <= time && time <= to + PATH_GAP);
  for (const part of runs(path, (a, b) => b[0] - a[0] < PATH_GAP)) add("polyline", { class: "stand", points: plot.line(part) });
  const size = inView.length > 400 ? 3 : 5;
  for (const [time, page, bar, byHand] of data.turns) {
    const diamond = `M${x(time) - size} ${y(bar + 0.5)} l${size} ${size} l${size} -${size} l-${size} -${size}z`;
    add("path", { class: byHand ? "turn by-hand" : "turn", d: diamond }, shape("title", {}, `Turn to page ${page}`));
  }
  for (const stop of stops) {
    const title = shape("title", {}, `Stop in bar ${barName(stop.bar)}`);
    add("circle", { class: "stop", cx: x(stop.end), cy: plot.y(takes[stop.take - 1].between[1]), r: size }, title);
  }
  const playhead = add("line", { id: "playhead", y1: top, y2: bottom });
  return (time) => playhead.setAttribute("transform", `translate(${x(time)})`);
}

// Draws a range of bars. Returns a function that gives the height at which a bar played is drawn.
function drawTempo([from, to]) {
  const inView = played.filter((pass) => pass.tempo && from <= pass.bar + 0.5 && pass.bar + 0.5 <= to);
  const tempos = inView.map((pass) => pass.tempo).sort((a, b) => a - b);
  // A stray bar is held at the edge, so that it does not flatten all the others.
  const [slow, fast] = [0.01, 0.99].map((share) => tempos[Math.round(share * (tempos.length - 1))] ?? 100);
  const range = [slow * 0.88, fast * 1.08];
  const plot = chart("tempo", 280, [from, to], range);
  const point = (pass) => [pass.bar + 0.5, Math.min(Math.max(pass.tempo, range[0]), range[1])];
  plot.axes(barTicks([from, to], (plot.right - plot.left) / 32), ticks(range, ROUND_STEPS, 6).map((tempo) => [tempo, tempo]));
  const spacing = plot.x(1) - plot.x(0);
  for (const take of takes) {
    const group = plot.add("g", { id: `tempo-${take.number}`, style: take.colour, class: take === chosen ? "picked" : "" });
    for (const leg of take.legs.map((bars) => bars.filter((pass) => pass.tempo))) {
      group.append(shape("polyline", { class: "take", points: plot.line(leg.map(point)) }));
      for (const pass of spacing > 8 || leg.length === 1 ? leg : []) {
        const [cx, cy] = [plot.x(point(pass)[0]), plot.y(point(pass)[1])];
        const title = shape("title", {}, `Take ${take.number}, bar ${barName(pass.bar)}: ${Math.round(pass.tempo)}`);
        group.append(shape("circle", { cx, cy, r: 3 }, title));
      }
    }
  }
  return (pass) => plot.y(point(pass)[1]);
}

// Returns functions that zoom to the chosen take, draw again, and move the playhead.
function showCharts() {
  let movePlayhead, heightOf;
  const drawAtTime = (range) => (movePlayhead = drawRoute(range))(recordingTime());
  const playNearest = (bar, height) => {
    const away = (pass) => Math.abs(heightOf(pass) - height);
    const [nearest] = [...(passes[Math.floor(bar) - 1] ?? [])].sort((a, b) => away(a) - away(b));
    if (nearest) play(nearest.start);
  };
  const around = (first, last) => [Math.max(first.start - 2, 0), Math.min(last.end + 2, report.duration)];
  const whole = report.pieces.length > 1 ? around(takes[0], takes.at(-1)) : [0, report.duration];
  const route = zoomable("route", whole, 4, drawAtTime, play);
  const tempo = data.beats_known ? zoomable("tempo", barRange(played), 2, (range) => (heightOf = drawTempo(range)), playNearest) : null;
  return {
    zoom() {
      route.show(chosen && around(chosen, chosen));
      tempo?.show(chosen && barRange(chosen.bars));
    },
    redraw() {
      route.redraw();
      tempo?.redraw();
    },
    movePlayhead: (time) => movePlayhead(time),
  };
}
