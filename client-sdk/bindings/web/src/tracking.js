// Heads, hands and faces, as in <plaza/tracking.h>.
import { PlazaError } from "./error.js";
import { ZERO } from "./values.js";

/** @import { Cursor } from "./cursor.js" */
/** @import { Heap } from "./heap.js" */
/** @import { Quat, Vec3 } from "./values.js" */

/**
 * In the avatar's own space: from its feet, and turned with its yaw, so that +Z is ahead and +X is to its left.
 * @typedef {{ position: Vec3, rotation: Quat }} TrackedPart
 */

/**
 * What is not tracked is null.
 * @typedef {object} Tracking
 * @property {TrackedPart | null} head
 * @property {TrackedPart | null} leftHand
 * @property {TrackedPart | null} rightHand
 * @property {ArrayLike<number> | null} expression Up to eight weights from 0 to 1, whose meaning is the studio's.
 */

export const TRACKING_SIZE = 120;
const WEIGHTS = 8;
const UNTRACKED = { position: ZERO, rotation: { ...ZERO, w: 1 } };

export function borrowTracking(/** @type {Heap} */ heap, /** @type {Partial<Tracking>} */ tracking) {
  const { head, leftHand, rightHand, expression } = tracking;
  if (expression && expression.length > WEIGHTS) {
    throw new PlazaError("argument", `an expression has ${WEIGHTS} weights, not ${expression.length}`);
  }
  return heap.struct(TRACKING_SIZE, (to) => {
    to.putU32((head ? 1 : 0) | (leftHand ? 2 : 0) | (rightHand ? 4 : 0) | (expression ? 8 : 0));
    for (const part of [head, leftHand, rightHand]) {
      const { position, rotation } = part ?? UNTRACKED;
      to.putVec3(position).putVec3(rotation).putF32(rotation.w);
    }
    for (const weight of Array.from(expression ?? [])) to.putF32(weight);
  });
}

/** @returns {Tracking} */
export function readTracking(/** @type {Cursor} */ from) {
  const parts = from.u32();
  const part = (/** @type {number} */ bit) => {
    const read = { position: from.vec3(), rotation: from.quat() };
    return parts & bit ? read : null;
  };
  return {
    head: part(1),
    leftHand: part(2),
    rightHand: part(4),
    expression: parts & 8 ? Array.from({ length: WEIGHTS }, () => from.f32()) : null,
  };
}
