// The technician's view: the last and next cues, with GO and mute.

import { element, make, write } from "./dom.js";
import { settings } from "./settings.js";
import { STATE_WORDS } from "./states.js";

const POLL_MS = 100;
const PATIENCE_MS = 2000;
// GO rests so long after the next cue has changed. A second press, or one that comes just after the music
// has fired the cue, would fire the one after it.
const SETTLE_MS = 700;

let known = { last: [], next: [] };
let restsUntil = 0;

const row = ({ name, bar, time }) =>
  make("li", {}, make("b", {}, name), make("small", {}, time ? `Bar ${bar} · ${time}` : `Bar ${bar}`));

function show(news) {
  const before = known;
  known = { ...before, ...news };
  const { state, title = "", bar, last, next, then = [], muted = false } = known;
  if (before.next.length && JSON.stringify(before.next[0]) !== JSON.stringify(next[0]))
    restsUntil = performance.now() + SETTLE_MS;
  const isLive = !["stopped", "disconnected", "preparing"].includes(state);
  document.body.dataset.state = state;
  write("state", STATE_WORDS[state]);
  write("title", title);
  write("bar", bar ? `Bar ${bar}` : "");
  write("then", [next.length ? "" : "No more cues in this piece.", ...then.map((next) => `Next piece: ${next}`)].join(" "));
  write("go", next.length ? `GO ${next[0].name}` : "GO");
  write("mute", muted ? "Muted" : "Mute");
  if (JSON.stringify([last, next]) !== JSON.stringify([before.last, before.next])) {
    element("last").replaceChildren(...last.map(row).reverse());
    element("next").replaceChildren(...next.map(row));
  }
  element("muted").hidden = !muted;
  element("mute").ariaPressed = muted;
  element("mute").disabled = !isLive;
  element("go").disabled = !isLive || !next.length || performance.now() < restsUntil;
}

const request = (how) => fetch("cues.json", { ...how, signal: AbortSignal.timeout(PATIENCE_MS) });
const lost = () => show({ state: "disconnected" });
const send = (message) => request({ method: "POST", body: JSON.stringify(message) }).catch(lost);

async function watch() {
  await request().then((response) => response.json()).then(show, lost);
  setTimeout(watch, POLL_MS);
}

document.documentElement.classList.toggle("dark", settings.dark);
element("go").onclick = () => send({ go: known.next[0].name });
element("mute").onclick = ({ detail }) => detail < 2 && send({ mute: !known.muted });
watch();
