// The data, and what the charts and lists share. Text from the score only ever becomes a text node.

const byId = (id) => document.getElementById(id);
const report = JSON.parse(byId("data").textContent);
const data = report.pieces[location.hash.slice(1) - 1] ?? report.pieces[0];
const player = byId("player");
const SVG = byId("route").namespaceURI;
const RUN_UP = 0.15; // seconds, so that the first note is heard whole

const takes = data.takes.map((take, index) => {
  const bars = take.bars.map(([bar, start, end, tempo]) => ({ bar, start, end, tempo, take: index + 1 }));
  // The golden angle keeps neighbouring takes far apart in hue.
  const colour = `--colour: hsl(${(198 + index * 137.5) % 360} 58% var(--tone))`;
  return { ...take, number: index + 1, bars, legs: runs(bars, (a, b) => b.bar === a.bar + 1), colour };
});
const played = takes.flatMap((take) => take.bars);
const passes = data.bars.map(() => []);
for (const pass of played) passes[pass.bar - 1].push(pass);
// A take that gives way to other music did not break off.
const givesWay = (take) => data.other_music.some(([start]) => take.end <= start && start < (takes[take.number]?.start ?? Infinity));
const stops = takes.filter((take) => !take.finished && !givesWay(take)).map((take) => ({ ...take.bars.at(-1), time: take.end }));
let chosen; // the take that is shown; undefined for all
let begun = 0; // where the player last began
const passesShown = (bar) => passes[bar - 1].filter((pass) => !chosen || pass.take === chosen.number);

function runs(items, belongTogether) {
  const found = [];
  items.forEach((item, index) => {
    if (index && belongTogether(items[index - 1], item)) found.at(-1).push(item);
    else found.push([item]);
  });
  return found;
}

function filled(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") node.addEventListener(name, value);
    else node.setAttribute(name, value);
  }
  node.append(...children);
  return node;
}

const element = (tag, attributes, ...children) => filled(document.createElement(tag), attributes, children);
const shape = (tag, attributes, ...children) =>
  filled(document.createElementNS(SVG, tag), attributes, children);

const barName = (bar) => data.bars[bar - 1][0];
const span = (first, last) => (first === last ? barName(first) : `${barName(first)}–${barName(last)}`);
const counted = (count, word) => `${count} ${word}${count === 1 ? "" : "s"}`;
const passAt = (time) => played.findLast((pass) => pass.start <= time);
const pageBars = (index) => [data.pages[index], data.pages[index + 1] ?? data.bars.length + 1];

function median(values) {
  const sorted = [...values].sort((a, b) => a - b);
  return (sorted[sorted.length >> 1] + sorted[(sorted.length - 1) >> 1]) / 2;
}

function decoded(base64) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let index = 0; index < text.length; index++) bytes[index] = text.charCodeAt(index);
  return bytes;
}

function clock(seconds) {
  const whole = Math.floor(seconds);
  const two = (number) => String(Math.floor(number) % 60).padStart(2, "0");
  return whole < 3600 ? `${Math.floor(whole / 60)}:${two(whole)}` : `${Math.floor(whole / 3600)}:${two(whole / 60)}:${two(whole)}`;
}

// The sound holds the clips alone, end to end. A time between two clips goes to the start of the next.
const soundTime = (time) => report.clips.reduce((sum, [start, end]) => sum + Math.min(Math.max(time - start, 0), end - start), 0);

function recordingTime() {
  let rest = player.currentTime + 0.001; // the player rounds a time at the edge of two clips
  for (const [start, end] of report.clips) {
    if (rest < end - start) return start + rest;
    rest -= end - start;
  }
  return report.clips.at(-1)[1];
}

function play(time) {
  if (!takes.length) return;
  begun = player.currentTime = soundTime(time - RUN_UP);
  player.play().catch(() => {}); // a later click may overtake this one
}
