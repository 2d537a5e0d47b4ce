// The library's page: its lists, and adding files to them.

import { element, make, write } from "../../static/dom.js";
import { settings } from "../../static/settings.js";
import { action, ask, complain, sentence, tell } from "./api.js";
import { editChoices } from "./choices.js";
import "./input.js";
import { counted, listing, matching, named, refresh } from "./listing.js";
import { play } from "./playing.js";
import { editSetList } from "./setlists.js";
import "./tablet.js";

const MOST_RECENT = 6;
const MOST_BYTES = 200e6;

let fresh = new Set(); // the ids of the files that were just added

function pieceRow({ id, title, file, kind }) {
  const place = file.split("/").slice(0, -1);
  const more = { className: "more", ariaLabel: `Choices for ${title}`, onclick: () => editChoices(id) };
  const name = named(title, [kind, ...place].join(" · "), () => play({ piece: id }));
  return make("li", { className: fresh.has(id) ? "fresh" : "" }, name, make("button", more, "Choices"));
}

function setListRow(list) {
  const small = list.problem ? "Cannot be read" : counted(list.pieces.length, "piece");
  const more = { className: "more", ariaLabel: `Edit ${list.name}`, onclick: () => editSetList(list) };
  const name = named(list.name, list.config ? `${small} · ${list.id}` : small, () => play({ setlist: list.id }));
  return make("li", {}, name, list.config || list.problem ? "" : make("button", more, "Edit"));
}

function show() {
  const query = element("search").value.trim();
  const [pieces, setlists] = [matching(listing.pieces, query), matching(listing.setlists, query)];
  const recent = pieces.filter(({ played }) => played).sort((one, other) => (one.played < other.played ? 1 : -1));
  const first = pieces.filter(({ id }) => fresh.has(id));
  element("recent").replaceChildren(...recent.slice(0, MOST_RECENT).map(pieceRow));
  element("setlists").replaceChildren(...setlists.map(setListRow));
  element("pieces").replaceChildren(...[...new Set([...first, ...pieces])].map(pieceRow));
  write("count", query && !pieces.length ? `No piece matches “${query}”` : counted(pieces.length, "piece"));
  write("folder", `Your music is in ${listing.folder}`);
  const isEmpty = !listing.pieces.length && !listing.setlists.length;
  element("empty").hidden = !isEmpty;
  element("recent-section").hidden = Boolean(query) || !recent.length;
  element("setlist-section").hidden = isEmpty || (Boolean(query) && !setlists.length);
  element("piece-section").hidden = isEmpty;
}

/** Photos that come together are the pages of one piece. */
async function addFiles(files) {
  const photos = files.filter(({ name }) => /\.(jpe?g|png)$/i.test(name));
  const batch = photos.length > 1 ? Math.random().toString(36).slice(2) : "";
  const added = new Map();
  for (const file of files) {
    const line = tell(`Adding ${file.name}…`, "busy");
    try {
      if (file.size > MOST_BYTES) throw new Error(`${file.name} is larger than 200 MB: copy it into the library's folder instead`);
      await file.slice(0, 1).arrayBuffer().catch(() => {
        throw new Error(`${file.name} cannot be read. If it is a folder, drop the files that are in it`);
      });
      const piece = await ask(`pieces?${new URLSearchParams({ name: file.name, batch })}`, file);
      added.set(piece.id, piece);
    } catch (error) {
      tell(sentence(error.message), "bad");
    }
    line.remove();
  }
  if (!added.size) return;
  const [piece] = added.values();
  const count = [...added.values()].filter((each) => each.new).length;
  if (added.size > 1) tell(count ? `Added ${counted(count, "piece")}.` : "These are in the library already.");
  else tell(piece.new ? `Added ${piece.title}. Tap it to play.` : `${piece.title} is in the library already.`);
  fresh = new Set(added.keys());
  element("search").value = "";
  await reload();
  show();
  element("pieces").firstChild?.scrollIntoView({ block: "center" });
}

const reload = () => refresh().catch((error) => complain(error.message));

document.documentElement.classList.toggle("dark", settings.dark);
listing.addEventListener("change", show);
element("search").oninput = show;
element("add").onclick = element("add-first").onclick = () => element("files").click();
element("files").onchange = ({ target }) => {
  addFiles([...target.files]);
  target.value = "";
};
element("new-setlist").onclick = () => editSetList({ name: "", pieces: [] });
element("demo").onclick = action(() => play({}, "demo"));
for (const type of ["dragover", "dragleave", "drop"])
  addEventListener(type, (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    document.body.classList.toggle("dropping", type === "dragover");
    if (type === "drop") addFiles([...event.dataTransfer.files]);
  });
for (const button of document.querySelectorAll("[data-close]")) button.onclick = () => button.closest("dialog").close();
for (const type of ["pageshow", "focus"]) addEventListener(type, reload); // files may be copied in meanwhile
