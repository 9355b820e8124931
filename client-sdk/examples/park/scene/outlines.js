// The park's colliders and triggers as the server has them, for the overlay.
import * as THREE from "three";

import { discard } from "./builder.js";
import { matrixOf, shapeOf } from "./pieces.js";

const MATERIALS = {
  solid: new THREE.LineBasicMaterial({ color: "#4dffb0", depthTest: false, transparent: true, opacity: 0.7 }),
  zone: new THREE.LineBasicMaterial({ color: "#ffe14d", depthTest: false, transparent: true, opacity: 0.9 }),
};

export class Outlines {
  object = new THREE.Group();
  /** How many fixtures are outlined. */
  count = 0;
  /** @type {import("plaza-client").Park | undefined} */
  #park;
  #version = "";

  /** @param {"solid" | "zone"} kind */
  constructor(kind) {
    this.kind = kind;
    this.object.visible = false;
  }

  /** @param {import("plaza-client").Park} park */
  update(park) {
    if (!this.object.visible) return;
    const { revision, missingMeshes } = park.info();
    const version = `${revision} ${missingMeshes}`;
    if (park !== this.#park || version !== this.#version) this.#trace(park);
    [this.#park, this.#version] = [park, version];
    for (const { number, matrix } of park.platforms()) this.object.children[number].matrix.fromArray(matrix);
  }

  /** Makes one child for what is fixed, and then one for each platform. @param {import("plaza-client").Park} park */
  #trace(park) {
    const fixtures = park.fixtures().filter(({ kind }) => kind === this.kind);
    this.count = fixtures.length;
    const lines = Array.from({ length: park.info().platformCount + 1 }, () => /** @type {number[]} */ ([]));
    for (const { pieces, platform } of fixtures) {
      for (const piece of pieces) {
        const edges = new THREE.EdgesGeometry(shapeOf(piece), 5).applyMatrix4(matrixOf(piece));
        for (const value of edges.attributes.position.array) lines[platform].push(value);
      }
    }
    for (const child of [...this.object.children]) discard(child);
    for (const points of lines) {
      const geometry = new THREE.BufferGeometry().setAttribute("position", new THREE.Float32BufferAttribute(points, 3));
      this.object.add(
        Object.assign(new THREE.LineSegments(geometry, MATERIALS[this.kind]), { matrixAutoUpdate: false }),
      );
    }
  }
}
