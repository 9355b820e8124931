import { PlazaError } from "./error.js";

/** @import { Quat, Vec3 } from "./values.js" */

const decoder = new TextDecoder("utf-8", { ignoreBOM: true });
const encoder = new TextEncoder();

/**
 * The bytes of a C string, without its end.
 * @param {string} text
 */
export function encode(text) {
  if (typeof text !== "string") throw new PlazaError("argument", `${text} is not a string`);
  if (text.includes("\0")) throw new PlazaError("argument", "a string may not hold a NUL character");
  return encoder.encode(text);
}

/** Reads or writes the members of a C struct in their order, aligned as C has them. */
export class Cursor {
  #heap;
  #address;

  /**
   * @param {{ view: DataView }} heap
   * @param {number} address
   */
  constructor(heap, address) {
    this.#heap = heap;
    this.#address = address;
  }

  #next(/** @type {number} */ size, alignment = size) {
    const start = Math.ceil(this.#address / alignment) * alignment;
    this.#address = start + size;
    return start;
  }

  skip(/** @type {number} */ bytes) {
    this.#address += bytes;
    return this;
  }

  u32() {
    return this.#heap.view.getUint32(this.#next(4), true);
  }

  i32() {
    return this.#heap.view.getInt32(this.#next(4), true);
  }

  f32() {
    return this.#heap.view.getFloat32(this.#next(4), true);
  }

  f64() {
    return this.#heap.view.getFloat64(this.#next(8), true);
  }

  u64() {
    return this.#heap.view.getBigUint64(this.#next(8), true);
  }

  i64() {
    return this.#heap.view.getBigInt64(this.#next(8), true);
  }

  flag() {
    return this.u32() !== 0;
  }

  /** Of a time in microseconds. */
  milliseconds() {
    return Number(this.i64()) / 1000;
  }

  /** @returns {Vec3} */
  vec3(into = { x: 0, y: 0, z: 0 }) {
    into.x = this.f32();
    into.y = this.f32();
    into.z = this.f32();
    return into;
  }

  /** @returns {Quat} */
  quat() {
    return { x: this.f32(), y: this.f32(), z: this.f32(), w: this.f32() };
  }

  /** A plaza_transform, as a 4 by 4 matrix by columns. */
  matrix() {
    return [0, 0, 0, 1].flatMap((last) => [this.f32(), this.f32(), this.f32(), last]);
  }

  /** A string, in an array of this size if it is a member. */
  text(size = 0) {
    const bytes = new Uint8Array(this.#heap.view.buffer, this.#next(size, 1));
    return decoder.decode(bytes.subarray(0, bytes.indexOf(0)));
  }

  putU32(/** @type {number} */ value) {
    this.#heap.view.setUint32(this.#next(4), value, true);
    return this;
  }

  putF32(/** @type {number} */ value) {
    this.#heap.view.setFloat32(this.#next(4), value, true);
    return this;
  }

  putF64(/** @type {number} */ value) {
    this.#heap.view.setFloat64(this.#next(8), value, true);
    return this;
  }

  putI64(/** @type {bigint} */ value) {
    this.#heap.view.setBigInt64(this.#next(8), value, true);
    return this;
  }

  putVec3(/** @type {Vec3} */ { x, y, z }) {
    return this.putF32(x).putF32(y).putF32(z);
  }

  putBytes(/** @type {Uint8Array} */ bytes) {
    new Uint8Array(this.#heap.view.buffer).set(bytes, this.#next(bytes.length, 1));
    return this;
  }

  putText(/** @type {string} */ text, /** @type {number} */ size) {
    const bytes = encode(text);
    if (bytes.length >= size) {
      throw new PlazaError("argument", `"${text}" has ${bytes.length} bytes, where the limit is ${size - 1}`);
    }
    return this.putBytes(bytes).putBytes(new Uint8Array(size - bytes.length));
  }
}
