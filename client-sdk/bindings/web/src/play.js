import { numberOf } from "./error.js";
import { STANCES } from "./events.js";
import { PARK_NAME_SIZE, TEXT_SIZE, ZERO, borrowVec3 } from "./values.js";

/** @import { Cursor } from "./cursor.js" */
/** @import { Heap } from "./heap.js" */
/** @import { Id, Quat, Vec3 } from "./values.js" */

const FORMS = /** @type {const} */ (["box", "sphere", "capsule", "cylinder", "kart", "park", "piece"]);
/** In the order of their bits. */
const USES = /** @type {const} */ (["kick", "carry", "board"]);
const BODY_SIZE = 80;

/** @typedef {typeof USES[number]} Use */

/**
 * @typedef {object} Body
 * @property {Id} id
 * @property {number} sourceTime The moment that is shown, on the clock of performance.now().
 * @property {Vec3} position Of its shape's origin.
 * @property {Quat} rotation
 * @property {Vec3} velocity
 * @property {Vec3} spin
 * @property {number} steer Of a kart's front wheels, in radians to the left.
 * @property {number} correction How far news has moved it in the last update. That is blended in.
 * @property {boolean} asleep
 * @property {boolean} predicted It is where this client's own simulation has it, or on its way back from there.
 * @property {boolean} jumped It has appeared, or been put somewhere, in the last update.
 */

/**
 * @typedef {object} BodyInfo
 * @property {string} name May be empty.
 * @property {string} model What the rules would have it look like. A piece has the model of what broke.
 * @property {Id} holder Or 0n.
 * @property {Vec3} min Its bounds, about its origin.
 * @property {Vec3} max
 * @property {number} mass 0 if nothing pushes it.
 * @property {typeof FORMS[number]} form "park" is from the park's file, with any shape.
 * @property {Use[]} uses
 * @property {boolean[]} seats Whether each is taken. The first drives a kart.
 */

/**
 * @typedef {object} Stance
 * @property {Id} seatOf The body or the prop that it sits on, or 0n.
 * @property {Id} held Or 0n.
 * @property {Vec3} root The middle of its body when it is down, which is the same for everyone. Else its position.
 * @property {Quat} rotation Of the whole avatar: with its seat, or as it lies.
 * @property {number} scale
 * @property {typeof STANCES[number]} kind
 * @property {number} seat From 0.
 */

/**
 * @typedef {object} Controls
 * @property {number} [throttle] From -1 to 1. Against the direction of travel it brakes first.
 * @property {number} [steer] From -1 for left to 1 for right.
 * @property {number} [brake] From 0 to 1.
 * @property {number} [handbrake] From 0 to 1.
 */

/** The park's bodies, and what people do with them, as in <plaza/play.h>. */
export class Play {
  #heap;
  #c;
  #client;

  /**
   * @param {Heap} heap
   * @param {object} client
   */
  constructor(heap, client) {
    this.#heap = heap;
    this.#c = heap.c;
    this.#client = client;
  }

  get #self() {
    return this.#heap.addressOf(this.#client);
  }

  /** The bodies to draw. */
  bodies() {
    return this.#heap.list(
      BODY_SIZE,
      (to, capacity, size) => this.#c.plaza_client_get_bodies(this.#self, to, capacity, size),
      readBody,
    );
  }

  body(/** @type {Id} */ id) {
    return this.#heap.find(BODY_SIZE, (to, size) => this.#c.plaza_client_get_body(this.#self, id, to, size), readBody);
  }

  bodyInfo(/** @type {Id} */ id) {
    return this.#heap.find(216, (to, size) => this.#c.plaza_client_get_body_info(this.#self, id, to, size), readInfo);
  }

  /** A body's surface about its origin: nine numbers for each triangle. It is empty until "parkComplete". */
  bodyTriangles(/** @type {Id} */ id) {
    const corners = this.#heap.list(
      12,
      (to, capacity) => this.#c.plaza_client_get_body_triangles(this.#self, id, to, capacity),
      (from) => [from.f32(), from.f32(), from.f32()],
    );
    return new Float32Array(corners.flat());
  }

  /** The nearest body within reach that is free for any of these uses, or 0n. */
  bodyInReach(/** @type {Use[]} */ ...uses) {
    const bits = uses.reduce((all, use) => all | (1 << numberOf(USES, use)), 0);
    return BigInt(this.#c.plaza_client_body_in_reach(this.#self, bits));
  }

  /** A body gets as much of the velocity as its mass allows: up to 20 m/s and 60 N s. */
  kick(/** @type {Id} */ body, /** @type {Vec3} */ velocity) {
    this.#heap.check((error) => this.#c.plaza_client_kick(this.#self, body, borrowVec3(this.#heap, velocity), error));
  }

  grab(/** @type {Id} */ body) {
    this.#heap.check((error) => this.#c.plaza_client_grab(this.#self, body, error));
  }

  /** Lets go of what the avatar holds, with up to 15 m/s and 120 N s. Without a velocity it drops it. */
  throw(/** @type {Vec3} */ velocity = ZERO) {
    this.#heap.check((error) => this.#c.plaza_client_throw(this.#self, borrowVec3(this.#heap, velocity), error));
  }

  /** Takes the first free seat. "stanceChanged" follows. */
  board(/** @type {Id} */ body) {
    this.#heap.check((error) => this.#c.plaza_client_board(this.#self, body, error));
  }

  leaveSeat() {
    this.#heap.check((error) => this.#c.plaza_client_leave_seat(this.#self, error));
  }

  /** For whoever has a kart's first seat. The controls hold until the next call, or until updates stop. */
  setControls(/** @type {Controls} */ { throttle = 0, steer = 0, brake = 0, handbrake = 0 }) {
    const write = (/** @type {Cursor} */ to) => to.putF32(throttle).putF32(steer).putF32(brake).putF32(handbrake);
    this.#heap.check((error) => this.#c.plaza_client_set_controls(this.#self, this.#heap.struct(16, write), error));
  }

  /**
   * Of the client's own avatar or of one in view.
   * @returns {Stance | null}
   */
  stance(/** @type {Id} */ id) {
    return this.#heap.find(
      56,
      (to, size) => this.#c.plaza_client_get_stance(this.#self, id, to, size),
      (from) => ({
        seatOf: from.u64(),
        held: from.u64(),
        root: from.vec3(),
        rotation: from.quat(),
        scale: from.f32(),
        kind: STANCES[from.u32()],
        seat: from.u32(),
      }),
    );
  }
}

/** @returns {Body} */
function readBody(/** @type {Cursor} */ from) {
  const start = { id: from.u64(), sourceTime: from.milliseconds(), position: from.vec3(), rotation: from.quat() };
  const motion = { velocity: from.vec3(), spin: from.vec3(), steer: from.f32(), correction: from.f32() };
  const flags = from.u32();
  return { ...start, ...motion, asleep: (flags & 1) !== 0, predicted: (flags & 2) !== 0, jumped: (flags & 4) !== 0 };
}

/** @returns {BodyInfo} */
function readInfo(/** @type {Cursor} */ from) {
  const names = { name: from.text(PARK_NAME_SIZE), model: from.text(TEXT_SIZE), holder: from.u64() };
  const shape = { min: from.vec3(), max: from.vec3(), mass: from.f32(), form: FORMS[from.u32()] };
  const [uses, seatCount, taken] = [from.u32(), from.u32(), from.u32()];
  return {
    ...names,
    ...shape,
    uses: USES.filter((_, bit) => uses & (1 << bit)),
    seats: Array.from({ length: seatCount }, (_, seat) => (taken & (1 << seat)) !== 0),
  };
}
