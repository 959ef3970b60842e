/** A call was refused, or something could not be recorded. */
export class ReplayError extends Error {
  name = "ReplayError";
}

/** A value cannot be stored. That is no exception of the game's, so a recorder plays on. */
export class UnstorableError extends ReplayError {}
