// A pencil mark's points as [bar, x, y], so that they stay with their notes in any layout.
//
// From 0 to 1, x runs through the bar's notes and y from the system's top line to its bottom line. Beyond, both
// count staff heights. On a page that was not read, `bar` is minus its number, and x and y are fractions of it.

import { boxesIn, overlap, rectangle } from "./panes.js";

const SMALL_STAVES = 3; // a stroke no wider than this stays whole, with one bar
const BEFORE_NOTES = 0.5; // staff heights; a clef or key before that belongs to the line, not the bar

const rounded = (number) => Math.round(number * 1e4) / 1e4;

/** A bar in a pane: the screen's x of its notes, between those of its ends, and the y of its top and bottom. */
function frameOf(pane, box) {
  const { x, y, width, height } = rectangle(pane, box);
  const staff = pane.sheet.staff * pane.place.height;
  const notes = (pane.sheet.notes?.[box[0]] ?? []).map((each) => pane.place.x + each * pane.place.width);
  const left = notes.length ? Math.max(notes[0] - BEFORE_NOTES * staff, x) : x;
  return { bar: box[0], x, width, xs: [left, ...notes, x + width], ys: [y, y + height], staff };
}

function toShare(knots, staff, at) {
  if (at <= knots[0]) return (at - knots[0]) / staff;
  if (at >= knots.at(-1)) return 1 + (at - knots.at(-1)) / staff;
  const index = knots.findLastIndex((knot) => knot <= at);
  return (index + (at - knots[index]) / (knots[index + 1] - knots[index])) / (knots.length - 1);
}

function fromShare(knots, staff, share) {
  if (share <= 0) return knots[0] + share * staff;
  if (share >= 1) return knots.at(-1) + (share - 1) * staff;
  const index = Math.floor(share * (knots.length - 1));
  return knots[index] + (share * (knots.length - 1) - index) * (knots[index + 1] - knots[index]);
}

const outside = (at, from, to) => Math.max(from - at, at - to, 0);
const isSameSystem = (a, b) => a === b || (a.ys?.[0] < b.ys?.[1] && b.ys[0] < a.ys[1]);
const least = (items, measure) => items.reduce((a, b) => (measure(b) < measure(a) ? b : a));

/** The anchored points of a stroke through these [x, y] of the screen. */
export function anchor(panes, points) {
  const range = (axis) => [Math.min, Math.max].map((end) => end(...points.map((point) => point[axis])));
  const [[left, right], [top, bottom]] = [range(0), range(1)];
  const [x, y] = [(left + right) / 2, (top + bottom) / 2];
  const pane =
    panes.find(({ window }) => overlap(window, { x, y, width: 0, height: 0 })) ??
    least(panes, ({ window: w }) => outside(x, w.x, w.x + w.width) + outside(y, w.y, w.y + w.height));
  const { sheet, place } = pane;
  const frames = sheet.exact ? boxesIn(pane).map((box) => frameOf(pane, box)) : [];
  if (!frames.length)
    return points.map(([x, y]) => [-sheet.picture, (x - place.x) / place.width, (y - place.y) / place.height].map(rounded));
  const middle = least(frames, (frame) => outside(y, ...frame.ys));
  const { staff } = middle;
  const system = frames.filter((frame) => isSameSystem(frame, middle));
  const nearest = (at) => least(system, (frame) => outside(at, frame.x, frame.x + frame.width));
  return points.map((point) => {
    const frame = nearest(right - left <= SMALL_STAVES * staff ? x : point[0]);
    return [frame.bar, toShare(frame.xs, staff, point[0]), toShare(frame.ys, staff, point[1])].map(rounded);
  });
}

/** A function from anchored points to their runs of [x, y] in this pane. A run ends with its system. */
export function projector(pane) {
  const { sheet, place } = pane;
  const frames = new Map(sheet.exact ? boxesIn(pane).map((box) => [box[0], frameOf(pane, box)]) : []);
  return (points) => {
    const runs = [];
    let last = null;
    for (const [bar, x, y] of points) {
      const frame = bar === -sheet.picture ? pane : frames.get(bar);
      if (frame && !(last && isSameSystem(frame, last))) runs.push([]);
      if (frame === pane) runs.at(-1).push([place.x + x * place.width, place.y + y * place.height]);
      else if (frame) runs.at(-1).push([fromShare(frame.xs, frame.staff, x), fromShare(frame.ys, frame.staff, y)]);
      last = frame;
    }
    return runs;
  };
}
