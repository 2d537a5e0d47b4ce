// The pieces and set lists as the server last listed them, and the search in them.

import { make } from "../../static/dom.js";
import { ask } from "./api.js";

const LETTERS = { ß: "ss", ø: "o", ł: "l", æ: "ae", œ: "oe" }; // those that are not a letter with an accent
const byTitle = new Intl.Collator(undefined, { numeric: true, sensitivity: "base" });

export const listing = Object.assign(new EventTarget(), { folder: "", pieces: [], setlists: [] });
let latest = "";

/** Asks anew, and raises the event "change" if anything is different. */
export async function refresh() {
  const answer = await ask("pieces");
  if (latest === (latest = JSON.stringify(answer))) return;
  answer.pieces.sort((one, other) => byTitle.compare(one.title, other.title));
  for (const piece of answer.pieces) piece.words = folded(`${piece.title} ${piece.file}`);
  for (const list of answer.setlists) list.words = folded(list.name);
  Object.assign(listing, answer).dispatchEvent(new Event("change"));
}

const folded = (text) =>
  text.toLowerCase().normalize("NFKD").replace(/\p{M}/gu, "").replace(/[ßøłæœ]/g, (letter) => LETTERS[letter]);

/** Those that hold every word of `query`, whatever the case and accents. */
export function matching(things, query) {
  const words = folded(query).split(/[^\p{L}\p{N}]+/u);
  return things.filter((thing) => words.every((word) => thing.words.includes(word)));
}

export const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;

/** A title over a line of small print. It is a button if there is an `onclick`. */
export const named = (title, small, onclick) =>
  make(onclick ? "button" : "div", { className: "name", onclick }, make("b", {}, title), make("small", {}, small));
