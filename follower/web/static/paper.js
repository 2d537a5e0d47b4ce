// Paints the pages and moves the cursor.

import { picturesToPrefetch } from "./offline.js";
import { colour, element } from "./dom.js";
import { arrange, barAt, findBar, overlap, roomFor } from "./panes.js";
import { staffHeight } from "./settings.js";
import { density, sheet, prefetch } from "./sheets.js";
import { drawStrips } from "./strips.js";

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
    const sheets = await fetchAll(pages.pictures);
    if (painting !== latest) return;
    [panes, strips] = [arrange(pages, sheets, screen), []];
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
    strips = drawStrips(context, screen, panes, pages, others, staffHeight());
    canvas.dataset.strips = strips.map((strip) => strip.bar);
    for (const picture of pages.ahead) {
      await painted();
      if (painting !== latest) return;
      await fetchAll([picture]);
    }
    for (const picture of picturesToPrefetch(pages)) {
      if (painting !== latest) return;
      await prefetch(pages.folder, picture, roomFor(pages, screen));
    }
    if (painting === latest) canvas.dataset.ahead = pages.ahead;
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
  for (const { sheet, place, window } of panes) {
    context.save();
    context.beginPath();
    context.rect(window.x, window.y, window.width, window.height);
    context.clip();
    context.drawImage(sheet.bitmap, onPixel(place.x), onPixel(place.y), place.width, place.height);
    context.restore();
  }
  if (panes.length < 2) return;
  // A strong line warns that what is above it comes after what is below.
  context.fillStyle = colour(pages.swapped ? "accent" : "rule");
  if (pages.layout === "two") context.fillRect(screen.width / 2, 0, 1, screen.height);
  else if (pages.swapped) context.fillRect(0, panes[1].window.y - 1.5, screen.width, 3);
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

export const firstBarShown = () => Math.min(...panes.flatMap(({ sheet }) => sheet.boxes.map(([bar]) => bar)));

/** The written bar under a finger, or null. */
export function barUnder(x, y) {
  const strip = strips.find((each) => overlap(each, { x, y, width: 0, height: 0 }));
  return strip?.bar ?? barAt(panes, x, y, staffHeight() / 2);
}
