// The menu.

import { element } from "./dom.js";
import { MOST_SIZE_STEPS, change, settings } from "./settings.js";

const menu = element("menu");
const press = (id, pressed) => element(id).setAttribute("aria-pressed", pressed);
let movementStarts = []; // the first written bar of each

/** `changed` is called after any setting has changed. */
export function wireMenu(send, changed) {
  const on = (id, type, action) => element(id).addEventListener(type, action);
  const set = (changes) => {
    change(changes);
    showSettings();
    changed();
  };

  on("open-menu", "click", () => menu.showModal());
  on("done", "click", () => menu.close());
  on("menu", "click", ({ target }) => target === menu && menu.close());
  on("menu", "close", () => element("goto").reset());
  on("show", "change", ({ target }) => set({ show: target.value }));
  on("layout", "change", ({ target }) => set({ layout: target.value }));
  on("smaller", "click", () => set({ size: settings.size - 1 }));
  on("larger", "click", () => set({ size: settings.size + 1 }));
  on("dark", "click", () => set({ dark: !settings.dark }));
  on("piece", "change", ({ target }) => send({ piece: target.selectedIndex + 1 }));
  on("movement", "change", ({ target }) => send({ goto: `@${movementStarts[target.selectedIndex]}` }));
  on("pause", "click", () => send({ pause: document.body.dataset.state !== "paused" }));
  on("full", "click", () => {
    menu.close();
    if (document.fullscreenElement) document.exitFullscreen();
    else document.documentElement.requestFullscreen({ navigationUI: "hide" });
  });
  on("qr", "load", () => (element("invitation").hidden = false));
  on("goto", "submit", (event) => {
    event.preventDefault();
    send({ goto: element("goto-bar").value });
    document.activeElement.blur(); // gives the keys back to the pedal
    menu.close();
  });
  document.addEventListener("fullscreenchange", () => press("full", Boolean(document.fullscreenElement)));
  // Space and Enter turn pages, so the menu has a key of its own.
  document.addEventListener("keydown", ({ key, target, ctrlKey, metaKey }) => {
    if (key.toLowerCase() === "m" && !ctrlKey && !metaKey && !target.closest("input, dialog[open]"))
      menu.showModal();
  });
  element("full").hidden = !document.fullscreenEnabled;
  showSettings();
}

function showSettings() {
  document.documentElement.classList.toggle("dark", settings.dark);
  press("dark", settings.dark);
  for (const radio of element("layout").querySelectorAll("input"))
    radio.checked = radio.value === settings.layout;
  element("smaller").disabled = settings.size <= -MOST_SIZE_STEPS;
  element("larger").disabled = settings.size >= MOST_SIZE_STEPS;
}

export function offerPiece({ titles, index, choices, shown, shared, library, cues, movements, movement }) {
  const fill = (id, names, chosen) =>
    element(id).replaceChildren(...names.map((name, at) => new Option(name, name, false, at === chosen)));
  fill("piece", titles, index);
  fill("show", choices, choices.indexOf(shown));
  fill("movement", movements.map(([title]) => title), movement);
  movementStarts = movements.map(([, bar]) => bar);
  element("movement-row").hidden = movements.length < 2;
  element("library").hidden = !library;
  element("cues").hidden = !cues;
  element("piece-row").hidden = titles.length < 2;
  if (shared) element("qr").src = "qr.svg";
}

export function offerPages({ folder, rows }) {
  element("layout-row").hidden = !folder;
  element("size-row").hidden = !folder.startsWith("engraved/") && !rows;
}

export function offerStatus({ state }) {
  press("pause", state === "paused");
}
