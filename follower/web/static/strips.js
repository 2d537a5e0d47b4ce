// A line of music from another page, laid where it hides nothing that the player may need.

import { colour } from "./dom.js";
import { boxOf, findBar, overlap } from "./panes.js";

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
export function drawStrips(context, screen, panes, pages, sheets, staff) {
  const taken = pages.uncovered
    .map((bar) => findBar(panes, bar))
    .filter(Boolean)
    .map((bar) => {
      const margin = bar.exact ? (bar.staff ?? staff) : 0;
      return { ...bar, y: bar.y - margin, height: bar.height + 2 * margin };
    });
  return pages.strips.flatMap((strip, index) => {
    const sheet = sheets[index];
    const box = boxOf(sheet, strip.bar);
    if (!box) return [];
    // A PDF that was read says where to cut around each system.
    const reach = sheet.exact ? (1.3 * staff) / sheet.height : 0;
    const [top = Math.max(box[2] - reach, 0), bottom = Math.min(box[4] + reach, 1)] = box.slice(5);
    const band = { top: top * sheet.height, height: (bottom - top) * sheet.height };
    const place = findPlace(screen, sheet, band.height, taken);
    if (!place) return [];
    taken.push(place);
    draw(context, place, sheet, band, box, strip.label);
    return [{ ...place, bar: strip.bar }];
  });
}

function findPlace(screen, sheet, fullHeight, taken) {
  const onePageWide = 2 * sheet.width > screen.width + 1;
  const sides = (width) => [INSET_PX, screen.width - width - INSET_PX];
  const middle = (width) => [(screen.width - width) / 2];
  const tries = [
    ...(onePageWide ? WHOLE_LINES.map((scale) => [scale, 1, middle]) : []),
    ...WHOLE_LINES.map((scale) => [scale, 1, sides]),
    // On a page that was not read, it is not known where in the line a bar lies.
    ...SQUEEZED.filter(([, share]) => sheet.exact || share === 1).map((shape) => [...shape, sides]),
  ];
  for (const [scale, share, columns] of tries) {
    const [width, height] = [sheet.width * share * scale, fullHeight * scale + LABEL_PX];
    const lowest = screen.height - height - INSET_PX;
    const rows = lowest < 0 ? [] : [INSET_PX, lowest];
    for (let y = INSET_PX + STEP_PX; y < lowest; y += STEP_PX) rows.push(y);
    const places = rows.flatMap((y) => columns(width).map((x) => ({ x, y, width, height, scale, share })));
    const free = places.find((place) => !taken.some((other) => overlap(place, other)));
    if (free) return free;
  }
  return null;
}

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
    font: `600 17px ${getComputedStyle(document.body).fontFamily}`,
    textBaseline: "middle",
  });
  context.fillText(label, x + 14, y + LABEL_PX / 2 + 1);
  context.restore();
  Object.assign(context, { strokeStyle: colour("accent"), lineWidth: 2 });
  context.stroke(outline);
}
