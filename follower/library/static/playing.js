// Starting a piece, and the bar at the foot of the page that shows what is being played.

import { element, make, write } from "../../static/dom.js";
import { change, settings } from "../../static/settings.js";
import { STATE_WORDS } from "../../static/states.js";
import { action, ask, complain, pause, sentence } from "./api.js";
import { editChoices } from "./choices.js";
import { refresh } from "./listing.js";

const POLL_MS = { idle: 500, starting: 100 };

let now = {};
let requests = 0; // an answer from before the latest request is stale
let starting = false; // the stand opens as soon as it has the pages

/** Starts a piece or a set list, and goes to the stand. */
export async function play(what, address = "play") {
  try {
    await ask(address, what);
  } catch (error) {
    return complain(error.message);
  }
  for (const dialog of document.querySelectorAll("dialog[open]")) dialog.close();
  if (settings.show) change({ show: "" }); // or the stand's last choice would hide the piece's own part
  [starting, requests] = [true, requests + 1];
}

/** The demo's stand is shown within the library, so that a newcomer sees both. */
function showPreview(wanted) {
  const section = element("preview-section");
  if (section.hidden === !wanted) return;
  section.hidden = !wanted;
  section.replaceChildren(wanted ? make("iframe", { id: "preview", src: "../", title: "The stand", allow: "fullscreen" }) : "");
}

function show() {
  const { title, present, state, bar, notice, problem, shown, record, demo, piece } = now;
  showPreview(demo && shown && state !== "disconnected");
  element("now").hidden = !state;
  if (!state) return;
  const ended = state === "stopped" || state === "disconnected";
  const facts = [record && !ended && "Recording", demo && "Synthesized demo", bar && `Bar ${bar}`];
  const silent = state === "waiting" && notice.includes("digital silence") && "The microphone may be muted";
  element("now").dataset.state = problem ? "no-input" : state;
  write("now-title", present && present !== title ? `${title}: ${present}` : (title ?? ""));
  write("now-state", problem && state === "stopped" ? "Not listening" : STATE_WORDS[state]);
  const detail = (notice && (state === "preparing" || state === "no-input") ? [notice] : [...facts, silent]).filter(Boolean).join(" · ");
  write("now-detail", problem ? sentence(problem) : detail);
  write("now-stop", ended ? "Close" : "Stop");
  element("now-stand").hidden = !shown;
  element("now-cues").hidden = !shown || ended;
  element("now-record").hidden = !piece || record || ended;
  element("now-stop").hidden = state === "disconnected";
}

async function watch() {
  for (;;) {
    const [asOf, before] = [requests, now];
    const answer = await ask("now", undefined, { quick: true }).catch(({ message }) => ({
      state: "disconnected",
      problem: message,
    }));
    if (asOf === requests) {
      now = answer;
      show();
      if (starting && now.shown && !now.problem && !now.demo) location.assign("../");
      else if (now.state !== before.state && now.state !== "disconnected") refresh().catch(() => {});
      starting &&= now.state === "preparing" && !now.shown;
    }
    for (let waited = 0; waited < POLL_MS.idle && (!waited || !starting); waited += POLL_MS.starting)
      await pause(POLL_MS.starting);
  }
}

element("now-record").onclick = () => play({ piece: now.piece, record: true });
element("now-stop").onclick = action(async () => {
  const { piece, record, problem } = now;
  starting = false;
  await ask("stop", {});
  [now, requests] = [{}, requests + 1];
  show();
  if (record && !problem) await editChoices(piece); // where its report is
});
watch();
