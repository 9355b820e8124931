// Turns the pieces of a park's fixtures into three.js geometry.
import * as THREE from "three";
import { ConvexGeometry } from "three/addons/geometries/ConvexGeometry.js";

const BOX = new THREE.BoxGeometry();
const SPHERE = new THREE.SphereGeometry(1, 20, 12);
const CYLINDER = new THREE.CylinderGeometry(1, 1, 1, 32);

/** @type {WeakMap<import("plaza-client").Geometry, THREE.BufferGeometry>} */
const converted = new WeakMap();

/** @param {import("plaza-client").Geometry} geometry */
function convert({ points, indices }) {
  if (!indices.length) {
    const corners = Array.from({ length: points.length / 3 }, (_, i) => new THREE.Vector3().fromArray(points, i * 3));
    return new ConvexGeometry(corners);
  }
  const shared = new THREE.BufferGeometry().setAttribute("position", new THREE.BufferAttribute(points, 3));
  const faceted = shared.setIndex(new THREE.BufferAttribute(indices, 1)).toNonIndexed();
  faceted.computeVertexNormals();
  return faceted;
}

/** Before the piece's matrix. It may be shared, so do not change it. @param {import("plaza-client").Piece} piece */
export function shapeOf({ shape, length, geometry }) {
  if (shape === "sphere") return SPHERE;
  if (shape === "cylinder") return CYLINDER;
  if (shape === "capsule") return new THREE.CapsuleGeometry(1, length, 4, 12);
  if (!geometry) return BOX;
  const known = converted.get(geometry) ?? convert(geometry);
  converted.set(geometry, known);
  return known;
}

/** @param {{ matrix: number[] }} thing */
export const matrixOf = ({ matrix }) => new THREE.Matrix4().fromArray(matrix);

/** @param {{ min: import("plaza-client").Vec3, max: import("plaza-client").Vec3 }} thing */
export const boundsOf = ({ min, max }) => new THREE.Box3(new THREE.Vector3().copy(min), new THREE.Vector3().copy(max));
