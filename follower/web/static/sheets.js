// Pages drawn into bitmaps before they are needed, so that a turn only has to copy one.

import { colour } from "./dom.js";

const KEPT = 10;
const GUESSED_CUT = [0.33, 0.55]; // of a page that was not read
const MOST_PIXELS = 2; // to a CSS pixel; more shows nothing and costs memory

export const density = () => Math.min(devicePixelRatio, MOST_PIXELS);

const kept = new Map(); // the least recently used first
const prefetched = new Set();

const pixelsOf = (room) => `${Math.round(room.width * density())}x${Math.round(room.height * density())}`;

/** A page that fits in `room`: its bitmap, its size in CSS pixels, and the boxes of its bars. */
export function sheet(folder, picture, room) {
  const size = pixelsOf(room);
  const key = `${folder}/${picture}/${size} ${colour("paper")}`;
  const found = kept.get(key) ?? load(`${folder}/${picture}`, size, room);
  kept.delete(key);
  kept.set(key, found);
  found.catch(() => kept.delete(key));
  for (const [oldKey, old] of kept) {
    if (kept.size <= KEPT) break;
    kept.delete(oldKey);
    old.then(
      ({ bitmap }) => bitmap.close(),
      () => {},
    );
  }
  return found;
}

/** Fetch a page into the browser's cache, without drawing it. */
export async function prefetch(folder, picture, room) {
  for (const address of [`${folder}/${picture}/bars`, `${folder}/${picture}/${pixelsOf(room)}`]) {
    if (!prefetched.has(address)) await (await fetch(address, { priority: "low" })).blob();
    prefetched.add(address);
  }
}

async function load(address, size, room) {
  const [paper, ink] = [colour("paper"), colour("ink")];
  const dark = document.documentElement.classList.contains("dark");
  // As an image, an engraving can neither run nor fetch anything, whatever a score's text holds.
  const image = new Image();
  image.src = `${address}/${size}`;
  const [bars] = await Promise.all([fetch(`${address}/bars`).then((reply) => reply.json()), image.decode()]);

  const scale = Math.min(room.width / image.naturalWidth, room.height / image.naturalHeight);
  const canvas = document.createElement("canvas");
  canvas.width = Math.round(image.naturalWidth * scale * density());
  canvas.height = Math.round(image.naturalHeight * scale * density());
  const context = canvas.getContext("2d", { alpha: false, willReadFrequently: true });
  const wash = (operation, style) => {
    Object.assign(context, { globalCompositeOperation: operation, fillStyle: style });
    context.fillRect(0, 0, canvas.width, canvas.height);
  };
  wash("source-over", "#fff");
  context.drawImage(image, 0, 0, canvas.width, canvas.height);
  const gap = address.startsWith("pdf/") ? widestGap(context, bars.cut ?? GUESSED_CUT) : null;
  if (dark) {
    wash("difference", "#fff");
    wash("multiply", ink);
    wash("screen", paper);
  }
  const bitmap = await createImageBitmap(canvas);
  canvas.width = 0; // Safari frees a canvas no other way
  return { bitmap, width: bitmap.width / density(), height: bitmap.height / density(), gap, ...bars };
}

/** Where a PDF page is best cut for a half-page turn: its emptiest band between two heights. */
function widestGap(context, [top, bottom]) {
  const { width, height } = context.canvas;
  const [first, last] = [Math.round(top * height), Math.round(bottom * height)];
  const { data } = context.getImageData(0, first, width, Math.max(last - first, 1));
  const inkInRow = [];
  for (let row = 0; row < data.length; row += 4 * width) {
    let ink = 0;
    for (let green = row + 1; green < row + 4 * width; green += 4) ink += data[green] < 160;
    inkInRow.push(ink);
  }
  const band = Math.min(Math.ceil(height / 60), Math.ceil(inkInRow.length / 3));
  let best = { ink: Infinity, row: 0 };
  for (let row = 0; row + band <= inkInRow.length; row++) {
    const ink = inkInRow.slice(row, row + band).reduce((sum, each) => sum + each);
    if (ink <= best.ink) best = { ink, row };
  }
  return (first + best.row + band / 2) / height;
}
