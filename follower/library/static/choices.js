// The choices of one piece, which are saved as they are made, and its recordings.

import { element, make } from "../../static/dom.js";
import { action, ask, complain, inOrder, open } from "./api.js";
import { editPages } from "./crop.js";
import { counted, named, refresh } from "./listing.js";
import { play } from "./playing.js";

const NUMBERS = ["part", "movement", "transpose", "verses", "lead"];
const SWITCHES = ["alone", "show_transposed", "keep_breaks"];

const range = (first, last) => Array.from({ length: last - first + 1 }, (_, at) => first + at);
const semitones = (by) => (by ? `${counted(Math.abs(by), "semitone")} ${by > 0 ? "higher" : "lower"}` : "As written");
const queue = inOrder();
let piece;

/** `options` are pairs of value and words. A value that was typed into the file is offered too. */
function offer(id, options) {
  const chosen = String(piece.choices[id] ?? options[0][0]);
  if (!options.some(([value]) => String(value) === chosen)) options.push([chosen, chosen]);
  element(id).replaceChildren(...options.map(([value, words]) => new Option(words, value)));
  element(id).value = chosen;
}

export const editChoices = action(async (id) => {
  piece = await queue(() => ask(`pieces/${id}`));
  const numbered = (names) => names.map((name, at) => [at + 1, name]);
  element("title").value = piece.title;
  offer("part", [["", "All parts"], ...numbered(piece.parts)]);
  offer("movement", [["", "From the beginning"], ...numbered(piece.movements)]);
  offer("transpose", [["", "As heard"], ...range(-12, 12).reverse().map((by) => [by, semitones(by)])]);
  offer("repeats", [["auto", "As heard"], ["all", "Take all"], ["none", "Take none"]]);
  offer("verses", [["", "As written"], ...range(1, 12).map((count) => [count, counted(count, "verse")])]);
  const early = [1, 2, 3, 4].map((bars) => [bars, `${counted(bars, "bar")} early`]);
  offer("lead", [["", "About a bar early"], [0, "At the end of the page"], [0.5, "Half a bar early"], ...early]);
  for (const name of SWITCHES) element(name).checked = Boolean(piece.choices[name]);
  element("part-row").hidden = piece.parts.length < 2 && !piece.choices.part;
  element("alone-row").hidden = !piece.choices.part;
  element("movement-row").hidden = piece.movements.length < 2 && !piece.choices.movement;
  element("show_transposed-row").hidden = element("keep_breaks-row").hidden = !piece.engraved;
  element("open-crop").hidden = !piece.pages;
  element("takes-row").hidden = !piece.takes.length;
  element("takes").replaceChildren(...piece.takes.map(takeRow));
  open("piece");
  complain(piece.problem);
});

function takeRow({ name }) {
  const [, day, hour, minute] = /^(\d{4}-\d\d-\d\d)-(\d\d)(\d\d)/.exec(name) ?? [];
  const style = { dateStyle: "medium", timeStyle: "short" };
  const when = day ? new Date(`${day}T${hour}:${minute}`).toLocaleString(undefined, style) : name;
  const address = `pieces/${piece.id}/takes/${encodeURIComponent(name)}`;
  const button = make("button", { className: "more", type: "button" }, "Report");
  button.onclick = action(async () => {
    button.textContent = "Making the report…";
    await ask(address, {}).finally(() => (button.textContent = "Report"));
    if (button.isConnected && element("piece").open) location.assign(address);
  });
  return make("li", {}, named(when, ""), button);
}

function save(more = {}) {
  const choices = { ...piece.choices, ...more, repeats: element("repeats").value };
  for (const name of NUMBERS) choices[name] = element(name).value ? Number(element(name).value) : undefined;
  for (const name of SWITCHES) choices[name] = element(name).checked;
  const title = element("title").value.trim();
  if (title !== piece.title) choices.title = title || undefined;
  Object.assign(piece, { choices, title });
  element("alone-row").hidden = !choices.part;
  const address = `pieces/${piece.id}`;
  return queue(() => ask(address, { choices }).then(refresh));
}

const start = (record) => () => queue(() => play({ piece: piece.id, record }));

element("choices").onchange = () => save().then(() => complain(""), (error) => complain(error.message));
element("choices").onsubmit = (event) => {
  event.preventDefault();
  element("title").blur();
};
element("play").onclick = start(false);
element("record").onclick = start(true);
element("open-crop").onclick = () => editPages(piece, (edits) => save({ edits }));
