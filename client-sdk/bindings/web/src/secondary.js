import { PlazaError, numberOf } from "./error.js";

/** @import { Heap } from "./heap.js" */
/** @import { Id, Quat, Vec3 } from "./values.js" */

const DETAILS = /** @type {const} */ (["rest", "springs", "full"]);
const CUE_WIND = 64;
const POSE_FLOATS = 8;

/**
 * @typedef {object} SecondaryConfig
 * @property {number} [capacity] Characters. Default 1024.
 * @property {number} [substepHz] From 200 to 300. Default 240.
 * @property {number} [gravity] Default 9.81.
 * @property {number} [fullDistance] From the view, within which a character gets "full" detail. Default 15.
 * @property {number} [springDistance] From the view, within which a character gets "springs". Default 40.
 * @property {number} [budget] The work allowed in a frame, in steps of one spring joint. Default 300000.
 */

/**
 * Tells, for each simulation that has been driven, whether the park that it was given is still there.
 * @type {WeakMap<Secondary, () => boolean>}
 */
export const hasItsPark = new WeakMap();

/**
 * The hair and cloth of a crowd, as in <plaza/secondary.h>. A character has its avatar's id, or 2n ** 63n plus any
 * number if it is no avatar. In an array, a bone's pose is eight numbers: position, quaternion and scale.
 */
export class Secondary {
  #heap;
  #c;

  /**
   * @param {Heap} heap
   * @param {SecondaryConfig} config
   */
  constructor(heap, config) {
    this.#heap = heap;
    this.#c = heap.c;
    heap.create(this, (out, error) => {
      const address = heap.borrow(28);
      heap.c.plaza_secondary_config_defaults(address, 28);
      const usual = heap.at(address + 4);
      const [capacity, substepHz, gravity] = [usual.u32(), usual.u32(), usual.f32()];
      const [fullDistance, springDistance, budget] = [usual.f32(), usual.f32(), usual.u32()];
      heap
        .at(address + 4)
        .putU32(config.capacity ?? capacity)
        .putU32(config.substepHz ?? substepHz)
        .putF32(config.gravity ?? gravity)
        .putF32(config.fullDistance ?? fullDistance)
        .putF32(config.springDistance ?? springDistance)
        .putU32(config.budget ?? budget);
      return heap.c.plaza_secondary_create(address, 0, out, error);
    });
  }

  get #self() {
    return this.#heap.addressOf(this);
  }

  destroy() {
    this.#c.plaza_secondary_destroy(this.#heap.disown(this));
  }

  /** Adds a character, or gives one another rig. */
  dress(/** @type {Id} */ id, /** @type {import("./rig.js").Rig} */ rig) {
    this.#heap.check((error) => this.#c.plaza_secondary_dress(this.#self, id, this.#heap.addressOf(rig), error));
  }

  remove(/** @type {Id} */ id) {
    this.#c.plaza_secondary_remove(this.#self, id);
  }

  /** Where the rig's origin is at the next update. Client.drive does this for avatars, and keeps the scale. */
  place(/** @type {Id} */ id, /** @type {Vec3} */ position, /** @type {Quat} */ rotation, scale = 1) {
    this.#heap.check((error) => {
      const pose = this.#heap.struct(32, (to) =>
        to.putVec3(position).putVec3(rotation).putF32(rotation.w).putF32(scale),
      );
      return this.#c.plaza_secondary_place(this.#self, id, pose, 0, error);
    });
  }

  /**
   * Gives bones their animated poses, each within its parent. Pass the animation, and never a result.
   * @param {Id} id
   * @param {Float32Array} poses
   * @param {Uint32Array} [bones] Which they are. By default, the first ones.
   */
  animate(id, poses, bones) {
    const count = poses.length / POSE_FLOATS;
    const fits = bones === undefined || (bones instanceof Uint32Array && bones.length === count);
    if (!(poses instanceof Float32Array) || !Number.isInteger(count) || !fits) {
      throw new PlazaError(
        "argument",
        "poses must be a Float32Array with eight numbers for each of a Uint32Array of bones",
      );
    }
    const heap = this.#heap;
    heap.check((error) =>
      this.#c.plaza_secondary_animate(this.#self, id, bones ? heap.copy(bones) : 0, heap.copy(poses), count, error),
    );
  }

  /** Characters rest unless they are within `halfAngle` of `forward`. Until this is called, all count as near. */
  setView(/** @type {Vec3} */ eye, /** @type {Vec3} */ forward, /** @type {number} */ halfAngle) {
    this.#heap.check((error) => {
      const both = this.#heap.struct(24, (to) => to.putVec3(eye).putVec3(forward));
      return this.#c.plaza_secondary_set_view(this.#self, both, both + 12, halfAngle, error);
    });
  }

  /** Sets the most detail that a character gets. */
  limitDetail(/** @type {Id} */ id, /** @type {typeof DETAILS[number]} */ detail) {
    this.#heap.check((error) => this.#c.plaza_secondary_limit_detail(this.#self, id, numberOf(DETAILS, detail), error));
  }

  /** As of the last update. Null for an unknown character. */
  detail(/** @type {Id} */ id) {
    return this.#heap.find(
      36,
      (to, size) => this.#c.plaza_secondary_get_info(this.#self, id, to, size),
      (from) => DETAILS[from.skip(32).u32()],
    );
  }

  /** For everyone and everywhere, in m/s. */
  setWind(/** @type {Vec3} */ velocity, turbulence = 0) {
    this.#heap.check((error) => {
      const cue = this.#heap.struct(32, (to) => to.skip(16).putU32(CUE_WIND));
      const key = this.#heap.struct(68, (to) => to.skip(4).putF32(turbulence).putVec3(velocity));
      return this.#c.plaza_secondary_set_cue(this.#self, 0n, cue, 32, key, 1, error);
    });
  }

  /** Moves everything on. Over a quarter of a second settles everyone. */
  update(/** @type {number} */ seconds) {
    if (!hasItsPark.get(this)?.()) this.#c.plaza_secondary_set_world(this.#self, 0, 0n, -Infinity);
    this.#heap.check((error) => this.#c.plaza_secondary_update(this.#self, seconds, error));
  }

  /**
   * The pose of every bone, in the space that the character's place takes to the world. Empty for an unknown character.
   * @param {Id} id
   * @param {Float32Array} [into] Is filled and returned if it has the right length, such as the last result.
   */
  bones(id, into) {
    return this.#floats(
      POSE_FLOATS,
      (to, capacity) => this.#c.plaza_secondary_get_bones(this.#self, id, to, capacity),
      into,
    );
  }

  /**
   * A strand's points in the space of `bones`, three numbers each: a sheet's vertices, or a chain from root to tip.
   * @param {Id} id
   * @param {number} strand An index of the rig's strands.
   * @param {Float32Array} [into] As for `bones`.
   */
  points(id, strand, into) {
    return this.#floats(
      3,
      (to, capacity) => this.#c.plaza_secondary_get_points(this.#self, id, strand, to, capacity),
      into,
    );
  }

  /**
   * @param {number} width
   * @param {(address: number, capacity: number) => number} fill
   * @param {Float32Array} [into]
   * @returns {Float32Array}
   */
  #floats(width, fill, into) {
    return this.#heap.scope(() => {
      const count = fill(0, 0);
      const address = this.#heap.borrow(4 * width * count);
      fill(address, count);
      const result = into?.length === width * count ? into : new Float32Array(width * count);
      result.set(new Float32Array(this.#heap.view.buffer, address, result.length));
      return result;
    });
  }
}
