// The pages, with the wrong and missed notes of the chosen take marked on them.

const percent = (share) => `${(100 * share).toFixed(2)}%`;
const sheets = new Map(); // by page number
const boxes = new Map(); // by bar

// In a score that was read from print, a note that was never heard may be the reader's mistake.
const mayBeMisread = (note) => data.read_from_print && note.slips.length === note.passes;
const slipsShown = (note) => note.slips.filter(([take]) => !chosen || take === chosen.number);

function commonestInstead(slips) {
  const names = slips.map(([, , name]) => name).filter(Boolean);
  const count = (name) => names.filter((other) => other === name).length;
  return names.sort((a, b) => count(b) - count(a))[0];
}

function describeSlips(note, slips) {
  const instead = commonestInstead(slips);
  return instead ? `${instead} for ${note.name}` : `${note.name} not heard`;
}

// Returns a function that plays the next of some times at each call.
function inTurn(times) {
  let calls = 0;
  return () => times().length && play(times()[calls++ % times().length]);
}

async function unpack(page, image) {
  const stream = new Blob([decoded(page.picture)]).stream().pipeThrough(new DecompressionStream("gzip"));
  image.src = URL.createObjectURL(new Blob([await new Response(stream).arrayBuffer()], { type: page.type }));
}

function showMusic() {
  for (const page of data.music) {
    const image = element("img", { alt: `Page ${page.number} of the music` });
    const sheet = element("div", { class: "sheet" }, image);
    for (const [bar, left, top, right, bottom] of page.boxes) {
      const style = `left:${percent(left)};top:${percent(top)};width:${percent(right - left)};height:${percent(bottom - top)}`;
      const click = inTurn(() => passesShown(bar).map((pass) => pass.start));
      boxes.set(bar, sheet.appendChild(element("div", { class: "box", style, click })));
    }
    sheets.set(page.number, byId("music").appendChild(sheet));
    unpack(page, image);
  }
  byId("no-music").textContent = data.no_music;
  byId("key-misread").hidden = !data.read_from_print;
  byId("more-pages").hidden = sheets.size < 2;
  const leaf = (by) => () => byId("music").scrollBy({ left: by * byId("music").firstChild.offsetWidth });
  byId("back").onclick = leaf(-1);
  byId("forward").onclick = leaf(1);
}

function markMusic() {
  for (const mark of document.querySelectorAll(".mark")) mark.remove();
  for (const [bar, box] of boxes) box.classList.toggle("unplayed", !passesShown(bar).length);
  const marked = data.notes.filter((note) => slipsShown(note).length);
  for (const note of marked.filter(({ point }) => point)) {
    const [slips, [page, x, y]] = [slipsShown(note), note.point];
    const instead = commonestInstead(slips);
    const title = `Bar ${barName(note.bar)}: ${describeSlips(note, slips)}, ${slips.length} of ${counted(note.passes, "time")}`;
    const kind = mayBeMisread(note) ? "misread" : instead ? "wrong" : "missed";
    const click = inTurn(() => slips.map(([, time]) => time - 1));
    const text = [instead, slips.length > 1 && `${slips.length}×`].filter(Boolean).join(" ");
    const attributes = { class: `mark ${kind}`, style: `left:${percent(x)};top:${percent(y)}`, title, "aria-label": title, click };
    sheets.get(page).append(element("button", attributes, element("span", {}, text)));
  }
  const which = chosen ? `take ${chosen.number}` : "all takes";
  const without = chosen?.without.length ? ` It was played without ${chosen.without.join(" and ")}.` : "";
  byId("marked").textContent = `${marked.length ? counted(marked.length, "note") : "No note"} marked in ${which}.${without}`;
}

function turnToBar(bar) {
  const sheet = boxes.get(bar)?.parentNode;
  const strip = byId("music");
  const hidden = sheet && (sheet.offsetLeft < strip.scrollLeft || sheet.offsetLeft + sheet.offsetWidth > strip.scrollLeft + strip.clientWidth + 1);
  if (hidden) strip.scrollTo({ left: sheet.offsetLeft });
}
