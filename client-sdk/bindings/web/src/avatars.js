import { ACTION_SIZE, ZERO, emptyPose, readAction, readPose } from "./values.js";

/** @import { Heap } from "./heap.js" */
/** @import { Action, Id, Pose, Vec3 } from "./values.js" */

/**
 * @typedef {object} Avatar
 * @property {Id} id
 * @property {Pose} pose
 * @property {Vec3} velocity Relative to its platform, and exactly zero at rest.
 * @property {number} sourceTime The moment that is shown, on the clock of performance.now().
 * @property {boolean} jumped The avatar did not travel here from where the last update had it.
 * @property {boolean} predicted No data covers this moment, so the pose is a guess.
 * @property {boolean} npc The park's rules control the avatar.
 * @property {boolean} close It is one of the nearest few, which are drawn soonest.
 * @property {boolean} performer The rules feature it, so everyone sees it.
 * @property {boolean} coarse It is far, so it comes as single poses and not as a path.
 * @property {string | null} name Null until its "avatarProfile" event.
 * @property {string[]} outfit One string for each slot, or none until that event. A change makes a new array.
 * @property {Action | null} action
 */

export const OUTFIT_SLOTS = 8;

/** @returns {{ name: string, outfit: string[] } | null} */
export function readProfile(/** @type {Heap} */ heap, /** @type {number} */ client, /** @type {Id} */ id) {
  const name = heap.c.plaza_client_avatar_name(client, id);
  if (!name) return null;
  const outfit = Array.from({ length: OUTFIT_SLOTS }, (_, slot) => heap.c.plaza_client_avatar_outfit(client, id, slot));
  return { name: heap.at(name).text(), outfit: outfit.map((item) => heap.at(item).text()) };
}

export function findAction(/** @type {Heap} */ heap, /** @type {number} */ client, /** @type {Id} */ id) {
  return heap.find(ACTION_SIZE, (to, size) => heap.c.plaza_client_get_action(client, id, to, size), readAction);
}

/** One object for each avatar in view, so that a frame decodes no names and leaves little garbage. */
export class Avatars {
  /** @type {Map<Id, Avatar>} */
  #known = new Map();

  notice(/** @type {import("./events.js").PlazaEvent} */ { kind, subject }) {
    const avatar = this.#known.get(subject);
    if (kind === "avatarLeft") this.#known.delete(subject);
    if (kind === "avatarProfile" && avatar) avatar.name = null;
  }

  /**
   * @param {Heap} heap
   * @param {number} client
   * @param {boolean} allJumped The host has missed updates.
   */
  read(heap, client, allJumped) {
    return heap.list(
      64,
      (to, capacity, size) => heap.c.plaza_client_get_avatars(client, to, capacity, size),
      (from) => {
        const avatar = this.#get(from.u64());
        avatar.sourceTime = from.milliseconds();
        readPose(from, avatar.pose);
        from.vec3(avatar.velocity);
        const flags = from.u32();
        avatar.jumped = allJumped || (flags & 1) !== 0;
        avatar.predicted = (flags & 2) !== 0;
        avatar.npc = (flags & 4) !== 0;
        avatar.close = (flags & 8) !== 0;
        avatar.performer = (flags & 16) !== 0;
        avatar.coarse = (flags & 32) !== 0;
        if (avatar.name === null) Object.assign(avatar, readProfile(heap, client, avatar.id));
        avatar.action = findAction(heap, client, avatar.id);
        return avatar;
      },
    );
  }

  #get(/** @type {Id} */ id) {
    let avatar = this.#known.get(id);
    if (!avatar) {
      const flags = { jumped: false, predicted: false, npc: false, close: false, performer: false, coarse: false };
      avatar = {
        id,
        pose: emptyPose(),
        velocity: { ...ZERO },
        sourceTime: 0,
        ...flags,
        name: null,
        outfit: [],
        action: null,
      };
      this.#known.set(id, avatar);
    }
    return avatar;
  }
}
