import "./same_math.js";
import { Box, World } from "planck";

let world, boxes;

function addBox(type, x, y, halfWidth, halfHeight) {
  const body = world.createBody({ type, position: { x, y } });
  body.createFixture(new Box(halfWidth, halfHeight), { density: 1, friction: 0.6 });
  boxes.push({ body, halfWidth, halfHeight });
  return body;
}

export default {
  name: "crates",
  start() {
    world = new World({ gravity: { x: 0, y: -10 } });
    boxes = [];
    addBox("static", 0, 0, 9, 0.5);
    addBox("kinematic", 0, 4, 3, 0.2).setAngularVelocity(0.8);
    for (let i = 0; i < 8; i++) addBox("dynamic", i * 0.7 - 2.5, 5.5 + i * 1.1, 0.5, 0.5);
  },
  step(commands) {
    for (const { command } of commands) addBox("dynamic", command.x, 14, 0.5, 0.5);
    world.step(1 / 60);
  },
  state: () => ({
    boxes: boxes.map(({ body, halfWidth, halfHeight }) => {
      const { x, y } = body.getPosition();
      return { x, y, angle: body.getAngle(), halfWidth, halfHeight };
    }),
  }),
};
