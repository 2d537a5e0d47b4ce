// Lets a chart be zoomed and moved along its horizontal axis: by buttons, drag, pinch, or Ctrl and the wheel.

const DRAG = 6; // pixels, from which a press is no click

// `draw` is given the range to show, and `pick` a click. Returns functions that show a range, or redraw.
function zoomable(id, whole, least, draw, pick) {
  const svg = byId(id);
  const pointers = new Map();
  let [range, dragged] = [whole, 0];
  const size = () => range[1] - range[0];
  const width = () => svg.getBoundingClientRect().width - MARGIN.left - MARGIN.right;
  const valueAt = (x) => range[0] + ((x - svg.getBoundingClientRect().left - MARGIN.left) / width()) * size();
  const bounded = (length) => Math.min(Math.max(length, least), whole[1] - whole[0]);
  const show = ([from, to] = whole) => {
    const length = bounded(to - from);
    const start = Math.min(Math.max((from + to - length) / 2, whole[0]), whole[1] - length);
    range = [start, start + length];
    draw(range);
  };
  const zoom = (by, around = (range[0] + range[1]) / 2) => {
    const factor = bounded(size() / by) / size();
    show(range.map((edge) => around + (edge - around) * factor));
  };
  const button = (label, text, click) => element("button", { "aria-label": label, click }, text);
  const buttons = [button("Zoom in", "+", () => zoom(2)), button("Zoom out", "−", () => zoom(0.5)), button("Show all", "All", () => show())];
  svg.before(element("div", { class: "zoom", id: `${id}-zoom` }, ...buttons));
  const release = (event) => pointers.delete(event.pointerId);
  filled(svg, {
    pointerdown(event) {
      if (!pointers.size) dragged = 0;
      pointers.set(event.pointerId, event.clientX);
      svg.setPointerCapture(event.pointerId); // what was pressed is gone after the next drawing
    },
    pointermove(event) {
      if (!pointers.has(event.pointerId)) return;
      const [was, now] = [pointers.get(event.pointerId), event.clientX];
      const other = [...pointers].find(([pointer]) => pointer !== event.pointerId)?.[1];
      pointers.set(event.pointerId, now);
      dragged += Math.abs(now - was);
      if (other !== undefined) zoom((Math.abs(now - other) + DRAG) / (Math.abs(was - other) + DRAG), valueAt(other));
      else if (dragged > DRAG) show(range.map((edge) => edge - ((now - was) / width()) * size()));
    },
    pointerup: release,
    pointercancel: release,
    click: (event) => dragged > DRAG || pick(valueAt(event.clientX), event.clientY - svg.getBoundingClientRect().top),
    wheel(event) {
      if (!event.ctrlKey) return;
      event.preventDefault();
      zoom(Math.exp(-Math.sign(event.deltaY) * Math.min(Math.abs(event.deltaY), 40) / 100), valueAt(event.clientX));
    },
  }, []);
  return { show, redraw: () => show(range) };
}
