import { Recorder, serve } from "libreplay";
import { draw } from "./draw.js";
import game from "./game.js";

await serve(game); // This returns at once, unless `replay` has opened the page.
const recorder = await Recorder.open(`crates-${Date.now()}.rply`, game);
const canvas = document.querySelector("canvas");
canvas.onclick = (event) => recorder.add("p1", { type: "drop", x: (event.offsetX - 360) / 30 });
document.querySelector("button").onclick = async () => {
  const href = URL.createObjectURL(new Blob([await recorder.pack()]));
  Object.assign(document.createElement("a"), { href, download: "match.rply" }).click();
};

let played = 0;
requestAnimationFrame(function frame(now) {
  for (played = Math.max(played, now - 100); played < now; played += 1000 / 60) recorder.step();
  draw(canvas, game.state());
  requestAnimationFrame(frame);
});
