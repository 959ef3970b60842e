// A state's numbers stay text until they are drawn, since a double cannot hold every integer.

/**
 * The digits of a value. A flag counts as 0 or 1, and a list as its length. Null for anything else.
 * @param {string} value
 */
export function numberIn(value) {
  if (value === "true" || value === "false") return value === "true" ? "1" : "0";
  // Integers beyond 2^53 are in quotes.
  const parts = value.match(/^\[?(-?[\d.][\d.eE+-]*)$|^"(-?\d{16,39})"$/);
  const digits = parts?.[1] ?? parts?.[2];
  return digits !== undefined && Number.isFinite(Number(digits)) ? digits : null;
}

/** @param {string} digits */
const isWhole = (digits) => /^-?\d+$/.test(digits);

/**
 * `a` - `b`, which is exact for integers that are close, however large.
 * @param {string} a @param {string} b
 */
export function differenceOf(a, b) {
  const mayRound = Math.max(a.length, b.length) > 15 && isWhole(a) && isWhole(b);
  return mayRound ? Number(BigInt(a) - BigInt(b)) : Number(a) - Number(b);
}

/** The least and the most, or null if there is no number. @param {(string | null)[]} numbers */
export function extremesOf(numbers) {
  const known = numbers.filter((number) => number !== null);
  if (known.length === 0) return null;
  return [-1, 1].map((sign) =>
    known.reduce((best, number) => (differenceOf(number, best) * sign > 0 ? number : best)),
  );
}
