// Poses a body from how it moves and what it plays. A game would use its own animation system here.

/** @typedef {Record<string, [number, number, number]>} Angles About X, Y and Z, for the bones that are turned. */
/** @typedef {{ speed: number, airborne: boolean, action?: { name: string, seconds: number } }} Motion */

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

/** @type {Angles} */
const LEAP = {
  LeftUpLeg: [-0.7, 0, 0],
  LeftLeg: [1.1, 0, 0],
  RightUpLeg: [0.1, 0, 0],
  RightLeg: [0.7, 0, 0],
  LeftArm: [0, 0, 0.9],
  RightArm: [0, 0, -0.9],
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
  advance({ speed, airborne, action }, seconds) {
    this.#time += seconds;
    this.#stride += cadence(speed) * seconds;
    this.#vigour += (vigourAt(speed) - this.#vigour) * Math.min(10 * seconds, 1);
    const angles = gait(this.#stride, this.#vigour, this.#time);
    if (airborne) Object.assign(angles, LEAP);
    if (action && action.seconds >= 0 && Object.hasOwn(ACTIONS, action.name)) {
      Object.assign(angles, ACTIONS[action.name](action.seconds));
    }
    return { angles, dip: 0.05 * this.#vigour * Math.sin(this.#stride) ** 2 };
  }
}
