// Everyone who is not among the avatars: the SDK's anonymous figures, in one draw. The shader dresses and animates them.
import { FIGURE } from "plaza-client";
import * as THREE from "three";

import { Builder } from "../scene/builder.js";
import { litMaterial, uniforms } from "../scene/materials.js";
import { CLOTH, HAIR, SKIN } from "./wardrobe.js";

const CAPACITY = 6000;
const PARTS = { HEAD: 0, HAIR: 1, TOP: 2, ARM: 3, SKIRT: 4, LEG: 5 };

/** The body of distant.js, with fewer triangles. */
function body() {
  const builder = new Builder();
  /** @param {number} part @param {keyof typeof import("../scene/builder.js").SHAPES} shape
   * @param {import("../scene/builder.js").Triple} at @param {import("../scene/builder.js").Triple} size */
  const put = (part, shape, at, size) => {
    builder.bone = part;
    builder.put(shape, "#ffffff", at, size);
  };
  put(PARTS.HEAD, "bead", [0, 1.62, 0.02], [0.28, 0.28, 0.28]);
  put(PARTS.HAIR, "bead", [0, 1.66, -0.03], [0.34, 0.31, 0.32]);
  put(PARTS.TOP, "bead", [0, 1.2, 0], [0.42, 0.6, 0.28]);
  put(PARTS.SKIRT, "cone", [0, 0.98, 0], [0.62, 0.76, 0.62]);
  for (const side of [-1, 1]) {
    put(PARTS.ARM, "stick", [side * 0.21, 1.14, 0], [0.11, 0.52, 0.11]);
    put(PARTS.LEG, "stick", [side * 0.08, 0.5, 0], [0.15, 1, 0.15]);
  }
  const { index, attributes } = builder.geometry({ skinned: true });
  return new THREE.InstancedBufferGeometry()
    .setIndex(index)
    .setAttribute("position", attributes.position)
    .setAttribute("normal", attributes.normal)
    .setAttribute("part", attributes.skinIndex);
}

const palette = (/** @type {string[]} */ paints) => ({ value: paints.map((paint) => new THREE.Color(paint)) });

const material = new THREE.ShaderMaterial({
  uniforms: { ...uniforms, skins: palette(SKIN), hairs: palette(HAIR), cloths: palette(CLOTH) },
  // The usual haze would hide a crowd on the other side of a large park.
  defines: { ...PARTS, HAZE_METRES: "420.0" },
  vertexShader: /* glsl */ `
    uniform float time, focalLength;
    uniform vec3 skins[${SKIN.length}], hairs[${HAIR.length}], cloths[${CLOTH.length}];
    attribute float part, yaw, opacity, number;
    attribute vec3 feet, velocity;
    varying vec3 place, facing;
    varying vec4 paint;

    int choose(uint trait, int choices) {
      uint bits = (uint(number) * 8u + trait) * 0x9e3779b9u;
      bits = (bits ^ bits >> 15) * 0x85ebca6bu;
      return int(bits >> 16) % choices;
    }

    vec3 paintOf(int kind, bool hasSkirt) {
      if (kind == HEAD) return skins[choose(1u, skins.length())];
      if (kind == HAIR) return hairs[choose(2u, hairs.length())];
      if (kind == LEG && hasSkirt) return vec3(0.92, 0.86, 0.76);
      return cloths[choose(kind == TOP || kind == ARM ? 3u : 4u, cloths.length())];
    }

    mat2 turn(float angle) { return mat2(cos(angle), -sin(angle), sin(angle), cos(angle)); }

    void main() {
      int kind = int(part);
      bool hasSkirt = choose(0u, 3) != 2;
      vec3 point = kind == SKIRT && !hasSkirt ? vec3(0.0) : position;
      facing = normal;
      if (kind == ARM || kind == LEG) {
        // The cadence is fixed, since a figure keeps no phase that could follow its speed.
        float vigour = min(sqrt(length(velocity.xz) / 5.0), 1.0);
        float swing = 0.6 * vigour * sign(point.x) * sin(time * 7.0 + float(choose(5u, 63)) * 0.1);
        vec2 joint = vec2(kind == ARM ? 1.4 : 0.9, 0.0);
        point.yz = joint + turn(kind == ARM ? -swing : swing) * (point.yz - joint);
      }
      point.xz = turn(yaw) * point.xz;
      facing.xz = turn(yaw) * facing.xz;
      float away = distance(feet + vec3(0.0, 1.2, 0.0), cameraPosition);
      // Fading by width needs no sorting and no blending. In a dense crowd the camera is among figures, which make way.
      point.xz *= opacity * smoothstep(4.0, 4.5, away);
      // A figure that is narrower than a pixel would flicker.
      point.xz *= max(away / focalLength / 0.3, 1.0);
      place = feet + point;
      paint = vec4(paintOf(kind, hasSkirt), 0.22);
      gl_Position = projectionMatrix * viewMatrix * vec4(place, 1.0);
    }`,
  fragmentShader: litMaterial.fragmentShader,
});

export class FarCrowd {
  object = Object.assign(new THREE.Mesh(body(), material), { frustumCulled: false });
  #client;
  #buffer;

  /** @param {import("plaza-client").PlazaClient} client */
  constructor(client) {
    this.#client = client;
    client.setFarCrowd(CAPACITY);
    this.#buffer = new THREE.InstancedInterleavedBuffer(client.figures().data, FIGURE.stride);
    this.#buffer.setUsage(THREE.DynamicDrawUsage);
    const member = (/** @type {number} */ size, /** @type {number} */ offset) =>
      new THREE.InterleavedBufferAttribute(this.#buffer, size, offset);
    this.object.geometry
      .setAttribute("feet", member(3, FIGURE.position))
      .setAttribute("yaw", member(1, FIGURE.yaw))
      .setAttribute("velocity", member(3, FIGURE.velocity))
      .setAttribute("opacity", member(1, FIGURE.opacity))
      .setAttribute("number", member(1, FIGURE.number));
    this.object.geometry.instanceCount = 0;
  }

  get count() {
    return this.object.geometry.instanceCount;
  }

  update() {
    const { count } = this.#client.figures();
    this.object.geometry.instanceCount = count;
    if (count === 0) return;
    this.#buffer.clearUpdateRanges();
    this.#buffer.addUpdateRange(0, count * FIGURE.stride);
    this.#buffer.needsUpdate = true;
  }
}
