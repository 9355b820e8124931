// Makes the skinned geometry of a person, around a rig in its rest pose.
import * as THREE from "three";

import { Builder } from "../scene/builder.js";

/** @typedef {import("../scene/builder.js").Triple} Triple */
/** @typedef {import("./wardrobe.js").Look} Look */
/** @typedef {import("./rigs.js").Frame} Frame */

const LIMB = new THREE.CapsuleGeometry(0.5, 4, 2, 8).scale(1, 0.24, 1);
const SLEEVE = new THREE.CylinderGeometry(0.62, 0.42, 1.1, 8);
// prettier-ignore
const TORSO = new THREE.LatheGeometry(
  [[0.125, -0.17], [0.125, -0.05], [0.15, 0.08], [0.16, 0.17], [0.12, 0.225], [0.04, 0.25]].map(([x, y]) => new THREE.Vector2(x, y)),
  12,
);
/** Open at the front, and a little wider than the torso. */
const COAT = new THREE.CylinderGeometry(0.172, 0.15, 0.36, 12, 1, true, 0.35, 2 * Math.PI - 0.7);
const SMILE = new THREE.TorusGeometry(0.018, 0.004, 4, 6, Math.PI).rotateZ(Math.PI);
/** People stand out from the dusk by a little light of their own. */
const SOFT = { glow: 0.26 };

class FigureBuilder extends Builder {
  /** @param {Frame} rest */
  constructor(rest) {
    super();
    this.rest = rest;
  }

  /** What follows is in this bone's frame, and moves with it. @param {string} name */
  on(name) {
    this.bone = this.rest.find(name);
    this.frame = this.rest.matrices[this.bone];
    return this;
  }

  /** Where another bone is, within the present one. @param {string} name */
  toward(name) {
    const place = new THREE.Vector3().setFromMatrixPosition(this.rest.matrices[this.rest.find(name)]);
    return place.applyMatrix4(this.frame.clone().invert()).toArray();
  }

  /** @param {string} from @param {string} to @param {string} paint @param {number} width @param {THREE.BufferGeometry} [shape] */
  limb(from, to, paint, width, shape = LIMB) {
    this.on(from).span(paint, [0, 0, 0], this.toward(to), width, { ...SOFT, shape });
  }

  /** The points of a chain, with the bone that moves each. The last is a tail that has no bone. @param {string} name */
  chain(name) {
    const links = [];
    for (let bone; (bone = this.rest.find(`${name}.${links.length}`)) >= 0;) {
      links.push({ bone, place: new THREE.Vector3().setFromMatrixPosition(this.rest.matrices[bone]) });
    }
    const [before, last] = links.slice(-2);
    return [...links, { bone: last.bone, place: before.place.clone().lerp(last.place, 2) }];
  }

  /** Closes a surface over rings of points.
   * @param {{ bone: number, place: THREE.Vector3 }[][]} rings @param {string} paint */
  loft(rings, paint) {
    const points = rings.flat();
    const around = rings[0].length;
    const shape = new THREE.BufferGeometry().setFromPoints(points.map(({ place }) => place));
    shape.setIndex(
      points.slice(around).flatMap((_, i) => {
        const next = i - (i % around) + ((i + 1) % around);
        return [i, i + around, next, next, i + around, next + around];
      }),
    );
    shape.computeVertexNormals();
    this.frame = new THREE.Matrix4();
    this.add(shape, this.frame, paint, SOFT.glow, (vertex) => points[vertex].bone);
  }
}

/** @param {FigureBuilder} builder @param {Look} look */
function body(builder, look) {
  const flat = new THREE.Matrix4().makeScale(1, 1, 0.78);
  builder.on("Spine1").add(TORSO, flat, look.coat ? "#f6efe2" : look.top, SOFT.glow);
  if (look.coat) builder.add(COAT, flat.clone().setPosition(0, 0.02, 0), look.top, SOFT.glow);
  builder.on("Hips").put("drum", look.sash, [0, 0.085, 0], [0.29, 0.11, 0.27], SOFT);
  for (const x of [-0.06, 0.06]) builder.put("bead", look.sash, [x, 0.1, -0.16], [0.14, 0.11, 0.06], SOFT);
  if (!look.skirt) builder.put("drum", look.bottom, [0, -0.03, 0], [0.31, 0.16, 0.23], SOFT);
  builder.limb("Neck", "Head", look.skin, 0.075);
  for (const side of ["Left", "Right"]) {
    builder.limb(`${side}Arm`, `${side}ForeArm`, look.top, 0.115, SLEEVE);
    builder.put("ball", look.top, [0, -0.005, 0], 0.115, SOFT);
    builder.limb(`${side}ForeArm`, `${side}Hand`, look.skin, 0.066);
    builder.on(`${side}Hand`).put("ball", look.skin, [0, -0.035, 0], [0.075, 0.1, 0.075], SOFT);
    builder.limb(`${side}UpLeg`, `${side}Leg`, look.skirt ? look.skin : look.bottom, look.skirt ? 0.11 : 0.15);
    builder.limb(`${side}Leg`, `${side}Foot`, look.skirt ? "#f6efe2" : look.bottom, look.skirt ? 0.095 : 0.125);
    builder.on(`${side}Foot`).put("ball", look.shoes, [0, -0.005, 0.04], [0.12, 0.115, 0.24], SOFT);
  }
}

/** @param {FigureBuilder} builder @param {Look} look @param {unknown} expression */
function face(builder, look, expression) {
  builder.on("Head").put("smoothBall", look.skin, [0, 0.085, 0.015], [0.28, 0.28, 0.265], { glow: 0.36 });
  for (const side of [-1, 1]) {
    builder.put("ball", look.eyes, [side * 0.052, 0.078, 0.132], [0.036, expression === "smile" ? 0.03 : 0.054, 0.02]);
    builder.put("bead", "#ffffff", [side * 0.052 + 0.006, 0.088, 0.141], 0.012, { glow: 1.5 });
    const cheek = expression === "blush" ? 0.055 : 0.034;
    builder.put("bead", "#ff8f9a", [side * 0.08, 0.04, 0.11], [cheek, cheek * 0.6, 0.024], SOFT);
  }
  builder.add(SMILE, new THREE.Matrix4().setPosition(0, 0.035, 0.135), "#8a3434");
  if (expression === "sweat") builder.put("bead", "#9fe6ff", [0.12, 0.13, 0.115], [0.03, 0.05, 0.03], { glow: 1 });
}

/** @param {FigureBuilder} builder @param {Look} look */
function hair(builder, look) {
  builder.on("Head").put("smoothBall", look.hair, [0, 0.115, -0.018], [0.31, 0.29, 0.29], SOFT);
  for (const x of [-1, 0, 1]) {
    const at = /** @type {Triple} */ ([x * 0.068, 0.172 - Math.abs(x) * 0.012, 0.1 - Math.abs(x) * 0.012]);
    builder.put("ball", look.hair, at, [0.115, 0.11, 0.075], { ...SOFT, turn: [-0.4, 0, x * 0.5] });
  }
  if (look.hairStyle === "bob") builder.put("smoothBall", look.hair, [0, 0.04, -0.04], [0.34, 0.27, 0.26], SOFT);
  const tails = { ponytail: ["Ponytail"], twintails: ["LeftTail", "RightTail"], short: [], bob: [] }[look.hairStyle];
  for (const name of tails) {
    const links = builder.chain(name);
    const rings = links.map(({ bone, place }, i) => {
      const along = links[Math.min(i + 1, links.length - 1)].place
        .clone()
        .sub(links[Math.max(i - 1, 0)].place)
        .normalize();
      const across = new THREE.Vector3(1, 0, name === "Ponytail" ? 0 : 100).cross(along).normalize();
      across.multiplyScalar(0.062 * Math.sin(Math.PI * (0.1 + (0.89 * i) / (links.length - 1))));
      return [0, 1, 2, 3, 4, 5].map((step) => ({
        bone,
        place: across
          .clone()
          .applyAxisAngle(along, -step * 1.047)
          .add(place),
      }));
    });
    builder.loft(rings, look.hair);
    builder.on("Head").put("ball", look.sash, builder.toward(`${name}.1`), 0.085, SOFT);
  }
}

/** @param {FigureBuilder} builder @param {string} name @param {string} paint @param {string} hem */
function skirt(builder, name, paint, hem) {
  /** @type {ReturnType<FigureBuilder["chain"]>[]} */
  const rods = [];
  while (builder.rest.find(`${name}.${rods.length}.0`) >= 0) rods.push(builder.chain(`${name}.${rods.length}`));
  const rings = rods[0].map((_, row) => rods.map((rod) => rod[row]));
  const [above, last] = rings.slice(-2);
  const trim = last.map(({ bone, place }, i) => ({ bone, place: place.clone().lerp(above[i].place, 0.35) }));
  builder.loft([...rings.slice(0, -1), trim], paint);
  builder.loft([trim, last], hem);
}

/** @param {FigureBuilder} builder @param {Look} look */
function extras(builder, look) {
  builder.on("Head");
  if (look.crown) {
    for (let i = 0; i < 7; i++) {
      builder.put("cone", "#ffcf40", [0.08 * Math.sin(i * 0.9), 0.29, 0.08 * Math.cos(i * 0.9)], [0.08, 0.13, 0.08], {
        glow: 1.2,
      });
    }
  }
  if (look.extra === "hat" && !look.crown) builder.put("cone", "#e3bd72", [0, 0.275, 0], [0.56, 0.15, 0.56], SOFT);
  if (look.extra === "ears") {
    for (const x of [-1, 1])
      builder.put("cone", look.hair, [x * 0.1, 0.27, 0], [0.11, 0.13, 0.07], { ...SOFT, turn: [0, 0, -x * 0.4] });
  }
  if (look.extra === "flower") {
    for (let i = 0; i < 5; i++) {
      builder.put(
        "bead",
        "#ffe3ee",
        [0.135, 0.19 + 0.03 * Math.sin(i * 1.26), 0.04 + 0.03 * Math.cos(i * 1.26)],
        0.05,
        {
          glow: 0.6,
        },
      );
    }
  }
  if (look.extra === "mask") {
    builder.put("ball", "#fff8ee", [-0.145, 0.17, 0.03], [0.07, 0.17, 0.15], { glow: 0.4, turn: [0, 0, -0.4] });
    for (const z of [-0.015, 0.075]) builder.put("cone", "#e0442a", [-0.115, 0.265, z], [0.04, 0.07, 0.05], SOFT);
  }
  if (look.extra === "lantern") {
    builder.on("LeftHand").span("#2a1418", [0, -0.04, 0], [0, -0.16, 0], 0.012);
    builder.put("ball", "#ff8a3c", [0, -0.25, 0], [0.17, 0.2, 0.17], { glow: 3 });
  }
}

/** @param {Frame} rest @param {Look} look @param {unknown} expression */
export function figureGeometry(rest, look, expression) {
  const builder = new FigureBuilder(rest);
  body(builder, look);
  face(builder, look, expression);
  hair(builder, look);
  extras(builder, look);
  if (look.skirt) {
    skirt(builder, "Petticoat", "#f6efe2", "#f6efe2");
    skirt(builder, "Skirt", look.bottom, look.sash);
  }
  return builder.geometry({ skinned: true });
}
