// The park's props. A chest opens its lid, and any other model is a lantern on a post.
import * as THREE from "three";

import { Builder, discard } from "./builder.js";

/** @param {import("plaza-client").Prop} prop */
export const isChest = (prop) => prop.model === "props/chest";

function chest() {
  const [box, lid, gleam] = [new Builder(), new Builder(), new Builder()];
  box.put("box", "#9a3a28", [0, 0.22, 0], [0.9, 0.44, 0.56], { glow: 0.2 });
  box.put("box", "#2a1418", [0, 0.44, 0], [0.8, 0.01, 0.46]);
  lid.put("box", "#b8482f", [0, 0.08, 0.28], [0.92, 0.16, 0.58], { glow: 0.2 });
  lid.put("box", "#b8482f", [0, 0.19, 0.28], [0.92, 0.08, 0.4], { glow: 0.2 });
  lid.put("box", "#ffcf40", [0, 0, 0.58], [0.14, 0.18, 0.04], { glow: 1.5 });
  for (const x of [-0.32, 0.32]) {
    box.put("box", "#ffcf40", [x, 0.21, 0], [0.08, 0.44, 0.58], { glow: 0.8 });
    lid.put("box", "#ffcf40", [x, 0.085, 0.28], [0.08, 0.17, 0.6], { glow: 0.8 });
  }
  for (let i = 0; i < 7; i++)
    gleam.halo("#ffd66b", [0.6 * Math.sin(i * 2.4), 0.6 + i * 0.1, 0.6 * Math.cos(i * 2.4)], 0.25);
  return { base: box.build(), lid: lid.build().translateY(0.44).translateZ(-0.28), gleam: gleam.build() };
}

function lampPost() {
  const post = new Builder();
  post.span("#45291f", [0, 0, 0], [0, 1.4, 0], 0.1);
  post.lantern("#ffb347", [0, 1.6, 0]);
  return { base: post.build(), lid: new THREE.Group(), gleam: new THREE.Group() };
}

export class Props {
  object = new THREE.Group();
  /** @type {Map<bigint, { whole: THREE.Group, lid: THREE.Group, gleam: THREE.Group, open: boolean }>} */
  #shown = new Map();

  /** @param {import("../session.js").Session} session */
  constructor(session) {
    const { life } = session.client;
    session.on(["propAdded", "propChanged", "propRemoved"], ({ subject }) => {
      const former = this.#shown.get(subject);
      if (former) discard(former.whole);
      this.#shown.delete(subject);
      const prop = life.prop(subject);
      if (!prop) return;
      const { base, lid, gleam } = isChest(prop) ? chest() : lampPost();
      const whole = new THREE.Group().add(base, lid, gleam).rotateY(prop.yaw);
      whole.position.copy(prop.position);
      lid.rotation.x = former?.lid.rotation.x ?? 0;
      this.#shown.set(subject, { whole, lid, gleam, open: life.attributes(subject).open === true });
      this.object.add(whole);
    });
    session.on(["attributesChanged"], ({ subject }) => {
      const shown = this.#shown.get(subject);
      if (shown) shown.open = life.attributes(subject).open === true;
    });
  }

  /** @param {THREE.Vector3} eye @param {number} seconds */
  update(eye, seconds) {
    for (const { whole, lid, gleam, open } of this.#shown.values()) {
      whole.visible = whole.position.distanceTo(eye) < 45;
      lid.rotation.x = THREE.MathUtils.damp(lid.rotation.x, open ? -1.9 : 0, 6, seconds);
      gleam.visible = !open;
      gleam.rotation.y += seconds;
    }
  }
}
