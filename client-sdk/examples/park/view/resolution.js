// Trades pixels for frame rate.

const LEAST_SCALE = 0.4;
const SLOW_MS = 24;
const SMOOTH_MS = 18;
const WINDOW_MS = 700;

export class Resolution {
  /** Of the screen's own resolution, along each side. */
  scale = 1;
  /** The median time of recent frames. */
  frameMs = 0;
  /** @type {number[]} */
  #frames = [];
  #elapsedMs = 0;
  #smoothWindows = 0;
  /**
   * The display's refresh hides how much time is to spare, so more pixels can only be tried, and less often after
   * each failure.
   */
  #patience = 2;
  #isOnTrial = false;

  /** @param {number} milliseconds The time that the last frame took. */
  observe(milliseconds) {
    this.#frames.push(milliseconds);
    this.#elapsedMs += milliseconds;
    if (this.#elapsedMs < WINDOW_MS || this.#frames.length < 3) return;
    this.frameMs = this.#frames.sort((a, b) => a - b)[this.#frames.length >> 1];
    this.#frames = [];
    this.#elapsedMs = 0;
    this.#smoothWindows = this.frameMs < SMOOTH_MS ? this.#smoothWindows + 1 : 0;
    if (this.frameMs > SLOW_MS) {
      this.scale = Math.max(this.scale * Math.max(Math.sqrt(SMOOTH_MS / this.frameMs), 0.6), LEAST_SCALE);
      if (this.#isOnTrial) this.#patience = Math.min(this.#patience * 2, 64);
    }
    this.#isOnTrial = this.#smoothWindows >= this.#patience && this.scale < 1;
    if (this.#isOnTrial) {
      this.scale = Math.min(this.scale * 1.12, 1);
      this.#smoothWindows = 0;
    }
  }
}
