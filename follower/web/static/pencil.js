// Drawing on the music: the tools, and the layer that shows the marks.

import { anchor, projector } from "./anchors.js";
import { colour, element } from "./dom.js";
import { change, newId, strokes } from "./marks.js";
import { staffHeight } from "./settings.js";
import { density } from "./sheets.js";

const WIDTHS = { pen: 0.07, highlighter: 0.6 }; // staff heights
const HIGHLIGHT_OPACITY = 0.35;
const ERASER_PX = 12;
const STEP_PX = 1.5; // between the points that are kept
const MOST_POINTS = 4000;

const canvas = element("marks");
const context = canvas.getContext("2d");
let view = { panes: [], strips: [] };
let drawn = []; // each stroke in view with its paths, for the eraser
let tool = "pen";
let stroke = null; // the one under way
let hasStylus = false; // from then on a finger is a hand resting on the screen
let history = []; // for each action, the changes that undo it

export const isDrawing = () => document.body.classList.contains("drawing");

function pathThrough(points) {
  const path = new Path2D();
  path.moveTo(points[0][0] - 0.01, points[0][1]); // so that a single point is a dot
  for (const point of points) path.lineTo(...point);
  return path;
}

function trace(path, withTool, staff) {
  context.globalAlpha = withTool === "pen" ? 1 : HIGHLIGHT_OPACITY;
  context.lineWidth = Math.max(WIDTHS[withTool] * staff, 1.5);
  context.strokeStyle = colour(withTool);
  context.stroke(path);
}

const staffIn = ({ sheet, place }) => (sheet.staff ? sheet.staff * place.height : staffHeight());

/** Paint the marks over these panes, except where a strip or an earlier pane covers them. */
export function showMarks(newView = view) {
  view = newView;
  const all = view.panes.length ? strokes() : [];
  canvas.hidden = !all.length && !stroke;
  drawn = [];
  if (!canvas.hidden) paintMarks(all);
  canvas.dataset.strokes = new Set(drawn.map(({ mark }) => mark)).size;
}

function paintMarks(all) {
  const { width, height } = element("paper");
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  context.setTransform(density(), 0, 0, density(), 0, 0);
  const clear = (area) => context.clearRect(area.x, area.y, area.width, area.height);
  clear({ x: 0, y: 0, width: width / density(), height: height / density() });
  Object.assign(context, { lineCap: "round", lineJoin: "round" });
  for (const pane of [...view.panes].reverse()) {
    const { window } = pane;
    if (pane.isTail) [window, ...pane.blanked].forEach(clear);
    context.save();
    if (!pane.row) {
      context.beginPath();
      context.rect(window.x, window.y, window.width, window.height);
      context.clip();
    }
    const project = projector(pane);
    for (const mark of all) {
      for (const path of project(mark.points).map(pathThrough)) {
        trace(path, mark.tool, staffIn(pane));
        drawn.push({ mark, path, width: context.lineWidth });
      }
    }
    context.restore();
  }
  view.strips.forEach(clear);
  if (stroke && stroke.tool !== "eraser") trace(pathThrough(stroke.points), stroke.tool, staffIn(stroke.panes[0]));
}

function erase(from, to) {
  const steps = Math.ceil(Math.hypot(to[0] - from[0], to[1] - from[1]) / ERASER_PX) || 1;
  const along = (step) => from.map((start, axis) => (start + ((to[axis] - start) * step) / steps) * density());
  const hit = drawn.filter(({ path, width }) => {
    context.lineWidth = width + 2 * ERASER_PX;
    return Array.from({ length: steps + 1 }, (_, step) => along(step)).some((at) => context.isPointInStroke(path, ...at));
  });
  for (const mark of new Set(hit.map((each) => each.mark))) {
    stroke.undo.push(mark);
    change({ id: mark.id, erased: true });
  }
}

function extend(event) {
  const { left, top } = element("music").getBoundingClientRect();
  const point = [event.clientX - left, event.clientY - top];
  const last = stroke.points.at(-1);
  if (last && Math.hypot(point[0] - last[0], point[1] - last[1]) < STEP_PX) return;
  if (stroke.tool === "eraser") erase(last ?? point, point);
  if (stroke.points.length < MOST_POINTS) stroke.points.push(point);
}

function finish() {
  const { tool: used, panes, points, undo } = stroke;
  stroke = null;
  if (used !== "eraser") {
    const id = newId();
    undo.push({ id, erased: true });
    change({ id, tool: used, points: anchor(panes, points) });
  }
  if (undo.length) history.push(undo);
  showTools();
}

function showTools() {
  for (const button of element("tools").querySelectorAll("[data-tool]"))
    button.setAttribute("aria-pressed", button.dataset.tool === tool);
  element("undo-mark").disabled = !history.length;
}

let offered = "";

/** `name` is that of the view's marks, or empty if it cannot have any. */
export function offerPencil(name) {
  element("open-pencil").hidden = !name;
  if (name !== offered) [offered, history, stroke] = [name, [], null];
  if (!name) document.body.classList.remove("drawing");
  showTools();
}

export function wirePencil() {
  const music = element("music");
  const toggle = () => {
    document.body.classList.toggle("drawing");
    hasStylus = false;
  };
  element("open-pencil").onclick = element("close-pencil").onclick = toggle;
  element("tools").onclick = ({ target }) => {
    tool = target.dataset.tool ?? tool;
    showTools();
  };
  element("undo-mark").onclick = () => history.pop()?.forEach(change);

  music.addEventListener("pointerdown", (event) => {
    if (!isDrawing() || !view.panes.length || ![0, 5].includes(event.button)) return;
    if (event.pointerType === "pen") [hasStylus, stroke] = [true, null]; // the palm may have landed first
    if (stroke || (hasStylus && event.pointerType === "touch")) return;
    const used = event.button === 5 ? "eraser" : tool; // the other end of a stylus
    stroke = { pointer: event.pointerId, tool: used, panes: view.panes, points: [], undo: [] };
    extend(event);
    showMarks();
  });
  document.addEventListener("pointermove", (event) => {
    if (stroke?.pointer !== event.pointerId) return;
    const fine = event.getCoalescedEvents?.() ?? [];
    (fine.length ? fine : [event]).forEach(extend);
    showMarks();
  });
  for (const type of ["pointerup", "pointercancel"])
    document.addEventListener(type, (event) => stroke?.pointer === event.pointerId && finish());
}
