// The route over time and the tempo by bar, drawn to the width of the page.

const MARGIN = { left: 44, right: 52, top: 10, bottom: 26 };
const ROUND_STEPS = [1, 2, 4, 5, 10, 20, 40, 50, 100, 200, 500, 1000, 2000, 5000];
const CLOCK_STEPS = [1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600];
const firstBar = passes.findIndex((times) => times.length) + 1;
const afterLastBar = passes.findLastIndex((times) => times.length) + 2;

function ticks([low, high], steps, most) {
  const step = steps.find((size) => (high - low) / size <= most) ?? steps.at(-1);
  const first = Math.ceil(low / step);
  return Array.from({ length: Math.floor(high / step) - first + 1 }, (_, index) => (first + index) * step);
}

// Ticks fall on round printed numbers, wherever pickups and split bars have moved those.
function barTicks(most) {
  const step = ROUND_STEPS.find((size) => (afterLastBar - firstBar) / size <= most) ?? 1;
  const shown = data.bars.map(([name], index) => [index + 1.5, name]).slice(firstBar - 1, afterLastBar - 1);
  return shown.filter(([, name]) => name.match(/(?:^|[:@])([1-9]\d*)$/)?.[1] % step === 0);
}

function chart(id, height, across, up) {
  const svg = byId(id);
  const width = svg.getBoundingClientRect().width;
  const [left, right, top, bottom] = [MARGIN.left, width - MARGIN.right, MARGIN.top, height - MARGIN.bottom];
  const scale = ([from, to], start, end) => (value) => start + ((value - from) / (to - from)) * (end - start);
  const [x, y] = [scale(across, left, right), scale(up, bottom, top)];
  svg.setAttribute("viewBox", `0 0 ${width} ${height}`);
  svg.replaceChildren();
  const add = (...parts) => svg.appendChild(shape(...parts));
  return {
    x, y, add, svg, left, right, top, bottom,
    valueAt: (event) => scale([left, right], ...across)(event.clientX - svg.getBoundingClientRect().left),
    line: (points) => points.map(([a, b]) => `${x(a).toFixed(1)},${y(b).toFixed(1)}`).join(" "),
    axes(below, beside) {
      for (const [value, label] of below) add("text", { x: x(value), y: height - 6, "text-anchor": "middle" }, label);
      for (const [value, label] of beside) {
        add("line", { class: "grid", x1: left, x2: right, y1: y(value), y2: y(value) });
        add("text", { x: left - 8, y: y(value) + 4, "text-anchor": "end" }, label);
      }
    },
  };
}

// Returns a function that moves the playhead to a time.
function drawRoute() {
  const plot = chart("route", 380, [0, data.duration], [firstBar, afterLastBar]);
  const { x, add, left, right, top, bottom } = plot;
  const y = (bar) => plot.y(Math.min(Math.max(bar, firstBar), afterLastBar));
  const pages = data.pages.map((_, index) => pageBars(index).map(y));
  pages.forEach(([low, high], index) => {
    if (index % 2) add("rect", { class: "band", x: left, y: high, width: right - left, height: low - high });
  });
  const times = ticks([0, data.duration], CLOCK_STEPS, (right - left) / 70);
  plot.axes(times.map((time) => [time, clock(time)]), barTicks(8));
  pages.forEach(([low, high], index) => {
    if (low - high > 13) add("text", { x: right + 5, y: (low + high) / 2 + 4 }, `page ${data.page_numbers[index]}`);
  });
  for (const [start, end] of data.unsure) {
    add("rect", { class: "unsure", x: x(start), y: top, width: Math.max(x(end) - x(start), 2), height: bottom - top });
  }
  for (const take of takes) {
    const final = take.bars.at(-1);
    const through = take.finished ? 1 : 0.5;
    const legs = take.legs.map((leg) => leg.flatMap((p) => [[p.start, p.bar], [p.end, p.bar + (p === final ? through : 1)]]));
    add("polyline", { class: "jump", style: take.colour, points: plot.line(legs.flat()) });
    for (const leg of legs) {
      add("polyline", { class: "take", style: take.colour, points: plot.line(leg) }, shape("title", {}, `Take ${take.number}`));
    }
  }
  const size = takes.length + data.turns.length > 60 ? 3 : 5;
  for (const [time, page, bar] of data.turns) {
    const pass = passAt(time);
    const within = pass?.bar === bar ? Math.min((time - pass.start) / (pass.end - pass.start || 1), 1) : 0;
    const diamond = `M${x(time) - size} ${y(bar + within)} l${size} ${size} l${size} -${size} l-${size} -${size}z`;
    add("path", { class: "turn", d: diamond }, shape("title", {}, `Turn to page ${page}`));
  }
  for (const stop of stops) {
    const title = shape("title", {}, `Stop in bar ${barName(stop.bar)}`);
    add("circle", { class: "stop", cx: x(stop.end), cy: y(stop.bar + 0.5), r: size }, title);
  }
  const playhead = add("line", { id: "playhead", y1: top, y2: bottom });
  plot.svg.onclick = (event) => play(plot.valueAt(event));
  return (time) => playhead.setAttribute("transform", `translate(${x(time)})`);
}

function drawTempo() {
  const tempos = played.map((pass) => pass.tempo).filter(Boolean).sort((a, b) => a - b);
  // A stray bar is held at the edge, so that it does not flatten all the others.
  const [slow, fast] = [0.01, 0.99].map((share) => tempos[Math.round(share * (tempos.length - 1))] ?? 100);
  const range = [slow * 0.88, fast * 1.08];
  const plot = chart("tempo", 280, [firstBar, afterLastBar], range);
  const point = (pass) => [pass.bar + 0.5, Math.min(Math.max(pass.tempo, range[0]), range[1])];
  plot.axes(barTicks((plot.right - plot.left) / 55), ticks(range, ROUND_STEPS, 6).map((tempo) => [tempo, tempo]));
  const spacing = plot.x(1) - plot.x(0);
  for (const take of takes) {
    const group = plot.add("g", { id: `tempo-${take.number}`, style: take.colour });
    for (const leg of take.legs.map((bars) => bars.filter((pass) => pass.tempo))) {
      group.append(shape("polyline", { class: "take", points: plot.line(leg.map(point)) }));
      for (const pass of spacing > 8 || leg.length === 1 ? leg : []) {
        const [cx, cy] = [plot.x(point(pass)[0]), plot.y(point(pass)[1])];
        const title = shape("title", {}, `Take ${take.number}, bar ${barName(pass.bar)}: ${Math.round(pass.tempo)}`);
        group.append(shape("circle", { cx, cy, r: 3 }, title));
      }
    }
  }
  plot.svg.onclick = (event) => {
    const height = event.clientY - plot.svg.getBoundingClientRect().top;
    const away = (pass) => Math.abs(plot.y(point(pass)[1]) - height);
    const [nearest] = [...(passes[Math.floor(plot.valueAt(event)) - 1] ?? [])].sort((a, b) => away(a) - away(b));
    if (nearest) play(nearest.start);
  };
}
