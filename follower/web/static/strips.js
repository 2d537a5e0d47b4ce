// A line of music from another page, laid where it hides nothing that the player may need.

import { colour } from "./dom.js";
import { bandOf, boxOf, findBar, overlap } from "./panes.js";

const LABEL_PX = 28;
const INSET_PX = 6;
const WHOLE_LINES = [0.98, 0.8, 0.65]; // scales, tried in turn until one finds room
const SQUEEZED = [
  [0.8, 0.5],
  [0.6, 0.5],
  [0.5, 1],
  [0.6, 0.33],
  [0.35, 1],
  [0.4, 0.4],
]; // and a share of the line
const STEP_PX = 12;

/** Draws the strips, and returns the rectangle and the bar of each. */
export function drawStrips(context, screen, panes, pages, sheets) {
  const strips = pages.strips.flatMap((strip, index) => {
    const [sheet, box] = [sheets[index], boxOf(sheets[index], strip.bar)];
    if (!box) return [];
    const { top, bottom } = bandOf(sheet, strip.bar);
    return [{ ...strip, sheet, box, band: { top: top * sheet.height, height: (bottom - top) * sheet.height } }];
  });
  const needed = pages.uncovered.flatMap((number) => {
    const bar = findBar(panes, number);
    const margin = bar?.exact ? bar.staff : 0;
    return bar ? [{ ...bar, y: bar.y - margin, height: bar.height + 2 * margin }] : [];
  });
  // Where there is no room at all, the bars that are farthest from the jump are covered first.
  for (let skipped = 0; skipped <= needed.length; skipped++) {
    const places = placeAll(screen, strips, needed.slice(skipped));
    if (!places) continue;
    return strips.map(({ sheet, band, box, label, bar }, index) => {
      draw(context, places[index], sheet, band, box, label);
      return { ...places[index], bar };
    });
  }
  return [];
}

/** A place for every strip, in the largest shape at which all fit; or null. */
function placeAll(screen, strips, needed) {
  const sides = (width) => [INSET_PX, screen.width - width - INSET_PX];
  const middle = (width) => [(screen.width - width) / 2];
  const onePageWide = strips.some(({ sheet }) => 2 * sheet.width > screen.width + 1);
  const isExact = strips.every(({ sheet }) => sheet.exact);
  const shapes = [
    ...(onePageWide ? WHOLE_LINES.map((scale) => [scale, 1, middle]) : []),
    ...WHOLE_LINES.map((scale) => [scale, 1, sides]),
    // On a page that was not read, it is not known where in the line a bar lies.
    ...SQUEEZED.filter(([, share]) => isExact || share === 1).map((shape) => [...shape, sides]),
  ];
  for (const shape of shapes) {
    const places = [];
    for (const strip of strips) places.push(findPlace(screen, strip, shape, [...needed, ...places.filter(Boolean)]));
    if (places.every(Boolean)) return places;
  }
  return null;
}

function findPlace(screen, { sheet, band }, [scale, share, columns], taken) {
  const [width, height] = [sheet.width * share * scale, band.height * scale + LABEL_PX];
  const lowest = screen.height - height - INSET_PX;
  const rows = lowest < 0 ? [] : [INSET_PX, lowest];
  for (let y = INSET_PX + STEP_PX; y < lowest; y += STEP_PX) rows.push(y);
  const places = rows.flatMap((y) => columns(width).map((x) => ({ x, y, width, height, scale, share })));
  return places.find((place) => !taken.some((other) => overlap(place, other)));
}

/** On a rolling page: a rule above the row that a jump leads to, its name, and a tint on the bar. */
export function drawLabel(context, label, bar, y, screen) {
  context.save();
  Object.assign(context, { fillStyle: colour("accent"), font: font(13), textBaseline: "middle" });
  context.fillRect(0, y, screen.width, 1);
  const [width, height] = [context.measureText(label).width + 16, 18];
  const top = Math.max(y - height / 2, 0);
  context.beginPath();
  context.roundRect(screen.width - width - INSET_PX, top, width, height, height / 2);
  context.fill();
  context.fillStyle = colour("paper");
  context.fillText(label, screen.width - width - INSET_PX + 8, top + height / 2 + 1);
  Object.assign(context, { fillStyle: "#f5b301", globalAlpha: 0.18 });
  context.fillRect(bar.x, bar.y, bar.width, bar.height);
  context.restore();
}

const font = (pixels) => `600 ${pixels}px ${getComputedStyle(document.body).fontFamily}`;

function draw(context, { x, y, width, height, scale, share }, sheet, band, box, label) {
  const outline = new Path2D();
  outline.roundRect(x, y, width, height, 10);
  context.save();
  // A margin of blank paper sets it off from the music around it.
  Object.assign(context, {
    fillStyle: colour("paper"),
    strokeStyle: colour("paper"),
    lineWidth: 2 * INSET_PX,
  });
  context.stroke(outline);
  context.fill(outline);
  context.clip(outline);
  const pixels = sheet.bitmap.height / sheet.height;
  const left = Math.min(box[1], 1 - share);
  const source = [
    left * sheet.bitmap.width,
    band.top * pixels,
    share * sheet.bitmap.width,
    band.height * pixels,
  ];
  context.drawImage(sheet.bitmap, ...source, x, y + LABEL_PX, width, band.height * scale);
  context.fillStyle = colour("accent");
  context.fillRect(x, y, width, LABEL_PX);
  if (sheet.exact) {
    context.globalAlpha = 0.12;
    context.fillRect(
      x + ((box[1] - left) * width) / share,
      y + LABEL_PX,
      ((box[3] - box[1]) * width) / share,
      height,
    );
    context.globalAlpha = 1;
  }
  Object.assign(context, {
    fillStyle: colour("paper"),
    font: font(17),
    textBaseline: "middle",
  });
  context.fillText(label, x + 14, y + LABEL_PX / 2 + 1);
  context.restore();
  Object.assign(context, { strokeStyle: colour("accent"), lineWidth: 2 });
  context.stroke(outline);
}
