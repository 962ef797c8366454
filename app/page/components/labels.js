// Chooses which points of a map get a label, and on which side, so that no two labels overlap.

const GAP = 6; // pixels between a point and its label

/** For marks of { x, y, width, height }, most important first: each label's box, or null if there is no room. */
export function placeLabels(marks, frameWidth, frameHeight) {
  const taken = [];
  const isFree = (box) =>
    box.left >= 0 &&
    box.top >= 0 &&
    box.right <= frameWidth &&
    box.bottom <= frameHeight &&
    !taken.some((other) => overlap(box, other));
  return marks.map((mark) => {
    const dot = boxAt(mark.x - GAP / 2, mark.y - GAP / 2, GAP, GAP);
    const box = isFree(dot) && sides(mark).find(isFree);
    if (box) taken.push(box, dot);
    return box || null;
  });
}

const sides = ({ x, y, width, height }) => [
  boxAt(x + GAP, y - height / 2, width, height),
  boxAt(x - GAP - width, y - height / 2, width, height),
  boxAt(x - width / 2, y - GAP / 2 - height, width, height),
  boxAt(x - width / 2, y + GAP / 2, width, height),
];

const boxAt = (left, top, width, height) => ({ left, top, right: left + width, bottom: top + height });

const overlap = (a, b) => a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
