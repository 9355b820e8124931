/** @import { Heap } from "./heap.js" */

/** Where each member of a figure is among its `stride` numbers. */
export const FIGURE = Object.freeze({ position: 0, yaw: 3, velocity: 4, opacity: 7, number: 8, stride: 9 });
const FIGURE_SIZE = 4 * FIGURE.stride;

/**
 * The far crowd. A figure stands for someone in that part of the park, but for nobody in particular. Its opacity fades
 * between 0 and 1. Its number, which is below 2 ** 24, stays with it, to choose its looks by; its index does not.
 * @typedef {object} Figures
 * @property {number} count
 * @property {Float32Array} data Laid out as FIGURE says, and fit for an instanced buffer. It has room for the whole
 *   capacity, and only `setFarCrowd` replaces it.
 */

/** Copies, since a view of the module's memory would be emptied whenever that grows. */
export function readFigures(/** @type {Heap} */ heap, /** @type {number} */ client, /** @type {Figures} */ into) {
  return heap.scope(() => {
    const count = heap.c.plaza_client_get_figures(client, 0, 0, FIGURE_SIZE);
    const address = heap.borrow(count * FIGURE_SIZE);
    heap.c.plaza_client_get_figures(client, address, count, FIGURE_SIZE);
    const { view } = heap;
    const length = count * FIGURE.stride;
    into.data.set(new Float32Array(view.buffer, address, length));
    for (let i = FIGURE.number; i < length; i += FIGURE.stride) {
      into.data[i] = view.getUint32(address + 4 * i, true) & 0xffffff;
    }
    into.count = count;
    return into;
  });
}
