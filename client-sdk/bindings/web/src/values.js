// What passes between a client and a park's rules, as in <plaza/values.h>.
import { PlazaError } from "./error.js";

/** @import { Cursor } from "./cursor.js" */
/** @import { Heap } from "./heap.js" */

/** @typedef {bigint} Id Names an avatar, the park, a venue, a prop, a contact or a body. 0n names nothing. */
/** @typedef {{ x: number, y: number, z: number }} Vec3 */
/** @typedef {{ x: number, y: number, z: number, w: number }} Quat */

/**
 * A whole number travels as an integer, and arrives as a bigint only if a number cannot hold it. Setting an attribute
 * to null removes it.
 * @typedef {Record<string, null | boolean | number | bigint | string | Vec3>} Fields
 */

/**
 * @typedef {object} Pose
 * @property {Vec3} position Of the feet.
 * @property {number} yaw
 * @property {number} state 0 on the ground, 1 in the air, 253 climbing, 254 swimming and 255 flying. 128 to 252 are the
 *   studio's own.
 * @property {number} user 32 bits for the studio.
 * @property {number} platform The number of the one that it rides, from 1, or 0.
 */

/**
 * @typedef {object} Action
 * @property {string} name
 * @property {Id} target
 * @property {number} durationMs With 0 it lasts until it is interrupted.
 * @property {number} priority
 * @property {boolean} face The avatar first turns to its target.
 * @property {boolean} still Walking away interrupts it.
 * @property {number} number Counts the avatar's actions.
 * @property {number} playedMs Negative during the turn.
 */

const ID_KINDS = /** @type {const} */ (["avatar", "park", "venue", "prop", "contact", "body"]);
export const PARK_ID = 1n << 60n;
export const idKind = (/** @type {Id} */ id) => ID_KINDS[Number(id >> 60n)];
export const venueId = (/** @type {number} */ index) => (2n << 60n) | BigInt(index);
export const venueIndex = (/** @type {Id} */ id) => Number(BigInt.asUintN(32, id));

export const KEY_SIZE = 32;
export const TEXT_SIZE = 96;
export const PARK_NAME_SIZE = 64;
export const POSE_SIZE = 28;
export const ACTION_SIZE = 64;
const FIELD_SIZE = 160;
const [NONE, FLAG, INTEGER, NUMBER, TEXT, VECTOR] = [0, 1, 2, 3, 4, 5];
export const ZERO = Object.freeze({ x: 0, y: 0, z: 0 });

export const borrowVec3 = (/** @type {Heap} */ heap, /** @type {Vec3} */ vector) =>
  heap.struct(12, (to) => to.putVec3(vector));

/** @returns {Pose} */
export const emptyPose = () => ({ position: { ...ZERO }, yaw: 0, state: 0, user: 0, platform: 0 });

export function readPose(/** @type {Cursor} */ from, pose = emptyPose()) {
  from.vec3(pose.position);
  pose.yaw = from.f32();
  pose.state = from.u32();
  pose.user = from.u32();
  pose.platform = from.u32();
  return pose;
}

/**
 * @param {Heap} heap
 * @param {Partial<Pose> & { position: Vec3 }} pose
 */
export function borrowPose(heap, { position, yaw = 0, state = 0, user = 0, platform = 0 }) {
  return heap.struct(POSE_SIZE, (to) => to.putVec3(position).putF32(yaw).putU32(state).putU32(user).putU32(platform));
}

/** @returns {Action} */
export function readAction(/** @type {Cursor} */ from) {
  const start = { name: from.text(KEY_SIZE), target: from.u64(), durationMs: from.u32(), priority: from.u32() };
  const flags = from.u32();
  return {
    ...start,
    face: (flags & 1) !== 0,
    still: (flags & 2) !== 0,
    number: from.u32(),
    playedMs: 1000 * from.f64(),
  };
}

/**
 * @param {Heap} heap
 * @param {(fields: number, capacity: number) => number} fill
 * @returns {Fields}
 */
export function readFields(heap, fill) {
  return Object.fromEntries(
    heap.list(FIELD_SIZE, fill, (from) => {
      const [key, type, vector, integer] = [from.text(KEY_SIZE), from.u32(), from.vec3(), from.i64()];
      const whole = Number.isSafeInteger(Number(integer)) ? Number(integer) : integer;
      return [key, [null, integer !== 0n, whole, from.f64(), from.text(TEXT_SIZE), vector][type]];
    }),
  );
}

/**
 * @param {string} key
 * @param {Fields[string]} value
 */
function typeOf(key, value) {
  if (value === null) return NONE;
  if (typeof value === "boolean") return FLAG;
  if (typeof value === "number") return Number.isSafeInteger(value) ? INTEGER : NUMBER;
  if (typeof value === "bigint" && BigInt.asIntN(64, value) === value) return INTEGER;
  if (typeof value === "string") return TEXT;
  if (typeof value === "object" && "x" in value) return VECTOR;
  throw new PlazaError("argument", `the field "${key}" is no flag, number, 64-bit integer, string, vector or null`);
}

/**
 * @param {Heap} heap
 * @param {Fields} fields
 * @returns {[address: number, count: number]}
 */
export function borrowFields(heap, fields) {
  const entries = Object.entries(fields);
  const address = heap.struct(entries.length * FIELD_SIZE, (to) => {
    for (const [key, value] of entries) {
      const type = typeOf(key, value);
      to.putText(key, KEY_SIZE)
        .putU32(type)
        .putVec3(type === VECTOR ? /** @type {Vec3} */ (value) : ZERO)
        .putI64(type === FLAG || type === INTEGER ? BigInt(/** @type {boolean | number | bigint} */ (value)) : 0n)
        .putF64(typeof value === "number" ? value : 0)
        .putText(typeof value === "string" ? value : "", TEXT_SIZE);
    }
  });
  return [address, entries.length];
}
