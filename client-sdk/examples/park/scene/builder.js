// Gathers many small painted shapes into one geometry, so that a whole stall or a whole person is one draw call.
import * as THREE from "three";

import { haloMaterial, litMaterial } from "./materials.js";

/** @typedef {[number, number, number]} Triple */
/** @typedef {THREE.ColorRepresentation} Paint */
/** @typedef {{ glow?: number, turn?: Triple }} Finish */
/** @typedef {{ place: THREE.Vector3, color: THREE.Color, radius: number, strength: number }} Pool */

/** Each fits a cube of one metre around the origin. */
export const SHAPES = {
  box: new THREE.BoxGeometry(),
  ball: new THREE.SphereGeometry(0.5, 8, 6),
  smoothBall: new THREE.SphereGeometry(0.5, 16, 12),
  bead: new THREE.SphereGeometry(0.5, 6, 4),
  clump: new THREE.IcosahedronGeometry(0.5, 0),
  drum: new THREE.CylinderGeometry(0.5, 0.5, 1, 12),
  stick: new THREE.CylinderGeometry(0.5, 0.5, 1, 4, 1, true),
  cone: new THREE.ConeGeometry(0.5, 1, 7, 1, true),
};

const UP = new THREE.Vector3(0, 1, 0);

export class Builder {
  /** Takes the coordinates that the methods are given to those of the geometry. */
  frame = new THREE.Matrix4();
  /** The bone that moves what is added. */
  bone = 0;
  /** @type {Pool[]} Light that falls on the surroundings. */
  pools = [];

  /** @type {Record<"position" | "normal" | "color" | "glow" | "bone" | "index", number[]>} */
  #solid = { position: [], normal: [], color: [], glow: [], bone: [], index: [] };
  /** @type {Record<"position" | "color" | "width", number[]>} */
  #halos = { position: [], color: [], width: [] };

  /** @param {Triple} at */
  place(at) {
    return new THREE.Vector3(...at).applyMatrix4(this.frame);
  }

  /**
   * @param {THREE.BufferGeometry} shape
   * @param {THREE.Matrix4} matrix Within the frame.
   * @param {Paint} paint
   * @param {number} [glow]
   * @param {(vertex: number) => number} [boneOf]
   */
  add(shape, matrix, paint, glow = 0, boneOf = () => this.bone) {
    const solid = this.#solid;
    const whole = this.frame.clone().multiply(matrix);
    const forNormals = new THREE.Matrix3().getNormalMatrix(whole);
    const { position, normal } = shape.attributes;
    const { r, g, b } = new THREE.Color(paint);
    const first = solid.glow.length;
    const v = new THREE.Vector3();
    for (let i = 0; i < position.count; i++) {
      v.fromBufferAttribute(position, i).applyMatrix4(whole);
      solid.position.push(v.x, v.y, v.z);
      v.fromBufferAttribute(normal, i).applyNormalMatrix(forNormals);
      solid.normal.push(v.x, v.y, v.z);
      solid.color.push(r, g, b);
      solid.glow.push(glow);
      solid.bone.push(boneOf(i));
    }
    const count = (shape.index ?? position).count;
    for (let i = 0; i < count; i++) solid.index.push(first + (shape.index?.getX(i) ?? i));
  }

  /** @param {keyof SHAPES} shape @param {Paint} paint @param {Triple} at @param {Triple | number} size @param {Finish} [finish] */
  put(shape, paint, at, size, { glow = 0, turn = [0, 0, 0] } = {}) {
    const scale = typeof size === "number" ? new THREE.Vector3(size, size, size) : new THREE.Vector3(...size);
    const rotation = new THREE.Quaternion().setFromEuler(new THREE.Euler(...turn));
    this.add(SHAPES[shape], new THREE.Matrix4().compose(new THREE.Vector3(...at), rotation, scale), paint, glow);
  }

  /** Stretches a shape between two points.
   * @param {Paint} paint @param {Triple} from @param {Triple} to @param {number} width
   * @param {{ glow?: number, shape?: THREE.BufferGeometry }} [finish] */
  span(paint, from, to, width, { glow = 0, shape = SHAPES.stick } = {}) {
    const start = new THREE.Vector3(...from);
    const way = new THREE.Vector3(...to).sub(start);
    const scale = new THREE.Vector3(width, way.length(), width);
    const rotation = new THREE.Quaternion().setFromUnitVectors(UP, way.clone().normalize());
    this.add(shape, new THREE.Matrix4().compose(start.addScaledVector(way, 0.5), rotation, scale), paint, glow);
  }

  /** A flat polygon. @param {Paint} paint @param {Triple[]} corners @param {number} [glow] */
  sheet(paint, corners, glow = 0) {
    const shape = new THREE.BufferGeometry();
    shape.setAttribute("position", new THREE.Float32BufferAttribute(corners.flat(), 3));
    shape.setIndex(corners.slice(2).flatMap((_, i) => [0, i + 1, i + 2]));
    shape.computeVertexNormals();
    this.add(shape, new THREE.Matrix4(), paint, glow);
  }

  /** @param {Paint} paint @param {Triple} at @param {number} width */
  halo(paint, at, width) {
    this.#halos.position.push(...this.place(at));
    this.#halos.color.push(...new THREE.Color(paint));
    this.#halos.width.push(width);
  }

  /** @param {Paint} paint @param {Triple} at @param {number} radius @param {number} strength From 0 to 1. */
  pool(paint, at, radius, strength) {
    this.pools.push({ place: this.place(at), color: new THREE.Color(paint), radius, strength });
  }

  /** A paper lantern, with its light. @param {Paint} paint @param {Triple} at @param {number} [size] */
  lantern(paint, at, size = 0.42) {
    this.put("bead", paint, at, [size, size * 1.25, size], { glow: 2.2 });
    this.put("stick", "#2a1418", at, [size * 0.5, size * 1.3, size * 0.5]);
    this.halo(paint, at, size * 4.5);
    this.pool("#ffb070", at, 5.5, size * 0.16);
  }

  /** A row of fairy lights. @param {Paint[]} paints @param {Triple} from @param {Triple} to @param {number} [gap] */
  bulbs(paints, from, to, gap = 0.6) {
    const start = new THREE.Vector3(...from);
    const end = new THREE.Vector3(...to);
    const count = Math.min(Math.ceil(start.distanceTo(end) / gap), 200);
    for (let i = 0; i < count; i++) {
      const at = start.clone().lerp(end, (i + 0.5) / count);
      this.halo(paints[i % paints.length], at.toArray(), 0.55);
      this.halo("#ffffff", at.toArray(), 0.2);
    }
  }

  /** @param {{ skinned?: boolean }} [options] */
  geometry({ skinned = false } = {}) {
    const { position, normal, color, glow, bone, index } = this.#solid;
    const geometry = withAttributes({ position, normal, color, glow }, glow.length).setIndex(index);
    if (skinned) {
      const bones = new Uint16Array(bone.length * 4);
      const weights = new Float32Array(bone.length * 4);
      bone.forEach((number, i) => {
        bones[i * 4] = number;
        weights[i * 4] = 1;
      });
      geometry.setAttribute("skinIndex", new THREE.BufferAttribute(bones, 4));
      geometry.setAttribute("skinWeight", new THREE.BufferAttribute(weights, 4));
    }
    return geometry;
  }

  /** All that was added, ready to be drawn. */
  build() {
    const group = new THREE.Group();
    const halos = this.#halos.width.length;
    if (this.#solid.index.length) group.add(new THREE.Mesh(this.geometry(), litMaterial));
    if (halos) group.add(new THREE.Points(withAttributes(this.#halos, halos), haloMaterial));
    return group;
  }
}

/** @param {Record<string, number[]>} attributes @param {number} vertices */
export function withAttributes(attributes, vertices) {
  const geometry = new THREE.BufferGeometry();
  for (const [name, values] of Object.entries(attributes)) {
    geometry.setAttribute(name, new THREE.Float32BufferAttribute(values, values.length / vertices));
  }
  return geometry;
}

/** Takes an object out of the scene, and frees its geometry and its pictures. @param {THREE.Object3D} object */
export function discard(object) {
  object.removeFromParent();
  object.traverse((part) => {
    if (part instanceof THREE.Mesh || part instanceof THREE.Points || part instanceof THREE.Line) {
      part.geometry.dispose();
      if (part.material.map) {
        part.material.map.dispose();
        part.material.dispose();
      }
    }
    if (part instanceof THREE.InstancedMesh) part.dispose();
  });
}
