/** @import { Heap } from "./heap.js" */

const [BONES, STRANDS, SKIPPED] = [0, 3, 4];

/**
 * A bone at rest, within its parent.
 * @typedef {object} Bone
 * @property {string} name
 * @property {number} parent An index, or -1.
 * @property {import("./values.js").Vec3} position
 * @property {import("./values.js").Quat} rotation
 * @property {number} scale
 */

/** A skeleton with the hair and cloth that hang from it, as in <plaza/rig.h>. Any number of characters may share it. */
export class Rig {
  #heap;

  /**
   * @param {Heap} heap
   * @param {(string | ArrayBuffer | Uint8Array)[]} files
   */
  constructor(heap, files) {
    this.#heap = heap;
    const { c } = heap;
    heap.create(this, (out, error) => c.plaza_rig_create(0, out, error));
    const rig = heap.addressOf(this);
    try {
      for (const file of files) {
        const bytes = typeof file === "string" ? new TextEncoder().encode(file) : new Uint8Array(file);
        heap.check((error) => c.plaza_rig_read(rig, heap.copy(bytes), BigInt(bytes.length), error));
      }
      heap.check((error) => c.plaza_rig_finish(rig, error));
    } catch (error) {
      this.destroy();
      throw error;
    }
    const names = (/** @type {number} */ list) =>
      Array.from({ length: c.plaza_rig_count(rig, list) }, (_, i) => heap.at(c.plaza_rig_name(rig, list, i)).text());
    /** @type {readonly Bone[]} */
    this.bones = names(BONES).map((name, bone) =>
      heap.get(
        36,
        (to) => c.plaza_rig_get_bone(rig, bone, to, to + 4),
        (from) => ({ name, parent: from.i32(), position: from.vec3(), rotation: from.quat(), scale: from.f32() }),
      ),
    );
    /** The names of its chains and sheets. @type {readonly string[]} */
    this.strands = names(STRANDS);
    /** The place and the fault of each bad entry that a VRM was read without. @type {readonly string[]} */
    this.skipped = names(SKIPPED);
  }

  /** Characters that wear it keep it for as long as they do. */
  destroy() {
    this.#heap.c.plaza_rig_release(this.#heap.disown(this));
  }
}
