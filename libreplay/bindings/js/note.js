// The listener is global, since a bundled game has a copy of this module of its own.
const listener = Symbol.for("libreplay.notes");

/**
 * Shows `replay blame` a value, with the line that gave it. It does nothing unless a tick is being
 * traced.
 * @template T
 * @param {string} label
 * @param {T} value
 * @returns {T} The value, so that a note can stand within an expression.
 */
export function note(label, value) {
  /** @type {any} */ (globalThis)[listener]?.(label, value);
  return value;
}

/** @param {((label: string, value: unknown) => void) | undefined} next Gets each later note. */
export function listenForNotes(next) {
  Object.assign(globalThis, { [listener]: next });
}
