// Choosing the microphone or keyboard, with a level meter and the sound check.

import { element, make, write } from "../../static/dom.js";
import { action, ask, complain, inOrder, open, pause } from "./api.js";

const FLOOR_DB = -70;
const POLL_MS = 80;

const queue = inOrder();
const chosen = () => JSON.parse(element("device").value || "{}");
let checking = 0; // the number of the sound check that is awaited
let watching = false;

function offer({ microphones, keyboards, chosen }) {
  const options = [["The usual microphone", {}]];
  options.push(...microphones.map((device) => [device, { device }]));
  options.push(...keyboards.map((midi_in) => [`${midi_in} (MIDI keyboard)`, { midi_in }]));
  const name = chosen.midi_in ?? chosen.device;
  const kind = chosen.midi_in ? "midi_in" : "device";
  let at = name ? options.findIndex(([, input]) => input[kind]?.toLowerCase().includes(name.toLowerCase())) : 0;
  if (at < 0) at = options.push([`${name} (not connected)`, chosen]) - 1;
  element("device").replaceChildren(...options.map(([words, input]) => new Option(words, JSON.stringify(input))));
  element("device").selectedIndex = at;
  element("check").disabled = Boolean(chosen.midi_in);
}

function reset() {
  checking = 0;
  write("prompt", "");
  element("findings").replaceChildren();
  element("check").disabled = Boolean(chosen().midi_in);
}

function show({ level, problem, prompt, check, done, findings }) {
  element("level").style.transform = `scaleX(${level / FLOOR_DB})`;
  element("meter").ariaValueNow = Math.round(level);
  complain(problem);
  if (!checking || check < checking) return;
  if (problem) return reset();
  if (prompt) write("prompt", `${prompt}… ${Math.round(100 * done)}%`);
  if (!findings) return;
  reset();
  write("prompt", findings.some(({ advice }) => advice) ? "" : "All is well.");
  const rows = ({ topic, reading, advice }) => [make("dt", {}, topic), make("dd", {}, reading, make("small", {}, advice))];
  element("findings").replaceChildren(...findings.flatMap(rows));
}

/** The microphone is open only while its level is asked for. */
async function watch() {
  if (watching) return;
  for (watching = true; element("input").open; await pause(POLL_MS)) {
    const answer = await ask("level", {}).catch(({ message }) => ({ level: FLOOR_DB, problem: message }));
    if (element("input").open) show(answer);
  }
  watching = false;
}

element("open-input").onclick = action(async () => {
  element("device").replaceChildren(new Option("Looking for inputs…", ""));
  reset();
  open("input");
  watch();
  offer(await ask("inputs"));
});
element("device").onchange = () => {
  reset();
  queue(() => ask("input", chosen())).catch((error) => complain(error.message));
};
element("check").onclick = action(async () => {
  reset();
  checking = (await ask("check", {})).check;
});
