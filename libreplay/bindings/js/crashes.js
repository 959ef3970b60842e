// Tells the open recorders of an exception that nobody catches, and of the end of the process. It
// changes nothing about how the page or Node deals with either.

import { isNode } from "./platform.js";

/** @typedef {{onUncaught(thrown: unknown): void, onExit(): void}} Watcher */

/** @type {Set<Watcher>} */
const watchers = new Set();
let isListening = false;

/** @param {unknown} thrown */
const tell = (thrown) => watchers.forEach((each) => each.onUncaught(thrown));

/**
 * Returns a function that ends the watch.
 * @param {Watcher} watcher
 */
export function watchForCrashes(watcher) {
  if (!isListening && isNode) {
    process.on("uncaughtExceptionMonitor", tell);
    // An earlier listener of the game's may still finish its recorder.
    process.on("exit", () => watchers.forEach((each) => each.onExit()));
  } else if (!isListening) {
    // A script of another origin, such as an advertisement, gives no error.
    globalThis.addEventListener?.("error", ({ error }) => error && tell(error));
    globalThis.addEventListener?.("unhandledrejection", ({ reason }) => tell(reason));
  }
  isListening = true;
  watchers.add(watcher);
  return () => void watchers.delete(watcher);
}
