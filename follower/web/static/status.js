// The band at the top, and the large display of bar, beat and page.

import { element, write } from "./dom.js";
import { STATE_WORDS } from "./states.js";

const MOST_BEATS = 16;

export function showState(state) {
  document.body.dataset.state = state;
  write("state", STATE_WORDS[state]);
}

export function showCaption(title, notice) {
  document.title = title || "follower";
  write("caption", notice || title);
  element("caption").classList.toggle("notice", Boolean(notice));
}

export function showPage(label) {
  write("page", label);
  write("large-page", label);
}

export function showNumbers({ number = "–", beat = "–", beats = 0 }) {
  write("bar", number);
  write("large-bar", number);
  write("large-beat", beat);
  const dots = element("beats");
  const count = beats > MOST_BEATS ? 0 : beats;
  if (dots.children.length !== count)
    dots.replaceChildren(...Array.from({ length: count }, () => document.createElement("i")));
  [...dots.children].forEach((dot, index) => dot.classList.toggle("now", index + 1 === beat));
}
