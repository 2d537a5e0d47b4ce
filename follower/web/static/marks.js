// The pencil marks of the view on this stand. A change stays in the browser's storage until the daemon has it.

const UNSENT = "follower marks ";
const RETRY_MS = 1500;
const PATIENCE_MS = 5000;
const AT_ONCE = 8; // changes; the longest strokes then still fit in a request

let name = "";
let saved = []; // the strokes that the daemon has
let unsent = []; // each with a `key` under which it is stored
let fetching = null; // the newest request; an earlier one's answer is stale
let isSending = false;
let listeners = { changed() {}, trouble() {} };

export const watchMarks = (given) => (listeners = given);
export const newId = () => crypto.getRandomValues(new Uint32Array(3)).join("-");

function applied(strokes, changes) {
  const byId = new Map([...strokes, ...changes].map((change) => [change.id, change]));
  return [...byId.values()].filter(({ points }) => points);
}

export const strokes = () => applied(saved, unsent);

/** Each change has a key of its own, so that two tabs cannot overwrite each other's. */
function stored(action) {
  try {
    return action(localStorage);
  } catch {
    return null; // storage is full or switched off; the change lasts while the tab is open
  }
}

/** Called with the daemon's name for the marks of this view, whenever they may have changed. */
export async function openMarks(newName) {
  if (newName !== name) {
    [name, saved] = [newName, []];
    const keys = stored((storage) => Object.keys(storage).filter((key) => key.startsWith(`${UNSENT}${name} `)));
    unsent = (keys ?? []).sort().flatMap((key) => stored((storage) => JSON.parse(storage.getItem(key))) ?? []);
    listeners.trouble("");
    listeners.changed();
  }
  const request = (fetching = {});
  if (!name) return;
  deliver();
  try {
    const reply = await fetch(`marks/${name}`);
    const answer = await (reply.ok ? reply.json() : reply.text());
    if (request !== fetching) return;
    if (reply.ok) saved = answer;
    else listeners.trouble(`The pencil marks cannot be shown: ${answer}.`);
    listeners.changed();
  } catch {
    // They are asked for again when the connection is back.
  }
}

let lastTime = 0;

/** Add a stroke {id, tool, points}, or erase one with {id, erased: true}. */
export function change(what) {
  lastTime = Math.max(Date.now(), lastTime + 1);
  const entry = { ...what, key: `${UNSENT}${name} ${lastTime} ${what.id}` };
  unsent.push(entry);
  stored((storage) => storage.setItem(entry.key, JSON.stringify(entry)));
  listeners.changed();
  deliver();
}

async function deliver() {
  if (isSending || !unsent.length) return;
  const [to, batch] = [name, unsent.slice(0, AT_ONCE)];
  isSending = true;
  const how = { method: "POST", body: JSON.stringify(batch), signal: AbortSignal.timeout(PATIENCE_MS) };
  const reply = await fetch(`marks/${to}`, how).catch(() => null);
  if (reply?.ok) {
    for (const { key } of batch) stored((storage) => storage.removeItem(key));
    unsent = unsent.filter(({ key }) => !batch.some((sent) => sent.key === key));
    if (to === name) saved = applied(saved, batch);
    listeners.trouble("");
  } else {
    if (reply && to === name) listeners.trouble(`The pencil marks are kept in this browser only: ${await reply.text().catch(() => "")}.`);
    await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
  }
  isSending = false;
  if (reply?.ok && to === name) openMarks(name);
  else deliver();
}
