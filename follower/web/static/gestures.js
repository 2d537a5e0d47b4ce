// Taps, swipes, and the keys that pedals send.

const EDGE = 0.12; // of the width
const WIDEST_EDGE_PX = 110;
const SWIPE_PX = 60;
const TAP_PX = 14;

const KEYS = {
  ArrowRight: 1,
  ArrowDown: 1,
  PageDown: 1,
  " ": 1,
  Enter: 1,
  ArrowLeft: -1,
  ArrowUp: -1,
  PageUp: -1,
  Backspace: -1,
};

let isTabbing = false; // the focus was last moved with the keyboard

/** Keys turn pages with the menu open too, unless someone is typing, or working a control by keyboard. */
function isNeededBy(target, key) {
  if (key.startsWith("Page")) return false;
  if (target.matches("input:not([type=radio])")) return target.value !== "" || ["Backspace", "Enter"].includes(key);
  return isTabbing && Boolean(target.closest("dialog[open]"));
}

export function watchGestures(music, { turn, tap, isDrawing }) {
  let down = null;

  music.addEventListener("pointerdown", (event) => {
    down = event.isPrimary && event.button === 0 && !isDrawing() ? event : null; // a second finger cancels
  });

  music.addEventListener("pointerup", (event) => {
    if (down?.pointerId !== event.pointerId) return;
    const across = event.clientX - down.clientX;
    const along = event.clientY - down.clientY;
    down = null;
    const { left, top, width } = music.getBoundingClientRect();
    const x = event.clientX - left;
    const edge = Math.min(EDGE * width, WIDEST_EDGE_PX);
    if (Math.abs(across) > Math.max(SWIPE_PX, Math.abs(along))) turn(across < 0 ? 1 : -1);
    else if (Math.hypot(across, along) > TAP_PX) return;
    else if (x < edge) turn(-1);
    else if (x > width - edge) turn(1);
    else tap(x, event.clientY - top);
  });

  document.addEventListener("pointerdown", () => (isTabbing = false));
  document.addEventListener("close", () => (isTabbing = false), { capture: true });
  document.addEventListener("keydown", (event) => {
    isTabbing ||= event.key === "Tab";
    const by = KEYS[event.key];
    if (!by || event.altKey || event.ctrlKey || event.metaKey) return;
    if (isNeededBy(event.target, event.key)) return;
    event.preventDefault();
    if (!event.repeat) turn(event.key === " " && event.shiftKey ? -1 : by); // a held pedal turns once
  });
}
