import { listenForNotes } from "../note.js";

const MOST_NOTES = 50_000;
const ONLY_NOTES =
  "A JavaScript game is traced only through its notes. Call note(label, value) where it decides " +
  "something, above all in its random generator.";

/** @param {unknown} value */
function textOf(value) {
  if (typeof value === "number") return Object.is(value, -0) ? "-0" : `${value}`;
  try {
    const plain = (/** @type {string} */ _, /** @type {unknown} */ part) => {
      if (part instanceof Map || part instanceof Set) return [...part];
      const isOdd = typeof part === "number" ? !Number.isFinite(part) : typeof part === "bigint";
      return isOdd ? `${part}` : part;
    };
    return JSON.stringify(value, plain) ?? typeof value;
  } catch {
    return "a value that is no JSON";
  }
}

/** Answers the calls `trace` and `takeTrace` with the notes of one start or step. */
export class NoteTrace {
  /** @type {{name: string, after: string, stack?: string}[]} */
  #notes = [];

  begin() {
    this.#notes = [];
    listenForNotes((label, value) => {
      if (this.#notes.length === MOST_NOTES) return;
      this.#notes.push({ name: String(label), after: textOf(value), stack: new Error().stack });
    });
  }

  end() {
    listenForNotes(undefined);
  }

  take() {
    const limits = [ONLY_NOTES];
    if (this.#notes.length === MOST_NOTES) {
      limits.push(`Only the first ${MOST_NOTES} notes of the tick were kept.`);
    }
    return { notes: this.#notes, hasEveryLine: true, limits };
  }
}
