// The totals, the bars, the choice of a take, and the player.

function showTotals() {
  const playing = takes.reduce((sum, take) => sum + take.end - take.start, 0);
  const totals = [
    [clock(report.duration), "recorded"],
    [clock(playing), "played"],
    [takes.length, takes.length === 1 ? "take" : "takes"],
    [`${passes.filter((times) => times.length).length} of ${data.bars.length}`, "bars"],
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
    const attributes = {
      class: stopped.has(index + 1) ? "bar stopped" : "bar",
      style: `--heat: ${(times.length - 1) / (most - 1)}`,
      title: `Bar ${name}: played ${counted(times.length, "time")}`,
      click: inTurn(() => times.map((pass) => pass.start)),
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

function showPieces() {
  if (report.pieces.length < 2) return;
  byId("title").textContent = data.title;
  report.pieces.forEach((piece, index) => {
    byId("pieces").append(element("a", { href: `#${index + 1}`, "aria-current": piece === data }, piece.title));
  });
  addEventListener("hashchange", () => location.reload());
}

// Space pauses and goes on. Esc stops, and goes back to where the sound last began.
function onKey(event) {
  const ownSpace = event.key === " " && event.target === player;
  if (![" ", "Escape"].includes(event.key) || ownSpace) return;
  event.preventDefault(); // or Space would scroll, or press the button that was last clicked
  if (event.type === "keyup" || event.repeat) return;
  if (event.key === " " && player.paused) player.play().catch(() => {});
  else player.pause();
  if (event.key === "Escape") player.currentTime = begun;
}

let charts;

// Shows one take, or with none, all.
function choose(take) {
  chosen = take;
  byId("chosen").value = take?.number ?? 0;
  markMusic();
  turnToBar(take?.bars[0].bar);
  charts.zoom();
}

function showRehearsal() {
  player.src = URL.createObjectURL(new Blob([decoded(byId("sound").textContent)], { type: "audio/mpeg" }));
  byId("sound").remove();
  const buttons = showBars();
  showMusic();
  charts = showCharts();
  for (const take of takes) {
    const [first, last] = [take.bars[0].bar, take.bars.at(-1).bar];
    byId("chosen").append(element("option", { value: take.number }, `Take ${take.number}: ${span(first, last)}`));
  }
  byId("chosen").onchange = (event) => choose(takes[event.target.value - 1]);
  choose();

  let sounding;
  const showTime = () => {
    const time = recordingTime() + RUN_UP + 0.01;
    const latest = passAt(time);
    const pass = latest && time <= takes[latest.take - 1].end ? latest : null;
    charts.movePlayhead(recordingTime());
    if (pass === sounding) return;
    for (const node of document.querySelectorAll(".sounding")) node.classList.remove("sounding");
    for (const node of pass ? [buttons[pass.bar - 1], boxes.get(pass.bar)] : []) node?.classList.add("sounding");
    turnToBar(pass?.bar);
    byId("now").value = pass ? `Bar ${barName(pass.bar)} · take ${pass.take}` : "";
    sounding = pass;
  };
  begun = player.currentTime = soundTime(takes[0].start - RUN_UP);
  addEventListener("resize", charts.redraw);
  for (const event of ["timeupdate", "seeking"]) player.addEventListener(event, showTime);
  for (const event of ["keydown", "keyup"]) addEventListener(event, onKey);
}

if (!data.beats_known) {
  byId("tempo").previousElementSibling.textContent = "The beats could not be read from the pages, so the tempo is not known.";
  byId("tempo").remove();
}
for (const node of document.querySelectorAll(report.live ? ".simulated" : ".live")) node.remove();
byId("own-pages").hidden = data.has_pdf;
showPieces();
showTotals();
showLists();
byId("nothing").hidden = takes.length > 0;
if (takes.length) showRehearsal();
else for (const node of document.querySelectorAll(".hindsight, footer")) node.remove();
