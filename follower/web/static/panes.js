// Where pages and bars lie on the screen. Rectangles are {x, y, width, height} in CSS pixels.

const TALLEST_PAGE = 1.7; // its height over its width

export const isPdf = (pages) => pages.folder.startsWith("pdf/");

/** The room for one picture. A PDF page stays whole when it is turned by halves. */
export function roomFor(pages, { width, height }) {
  if (pages.zoom) return { width: pages.zoom * width, height: TALLEST_PAGE * pages.zoom * width };
  if (pages.rows) return { width, height: height / pages.rows.length };
  if (pages.layout === "two") return { width: width / 2, height };
  if (pages.layout === "half" && !isPdf(pages)) return { width, height: height / 2 };
  return { width, height };
}

/** A pane for each row of a rolling page, in reading order. */
function arrangeRows({ rows, top, lines, zoom }, sheets, screen) {
  const height = screen.height / rows.length;
  const panes = rows.map((row, index) => {
    if (!row) return null;
    const [picture, first] = lines[row.line];
    const sheet = sheets.find((each) => each.picture === picture);
    const band = (zoom && bandOf(sheet, first)) || { left: 0, top: 0, right: 1, bottom: 1 };
    const [wide, high] = [(band.right - band.left) * sheet.width, (band.bottom - band.top) * sheet.height];
    const scale = Math.min(screen.width / wide, height / high, 1);
    const window = {
      x: (screen.width - scale * wide) / 2,
      y: index * height + (height - scale * high) / 2,
      width: scale * wide,
      height: scale * high,
    };
    const size = { width: scale * sheet.width, height: scale * sheet.height };
    const place = { x: window.x - band.left * size.width, y: window.y - band.top * size.height, ...size };
    return { sheet, place, window, row, rowTop: index * height, bars: [first, lines[row.line + 1]?.[1] ?? Infinity] };
  });
  return [...panes.slice(top), ...panes.slice(0, top)].filter(Boolean);
}

/**
 * The end of the page that was turned, from the line being played. It stays where it was unless that would
 * cover the line that comes next; then that line alone goes to the far edge.
 */
export function arrangeTail({ layout, tail }, sheet, before, panes, screen) {
  const band = bandOf(sheet, tail.bar);
  if (!band) return null;
  const centred = { x: (screen.width - sheet.width) / 2, y: (screen.height - sheet.height) / 2 };
  const beside = layout === "two" ? { x: screen.width / 2 } : {};
  const was = before.find((pane) => pane.sheet.bitmap === sheet.bitmap)?.place;
  const place = { ...(was ?? { ...centred, ...beside, width: sheet.width, height: sheet.height }) };
  const window = { ...place, y: place.y + band.top * place.height, height: (1 - band.top) * place.height };
  const next = findBar(panes, tail.next);
  if (next && overlap(window, next)) {
    window.height = (band.bottom - band.top) * place.height;
    const ys = [window.y, screen.height - window.height, 0];
    const y = ys.find((each) => !overlap({ ...window, y: each }, next));
    if (y === undefined) return null;
    place.y += y - window.y;
    window.y = y;
  }
  // A system that it would cut through is blanked out whole.
  const blanked = panes.flatMap((pane) =>
    boxesIn(pane).flatMap((box) => {
      const { top, bottom } = bandOf(pane.sheet, box[0]);
      const system = rectangle(pane, [0, 0, top, 1, bottom]);
      const isCut = pane.sheet.exact && overlap(rectangle(pane, box), window);
      return isCut && !(next && overlap(system, next)) ? [system] : [];
    }),
  );
  return { sheet, place, window, blanked, isTail: true };
}

/** For each sheet its place, and the part of the screen in which it shows. */
export function arrange(pages, sheets, screen) {
  if (pages.rows) return arrangeRows(pages, sheets, screen);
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

export function rectangle({ place }, [, left, top, right, bottom]) {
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

export const bandOf = (sheet, bar) => sheet.bands[sheet.boxes.indexOf(boxOf(sheet, bar))];

/** The boxes of a pane's bars that are in view. */
export const boxesIn = (pane) =>
  pane.sheet.boxes.filter((box) =>
    pane.bars ? pane.bars[0] <= box[0] && box[0] < pane.bars[1] : overlap(rectangle(pane, box), pane.window),
  );

/** A bar's rectangle, the bars that share it, and its staff height; null if it is not on the screen. */
export function findBar(panes, bar) {
  for (const pane of panes) {
    const box = boxOf(pane.sheet, bar);
    if (!box || !boxesIn(pane).includes(box)) continue;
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
    const hit = boxesIn(pane).find((box) =>
      overlap(rectangle(pane, box), { x, y: y - reach, width: 0, height: 2 * reach }),
    );
    if (hit) return hit[0];
  }
  return null;
}

export const overlap = (a, b) =>
  a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height;
