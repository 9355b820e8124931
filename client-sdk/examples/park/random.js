// Chance that is the same on every visit, and for every visitor.

/** @param {string} text */
export function hash(text) {
  let value = 2166136261;
  for (let i = 0; i < text.length; i++) value = Math.imul(value ^ text.charCodeAt(i), 16777619);
  return (value ^ (value >>> 15)) >>> 0;
}

/** Gives numbers from 0 up to 1. @param {string} seed */
export function seeded(seed) {
  let state = hash(seed);
  return () => (state = (Math.imul(state, 1664525) + 1013904223) >>> 0) / 2 ** 32;
}

/** @template T @param {readonly T[]} list @param {number} index Any whole number from 0. */
export const cycle = (list, index) => list[index % list.length];
