// What the server's bodies look like. One whose model is not known here is drawn as its plain shape.
import * as THREE from "three";

import { cycle, hash } from "../random.js";
import { Builder } from "./builder.js";

/** @import { BodyInfo } from "plaza-client" */

const BRIGHTS = ["#e8413a", "#2f7fe0", "#ffc233", "#22b58c", "#e85aa0", "#8d5ce6"];
const FINISH = { glow: 0.3 };
const PATCHES = new THREE.IcosahedronGeometry(1, 0).attributes.position;
const [WHEEL_RADIUS, WHEEL_WIDTH] = [0.2, 0.24];

const PAINTS = new Map(Object.entries({ china: "#dfe9ff", crate: "#c08a50", shot: "#ff9d3c" }));

/** @param {Pick<BodyInfo, "model" | "name">} info */
export const paintOf = ({ model, name }) => PAINTS.get(model) ?? cycle(BRIGHTS, hash(name || model));

/** @type {Map<string, (builder: Builder, size: THREE.Vector3, paint: string) => void>} */
const MODELS = new Map([
  [
    "football",
    (builder, { x: width }) => {
      builder.put("smoothBall", "#ffffff", [0, 0, 0], width, FINISH);
      for (let i = 0; i < PATCHES.count; i++) {
        const at = new THREE.Vector3().fromBufferAttribute(PATCHES, i).multiplyScalar(0.29 * width);
        builder.put("bead", "#1c1626", at.toArray(), 0.48 * width);
      }
    },
  ],
  [
    "beach ball",
    (builder, { x: width }, paint) => {
      for (let i = 0; i < 6; i++) {
        const segment = new THREE.SphereGeometry(width / 2, 3, 12, (i * Math.PI) / 3, Math.PI / 3);
        builder.add(segment, new THREE.Matrix4(), i % 2 ? "#ffffff" : paint, FINISH.glow);
      }
    },
  ],
  [
    "crate",
    (builder, { x, y, z }, paint) => {
      builder.put("box", paint, [0, 0, 0], [0.96 * x, y, 0.96 * z], FINISH);
      for (const level of [-0.42, 0, 0.42]) builder.put("box", "#7a4f28", [0, level * y, 0], [x, 0.14 * y, z], FINISH);
    },
  ],
  [
    "china",
    (builder, { x, y, z }, paint) => {
      builder.put("box", paint, [0, 0, 0], [0.98 * x, y, 0.98 * z], FINISH);
      for (const level of [-0.3, 0.3]) builder.put("box", "#2f55c4", [0, level * y, 0], [x, 0.1 * y, z], FINISH);
    },
  ],
]);

/** Its wheels are its children, the two that steer first. @param {string} paint */
function createKart(paint) {
  const builder = new Builder();
  builder.put("box", paint, [0, 0.24, 0], [0.86, 0.2, 1.5], FINISH);
  builder.put("box", paint, [0, 0.3, 0.72], [0.7, 0.14, 0.46], { ...FINISH, turn: [0.25, 0, 0] });
  builder.put("box", "#241c30", [0, 0.5, -0.18], [0.5, 0.42, 0.08], { turn: [-0.2, 0, 0] });
  builder.put("box", "#fff3e2", [0, 0.62, -0.9], [1.1, 0.04, 0.24], FINISH);
  builder.put("drum", "#241c30", [0, 0.62, 0.55], [0.3, 0.03, 0.3], { turn: [-0.9, 0, 0] });
  for (const x of [-0.28, 0.28]) {
    builder.halo("#fff0c8", [x, 0.32, 0.97], 0.5);
    builder.halo("#ff3020", [x, 0.32, -0.8], 0.35);
  }
  const wheels = [0.55, -0.55].flatMap((z) =>
    [-0.54, 0.54].map((x) => {
      const wheel = new Builder();
      const [width, turn] = [2 * WHEEL_RADIUS, /** @type {[number, number, number]} */ ([0, 0, Math.PI / 2])];
      wheel.put("drum", "#17121f", [0, 0, 0], [width, WHEEL_WIDTH, width], { turn });
      wheel.put("stick", "#ffd58a", [0, 0, 0], [0.5 * width, 1.04 * WHEEL_WIDTH, 0.5 * width], { ...FINISH, turn });
      return wheel.build().translateX(x).translateY(WHEEL_RADIUS).translateZ(z);
    }),
  );
  return new THREE.Group().add(...wheels, builder.build());
}

/** @param {THREE.Object3D} kart @param {import("plaza-client").Body} body @param {number} seconds */
export function turnWheels(kart, { velocity, steer }, seconds) {
  const speed = new THREE.Vector3(0, 0, 1).applyQuaternion(kart.quaternion).dot(new THREE.Vector3().copy(velocity));
  kart.children.slice(0, 4).forEach(({ rotation }, i) => {
    rotation.set(rotation.x + (speed * seconds) / WHEEL_RADIUS, i < 2 ? steer : 0, 0, "YXZ");
  });
}

/** @param {BodyInfo} info @param {Float32Array} triangles */
export function createBodyModel(info, triangles) {
  const paint = paintOf(info);
  if (info.form === "kart") return createKart(paint);
  const builder = new Builder();
  const model = info.form === "piece" ? undefined : MODELS.get(info.model);
  if (model) {
    model(builder, new THREE.Vector3().copy(info.max).sub(info.min), paint);
  } else {
    const shape = new THREE.BufferGeometry().setAttribute("position", new THREE.BufferAttribute(triangles, 3));
    shape.computeVertexNormals();
    builder.add(shape, new THREE.Matrix4(), paint, FINISH.glow);
  }
  return builder.build();
}
