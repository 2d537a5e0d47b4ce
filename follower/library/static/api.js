// Requests to the library, and how their failures reach the player.

import { element, make } from "../../static/dom.js";

const MESSAGE_MS = { good: 4000, bad: 12000 };
const PATIENCE_MS = 4000;

/** The answer as JSON. With a `body` it is a POST. A failure throws an Error whose message names the cause. */
export async function ask(address, body, { quick = false } = {}) {
  const how = body === undefined ? {} : { method: "POST", body: body instanceof Blob ? body : JSON.stringify(body) };
  let response;
  try {
    response = await fetch(address, { ...how, signal: quick ? AbortSignal.timeout(PATIENCE_MS) : undefined });
  } catch {
    throw new Error("follower is out of reach. Is it running, and is this device on its network?");
  }
  if (response.ok) return response.json();
  throw new Error(response.status === 400 ? (await response.json()).problem : await response.text());
}

export const sentence = (text) =>
  text && text.replace(/^(?!follower)[a-z](?=[a-z]* )/, (first) => first.toUpperCase()).replace(/(?<![.?])$/, ".");

/** Shows a line at the foot of the page for a while, or until it is tapped. Returns that line. */
export function tell(text, kind = "good") {
  for (const line of [...element("messages").children]) if (line.textContent === text) line.remove();
  const line = make("li", { className: kind, onclick: () => line.remove() }, text);
  element("messages").append(line);
  if (MESSAGE_MS[kind]) setTimeout(() => line.remove(), MESSAGE_MS[kind]);
  return line;
}

/** Shows a cause in the topmost dialog, or else on the page. An empty one clears the dialog's. */
export function complain(cause) {
  const place = [...document.querySelectorAll("dialog[open] .problem")].pop();
  if (place) {
    const isNew = cause && place.textContent !== sentence(cause);
    place.textContent = sentence(cause);
    if (isNew) place.scrollIntoView({ block: "center" });
  } else if (cause) tell(sentence(cause), "bad");
}

/** A handler that reports its failure, and does nothing if it is pressed again while it works. */
export function action(work) {
  let busy = false;
  return async (...values) => {
    if (busy) return;
    busy = true;
    try {
      await work(...values);
    } catch (error) {
      complain(error.message);
    } finally {
      busy = false;
    }
  };
}

/** Returns a function that runs each piece of work after the one before, so that saves keep their order. */
export function inOrder() {
  let last = Promise.resolve();
  return (work) => (last = last.catch(() => {}).then(work));
}

export function open(id) {
  element(id).querySelector(".problem").textContent = "";
  if (!element(id).open) element(id).showModal();
}

export const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
