// Without the daemon a stand can still be turned by hand, through pages that it fetched beforehand.

import { isPdf } from "./panes.js";

const MOST_PDF_PAGES = 300; // either way; a browser's cache would not hold more
const AT_FULL_SPEED = 12; // pictures; after these it pauses, so as not to slow a turn
const PAUSE_MS = 150;

const fetched = new Map(); // for each picture's address, a size at which the browser's cache has it
let prefetching = "";
let isOffline = false;

export const setOffline = (now) => (isOffline = now);
export const noteFetched = (address, size) => fetched.set(address, size);

/** While disconnected, the size at which a picture can be had, whatever the screen has become since. */
export const fetchedSize = (address) => (isOffline ? fetched.get(address) : undefined);

/** Fetch all pictures into the browser's cache, the nearest first. Resolves to whether this call did so. */
export async function prefetch(pages, size) {
  const { folder, pictures, last } = pages;
  if (prefetching === folder) return false;
  prefetching = folder;
  const first = Math.min(...pictures);
  const distance = (picture) => (picture < first ? 3 * (first - picture) : picture - first);
  const wanted = Array.from({ length: last }, (_, index) => index + 1)
    .filter((picture) => !isPdf(pages) || Math.abs(picture - first) <= MOST_PDF_PAGES)
    .sort((a, b) => distance(a) - distance(b));
  try {
    for (const [index, address] of wanted.map((picture) => `${folder}/${picture}`).entries()) {
      if (prefetching !== folder) return false;
      if (fetched.has(address)) continue;
      if (index >= AT_FULL_SPEED) await new Promise((resolve) => setTimeout(resolve, PAUSE_MS));
      await (await fetch(`${address}/bars`, { priority: "low" })).blob();
      const picture = await fetch(`${address}/${size}`, { priority: "low" });
      await picture.blob();
      if (picture.ok) noteFetched(address, size);
    }
    return true;
  } catch {
    if (prefetching === folder) prefetching = ""; // the next painting goes on with it
    return false;
  }
}

/** As the daemon turns a rolling page: the last line in view stays, and becomes the first. */
function rolledOffline(pages, by) {
  const { rows, top, lines } = pages;
  const [count, from] = [rows.length, rows[top].line];
  if (by > 0 ? from + count >= lines.length : from === 0) return null;
  const line = Math.max(from + by * (count - 1), 0);
  const first = Math.max(Math.min(line, lines.length - count), 0);
  const newTop = line && (top + line - from + count) % count;
  const turned = rows.map(() => null);
  for (let each = first; each < Math.min(first + count, lines.length); each++)
    turned[(newTop + each - line + count) % count] = { line: each };
  const pictures = [...new Set(turned.filter(Boolean).map((row) => lines[row.line][0]))];
  return { ...pages, rows: turned, top: newTop, pictures, ahead: [] };
}

/** The pages after a turn by hand, or null past either end. */
export function turnedOffline(pages, by) {
  if (!pages?.folder) return null;
  if (pages.rows) return rolledOffline(pages, by);
  const layout = pages.layout === "half" && isPdf(pages) ? "one" : pages.layout;
  const count = layout === "one" ? 1 : 2;
  const step = layout === "two" ? 2 : 1;
  const left = Math.min(...pages.pictures) + by * step;
  const pictures = [left, left + 1]
    .slice(0, count)
    .filter((picture) => picture >= 1 && picture <= pages.last);
  if (pictures.length < (layout === "half" ? 2 : 1)) return null;
  const swapped = layout === "half" && left % 2 === 0;
  return {
    ...pages,
    layout,
    pictures: swapped ? pictures.reverse() : pictures,
    swapped,
    strips: [],
    tail: null,
    ahead: [],
  };
}
