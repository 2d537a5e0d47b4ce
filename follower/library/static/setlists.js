// Making and changing a set list. Each change is saved at once.

import { element, make, write } from "../../static/dom.js";
import { action, ask, complain, inOrder, open } from "./api.js";
import { listing, matching, named, refresh } from "./listing.js";
import { play } from "./playing.js";

const MOST_OFFERS = 6;

const queue = inOrder();
let list;

export function editSetList({ id, name, pieces }) {
  list = { id, pieces: [...pieces] };
  element("setlist-name").value = name;
  element("member-search").value = "";
  write("remove-setlist", "Remove");
  show();
  open("setlist");
  if (id) element("setlist-name").blur(); // or a tablet's keyboard would cover the list
}

function show() {
  const titles = new Map(listing.pieces.map(({ id, title }) => [id, title]));
  const member = (id, at) => {
    const title = titles.get(id) ?? "A piece that is no longer in the folder";
    const step = (sign, words, disabled, to) =>
      make("button", { className: "step", ariaLabel: `${words}: ${title}`, disabled, onclick: () => move(at, to) }, sign);
    const [up, down] = [step("↑", "Earlier", !at, at - 1), step("↓", "Later", at === list.pieces.length - 1, at + 1)];
    return make("li", {}, named(`${at + 1}. ${title}`, ""), up, down, step("✕", "Take out", false));
  };
  const offer = ({ id, title, kind }) => make("li", {}, named(`+ ${title}`, "", () => change(list.pieces.push(id))), make("small", { className: "kind" }, kind));
  const query = element("member-search").value;
  const offers = matching(listing.pieces, query).filter(({ id }) => query || !list.pieces.includes(id));
  element("members").replaceChildren(...list.pieces.map(member));
  element("offers").replaceChildren(...offers.slice(0, MOST_OFFERS).map(offer));
  element("play-setlist").disabled = !list.pieces.length;
}

/** Without a place `to`, the piece is taken out. */
function move(from, to) {
  const [id] = list.pieces.splice(from, 1);
  if (to !== undefined) list.pieces.splice(to, 0, id);
  change();
}

function change() {
  const [changed, name, pieces] = [list, element("setlist-name").value.trim() || "Set list", [...list.pieces]];
  show();
  queue(async () => {
    changed.id = (await ask("set-lists", { id: changed.id, name, pieces })).id;
    await refresh();
  }).then(() => complain(""), (error) => complain(error.message));
}

element("setlist-name").onchange = change;
element("member-search").oninput = show;
element("play-setlist").onclick = () => queue(() => play({ setlist: list.id }));
element("remove-setlist").onclick = action(async ({ detail }) => {
  if (detail > 1) return; // a double tap is not a considered answer
  if (list.pieces.length && element("remove-setlist").textContent === "Remove") return write("remove-setlist", "Really remove");
  await queue(() => list.id && ask("set-lists/remove", { id: list.id }));
  element("setlist").close();
  await refresh();
});
