/** @param {number} value @param {number} least @param {number} most */
export const clamp = (value, least, most) => Math.max(least, Math.min(most, value));

/**
 * Of the positions below `length`, how many come before the first for which `isBefore` is false.
 * @param {number} length @param {(position: number) => boolean} isBefore
 */
export function countBefore(length, isBefore) {
  let low = 0;
  for (let high = length; low < high; ) {
    const middle = Math.floor((low + high) / 2);
    if (isBefore(middle)) low = middle + 1;
    else high = middle;
  }
  return low;
}

/**
 * The position of the last of the rising `numbers` that is at most `limit`, or -1.
 * @param {number[]} numbers @param {number} limit
 */
export const lastUpTo = (numbers, limit) =>
  countBefore(numbers.length, (position) => numbers[position] <= limit) - 1;
