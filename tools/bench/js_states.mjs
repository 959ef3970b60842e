// What recording costs a game in JavaScript. Usage: js_states.mjs PACKAGE FOLDER TICKS REPEATS
// It needs Node's --expose-gc, and a young generation that a round's garbage does not fill.

import { readFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { gzipSync } from "node:zlib";

const [folder, workFolder, , repeats] = process.argv.slice(2);
const entry = resolve(folder, "index.js");
const { Recorder } = await import(entry);
const frames = 20;

const report = (name, value, remark) => console.log([name, value, remark].join("\t"));

/** A page with no bundler fetches each of these by itself. */
function loadedWith(file, found = new Set()) {
  found.add(file);
  for (const [, path] of readFileSync(file, "utf8").matchAll(/^(?:im|ex)port [^;(]*"(\..*)";$/gm)) {
    if (!found.has(join(dirname(file), path))) loadedWith(join(dirname(file), path), found);
  }
  return found;
}

function microseconds(work) {
  const start = process.cpuUsage();
  for (let frame = 0; frame < frames; frame++) work();
  const { user, system } = process.cpuUsage(start);
  return (user + system) / frames;
}

const flat = (id) => {
  const [x, y, vx, vy, angle] = [1, 2, 3, 4, 5].map((each) => Math.sin(id * each) * 100);
  return { id, x, y, vx, vy, angle, hp: 100, team: id % 4, target: id >> 1, alive: true };
};

const states = {
  records: (count) => Array.from({ length: count }, (_, id) => flat(id)),
  "nested, with strings": (count) =>
    states.records(count).map(({ id, x, y, vx, vy, angle, hp, team, target }) => ({
      id,
      position: { x, y },
      velocity: { x: vx, y: vy },
      angle,
      hp,
      alive: true,
      team: ["red", "blue"][team % 2],
      target: team > 0 ? target : null,
    })),
  "typed arrays": (count) =>
    Object.fromEntries(
      Object.keys(flat(0)).map((key) => [
        key,
        Float32Array.from(states.records(count), (each) => each[key]),
      ]),
    ),
};

/** Each frame turns a tenth of the entities. The options are the defaults. */
async function measure(name, count) {
  const state = { tick: 0, units: states[name](count) };
  const turn = Array.isArray(state.units)
    ? (at) => void (state.units[at].angle += 0.01)
    : (at) => void (state.units.angle[at] += 0.01);
  const game = {
    name: "bench",
    start() {},
    step() {
      for (let at = state.tick++ % 10; at < count; at += 10) turn(at);
    },
    state: () => state,
  };
  const recorder = await Recorder.open(join(workFolder, "js.rply"), game, { overwrite: true });
  const least = { frame: Infinity, text: Infinity, garbage: Infinity };
  for (let frame = 0; frame < 100; frame++) recorder.step();
  for (let round = 0; round < repeats; round++) {
    globalThis.gc();
    const before = process.memoryUsage().heapUsed;
    least.frame = Math.min(
      least.frame,
      microseconds(() => recorder.step()),
    );
    least.garbage = Math.min(least.garbage, (process.memoryUsage().heapUsed - before) / frames);
    least.text = Math.min(
      least.text,
      microseconds(() => JSON.stringify(state)),
    );
  }
  await recorder.close();
  return least;
}

const sizeOf = (file) => gzipSync(readFileSync(file)).length / 1000;
const moduleSize = (name) => sizeOf(join(folder, `wasm/${name}.wasm`));
const scripts = [...loadedWith(entry)].reduce((sum, file) => sum + sizeOf(file), 0);
report("loaded to record", scripts + moduleSize("recorder"), "KB gzipped (target: at most 250)");
report("with the flight recorder", scripts + moduleSize("flight"), "KB gzipped");
report("later, to pack", moduleSize("packer"), "KB gzipped");
report("later, to read or verify", moduleSize("player"), "KB gzipped");
for (const name of Object.keys(states)) {
  const { frame, text, garbage } = await measure(name, 5000);
  report(name, frame, "µs a frame, with 5,000 entities");
  report(name, frame / text, "times JSON.stringify (target: at most 0.5)");
  report(name, garbage, "bytes of garbage a frame");
  report(name, (await measure(name, 500)).garbage, "bytes of garbage a frame, with 500 entities");
}
