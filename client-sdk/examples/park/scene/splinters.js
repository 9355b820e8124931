// Small debris, which each page makes up for itself. The large pieces are bodies.
import * as THREE from "three";

import { Builder } from "./builder.js";
import { litMaterial } from "./materials.js";

const MOST = 160;
const PER_BURST = 20;
const LIFE_SECONDS = 0.9;

export class Splinters {
  /** @type {{ place: THREE.Vector3, velocity: THREE.Vector3, color: THREE.Color, age: number }[]} */
  #flying = [];

  constructor() {
    const builder = new Builder();
    builder.put("clump", "#ffffff", [0, 0, 0], [0.09, 0.03, 0.06], { glow: 0.6 });
    this.object = new THREE.InstancedMesh(builder.geometry(), litMaterial, MOST);
    this.object.setColorAt(0, new THREE.Color());
    this.object.frustumCulled = false;
  }

  /** @param {THREE.Vector3} place @param {string} paint */
  burst(place, paint) {
    for (let i = 0; i < PER_BURST && this.#flying.length < MOST; i++) {
      const velocity = new THREE.Vector3().randomDirection().multiplyScalar(1 + 3 * Math.random());
      velocity.y += 2;
      this.#flying.push({ place: place.clone(), velocity, color: new THREE.Color(paint), age: 0 });
    }
  }

  /** @param {number} seconds */
  update(seconds) {
    this.#flying = this.#flying.filter((splinter) => (splinter.age += seconds) < LIFE_SECONDS);
    const { object } = this;
    this.#flying.forEach(({ place, velocity, color, age }, i) => {
      velocity.y -= 9.8 * seconds;
      place.addScaledVector(velocity, seconds);
      const matrix = new THREE.Matrix4().makeRotationFromEuler(new THREE.Euler(9 * age + i, 7 * age, i));
      object.setMatrixAt(i, matrix.scale(new THREE.Vector3().setScalar(1 - age / LIFE_SECONDS)).setPosition(place));
      object.setColorAt(i, color);
    });
    object.count = this.#flying.length;
    object.instanceMatrix.needsUpdate = true;
    if (object.instanceColor) object.instanceColor.needsUpdate = true;
  }
}
