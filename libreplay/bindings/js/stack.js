// The stack of an exception, in the form of formats/protocol.md.

const ownFolder = import.meta.url.replace(/stack\.js$/, "");
// V8 writes "at name (place)" or "at place". The other engines write "name@place".
const frame = /^(?:\s+at (?:async )?(?:(.+?) \()?|([^@\s]*)@)(.+?):(\d+):(\d+)\)?$/;

/** @param {string} stack An error's, as any engine writes it. */
export function callsIn(stack) {
  return stack.split("\n").flatMap((text) => {
    const [, name, otherName, place, line, column] = frame.exec(text) ?? [];
    if (place === undefined) return [];
    return [{ name: name ?? otherName ?? "", place, line: Number(line), column: Number(column) }];
  });
}

/**
 * The frames outside this package and Node, the innermost first.
 * @param {any} thrown
 */
export function framesOf(thrown) {
  const calls = callsIn(typeof thrown?.stack === "string" ? thrown.stack : "");
  return calls.flatMap(({ name, place, line }) => {
    // In a bundle this package has no folder of its own.
    const isOwn = ownFolder.endsWith("/") && place.startsWith(ownFolder);
    if (isOwn || place.startsWith("node:")) return [];
    // An address may hold a token in its query.
    const path = place.replace(/^\w+:\/\/[^/]*|[?#].*$/g, "");
    const file = path.replace(/(%[0-7][\dA-F]|%[C-F][\dA-F](%[89AB][\dA-F])+)/g, decodeLeniently);
    return [{ function: name, file, line }];
  });
}

/** @param {string} text */
function decodeLeniently(text) {
  return new URLSearchParams(`text=${text}`).get("text") ?? text;
}

/**
 * JavaScript can throw any value.
 * @param {any} thrown
 */
export function describeThrown(thrown) {
  try {
    const isError = typeof thrown?.message === "string";
    const text = isError ? thrown.message : String(thrown);
    return { type: isError ? `${thrown.name ?? ""}` : "", message: text.replaceAll("\0", " ") };
  } catch {
    return { type: "", message: "a value that cannot be printed" };
  }
}
