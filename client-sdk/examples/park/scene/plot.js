// A part of the park that is drawn as one: first as placeholders, and then in full.
import * as THREE from "three";

import { cycle, hash } from "../random.js";
import { Builder, discard } from "./builder.js";
import { decorFor } from "./decor.js";
import { landmarkFor } from "./landmarks.js";
import { boundsOf, matrixOf, shapeOf } from "./pieces.js";
import { createSign } from "./sign.js";
import { Site } from "./site.js";

/** @import { Fixture, Piece, Venue } from "plaza-client" */

const PLACEHOLDER = "#6a5f9a";
const STONES = ["#b9a58e", "#9aa3b8", "#c29a86", "#9fb39a"];

/** @param {Venue} venue */
export const frameOf = ({ position: { x, y, z }, yaw }) => new THREE.Matrix4().makeRotationY(yaw).setPosition(x, y, z);

/** @param {Site} site @param {Piece} piece @param {number} floor @param {string} paint @param {boolean} moves */
function addPiece(site, piece, floor, paint, moves) {
  const matrix = matrixOf(piece);
  const [centre, rotation, size] = [new THREE.Vector3(), new THREE.Quaternion(), new THREE.Vector3()];
  matrix.decompose(centre, rotation, size);
  const isUpright = Math.hypot(rotation.x, rotation.z) < 1e-3 && size.x > 0;
  const isSpoke = moves && size.y > 2 * Math.max(size.x, size.z);
  if (piece.shape === "box" && isUpright && !isSpoke) {
    centre.y -= size.y / 2;
    site.workIn(new THREE.Matrix4().makeRotationFromQuaternion(rotation).setPosition(centre));
    decorFor(site, size.toArray(), centre.y - floor)(site, size.toArray());
  } else {
    site.workIn(new THREE.Matrix4());
    site.body.add(shapeOf(piece), matrix, piece.shape === "pending" ? PLACEHOLDER : paint, 0.15);
  }
}

/** The size of some solids along the axes of a frame. @param {Fixture[]} solids @param {THREE.Matrix4} frame */
function extentIn(solids, frame) {
  const inverse = frame.clone().invert();
  const bounds = new THREE.Box3();
  for (const piece of solids.flatMap(({ pieces }) => pieces)) {
    const cube = new THREE.Box3().setFromArray([-0.5, -0.5, -0.5, 0.5, 0.5, 0.5]);
    bounds.union(cube.applyMatrix4(matrixOf(piece).premultiply(inverse)));
  }
  return bounds.getSize(new THREE.Vector3());
}

export class Plot {
  object = new THREE.Group();
  /** @type {Map<number, Fixture>} */
  solids = new Map();
  bounds = new THREE.Box3();
  /** @type {Site | undefined} What was last built. */
  site;
  /** @type {THREE.Object3D | undefined} */
  cover;
  neon = false;

  /** @param {string} name @param {Venue | undefined} venue @param {number} platform */
  constructor(name, venue, platform) {
    this.name = name;
    this.venue = venue;
    this.platform = platform;
    this.object.matrixAutoUpdate = false;
    if (venue) this.bounds.expandByPoint(new THREE.Vector3().copy(venue.position));
  }

  get givesLight() {
    const { site } = this;
    return site !== undefined && site.body.pools.length + site.cover.pools.length > 0;
  }

  /** @param {Fixture} solid */
  add(solid) {
    this.solids.set(solid.index, solid);
    this.bounds.union(boundsOf(solid));
  }

  /** @param {...THREE.Object3D} objects */
  #show(...objects) {
    for (const child of [...this.object.children]) discard(child);
    this.object.add(...objects);
  }

  sketch() {
    const builder = new Builder();
    for (const bounds of [...this.solids.values()].map(boundsOf)) {
      const [centre, size] = [bounds.getCenter(new THREE.Vector3()), bounds.getSize(new THREE.Vector3())];
      builder.put("box", PLACEHOLDER, centre.toArray(), size.toArray(), { glow: 0.2 });
    }
    this.#show(builder.build());
  }

  /** @param {number} ground The height of the park's ground. */
  build(ground) {
    const solids = [...this.solids.values()];
    const frame = this.venue && frameOf(this.venue);
    const site = new Site(this.name, frame, this.neon);
    const isBoxes = solids.length > 0 && solids.every(({ pieces }) => pieces.every(({ shape }) => shape === "box"));
    const landmark = frame && isBoxes ? landmarkFor(this.name) : undefined;
    for (const { pieces, name } of landmark?.whole ? [] : solids) {
      const [floor, paint] = [this.venue?.position.y ?? ground, cycle(STONES, hash(name))];
      for (const piece of pieces) addPiece(site, piece, floor, paint, this.platform > 0);
    }
    if (frame) {
      site.workIn(frame);
      landmark?.build(site, extentIn(solids, frame));
      site.offerSignboard([0, Math.max(this.bounds.max.y - frame.elements[13] + 1.2, 3.5), 0], 4.5, 0);
      site.body.pool(site.shine, [0, 0, 4], 12, 0.12);
    }
    this.cover = site.cover.build();
    if (frame && site.signboard) {
      const sign = createSign(this.name, site.signboard.width, site.lights[1]);
      sign.applyMatrix4(site.signboard.matrix);
      if (this.cover.children.length) this.cover.add(sign);
      else site.extras.push(sign);
    }
    this.site = site;
    this.#show(site.body.build(), this.cover, ...site.extras);
  }
}
