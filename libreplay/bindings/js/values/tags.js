// A value that JSON lacks is stored as an object with a tag, such as {"$Set":[1,2]}.

/** The packed type of the elements of each kind of typed array. */
export const elementTypes = new Map([
  ["Int8Array", "int8"],
  ["Int16Array", "int16"],
  ["Int32Array", "int32"],
  ["BigInt64Array", "int64"],
  ["Uint8Array", "uint8"],
  ["Uint8ClampedArray", "uint8"],
  ["Uint16Array", "uint16"],
  ["Uint32Array", "uint32"],
  ["BigUint64Array", "uint64"],
  ["Float32Array", "float32"],
  ["Float64Array", "number"],
]);

const others = ["ArrayBuffer", "BigInt", "Date", "Map", "Set", "class", "number", "undefined"];
const tagLike = new RegExp(`^\\$+(${[...elementTypes.keys(), ...others].join("|")})$`);

/**
 * A game's own key that looks like a tag gets one more dollar sign.
 * @param {string} key
 */
export const escapeKey = (key) => (key[0] === "$" && tagLike.test(key) ? `$${key}` : key);

/** @param {string} key */
export const unescapeKey = (key) => (key[1] === "$" && tagLike.test(key) ? key.slice(1) : key);
