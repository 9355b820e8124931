// The rigs that outfits need: one body, with or without tails of hair and a skirt.
import * as THREE from "three";

const FILES = ["body", "ponytail", "twintails", "skirt"];

/** A rig, with its bones at rest in the character's space. */
export class Frame {
  /** @type {THREE.Matrix4[]} */
  matrices = [];
  #numbers;

  /** @param {import("plaza-client").PlazaRig} rig @param {number} bodyBones The first ones, which are animated. */
  constructor(rig, bodyBones) {
    this.rig = rig;
    this.body = rig.bones.slice(0, bodyBones);
    this.#numbers = new Map(rig.bones.map(({ name }, number) => [name, number]));
    for (const { parent, position, rotation, scale } of rig.bones) {
      const turn = new THREE.Quaternion(rotation.x, rotation.y, rotation.z, rotation.w);
      const matrix = new THREE.Matrix4().compose(
        new THREE.Vector3().copy(position),
        turn,
        new THREE.Vector3().setScalar(scale),
      );
      this.matrices.push(parent < 0 ? matrix : matrix.premultiply(this.matrices[parent]));
    }
    this.inverses = this.matrices.map((matrix) => matrix.clone().invert());
  }

  /** A bone's number, or -1. @param {string} name */
  find(name) {
    return this.#numbers.get(name) ?? -1;
  }
}

/** @param {string} name */
async function download(name) {
  const response = await fetch(`rigs/${name}.json`);
  if (!response.ok) throw new Error(`cannot load rigs/${name}.json: the server answered ${response.status}`);
  return response.text();
}

/** Gives the function that finds the rig for a look. @param {import("plaza-client").Plaza} plaza */
export async function loadRigs(plaza) {
  const [body, ponytail, twintails, skirt] = await Promise.all(FILES.map(download));
  const bare = plaza.createRig(body);
  const bodyBones = bare.bones.length;
  bare.destroy();
  /** @type {Map<string, Frame>} */
  const frames = new Map();
  return (/** @type {import("./wardrobe.js").Look} */ look) => {
    const key = `${look.hairStyle} ${look.skirt}`;
    const hair = { ponytail: [ponytail], twintails: [twintails], short: [], bob: [] }[look.hairStyle];
    const frame =
      frames.get(key) ?? new Frame(plaza.createRig(body, ...hair, ...(look.skirt ? [skirt] : [])), bodyBones);
    frames.set(key, frame);
    return frame;
  };
}
