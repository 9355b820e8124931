// Which part of the park the map shows, and the gestures that change that. North, which is -Z, is up.

/** @typedef {import("./api.js").Point} Point */

const MOST_PIXELS_PER_METRE = 60;
const TAP_PIXELS = 6;

export class Camera {
  width = 1;
  height = 1;
  #zoom = 1;
  /** @type {Point} */ #center = [0, 0];
  /** @type {Point} */ #min = [-1, -1];
  /** @type {Point} */ #max = [1, 1];
  /** @type {Map<number, Point>} */ #pointers = new Map();
  #travel = 0;
  #element;
  #onChange;

  /** @param {HTMLElement} element @param {() => void} onChange @param {(x: number, y: number) => void} onTap */
  constructor(element, onChange, onTap) {
    this.#element = element;
    this.#onChange = onChange;
    new ResizeObserver(() => {
      this.width = element.clientWidth || 1;
      this.height = element.clientHeight || 1;
      onChange();
    }).observe(element);
    element.addEventListener("wheel", (event) => {
      event.preventDefault();
      const pixels = event.deltaY * (event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 30);
      this.zoomBy(Math.exp(-pixels / 400), this.#locate(event));
    });
    element.addEventListener("pointerdown", (event) => {
      if (event.button !== 0) return;
      element.setPointerCapture(event.pointerId);
      this.#travel = this.#pointers.size ? Infinity : 0;
      this.#pointers.set(event.pointerId, this.#locate(event));
    });
    element.addEventListener("pointermove", (event) => this.#drag(event));
    element.addEventListener("pointercancel", (event) => this.#pointers.delete(event.pointerId));
    element.addEventListener("pointerup", (event) => {
      if (this.#pointers.delete(event.pointerId) && this.#travel < TAP_PIXELS) onTap(...this.#locate(event));
    });
  }

  get #wholeScale() {
    return 0.94 * Math.min(this.width / (this.#max[0] - this.#min[0]), this.height / (this.#max[1] - this.#min[1]));
  }

  /** A point of the park is at the pixel (left + x * scale, top + z * scale). */
  get view() {
    const scale = this.#zoom * this.#wholeScale;
    return { scale, left: this.width / 2 - this.#center[0] * scale, top: this.height / 2 - this.#center[1] * scale };
  }

  /** @param {Point} min @param {Point} max */
  frame(min = this.#min, max = this.#max) {
    this.#min = min;
    this.#max = max;
    this.#zoom = 1;
    this.lookAt((min[0] + max[0]) / 2, (min[1] + max[1]) / 2);
  }

  /** @param {number} x @param {number} z */
  lookAt(x, z) {
    this.#center = [
      Math.min(Math.max(x, this.#min[0]), this.#max[0]),
      Math.min(Math.max(z, this.#min[1]), this.#max[1]),
    ];
    this.#onChange();
  }

  /** @param {number} factor @param {Point} about The pixel that stays where it is. */
  zoomBy(factor, [x, y] = [this.width / 2, this.height / 2]) {
    const before = this.view.scale;
    this.#zoom = Math.max(1, Math.min(this.#zoom * factor, MOST_PIXELS_PER_METRE / this.#wholeScale));
    const shift = 1 / before - 1 / this.view.scale;
    this.lookAt(this.#center[0] + (x - this.width / 2) * shift, this.#center[1] + (y - this.height / 2) * shift);
  }

  /** @param {MouseEvent} event @returns {Point} */
  #locate(event) {
    const { left, top } = this.#element.getBoundingClientRect();
    return [event.clientX - left, event.clientY - top];
  }

  /** @param {PointerEvent} event */
  #drag(event) {
    const from = this.#pointers.get(event.pointerId);
    if (!from) return;
    const to = this.#locate(event);
    const other = [...this.#pointers.values()].find((each) => each !== from);
    this.#pointers.set(event.pointerId, to);
    /** @param {Point} a @param {Point} b */
    const distance = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1]);
    this.#travel += distance(from, to);
    if (other) return this.zoomBy((distance(to, other) + 1) / (distance(from, other) + 1), other);
    const { scale } = this.view;
    this.lookAt(this.#center[0] - (to[0] - from[0]) / scale, this.#center[1] - (to[1] - from[1]) / scale);
  }
}
