// The shapes of a picture: how they are drawn, and what a reader is told about them.

const shapeKinds = { rect: 0, circle: 1, line: 2, text: 3 };

/** @param {CanvasRenderingContext2D} context @param {Shape} shape @param {number} scale */
export function drawShape(context, shape, scale) {
  const [kind, , , , , colour, label] = shape;
  const [x, y, width, height] = [shape[1], shape[2], shape[3], shape[4]].map((n) => n * scale);
  context.fillStyle = context.strokeStyle = `#${colour.toString(16).padStart(6, "0")}`;
  context.beginPath();
  if (kind === shapeKinds.rect) {
    context.fillRect(x, y, width, height);
  } else if (kind === shapeKinds.circle) {
    context.ellipse(
      x + width / 2,
      y + height / 2,
      Math.abs(width / 2),
      Math.abs(height / 2),
      0,
      0,
      2 * Math.PI,
    );
    context.fill();
  } else if (kind === shapeKinds.line) {
    context.moveTo(x, y);
    context.lineTo(x + width, y + height);
    context.stroke();
  } else if (height >= 5) {
    const font = `bold ${Math.round(Math.min(height, 1000) * 0.85)}px monospace`;
    if (context.font !== font) context.font = font;
    context.fillText(label, x + width / 2, y + height * 0.55);
  }
}

/**
 * A single letter is a glyph on some other shape, and says nothing by itself.
 * @param {Shape} shape
 */
export const hasLabel = ([kind, , , , , , label]) =>
  label.length > (kind === shapeKinds.text ? 1 : 0);

/** @param {Shape} shape @param {number} atX @param {number} atY */
export const covers = ([, x, y, width, height], atX, atY) =>
  (atX - x) * (atX - x - width) <= 0 && (atY - y) * (atY - y - height) <= 0;

/**
 * Where a shape is, in the game's units. A game places a circle by its centre and gives the box
 * around that, unless the shape fills one cell of a grid.
 * @param {Shape} shape
 */
export function placeOf([kind, x, y, width, height]) {
  // A sum of decimal fractions has noise in its last digits.
  const along = (/** @type {number} */ part) =>
    [x + part * width, y + part * height]
      .map((number) => Number(number.toPrecision(14)))
      .join(", ");
  if (kind === shapeKinds.line) return `from ${x}, ${y} to ${along(1)}`;
  const isCell = width === 1 && height === 1 && Number.isInteger(x) && Number.isInteger(y);
  if (isCell) return `at ${x}, ${y}`;
  const box = `corner at ${x}, ${y}; ${width} by ${height}`;
  return kind === shapeKinds.rect
    ? `${box} (centre at ${along(0.5)})`
    : `centre at ${along(0.5)} (${box})`;
}
