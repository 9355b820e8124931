import { Cursor, encode } from "./cursor.js";
import { PlazaError, STATUSES } from "./error.js";

const ERROR_SIZE = 512;

/** The module's functions and its memory. */
export class Heap {
  #memory;
  #bytes = new Uint8Array();
  #view = new DataView(this.#bytes.buffer);
  /** @type {number[]} */
  #borrowed = [];
  /** @type {WeakMap<object, number>} */
  #owned = new WeakMap();

  /** @param {WebAssembly.Instance} instance */
  constructor({ exports }) {
    this.#memory = /** @type {WebAssembly.Memory} */ (exports.memory);
    /** The build exports the functions that these sources call through it. A struct is passed by its address. */
    this.c = /** @type {Record<string, (...values: (number | bigint)[]) => number>} */ (exports);
    this.c._initialize();
  }

  get view() {
    // Growing the memory empties every array over the old one.
    if (this.#bytes.length === 0) {
      this.#bytes = new Uint8Array(this.#memory.buffer);
      this.#view = new DataView(this.#memory.buffer);
    }
    return this.#view;
  }

  at(/** @type {number} */ address) {
    return new Cursor(this, address);
  }

  /**
   * What `work` borrows is freed when it ends.
   * @template T
   * @param {() => T} work
   */
  scope(work) {
    const before = this.#borrowed.length;
    try {
      return work();
    } finally {
      while (this.#borrowed.length > before) this.c.free(this.#borrowed.pop() ?? 0);
    }
  }

  /** Zeroed memory, for the present scope. */
  borrow(/** @type {number} */ size) {
    const address = size < 2 ** 31 ? this.c.calloc(1, size || 1) : 0;
    if (!address) throw new PlazaError("memory", `there is no memory for ${size} bytes`);
    this.#borrowed.push(address);
    return address;
  }

  /**
   * @param {number} size
   * @param {(cursor: Cursor) => unknown} write
   */
  struct(size, write) {
    const address = this.borrow(size);
    write(this.at(address));
    return address;
  }

  /** A borrowed copy, with a zero after it. */
  copy(/** @type {ArrayBufferView} */ { buffer, byteOffset, byteLength }) {
    return this.struct(byteLength + 1, (to) => to.putBytes(new Uint8Array(buffer, byteOffset, byteLength)));
  }

  string(/** @type {string} */ text) {
    return this.copy(encode(text));
  }

  /**
   * Calls a function that returns a plaza_status, and throws its failure.
   * @param {(error: number) => number} call
   */
  check(call) {
    this.scope(() => {
      const error = this.borrow(ERROR_SIZE);
      if (call(error) !== 0) throw this.error(error);
    });
  }

  error(/** @type {number} */ address) {
    const from = this.at(address);
    return new PlazaError(STATUSES[from.i32()], from.skip(4).text());
  }

  /**
   * Calls a function that fills a struct. There is no result if it returns 0.
   * @template T
   * @param {number} size
   * @param {(address: number, size: number) => number} fill
   * @param {(cursor: Cursor) => T} read
   */
  find(size, fill, read) {
    return this.scope(() => {
      const address = this.borrow(size);
      return fill(address, size) === 0 ? null : read(this.at(address));
    });
  }

  /**
   * Calls a function that always fills a struct.
   * @template T
   * @param {number} size
   * @param {(address: number, size: number) => unknown} fill
   * @param {(cursor: Cursor) => T} read
   */
  get(size, fill, read) {
    return this.scope(() => {
      const address = this.borrow(size);
      fill(address, size);
      return read(this.at(address));
    });
  }

  /**
   * Calls a function that fills an array and returns how many there are.
   * @template T
   * @param {number} size Of each.
   * @param {(address: number, capacity: number, size: number) => number} fill
   * @param {(cursor: Cursor) => T} read
   */
  list(size, fill, read) {
    return this.scope(() => {
      const length = fill(0, 0, size);
      const address = this.borrow(length * size);
      fill(address, length, size);
      return Array.from({ length }, (_, i) => read(this.at(address + i * size)));
    });
  }

  /**
   * Calls a function that makes something, which then belongs to `owner`.
   * @param {object} owner
   * @param {(out: number, error: number) => number} make
   */
  create(owner, make) {
    const fill = (/** @type {number} */ out) => this.check((error) => make(out, error));
    this.#owned.set(
      owner,
      this.get(4, fill, (from) => from.u32()),
    );
  }

  owns(/** @type {object} */ owner) {
    return this.#owned.has(owner);
  }

  addressOf(/** @type {object} */ owner) {
    const address = this.#owned.get(owner);
    if (!address) throw new PlazaError("state", "this has been destroyed, or comes from another call of load");
    return address;
  }

  /** Returns what `owner` had, or 0. */
  disown(/** @type {object} */ owner) {
    const address = this.#owned.get(owner) ?? 0;
    this.#owned.delete(owner);
    return address;
  }
}
