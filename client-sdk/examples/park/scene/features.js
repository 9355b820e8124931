// The fixtures that change how people move: gates, water and ladders.
import * as THREE from "three";

import { Builder, discard } from "./builder.js";
import { gateMaterials, waterMaterial } from "./materials.js";
import { matrixOf, shapeOf } from "./pieces.js";

/** @import { Fixture, Piece } from "plaza-client" */

const RUNG_METRES = 0.35;

/** @param {Piece} piece @param {THREE.Material} material */
const createVolume = (piece, material) =>
  new THREE.Mesh(shapeOf(piece).clone().applyMatrix4(matrixOf(piece)), material);

/** It spans the zone's wider side. @param {Piece} piece */
function createLadder(piece) {
  const [centre, rotation, size] = [new THREE.Vector3(), new THREE.Quaternion(), new THREE.Vector3()];
  matrixOf(piece).decompose(centre, rotation, size);
  const builder = new Builder();
  builder.frame.makeRotationFromQuaternion(rotation).setPosition(centre);
  if (size.z > size.x) builder.frame.multiply(new THREE.Matrix4().makeRotationY(Math.PI / 2));
  const [side, top] = [0.4 * Math.max(size.x, size.z), size.y / 2];
  for (const x of [-side, side]) builder.span("#ffd58a", [x, -top, 0], [x, top, 0], 0.08, { glow: 0.4 });
  for (let y = RUNG_METRES - top; y < top; y += RUNG_METRES) {
    builder.span("#fff3e2", [-side, y, 0], [side, y, 0], 0.05, { glow: 0.4 });
  }
  return builder.build();
}

/** @param {Fixture} fixture @param {Piece} piece */
function createPart({ key, mode }, piece) {
  if (key) return createVolume(piece, gateMaterials.shut);
  return mode === "swim" ? createVolume(piece, waterMaterial) : createLadder(piece);
}

/** @param {Fixture} fixture */
export const isFeature = ({ key, mode }) => key !== 0 || mode === "swim" || mode === "climb";

export class Features {
  object = new THREE.Group();
  /** @type {Map<number, { fixture: Fixture, group: THREE.Group }>} */
  #shown = new Map();

  /** @param {number} index @param {Fixture | null} fixture */
  fixtureChanged(index, fixture) {
    const former = this.#shown.get(index);
    if (former) discard(former.group);
    this.#shown.delete(index);
    if (!fixture?.pieces.length || !isFeature(fixture)) return;
    const group = new THREE.Group().add(...fixture.pieces.map((piece) => createPart(fixture, piece)));
    group.matrixAutoUpdate = false;
    this.#shown.set(index, { fixture, group });
    this.object.add(group);
  }

  /** @param {import("plaza-client").Platform[]} platforms @param {number} keys The visitor's. */
  update(platforms, keys) {
    for (const { fixture, group } of this.#shown.values()) {
      if (fixture.platform) group.matrix.fromArray(platforms[fixture.platform - 1].matrix);
      for (const part of fixture.key ? group.children : []) {
        if (part instanceof THREE.Mesh)
          part.material = (keys >>> fixture.key) & 1 ? gateMaterials.open : gateMaterials.shut;
      }
    }
  }
}
