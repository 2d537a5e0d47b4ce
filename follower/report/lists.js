// The lists. Each row plays its place.

const MOST_REPEATED = 8;
const MOST_NAMED = 3; // notes in a row
const BEFORE = 3; // seconds heard before a stop or a turn

// Each row is a time to play from, some texts, and perhaps more attributes.
function showList(id, rows, ifEmpty) {
  for (const [time, texts, attributes] of rows) {
    const cells = texts.map((text) => element("span", {}, text));
    const row = byId(id).appendChild(element("button", { class: "row", ...attributes }, ...cells));
    row.addEventListener("click", () => play(time));
  }
  if (!rows.length) byId(id).append(element("p", { class: "quiet" }, ifEmpty));
}

const route = (bars) => runs(bars, (a, b) => b === a + 1).map((run) => span(run[0], run.at(-1))).join(", ");
const named = (bars) => `${bars.length > 1 ? "bars" : "bar"} ${route(bars)}`;

// A take's tempo against that of the latest earlier take that shares most bars with it, over those bars alone.
function comparison(take) {
  const timed = (some) => some.bars.filter((pass) => pass.tempo);
  const own = new Set(timed(take).map((pass) => pass.bar));
  let [other, shared] = [null, new Set()];
  for (const earlier of takes.slice(0, take.number - 1)) {
    const both = new Set(timed(earlier).map((pass) => pass.bar).filter((bar) => own.has(bar)));
    if (both.size && both.size >= shared.size) [other, shared] = [earlier, both];
  }
  if (!other) return "";
  const tempo = (some) => Math.round(median(timed(some).filter((pass) => shared.has(pass.bar)).map((pass) => pass.tempo)));
  return `in ${named([...shared].sort((a, b) => a - b))}: ♩ = ${tempo(take)}, against ${tempo(other)} in take ${other.number}`;
}

function takeRow(take) {
  const tempo = take.tempo ? ` · ♩ = ${Math.round(take.tempo)}` : "";
  const remarks = [take.without.length && `without ${take.without.join(" and ")}`, comparison(take)].filter(Boolean);
  const times = `${clock(take.start)}–${clock(take.end)}${tempo}`;
  const texts = [`Take ${take.number}`, named(take.bars.map((pass) => pass.bar)), times, remarks.join("; ")];
  return [take.start, texts, { style: take.colour, click: () => choose(take) }];
}

// A bar keeps going wrong if a note of it did twice or more, or if it did in half its passes and twice or more.
function troubleRows() {
  const notesOf = data.bars.map(() => []);
  for (const note of data.notes) if (!mayBeMisread(note)) notesOf[note.bar - 1].push(note);
  const found = notesOf.map((notes, index) => {
    const slipTimes = notes.flatMap((note) => note.slips.map(([, time]) => time));
    const wrong = passes[index].filter((pass) => slipTimes.some((time) => pass.start - 0.02 <= time && time < pass.end));
    notes.sort((a, b) => b.slips.length - a.slips.length);
    return { bar: index + 1, notes, wrong, all: passes[index].length };
  });
  return found
    .filter(({ notes, wrong, all }) => wrong.length > 1 && (notes[0].slips.length > 1 || 2 * wrong.length >= all))
    .sort((a, b) => b.notes[0].slips.length - a.notes[0].slips.length || b.wrong.length - a.wrong.length)
    .map(({ bar, notes, wrong, all }) => {
      const said = notes.slice(0, MOST_NAMED).map((note) => describeSlips(note, note.slips) + (note.slips.length > 1 ? ` (${note.slips.length}×)` : ""));
      const more = notes.length > MOST_NAMED ? `, and ${notes.length - MOST_NAMED} more` : "";
      return [wrong.at(-1).start, [`bar ${barName(bar)}`, said.join(", ") + more, `${wrong.length} of ${all} times`]];
    });
}

// A written repeat is not practice, so a bar counts once for each take that holds it.
function repeatedRows() {
  const bars = passes.map((times, index) => ({ bar: index + 1, count: new Set(times.map((pass) => pass.take)).size }));
  return runs(bars, (a, b) => a.count === b.count)
    .filter((run) => run[0].count > 1)
    .sort((a, b) => b[0].count - a[0].count)
    .slice(0, MOST_REPEATED)
    .map((run) => {
      const [{ bar, count }] = run;
      const name = `${run.length > 1 ? "bars" : "bar"} ${span(bar, run.at(-1).bar)}`;
      return [passes[bar - 1][0].start, [`${count}×`, name, `in ${count} of ${takes.length} takes`]];
    });
}

function stopRow(stop) {
  const next = takes[stop.take];
  const pause = next && Math.round(next.start - stop.time);
  const after = next ? `then from bar ${barName(next.bars[0].bar)}, ${pause ? `${pause} s later` : "at once"}` : "";
  const heard = Math.max(stop.start - BEFORE, takes[stop.take - 1].start);
  return [heard, [clock(stop.time), `in bar ${barName(stop.bar)}`, after]];
}

function turnRow([time, page, bar, byHand]) {
  return [time - BEFORE, [clock(time), `to page ${page}${byHand ? ", by hand" : ""}`, bar ? `in bar ${barName(bar)}` : ""]];
}

const lasting = (start, end) => `for ${Math.max(end - start, 0.1).toFixed(1)} s`;

function doubtRow([start, end], word) {
  const pass = passAt(start + RUN_UP);
  const inTake = pass && start <= takes[pass.take - 1].end;
  const other = data.other_music.some(([from, to]) => start <= to && from <= end);
  const where = inTake ? `in bar ${barName(pass.bar)}` : other ? "during other music" : "outside the takes";
  return [start, [clock(start), `${word} ${lasting(start, end)}`, where]];
}

function showLists() {
  const doubts = [...data.searching.map((each) => doubtRow(each, "Searching")), ...data.unsure.map((each) => doubtRow(each, "Unsure"))];
  showList("turns", data.turns.map(turnRow), "No page was turned.");
  showList("unsure", doubts.sort((a, b) => a[0] - b[0]), "It never said Searching, and was never unsure for long.");
  if (!takes.length) return;
  showList("takes", takes.map(takeRow));
  showList("trouble", troubleRows(), "No bar went wrong again and again.");
  showList("repeated", repeatedRows(), "No bar came up in more than one take.");
  showList("stops", stops.map(stopRow), "You never broke off.");
  showList("other", data.other_music.map(([start, end]) => [start, [clock(start), lasting(start, end), "not in this report's sound"], { disabled: "" }]));
  byId("other").parentNode.hidden = !data.other_music.length;
}
