// Turns the stacks that engines print into places in the game's source files.

import { nodeModule } from "../platform.js";
import { callsIn } from "../stack.js";

/** @typedef {{function: string, file: string, line: number}} Frame */

/** @type {typeof import("node:fs")} */
let fs;
/** @type {typeof import("node:url")} */
let urls;
/** @type {typeof import("node:module")} */
let modules;

/** @param {string} place A URL or a path. */
function pathOnDisk(place) {
  if (place.startsWith("file:")) return urls.fileURLToPath(place);
  return /^(\/|\w:\\)/.test(place) ? place : undefined;
}

/** @param {string} path A script's. */
function sourceMapOf(path) {
  try {
    const script = urls.pathToFileURL(path);
    const links = [...fs.readFileSync(path, "utf8").matchAll(/^\/\/# sourceMappingURL=(\S+)/gm)];
    const url = new URL(links[links.length - 1][1], script);
    const isInline = url.protocol === "data:";
    const bytes = isInline ? Buffer.from(url.href.split(",")[1], "base64") : fs.readFileSync(url);
    const payload = JSON.parse(bytes.toString());
    const root = payload.sourceRoot ? payload.sourceRoot.replace(/\/?$/, "/") : "";
    return { map: new modules.SourceMap(payload), root, base: isInline ? script : url };
  } catch {
    // With no usable map, the script's own lines are shown.
    return undefined;
  }
}

export class Stacks {
  /** @type {Map<string, ReturnType<typeof sourceMapOf>>} */
  #maps = new Map();
  #pathOf = pathOnDisk;
  // In a bundle this package has no folder of its own.
  #ownFolder = urls.fileURLToPath(import.meta.url.replace(/node\/stacks\.js$/, ""));

  /** @param {typeof pathOnDisk} pathOf Finds the file of a script's URL. */
  static async create(pathOf = pathOnDisk) {
    [fs, urls, modules] = await Promise.all(["fs", "url", "module"].map(nodeModule));
    const stacks = new Stacks();
    stacks.#pathOf = pathOf;
    return stacks;
  }

  /**
   * The game's frames, innermost first.
   * @param {string} stack
   * @returns {Frame[]}
   */
  framesOf(stack) {
    const calls = callsIn(stack).flatMap(({ name, place, line, column }) => {
      const path = this.#pathOf(place);
      return path ? [{ name, ...this.#sourceOf(path, line, column) }] : [];
    });
    const frames = calls.map(({ name, file, line }, at) => {
      // Engines add the class or the enclosing function, each in its own way.
      const bare = /([\w$#]+)(?: \[as .*\])?$/.exec(name)?.[1] ?? "";
      // A minifier has shortened the name. The map has the true one where the function is called.
      const original = bare.length <= 2 && calls[at + 1]?.callee;
      return { function: original || bare, file, line };
    });
    return frames.filter(({ file }) => !file.startsWith(this.#ownFolder));
  }

  /** @param {import("../serving/instrument.js").Answer} answer */
  lineOf(answer) {
    if (typeof answer === "string") return answer;
    const holder = answer.result ?? answer;
    if (holder.stack !== undefined) holder.stack = this.framesOf(holder.stack);
    if (holder.notes) answer.result = this.#traceOf(holder);
    return JSON.stringify(answer);
  }

  /** @param {string} path @param {number} line @param {number} column */
  #sourceOf(path, line, column) {
    if (!this.#maps.has(path)) this.#maps.set(path, sourceMapOf(path));
    const found = this.#maps.get(path);
    /** @type {any} */
    const entry = found?.map.findEntry(line - 1, column - 1);
    if (!found || !entry.originalSource) return { file: path, line };
    // Webpack names its sources from the folder where it ran, which is most likely this one.
    const source = (found.root + entry.originalSource).replace(
      /^webpack:\/\/[^/]*/,
      () => urls.pathToFileURL(".").href,
    );
    const url = new URL(source, found.base).href;
    return { file: pathOnDisk(url) ?? url, line: entry.originalLine + 1, callee: entry.name };
  }

  /** @param {ReturnType<import("../serving/note_trace.js").NoteTrace["take"]>} noted */
  #traceOf({ notes, ...rest }) {
    /** @type {(Frame & {caller?: number})[]} */
    const frames = [];
    /** @type {Map<string, number | undefined>} */
    const innermost = new Map();
    const events = notes.flatMap(({ stack = "", ...value }) => {
      if (!innermost.has(stack)) {
        let caller;
        for (const frame of this.framesOf(stack).reverse()) {
          caller = frames.push({ ...frame, caller }) - 1;
        }
        innermost.set(stack, caller);
      }
      const frame = innermost.get(stack);
      return frame === undefined ? [] : [{ kind: "note", frame, values: [value] }];
    });
    return { frames, events, ...rest };
  }
}
