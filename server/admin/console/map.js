// Draws the park from above. The ground and the labels have canvases of their own, so a frame costs only the dots.
import { Camera } from "./camera.js";

/** @typedef {import("./api.js").Layout} Layout */
/** @typedef {{x: number, z: number, fromX: number, fromZ: number}} Dot */

const RECORD_BYTES = 8;
const LONGEST_GLIDE_M = 12; // Whoever has gone further was teleported, or is someone else in the same place.
const REACH_PIXELS = 18;
const MOST_LABELS = 200;
const reducedMotion = matchMedia("(prefers-reduced-motion: reduce)");

export class CrowdMap {
  /** @type {Layout | undefined} */ #layout;
  /** @type {Map<number, Dot>} By the cursor at which /v1/people has each. */ #dots = new Map();
  /** @type {import("./api.js").Point | undefined} */ #marked;
  #shownAt = 0;
  #glideMs;
  #frameRequested = false;
  #sceneryChanged = true;
  #canvases;

  /** @param {HTMLElement} layers @param {number} glideMs @param {(cursor: number | undefined) => void} onPick */
  constructor(layers, glideMs, onPick) {
    this.#canvases = [...layers.querySelectorAll("canvas")];
    this.#glideMs = glideMs;
    const onChange = () => {
      this.#sceneryChanged = true;
      this.#requestFrame();
    };
    this.camera = new Camera(layers, onChange, (x, y) => onPick(this.#nearest(x, y)));
  }

  /** @param {Layout} layout @param {boolean} sameRoom */
  setLayout(layout, sameRoom) {
    this.#layout = layout;
    this.#sceneryChanged = true;
    if (sameRoom) return;
    this.#dots.clear();
    this.camera.frame(layout.min, layout.max);
  }

  /** Takes the `crowd` of /v1/crowd, and returns how many it has. @param {string} packed */
  setCrowd(packed) {
    if (!this.#layout) return 0;
    const { min, max } = this.#layout;
    const text = atob(packed);
    /** @param {number} at */
    const word = (at) => text.charCodeAt(at) + 256 * text.charCodeAt(at + 1);
    const before = this.#dots;
    const share = this.#progress();
    this.#dots = new Map();
    for (let at = 0; at < text.length; at += RECORD_BYTES) {
      const cursor = word(at) + 65536 * word(at + 2);
      const x = min[0] + ((max[0] - min[0]) * word(at + 4)) / 65535;
      const z = min[1] + ((max[1] - min[1]) * word(at + 6)) / 65535;
      const old = before.get(cursor);
      const glides = old && Math.hypot(x - old.x, z - old.z) < LONGEST_GLIDE_M;
      this.#dots.set(cursor, {
        x,
        z,
        fromX: glides ? mix(old.fromX, old.x, share) : x,
        fromZ: glides ? mix(old.fromZ, old.z, share) : z,
      });
    }
    this.#shownAt = performance.now();
    this.#requestFrame();
    return this.#dots.size;
  }

  /** Rings the dot that is nearest to a position of /v1/people, or none. @param {number[]} [position] */
  mark(position) {
    this.#marked = position && [position[0], position[2]];
    this.#requestFrame();
  }

  #progress() {
    return reducedMotion.matches ? 1 : Math.min((performance.now() - this.#shownAt) / this.#glideMs, 1);
  }

  /** @param {number} x @param {number} y */
  #nearest(x, y) {
    const { scale, left, top } = this.camera.view;
    const share = this.#progress();
    let found,
      least = REACH_PIXELS;
    for (const [cursor, dot] of this.#dots) {
      const distance = Math.hypot(
        left + mix(dot.fromX, dot.x, share) * scale - x,
        top + mix(dot.fromZ, dot.z, share) * scale - y,
      );
      if (distance < least) [found, least] = [cursor, distance];
    }
    return found;
  }

  #requestFrame() {
    if (this.#frameRequested) return;
    this.#frameRequested = true;
    requestAnimationFrame(() => {
      this.#frameRequested = false;
      if (!this.#layout) return;
      if (this.#sceneryChanged) {
        drawGround(this.#clear(0), this.#layout, this.camera);
        drawLabels(this.#clear(2), this.#layout, this.camera);
      }
      this.#sceneryChanged = false;
      const share = this.#progress();
      this.#drawDots(this.#clear(1), share);
      if (share < 1) this.#requestFrame();
    });
  }

  /** @param {number} layer */
  #clear(layer) {
    const canvas = this.#canvases[layer];
    const density = Math.min(devicePixelRatio, 2);
    const [width, height] = [Math.round(this.camera.width * density), Math.round(this.camera.height * density)];
    if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
    const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
    pen.setTransform(density, 0, 0, density, 0, 0);
    pen.clearRect(0, 0, this.camera.width, this.camera.height);
    return pen;
  }

  /** @param {CanvasRenderingContext2D} pen @param {number} share */
  #drawDots(pen, share) {
    const { width, height } = this.camera;
    const { scale, left, top } = this.camera.view;
    const radius = Math.max(0.3 * scale, 0.6, this.#dots.size > 1500 ? Math.min(0.4 * scale, 1.1) : 2.2);
    // Dots add up, so a crush glows white.
    pen.globalCompositeOperation = "lighter";
    pen.fillStyle = "#ffa94dd0";
    let ringed,
      least = Infinity;
    for (const dot of this.#dots.values()) {
      const x = left + mix(dot.fromX, dot.x, share) * scale;
      const y = top + mix(dot.fromZ, dot.z, share) * scale;
      const distance = this.#marked ? Math.hypot(dot.x - this.#marked[0], dot.z - this.#marked[1]) : Infinity;
      if (distance < least) [ringed, least] = [{ x, y }, distance];
      if (x < -radius || y < -radius || x > width + radius || y > height + radius) continue;
      if (radius < 2) {
        pen.fillRect(x - radius, y - radius, 2 * radius, 2 * radius);
      } else {
        pen.beginPath();
        pen.arc(x, y, radius, 0, 2 * Math.PI);
        pen.fill();
      }
    }
    if (!ringed) return;
    pen.globalCompositeOperation = "source-over";
    pen.strokeStyle = "#6fd3ff";
    pen.lineWidth = 2.5;
    pen.beginPath();
    pen.arc(ringed.x, ringed.y, radius + 7, 0, 2 * Math.PI);
    pen.stroke();
  }
}

/** @param {number} from @param {number} to @param {number} share */
function mix(from, to, share) {
  return from + (to - from) * share;
}

/** @param {CanvasRenderingContext2D} pen @param {Layout} layout @param {Camera} camera */
function drawGround(pen, { min, max, fixtures }, camera) {
  const { scale, left, top } = camera.view;
  pen.lineWidth = 1;
  pen.fillStyle = "#121a30";
  pen.strokeStyle = "#3a4676";
  pen.beginPath();
  pen.rect(left + min[0] * scale, top + min[1] * scale, (max[0] - min[0]) * scale, (max[1] - min[1]) * scale);
  pen.fill();
  pen.stroke();
  for (const {
    zone,
    round,
    center,
    axes: [a, b],
  } of fixtures) {
    pen.save();
    pen.transform(
      a[0] * scale,
      a[1] * scale,
      b[0] * scale,
      b[1] * scale,
      left + center[0] * scale,
      top + center[1] * scale,
    );
    pen.beginPath();
    if (round) pen.arc(0, 0, 1, 0, 2 * Math.PI);
    else pen.rect(-1, -1, 2, 2);
    pen.restore();
    // Both are translucent, so that a roof does not hide the walls beneath it.
    pen.fillStyle = zone ? "#4fd6b014" : "#7384cc48";
    pen.strokeStyle = zone ? "#4fd6b038" : "#8596dd60";
    pen.fill();
    pen.stroke();
  }
}

/** Leaves out a name that would cover another. @param {CanvasRenderingContext2D} pen @param {Layout} layout @param {Camera} camera */
function drawLabels(pen, { venues }, camera) {
  const { scale, left, top } = camera.view;
  const size = scale < 2.5 ? 10 : 12;
  Object.assign(pen, { font: `${size}px system-ui, sans-serif`, textAlign: "center", textBaseline: "middle" });
  Object.assign(pen, { fillStyle: "#d5dcf7", strokeStyle: "#0c1020d0", lineWidth: 3.5, lineJoin: "round" });
  /** @type {{x: number, y: number, half: number}[]} */
  const placed = [];
  for (const { name, center } of venues) {
    const [middle, y] = [left + center[0] * scale, top + center[1] * scale];
    if (middle < 0 || y < 0 || middle > camera.width || y > camera.height) continue;
    const half = pen.measureText(name).width / 2 + 3;
    const x = Math.min(Math.max(middle, half), camera.width - half);
    if (placed.some((other) => Math.abs(other.x - x) < other.half + half && Math.abs(other.y - y) < size + 3)) continue;
    pen.strokeText(name, x, y);
    pen.fillText(name, x, y);
    if (placed.push({ x, y, half }) === MOST_LABELS) break;
  }
}
