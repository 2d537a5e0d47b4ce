// Where pages and bars lie on the screen. Rectangles are {x, y, width, height} in CSS pixels.

export const isPdf = (pages) => pages.folder.startsWith("pdf/");

/** The room for one picture. A PDF page stays whole when it is turned by halves. */
export function roomFor(pages, { width, height }) {
  if (pages.layout === "two") return { width: width / 2, height };
  if (pages.layout === "half" && !isPdf(pages)) return { width, height: height / 2 };
  return { width, height };
}

/** For each sheet its place, and the part of the screen in which it shows. */
export function arrange(pages, sheets, screen) {
  const room = roomFor(pages, screen);
  const panes = sheets.map((sheet, index) => {
    const place = {
      x: (room.width - sheet.width) / 2,
      y: (room.height - sheet.height) / 2,
      width: sheet.width,
      height: sheet.height,
    };
    if (pages.layout === "two") place.x = index ? room.width : room.width - sheet.width;
    if (room.height < screen.height) place.y += index * room.height;
    return { sheet, place, window: place };
  });
  if (pages.layout !== "half" || !isPdf(pages)) return panes;
  if (!pages.swapped) return panes.slice(0, 1);
  const [upper, lower] = panes;
  const cut = lower.place.y + lower.sheet.gap * lower.place.height;
  lower.window = { ...lower.place, y: cut, height: lower.place.y + lower.place.height - cut };
  // The lower half is being played and stays put. The upper one shrinks if it needs more room than is left.
  const scale = Math.min((cut - upper.place.y) / (upper.sheet.gap * upper.place.height), 1);
  const [width, height] = [upper.place.width * scale, upper.place.height * scale];
  upper.place = { x: (screen.width - width) / 2, y: upper.place.y, width, height };
  upper.window = { ...upper.place, height: upper.sheet.gap * height };
  return panes;
}

function rectangle({ place }, [, left, top, right, bottom]) {
  return {
    x: place.x + left * place.width,
    y: place.y + top * place.height,
    width: (right - left) * place.width,
    height: (bottom - top) * place.height,
  };
}

/** A rest of many bars has one box, which carries the first of them. */
export const boxOf = (sheet, bar) =>
  bar > sheet.last ? undefined : sheet.boxes.findLast((box) => box[0] <= bar);

/** A bar's rectangle, the bars that share it, and on a PDF its staff height; null if it is not on the screen. */
export function findBar(panes, bar) {
  for (const pane of panes) {
    const box = boxOf(pane.sheet, bar);
    if (!box || !overlap(rectangle(pane, box), pane.window)) continue;
    const next = pane.sheet.boxes[pane.sheet.boxes.indexOf(box) + 1]?.[0] ?? pane.sheet.last + 1;
    const { exact, staff } = pane.sheet;
    const shared = { first: box[0], count: next - box[0] };
    return { ...rectangle(pane, box), ...shared, exact, staff: staff && staff * pane.place.height };
  }
  return null;
}

export function barAt(panes, x, y, reach) {
  const point = { x, y, width: 0, height: 0 };
  for (const pane of panes.filter(({ sheet, window }) => sheet.exact && overlap(window, point))) {
    const hit = pane.sheet.boxes.find((box) =>
      overlap(rectangle(pane, box), { x, y: y - reach, width: 0, height: 2 * reach }),
    );
    if (hit) return hit[0];
  }
  return null;
}

export const overlap = (a, b) =>
  a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height;
