// Where a page can be cut between its systems. Heights are fractions of the page.

const REACH = 3.2; // staff heights beyond a system in which its ledger lines, words and pedal marks may lie
const PADDING = 0.25; // staff heights of blank paper that are kept
const GUESS_REACH = 0.07; // around a guess, on a page that was not read
const SPECKS = 0.0006; // of a row's pixels; so little ink counts as none
const SHARED = 0.8; // of the space between two systems whose ink interlocks; each keeps so much
const SIDE_MARGINS = [0.045, 0.02]; // of the width, for braces and bar numbers

/** How many pixels of each row of a canvas are dark. */
export function inkInRows(context) {
  const { width, height } = context.canvas;
  const { data } = context.getImageData(0, 0, width, height);
  const ink = new Float32Array(height);
  for (let row = 0, green = 1; row < height; row++) {
    let dark = 0;
    for (let x = 0; x < width; x++, green += 4) if (data[green] < 176) dark++;
    ink[row] = dark / width;
  }
  return ink;
}

/** The top and bottom of the tallest run of the emptiest rows between two heights. */
export function widestGap(ink, top, bottom) {
  const row = (height) => Math.min(Math.max(Math.round(height * ink.length), 0), ink.length - 1);
  const [first, last] = [row(top), Math.max(row(bottom), row(top))];
  const blank = Math.min(...ink.subarray(first, last + 1)) + SPECKS;
  let best = [first, first];
  for (let at = first, start = first; at <= last; at++) {
    if (ink[at] > blank) start = at + 1;
    else if (at + 1 - start > best[1] - best[0]) best = [start, at + 1];
  }
  return best.map((each) => each / ink.length);
}

/** For each box of a page, the part {left, top, right, bottom} that shows its whole system. */
export function bandsOf({ boxes, exact, staff }, ink) {
  const middle = ([top, bottom]) => (top + bottom) / 2;
  const near = (height) => middle(widestGap(ink, height - GUESS_REACH, height + GUESS_REACH));
  if (!exact) return boxes.map((box) => ({ left: 0, top: near(box[2]), right: 1, bottom: near(box[4]) }));
  const left = Math.max(Math.min(...boxes.map((box) => box[1])) - SIDE_MARGINS[0], 0);
  const right = Math.min(Math.max(...boxes.map((box) => box[3])) + SIDE_MARGINS[1], 1);
  return boxes.map((box) => {
    const system = boxes.filter((other) => other[2] < box[4] && box[2] < other[4]);
    const [top, bottom] = [Math.min(...system.map((each) => each[2])), Math.max(...system.map((each) => each[4]))];
    const above = Math.max(0, top - REACH * staff, ...boxes.map((other) => other[4]).filter((y) => y < top));
    const below = Math.min(1, bottom + REACH * staff, ...boxes.map((other) => other[2]).filter((y) => y > bottom));
    const [over, under] = [widestGap(ink, above, top), widestGap(ink, bottom, below)];
    const isBlank = ([from, to]) => to - from > PADDING * staff && ink[Math.round(from * ink.length)] <= 4 * SPECKS;
    return {
      left,
      top: isBlank(over) ? Math.max(over[1] - PADDING * staff, middle(over)) : top + SHARED * (above - top),
      right,
      bottom: isBlank(under) ? Math.min(under[0] + PADDING * staff, middle(under)) : bottom + SHARED * (below - bottom),
    };
  });
}
