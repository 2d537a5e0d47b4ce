// Paints the pages and moves the cursor.

import { prefetch } from "./offline.js";
import { colour, element } from "./dom.js";
import { arrange, arrangeTail, barAt, boxesIn, findBar, overlap, roomFor } from "./panes.js";
import { showMarks } from "./pencil.js";
import { staffHeight } from "./settings.js";
import { density, sheet, sizeFor } from "./sheets.js";
import { drawLabel, drawStrips } from "./strips.js";

const RETRY_MS = 700;

const canvas = element("paper");
const context = canvas.getContext("2d", { alpha: false });
let latest = null; // the painting under way; an earlier one gives up
let panes = [];
let strips = [];
let place = { bar: null };

export function screenSize() {
  const { width, height } = element("music").getBoundingClientRect();
  return { width, height };
}

/** `failed` is told whether a page that should be on the screen is missing. */
export async function showPages(pages, failed) {
  const painting = (latest = {});
  if (!pages.folder) {
    [panes, strips] = [[], []];
    finish(pages, failed);
    return;
  }
  const screen = screenSize();
  const fetchAll = (pictures) =>
    Promise.all(pictures.map((picture) => sheet(pages.folder, picture, roomFor(pages, screen))));
  try {
    const [sheets, [turned]] = await Promise.all([pages.pictures, pages.tail ? [pages.tail.picture] : []].map(fetchAll));
    if (painting !== latest) return;
    const before = panes;
    [panes, strips] = [arrange(pages, sheets, screen), []];
    const tail = turned && arrangeTail(pages, turned, before, panes, screen);
    if (tail) panes.unshift(tail);
    paint(pages, screen);
    finish(pages, failed);
  } catch {
    if (painting !== latest) return;
    failed(true);
    setTimeout(() => painting === latest && showPages(pages, failed), RETRY_MS);
    return;
  }
  try {
    const others = await fetchAll(pages.strips.map((strip) => strip.picture));
    if (painting !== latest) return;
    strips = drawStrips(context, screen, panes, pages, others);
    if (strips.length) showMarks({ panes, strips });
    canvas.dataset.strips = strips.map((strip) => strip.bar);
    for (const picture of pages.ahead) {
      await painted();
      if (painting !== latest) return;
      await fetchAll([picture]);
    }
    if (painting === latest) canvas.dataset.ahead = pages.ahead;
    if (await prefetch(pages, sizeFor(pages.folder, roomFor(pages, screen)))) canvas.dataset.fetched = pages.folder;
  } catch {
    // That page is fetched again when it is due.
  }
}

const painted = () => new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));

function finish(pages, failed) {
  element("numbers").hidden = Boolean(pages.folder);
  element("numbers").classList.toggle("meanwhile", pages.awaited);
  delete canvas.dataset.ahead;
  Object.assign(canvas.dataset, { pictures: pages.folder ? pages.pictures : "", strips: "" });
  canvas.dataset.rows = pages.rows?.map((row) => row && pages.lines[row.line][1]) ?? "";
  showMarks({ panes, strips });
  showPlace(place);
  failed(false);
}

function paint(pages, screen) {
  const [width, height] = [Math.round(screen.width * density()), Math.round(screen.height * density())];
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  context.setTransform(density(), 0, 0, density(), 0, 0);
  context.fillStyle = colour("paper");
  context.fillRect(0, 0, screen.width, screen.height);
  const onPixel = (length) => Math.round(length * density()) / density(); // keeps staff lines sharp
  for (const { sheet, place, window, blanked = [] } of [...panes].reverse()) {
    for (const { x, y, width, height } of blanked) context.fillRect(x, y, width, height);
    context.save();
    context.beginPath();
    context.rect(window.x, window.y, window.width, window.height);
    context.clip();
    context.drawImage(sheet.bitmap, onPixel(place.x), onPixel(place.y), place.width, place.height);
    context.restore();
  }
  context.fillStyle = colour("accent");
  for (const { window } of panes.filter((pane) => pane.isTail))
    for (const y of [window.y, window.y + window.height]) context.fillRect(window.x, y - 1.5, window.width, 3);
  if (pages.rows) return markRows(pages, screen);
  const sides = panes.filter((pane) => !pane.isTail);
  if (sides.length < 2) return;
  // A strong line warns that what is above it comes after what is below.
  context.fillStyle = colour(pages.swapped ? "accent" : "rule");
  if (pages.layout === "two") context.fillRect(screen.width / 2, 0, 1, screen.height);
  else if (pages.swapped) context.fillRect(0, sides[1].window.y - 1.5, screen.width, 3);
}

/** A line where the newest music meets the oldest, and a label on each row that a jump leads to. */
function markRows({ rows, top }, screen) {
  let oldest = top;
  while (oldest > 0 && !rows[oldest].label && rows[oldest - 1]?.line === rows[oldest].line - 1) oldest--;
  if (oldest) context.fillRect(0, (oldest * screen.height) / rows.length - 1, screen.width, 2);
  for (const pane of panes.slice(1).filter(({ row }) => row.label)) {
    const bar = findBar([pane], pane.row.bar);
    if (bar) drawLabel(context, pane.row.label, bar, pane.rowTop, screen);
  }
}

export function showPlace(newPlace) {
  place = newPlace;
  const bar = place.bar && findBar(panes, place.bar);
  const cursor = element("cursor");
  cursor.hidden = !bar?.exact;
  if (cursor.hidden) return;
  const reach = 0.6 * (bar.staff ?? staffHeight());
  Object.assign(cursor.style, {
    left: `${bar.x}px`,
    top: `${bar.y - reach}px`,
    width: `${bar.width}px`,
    height: `${bar.height + 2 * reach}px`,
  });
  element("through").style.transform = `scaleX(${(place.bar - bar.first + place.through) / bar.count})`;
}

export const firstBarShown = () => {
  const shown = panes.filter((pane) => !pane.isTail);
  return Math.min(...(shown[0]?.row ? [shown[0]] : shown).flatMap(boxesIn).map(([bar]) => bar));
};

/** The written bar under a finger, or null. */
export function barUnder(x, y) {
  const strip = strips.find((each) => overlap(each, { x, y, width: 0, height: 0 }));
  return strip?.bar ?? barAt(panes, x, y, staffHeight() / 2);
}
