// People who are far away, and everyone's shadows: a few instanced meshes, however large the crowd.
import * as THREE from "three";

import { Builder } from "../scene/builder.js";
import { litMaterial } from "../scene/materials.js";
import { cadence, vigourAt } from "./animation.js";

const CAPACITY = 2048;
const HIP_HEIGHT = 0.9;

/** @param {THREE.BufferGeometry} geometry @param {THREE.Material} material */
function instanced(geometry, material) {
  const mesh = new THREE.InstancedMesh(geometry, material, CAPACITY);
  mesh.setColorAt(0, new THREE.Color());
  return Object.assign(mesh, { frustumCulled: false, count: 0 });
}

/** @param {...[keyof typeof import("../scene/builder.js").SHAPES, import("../scene/builder.js").Triple, import("../scene/builder.js").Triple]} shapes */
function part(...shapes) {
  const builder = new Builder();
  for (const [shape, at, size] of shapes) builder.put(shape, "#ffffff", at, size, { glow: 0.22 });
  return instanced(builder.geometry(), litMaterial);
}

const shadowMaterial = new THREE.ShaderMaterial({
  transparent: true,
  depthWrite: false,
  vertexShader: /* glsl */ `
    varying float rim;
    void main() {
      rim = length(uv - 0.5) * 2.0;
      gl_Position = projectionMatrix * viewMatrix * instanceMatrix * vec4(position, 1.0);
    }`,
  fragmentShader: /* glsl */ `
    varying float rim;
    void main() { gl_FragColor = vec4(0.03, 0.01, 0.06, 0.5 * (1.0 - rim * rim)); }`,
});

export class DistantCrowd {
  #parts = {
    head: part(["bead", [0, 1.62, 0.02], [0.28, 0.28, 0.28]]),
    hair: part(["bead", [0, 1.66, -0.03], [0.34, 0.31, 0.32]]),
    top: part(["ball", [0, 1.2, 0], [0.36, 0.6, 0.27]]),
    arm: part(["bead", [0, -0.25, 0], [0.12, 0.6, 0.12]]),
    skirt: part(["cone", [0, 0.98, 0], [0.62, 0.76, 0.62]]),
    leg: part(["stick", [0, -HIP_HEIGHT / 2, 0], [0.15, HIP_HEIGHT, 0.15]]),
    shadow: instanced(new THREE.CircleGeometry(0.48, 10).rotateX(-Math.PI / 2).translate(0, 0.02, 0), shadowMaterial),
  };
  object = new THREE.Group().add(...Object.values(this.#parts));
  #body = new THREE.Matrix4();
  #limb = new THREE.Matrix4();
  #color = new THREE.Color();

  clear() {
    for (const mesh of Object.values(this.#parts)) mesh.count = 0;
  }

  /** @param {THREE.InstancedMesh} mesh @param {THREE.Matrix4} matrix @param {string} paint */
  #add(mesh, matrix, paint) {
    if (mesh.count === CAPACITY) return;
    mesh.setMatrixAt(mesh.count, matrix);
    mesh.setColorAt(mesh.count++, this.#color.setHex(parseInt(paint.slice(1), 16)));
    mesh.instanceMatrix.needsUpdate = true;
    if (mesh.instanceColor) mesh.instanceColor.needsUpdate = true;
  }

  /** @param {THREE.Vector3} position */
  addShadow(position) {
    this.#add(this.#parts.shadow, this.#body.makeTranslation(position), "#000000");
  }

  /** @param {import("./person.js").Person} person @param {number} seconds */
  add(person, seconds) {
    const { look, matrix: body, speed } = person;
    const parts = this.#parts;
    this.#add(parts.head, body, look.skin);
    this.#add(parts.hair, body, look.hair);
    this.#add(parts.top, body, look.top);
    if (look.skirt) this.#add(parts.skirt, body, look.bottom);
    person.stride += cadence(speed) * seconds;
    for (const side of [-1, 1]) {
      const swing = side * 0.6 * vigourAt(speed) * Math.sin(person.stride);
      this.#limb.makeRotationX(swing).setPosition(side * 0.08, HIP_HEIGHT, 0);
      this.#add(parts.leg, this.#limb.premultiply(body), look.skirt ? "#f6efe2" : look.bottom);
      this.#limb.makeRotationX(-swing).setPosition(side * 0.22, 1.4, 0);
      this.#add(parts.arm, this.#limb.premultiply(body), look.top);
    }
  }
}
