import { spawnSync } from "node:child_process";
import { mkdtempSync } from "node:fs";
import { join } from "node:path";
import { Recorder } from "libreplay";

export const newPath = () => join(mkdtempSync("case-"), "game.rply");

/** A game whose state is what `make` gives for the number of ticks that it has played. */
export function gameOf(make, more = {}) {
  let ticks;
  const game = { name: "values", start: () => (ticks = 0), step: () => void ticks++ };
  return { ...game, state: () => make(ticks), ...more };
}

/** Returns the file's bytes. */
export async function record(game, ticks = 2, options = {}) {
  const onFailure = (failure) => {
    throw failure;
  };
  const recorder = await Recorder.open("game.rply", game, { store: false, onFailure, ...options });
  for (let tick = 0; tick < ticks; tick++) recorder.step();
  await recorder.finish();
  return recorder.pack();
}

/** Runs the program, and returns its first line of JSON. */
export function replay(...words) {
  const ran = spawnSync(process.env.REPLAY_PROGRAM, [...words, "--json"], { encoding: "utf8" });
  return JSON.parse(ran.stdout.split("\n")[0] || JSON.stringify({ error: ran.stderr }));
}

export function dice(seed) {
  return (sides) => {
    seed = (Math.imul(seed, 1664525) + 1013904223) >>> 0;
    return (seed >>> 8) % sides;
  };
}
