// A person who is near: a skinned mesh whose body is animated here, and whose hair and skirt the SDK moves.
import * as THREE from "three";

import { discard } from "../scene/builder.js";
import { litMaterial } from "../scene/materials.js";
import { Animator } from "./animation.js";
import { figureGeometry } from "./geometry.js";

const POSE_FLOATS = 8;
const [position, rotation, scale, euler] = [
  new THREE.Vector3(),
  new THREE.Quaternion(),
  new THREE.Vector3(),
  new THREE.Euler(),
];

export class Figure {
  #animator = new Animator();
  #turns;
  #animation;
  /** @type {Float32Array | undefined} */
  #simulated;

  /** @param {import("./person.js").Person} person @param {import("./rigs.js").Frame} frame
   * @param {import("plaza-client").PlazaSecondary} secondary */
  constructor(person, frame, secondary) {
    this.person = person;
    this.look = person.look;
    this.frame = frame;
    this.secondary = secondary;
    this.#turns = frame.body.map(() => new THREE.Quaternion());
    this.#animation = new Float32Array(frame.body.length * POSE_FLOATS);
    secondary.dress(person.id, frame.rig);

    // The SDK gives each bone within the character's space, so the bones need no hierarchy.
    const bones = frame.matrices.map(() => new THREE.Bone());
    this.mesh = new THREE.SkinnedMesh(figureGeometry(frame, person.look, person.expression), litMaterial);
    this.mesh.bindMode = THREE.DetachedBindMode;
    this.mesh.bind(new THREE.Skeleton(bones, frame.inverses), new THREE.Matrix4());
    this.mesh.boundingSphere = new THREE.Sphere(new THREE.Vector3(0, 1, 0), 1.5);
  }

  /** Before the SDK's step. @param {number} seconds */
  animate(seconds) {
    const { angles, dip } = this.#animator.advance(this.person, seconds);
    const easing = 1 - Math.exp(-22 * seconds);
    this.frame.body.forEach((bone, i) => {
      const [x, y, z] = angles[bone.name] ?? [0, 0, 0];
      this.#turns[i]
        .slerp(rotation.setFromEuler(euler.set(x, y, z)), easing)
        .toArray(this.#animation, i * POSE_FLOATS + 3);
      position.copy(bone.position).y -= bone.parent < 0 ? dip : 0;
      position.toArray(this.#animation, i * POSE_FLOATS);
      this.#animation[i * POSE_FLOATS + 7] = bone.scale;
    });
    this.secondary.animate(this.person.id, this.#animation);
  }

  /** After the SDK's step. */
  pose() {
    const poses = (this.#simulated = this.secondary.bones(this.person.id, this.#simulated));
    this.person.matrix.decompose(this.mesh.position, this.mesh.quaternion, this.mesh.scale);
    this.mesh.skeleton.bones.forEach((bone, i) => {
      const at = i * POSE_FLOATS;
      bone.matrixWorld.compose(
        position.fromArray(poses, at),
        rotation.fromArray(poses, at + 3),
        scale.setScalar(poses[at + 7]),
      );
    });
  }

  dispose() {
    this.secondary.remove(this.person.id);
    this.mesh.skeleton.dispose();
    discard(this.mesh);
  }
}
