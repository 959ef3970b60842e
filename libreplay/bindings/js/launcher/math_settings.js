import { readFileSync } from "node:fs";

/**
 * What `replay blame` wants of the next game that is loaded, if it is watching Math.
 * @returns {{calls: string[], results: string[]} | undefined}
 */
export function mathSettings() {
  const path = process.env.REPLAY_MATH;
  return path ? JSON.parse(readFileSync(path, "utf8")) : undefined;
}
