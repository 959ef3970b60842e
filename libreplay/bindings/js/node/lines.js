/**
 * Gives `onLine` each line of a stream, and resolves at its end. Node's readline would also end a
 * line at U+2028, which JSON allows in a string.
 * @param {import("node:stream").Readable} stream
 * @param {(line: string) => void} onLine
 */
export async function forEachLine(stream, onLine) {
  let begun = "";
  for await (const text of stream.setEncoding("utf8")) {
    const lines = text.split("\n");
    lines[0] = begun + lines[0];
    begun = lines.pop();
    for (const line of lines) onLine(line);
  }
  if (begun) onLine(begun);
}
