// Most of the data is unpacked only when it is shown, so a long replay opens quickly too.

/** @param {Packed} packed */
function inflate(packed) {
  const text = atob(packed);
  const bytes = new Uint8Array(text.length);
  for (let index = 0; index < text.length; ++index) bytes[index] = text.charCodeAt(index);
  const stream = /** @type {ReadableStream} */ (new Response(bytes).body);
  return new Response(stream.pipeThrough(new DecompressionStream("deflate")));
}

/** @param {Packed} packed */
export const unpack = (packed) => inflate(packed).json();

/** @param {Packed} packed */
export const unpackBytes = async (packed) => new Uint8Array(await inflate(packed).arrayBuffer());

/**
 * Returns `load`, remembering the results for the `most` keys that were used last.
 * @template Value
 * @param {(key: number) => Value} load @param {number} most
 * @returns {(key: number) => Value}
 */
export function cached(load, most) {
  /** @type {Map<number, Value>} */
  const values = new Map();
  return (key) => {
    const value = values.get(key) ?? load(key);
    values.delete(key);
    values.set(key, value);
    if (values.size > most) values.delete(values.keys().next().value ?? key);
    return value;
  };
}
