// The bar under the page while a PDF is taught: its first bar, questions, and Undo.

import { element, write } from "./dom.js";

const NO_MUSIC = "-";
const READING_MS = 500; // a second tap must not answer a question that the first one brought up

let shown = {};
let askedAt = 0;

export function wireTeaching(send) {
  const act = (message) => {
    send(message);
    document.activeElement.blur(); // gives the keys back to the pedal
  };
  const onClick = (id, action) => element(id).addEventListener("click", action);
  const answer = (yes) => {
    if (performance.now() - askedAt >= READING_MS) act({ answer: yes, question: shown.question });
  };
  element("teaching").addEventListener("submit", (event) => {
    event.preventDefault();
    act({ begins: element("begins").value });
  });
  onClick("no-music", () => act({ begins: NO_MUSIC }));
  onClick("undo", () => act({ history: "undo" }));
  onClick("redo", () => act({ history: "redo" }));
  onClick("yes", () => answer(true));
  onClick("no", () => answer(false));
}

export function showTeaching(teaching) {
  const { page, begins = "", question = "", undo, redo } = teaching;
  if (question && shown.question && question !== shown.question) askedAt = performance.now();
  // What was half typed for one page is not saved for the next.
  if (page !== shown.page || document.activeElement !== element("begins")) element("begins").value = begins;
  shown = teaching;
  element("teaching").hidden = page === null;
  element("question").hidden = !question;
  write("teaching-page", page ?? "");
  write("question-text", question);
  element("no-music").setAttribute("aria-pressed", begins === NO_MUSIC);
  element("undo").disabled = !undo;
  element("redo").disabled = !redo;
}
