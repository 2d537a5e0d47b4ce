// Rotating and cropping the pages of a scan. A page is first turned, and then cropped.

import { colour, element, write } from "../../static/dom.js";
import { action, complain, open } from "./api.js";

const WHOLE = { turns: 0, left: 0, top: 0, right: 1, bottom: 1 };
const SMALLEST = 0.11; // of a side
const MARGIN = 14; // pixels round the page, for the handles
const REACH = 44; // pixels from an edge within which a finger takes it

const canvas = element("crop-picture");
let piece, save, page, edits, picture, held;

const edit = () => edits.get(page) ?? WHOLE;

/** `saving` is given the edits of all pages, and returns a promise. */
export function editPages(details, saving) {
  [piece, save] = [details, saving];
  edits = new Map((piece.choices.edits ?? []).map(({ page = 1, ...rest }) => [page, { ...WHOLE, ...rest }]));
  element("crop-all").hidden = piece.pages < 2;
  open("crop");
  turnTo(1);
}

function turnTo(number) {
  page = number;
  write("crop-page", `Page ${page} of ${piece.pages}`);
  element("crop-back").disabled = page === 1;
  element("crop-on").disabled = page === piece.pages;
  picture = Object.assign(new Image(), { src: `pieces/${piece.id}/pages/${page}`, onload: draw });
  picture.onerror = () => complain(`page ${number} cannot be shown`);
  draw();
}

/** Where the turned page lies on the canvas, in CSS pixels. */
function frame() {
  const sides = [picture.naturalWidth, picture.naturalHeight];
  const [across, down] = edit().turns % 2 ? sides.reverse() : sides;
  const scale = Math.min((canvas.clientWidth - 2 * MARGIN) / across, (canvas.clientHeight - 2 * MARGIN) / down);
  const [width, height] = [across * scale, down * scale];
  return { x: (canvas.clientWidth - width) / 2, y: (canvas.clientHeight - height) / 2, width, height, scale };
}

function draw() {
  canvas.width = canvas.clientWidth * devicePixelRatio;
  canvas.height = canvas.clientHeight * devicePixelRatio;
  if (!picture?.naturalWidth) return;
  const [pen, { x, y, width, height, scale }, { turns, left, top, right, bottom }] = [canvas.getContext("2d"), frame(), edit()];
  pen.scale(devicePixelRatio, devicePixelRatio);
  pen.save();
  pen.translate(x + width / 2, y + height / 2);
  pen.rotate((turns * Math.PI) / 2);
  pen.scale(scale, scale);
  pen.imageSmoothingQuality = "high";
  pen.drawImage(picture, -picture.naturalWidth / 2, -picture.naturalHeight / 2);
  pen.restore();
  const kept = [x + left * width, y + top * height, (right - left) * width, (bottom - top) * height];
  pen.fillStyle = "#0008";
  pen.rect(x, y, width, height);
  pen.rect(...kept);
  pen.fill("evenodd");
  pen.fillStyle = pen.strokeStyle = colour("accent");
  pen.lineWidth = 2;
  pen.strokeRect(...kept);
  for (const across of [left, right])
    for (const down of [top, bottom]) {
      pen.beginPath();
      pen.arc(x + across * width, y + down * height, 10, 0, 2 * Math.PI);
      pen.fill();
    }
}

function set(changes) {
  edits.set(page, { ...edit(), ...changes });
  draw();
}

/** For each edge, the pointer's place along its axis and how many pixels it is from that edge. */
function aim({ offsetX, offsetY }) {
  const { x, y, width, height } = frame();
  const [across, down] = [[(offsetX - x) / width, width], [(offsetY - y) / height, height]];
  return Object.entries({ left: across, right: across, top: down, bottom: down }).map(([edge, [at, pixels]]) => ({
    edge,
    at: Math.min(Math.max(at, 0), 1),
    away: Math.abs(at - edit()[edge]) * pixels,
  }));
}

canvas.onpointerdown = (event) => {
  if (!picture.naturalWidth) return;
  canvas.setPointerCapture(event.pointerId);
  const [left, right, top, bottom] = aim(event);
  const nearer = [left.away < right.away ? left : right, top.away < bottom.away ? top : bottom];
  held = nearer.filter(({ away }) => away < REACH).map(({ edge }) => edge);
};
canvas.onpointermove = (event) => {
  for (const { edge, at } of held ? aim(event) : []) {
    if (!held.includes(edge)) continue;
    const facing = edit()[{ left: "right", right: "left", top: "bottom", bottom: "top" }[edge]];
    const place = WHOLE[edge] ? Math.max(at, facing + SMALLEST) : Math.min(at, facing - SMALLEST);
    set({ [edge]: Number(place.toFixed(4)) });
  }
};
canvas.onpointerup = canvas.onpointercancel = () => (held = null);
new ResizeObserver(draw).observe(canvas);

element("crop-back").onclick = () => turnTo(page - 1);
element("crop-on").onclick = () => turnTo(page + 1);
element("crop-reset").onclick = () => set(WHOLE);
element("rotate").onclick = () => {
  const { turns, left, top, right, bottom } = edit();
  set({ turns: (turns + 1) % 4, left: 1 - bottom, top: left, right: 1 - top, bottom: right });
};
element("crop-all").onclick = () => {
  for (let other = 1; other <= piece.pages; other++) edits.set(other, edit());
  write("crop-page", `Page ${page} of ${piece.pages}, and all the others`);
};
element("crop-save").onclick = action(async () => {
  const changed = [...edits].filter(([, each]) => Object.keys(WHOLE).some((key) => each[key] !== WHOLE[key]));
  await save(changed.map(([page, each]) => ({ page, ...each })));
  element("crop").close();
});
