// Without the daemon a stand can still be turned by hand, through pages that it fetched beforehand.

import { isPdf } from "./panes.js";

const PREFETCHED = 40; // pages ahead

/** The pictures worth having in the browser's cache. */
export function picturesToPrefetch({ pictures, last }) {
  const first = Math.min(...pictures);
  return Array.from({ length: Math.min(PREFETCHED, last - first) }, (_, index) => first + index + 1);
}

/** The pages after a turn by hand, or null past either end. */
export function turnedOffline(pages, by) {
  if (!pages?.folder) return null;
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
    ahead: [],
  };
}
