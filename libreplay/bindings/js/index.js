// Records, reads and verifies the replays of a deterministic game. See docs/javascript.md.

export { ReplayError } from "./errors.js";
export { deleteStoredRecording, storedRecording, storedRecordings } from "./files/storage.js";
export { note } from "./note.js";
export { Reader } from "./reader.js";
export { Recorder } from "./recorder.js";
export { referee } from "./referee.js";
export { serve } from "./serve.js";
export { verify } from "./verify.js";

/**
 * @template [C=any]
 * @template [S=any]
 * @typedef {import("./game.js").Game<C, S>} Game
 */
/**
 * @template [C=any]
 * @typedef {import("./game.js").Command<C>} Command
 */
/** @typedef {import("./game.js").Outcome} Outcome */
/** @typedef {import("./reader.js").Header} Header */
/** @typedef {import("./reader.js").Tick} Tick */
/** @typedef {import("./recorder.js").RecorderOptions} RecorderOptions */
/** @typedef {import("./referee.js").Ruling} Ruling */
/** @typedef {import("./verify.js").Result} Result */
