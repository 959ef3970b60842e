export function draw(canvas, { boxes }) {
  const pen = canvas.getContext("2d");
  pen.reset();
  boxes.forEach(({ x, y, angle, halfWidth, halfHeight }, index) => {
    pen.setTransform(30, 0, 0, -30, 360 + x * 30, 450 - y * 30);
    pen.rotate(angle);
    pen.fillStyle = index < 2 ? "slategray" : `hsl(${index * 47} 65% 55%)`;
    pen.fillRect(-halfWidth, -halfHeight, 2 * halfWidth, 2 * halfHeight);
  });
}
