// Poses a body from how it moves and what it plays. A game would use its own animation system here.

/** @typedef {Record<string, [number, number, number]>} Angles About X, Y and Z, for the bones that are turned. */
/** @typedef {Pick<import("./person.js").Person, "speed" | "bearing" | "isCarrying" | "action">} Motion */

/** @type {Record<string, (seconds: number) => Angles>} */
const ACTIONS = {
  wave: (t) => ({ RightArm: [0, 0, -1.9], RightForeArm: [0, 0, -0.7 + 0.5 * Math.sin(t * 10)], Head: [0, 0, 0.12] }),
  bow: (t) => {
    const depth = Math.sin(Math.min(t / 1.5, 1) * Math.PI);
    return { Spine: [0.55 * depth, 0, 0], Spine1: [0.25 * depth, 0, 0], Head: [0.25 * depth, 0, 0] };
  },
  clap: (t) => {
    const closed = 0.55 + 0.3 * Math.sin(t * 14);
    return {
      LeftArm: [-0.7, 0, -0.35],
      RightArm: [-0.7, 0, 0.35],
      LeftForeArm: [-1.1, 0, -closed],
      RightForeArm: [-1.1, 0, closed],
    };
  },
  dance: (t) => {
    const beat = Math.sin(t * 6);
    return {
      Hips: [0, t * 4.2, 0.08 * beat],
      Spine: [0, 0, -0.16 * beat],
      LeftArm: [0, 0, 1.5 + 0.6 * beat],
      RightArm: [0, 0, -1.5 + 0.6 * beat],
      LeftForeArm: [0, 0, 0.6],
      RightForeArm: [0, 0, -0.6],
      LeftLeg: [Math.max(beat, 0) * 0.8, 0, 0],
      RightLeg: [Math.max(-beat, 0) * 0.8, 0, 0],
    };
  },
  teleport: (t) => ({ Hips: [0, t * t * 17, 0], LeftArm: [0, 0, 2.4], RightArm: [0, 0, -2.4] }),
};

/** @type {Record<Motion["bearing"], (seconds: number) => Angles>} */
const BEARINGS = {
  standing: () => ({}),
  leaping: () => ({
    LeftUpLeg: [-0.7, 0, 0],
    LeftLeg: [1.1, 0, 0],
    RightUpLeg: [0.1, 0, 0],
    RightLeg: [0.7, 0, 0],
    LeftArm: [0, 0, 0.9],
    RightArm: [0, 0, -0.9],
  }),
  climbing: (t) => {
    const reach = 0.4 * Math.sin(t * 8);
    return {
      LeftArm: [-2.3 + reach, 0, 0],
      RightArm: [-2.3 - reach, 0, 0],
      LeftUpLeg: [-0.7 - reach, 0, 0],
      RightUpLeg: [-0.7 + reach, 0, 0],
      LeftLeg: [1 + reach, 0, 0],
      RightLeg: [1 - reach, 0, 0],
    };
  },
  swimming: (t) => {
    const stroke = Math.sin(t * 3);
    return {
      Spine: [0.3, 0, 0],
      Head: [-0.3, 0, 0],
      LeftArm: [-0.8 + 0.7 * stroke, 0, 1.1],
      RightArm: [-0.8 + 0.7 * stroke, 0, -1.1],
      LeftUpLeg: [0.4 * Math.sin(t * 6), 0, 0],
      RightUpLeg: [-0.4 * Math.sin(t * 6), 0, 0],
    };
  },
  seated: () => ({
    LeftUpLeg: [-1.6, 0, 0.1],
    RightUpLeg: [-1.6, 0, -0.1],
    LeftLeg: [0.5, 0, 0],
    RightLeg: [0.5, 0, 0],
    ...HOLDING,
  }),
  down: (t) => ({
    Head: [0.2, 0.6, 0],
    LeftArm: [0.3 * Math.sin(t * 2), 0, 1.9],
    RightArm: [0, 0, -1.1],
    LeftUpLeg: [-0.3, 0, 0.3],
    RightUpLeg: [0, 0, -0.25],
    LeftLeg: [0.7, 0, 0],
  }),
};

/** @type {Angles} */
const HOLDING = {
  LeftArm: [-0.8, 0, 0],
  RightArm: [-0.8, 0, 0],
  LeftForeArm: [-0.6, 0, 0],
  RightForeArm: [-0.6, 0, 0],
};

/** @param {number} stride The phase. @param {number} vigour From 0 at rest to 1 in a run. @param {number} time @returns {Angles} */
function gait(stride, vigour, time) {
  const [lead, lift] = [0.75 * vigour * Math.sin(stride), 0.7 * vigour * Math.cos(stride)];
  const breath = 0.025 * Math.sin(time * 1.8);
  return {
    Hips: [0, -0.12 * lead, 0],
    Spine: [0.14 * vigour * vigour + breath, 0.25 * lead, 0],
    Head: [-breath, 0.2 * (1 - vigour) * Math.sin(time * 0.5), 0],
    LeftUpLeg: [-lead - 0.15 * vigour, 0, 0],
    RightUpLeg: [lead - 0.15 * vigour, 0, 0],
    LeftLeg: [0.7 * vigour + lift, 0, 0],
    RightLeg: [0.7 * vigour - lift, 0, 0],
    LeftArm: [lead, 0, breath],
    RightArm: [-lead, 0, -breath],
    LeftForeArm: [-0.15 - 1.2 * vigour * vigour, 0, -0.1],
    RightForeArm: [-0.15 - 1.2 * vigour * vigour, 0, 0.1],
  };
}

/** Radians of the stride in a second. @param {number} speed */
export const cadence = (speed) => 5 + 1.3 * speed;

/** @param {number} speed */
export const vigourAt = (speed) => Math.min(Math.sqrt(speed / 5), 1);

export class Animator {
  #time = Math.random() * 100;
  #stride = 0;
  #vigour = 0;

  /** The pose to ease toward. @param {Motion} motion @param {number} seconds */
  advance({ speed, bearing, isCarrying, action }, seconds) {
    this.#time += seconds;
    this.#stride += cadence(speed) * seconds;
    this.#vigour += (vigourAt(speed) - this.#vigour) * Math.min(10 * seconds, 1);
    const angles = gait(this.#stride, this.#vigour, this.#time);
    Object.assign(angles, BEARINGS[bearing](this.#time), isCarrying ? HOLDING : {});
    if (action && action.seconds >= 0 && Object.hasOwn(ACTIONS, action.name)) {
      Object.assign(angles, ACTIONS[action.name](action.seconds));
    }
    return { angles, dip: 0.05 * this.#vigour * Math.sin(this.#stride) ** 2 };
  }
}
