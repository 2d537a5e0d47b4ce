// Pages drawn into bitmaps before they are needed, so that a turn only has to copy one.

import { bandsOf, inkInRows, widestGap } from "./bands.js";
import { colour } from "./dom.js";
import { fetchedSize, noteFetched } from "./offline.js";

const LEAST_KEPT = 6;
const KEPT_PIXELS = 45e6; // about ten screens of a tablet
const GUESSED_CUT = [0.33, 0.55]; // of a page that was not read
const MOST_PIXELS = 2; // to a CSS pixel; more shows nothing and costs memory

export const density = () => Math.min(devicePixelRatio, MOST_PIXELS);

const kept = new Map(); // the least recently used first

/** The last part of a picture's address. An engraving is the same at every size. */
export const sizeFor = (folder, room) => (folder.startsWith("pdf/") ? pixelsOf(room) : "svg");
const pixelsOf = (room) => `${Math.round(room.width * density())}x${Math.round(room.height * density())}`;

/** A page that fits in `room`: its bitmap, its size in CSS pixels, and the boxes and bands of its bars. */
export function sheet(folder, picture, room) {
  const key = `${folder}/${picture}/${pixelsOf(room)} ${colour("paper")}`;
  const found = kept.get(key) ?? load(folder, picture, room);
  kept.delete(key);
  kept.set(key, found);
  found.catch(() => kept.delete(key));
  const most = Math.max(KEPT_PIXELS / (room.width * room.height * density() ** 2), LEAST_KEPT);
  // A bitmap is not closed, as the screen may still have to be painted from it.
  for (const oldKey of kept.keys()) if (kept.size > most) kept.delete(oldKey);
  return found.then((drawn) => ({ ...drawn, picture }));
}

async function load(folder, picture, room) {
  const [paper, ink] = [colour("paper"), colour("ink")];
  const dark = document.documentElement.classList.contains("dark");
  const address = `${folder}/${picture}`;
  const size = fetchedSize(address) ?? sizeFor(folder, room);
  // As an image, an engraving can neither run nor fetch anything, whatever a score's text holds.
  const image = new Image();
  image.src = `${address}/${size}`;
  const [bars] = await Promise.all([fetch(`${address}/bars`).then((reply) => reply.json()), image.decode()]);
  noteFetched(address, size);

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
  const rows = inkInRows(context);
  const [over, under] = widestGap(rows, ...(bars.cut ?? GUESSED_CUT));
  const cuts = { gap: (over + under) / 2, bands: bandsOf(bars, rows) };
  if (dark) {
    wash("difference", "#fff");
    wash("multiply", ink);
    wash("screen", paper);
  }
  const bitmap = await createImageBitmap(canvas);
  canvas.width = 0; // Safari frees a canvas no other way
  return { bitmap, width: bitmap.width / density(), height: bitmap.height / density(), ...cuts, ...bars };
}
