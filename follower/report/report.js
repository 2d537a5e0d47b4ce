// The totals, the bars, the lists and the player.

const MOST_REPEATED = 8;
const BEFORE = 3; // seconds heard before a stop or a turn

function showTotals() {
  const playing = takes.reduce((sum, take) => sum + take.end - take.start, 0);
  const totals = [
    [clock(data.duration), "recorded"],
    [clock(playing), "played"],
    [takes.length, takes.length === 1 ? "take" : "takes"],
    [`${passes.filter((times) => times.length).length} of ${data.bars.length}`, "bars"],
    [data.turns.length, data.turns.length === 1 ? "page turn" : "page turns"],
  ];
  for (const [value, name] of totals) {
    byId("totals").append(element("div", {}, element("dt", {}, name), element("dd", {}, value)));
  }
}

// Returns the button of each bar.
function showBars() {
  const most = passes.reduce((count, times) => Math.max(count, times.length), 2);
  const stopped = new Set(stops.map((stop) => stop.bar));
  const buttons = data.bars.map(([name, mark], index) => {
    const times = passes[index];
    let clicks = 0;
    const attributes = {
      class: stopped.has(index + 1) ? "bar stopped" : "bar",
      style: `--heat: ${(times.length - 1) / (most - 1)}`,
      title: `Bar ${name}: played ${counted(times.length, "time")}`,
      click: () => play(times[clicks++ % times.length].start),
    };
    const button = element("button", attributes, mark && element("b", {}, mark), name);
    button.disabled = !times.length;
    return button;
  });
  data.pages.forEach((_, index) => {
    const own = buttons.slice(...pageBars(index).map((bar) => bar - 1));
    if (own.every((button) => button.disabled)) return;
    byId("bars").append(element("div", { class: "page" }, element("span", {}, `page ${data.page_numbers[index]}`), element("div", {}, ...own)));
  });
  return buttons;
}

// Each row is a time to play from, three texts, and perhaps more attributes.
function showList(id, rows, ifEmpty) {
  for (const [time, texts, attributes] of rows) {
    const cells = texts.map((text) => element("span", {}, text));
    byId(id).append(element("button", { class: "row", click: () => play(time), ...attributes }, ...cells));
  }
  if (!rows.length) byId(id).append(element("p", { class: "quiet" }, ifEmpty));
}

function takeRow(take) {
  const route = take.legs.map((leg) => span(leg[0].bar, leg.at(-1).bar)).join(", ");
  const tempo = take.tempo ? ` · ♩ = ${Math.round(take.tempo)}` : "";
  const pick = (picked) => () => byId(`tempo-${take.number}`)?.classList.toggle("picked", picked);
  const texts = [`Take ${take.number}`, `bars ${route}`, `${clock(take.start)}–${clock(take.end)}${tempo}`];
  const events = { pointerenter: pick(true), pointerleave: pick(false), focus: pick(true), blur: pick(false) };
  return [take.start, texts, { style: take.colour, ...events }];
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

const turnRow = ([time, page, bar]) => [time - BEFORE, [clock(time), `to page ${page}`, bar ? `in bar ${barName(bar)}` : ""]];

function unsureRow([start, end]) {
  const pass = passAt(end + 0.1);
  return [start, [clock(start), `for ${(end - start).toFixed(1)} s`, pass ? `near bar ${barName(pass.bar)}` : ""]];
}

function loadSound() {
  const text = atob(byId("sound").textContent);
  const bytes = new Uint8Array(text.length);
  for (let index = 0; index < text.length; index++) bytes[index] = text.charCodeAt(index);
  player.src = URL.createObjectURL(new Blob([bytes], { type: "audio/mpeg" }));
  byId("sound").remove();
}

function showRehearsal() {
  loadSound();
  const buttons = showBars();
  showList("takes", takes.map(takeRow));
  showList("repeated", repeatedRows(), "No bar came up in more than one take.");
  showList("stops", stops.map(stopRow), "You never broke off.");
  showList("turns", data.turns.map(turnRow), "No page was turned.");
  showList("unsure", data.unsure.map(unsureRow), "It was sure throughout.");

  let movePlayhead, sounding;
  const showTime = () => {
    const time = recordingTime() + RUN_UP + 0.01;
    const latest = passAt(time);
    const pass = latest && time <= takes[latest.take - 1].end ? latest : null;
    movePlayhead(recordingTime());
    sounding?.classList.remove("sounding");
    sounding = pass && buttons[pass.bar - 1];
    sounding?.classList.add("sounding");
    byId("now").value = pass ? `Bar ${barName(pass.bar)} · take ${pass.take}` : "";
  };
  const draw = () => {
    movePlayhead = drawRoute();
    if (data.beats_known) drawTempo();
    showTime();
  };
  draw();
  addEventListener("resize", draw);
  for (const event of ["timeupdate", "seeking"]) player.addEventListener(event, showTime);
}

if (!data.beats_known) {
  byId("tempo").previousElementSibling.textContent = "The beats could not be read from the pages, so the tempo is not known.";
  byId("tempo").remove();
}
showTotals();
byId("nothing").hidden = takes.length > 0;
if (takes.length) showRehearsal();
else for (const section of document.querySelectorAll("section, footer")) section.remove();
