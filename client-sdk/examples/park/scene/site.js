// What is being built at one place of the park: a venue, a platform, or a patch of loose solids.
import * as THREE from "three";

import { cycle, hash, seeded } from "../random.js";
import { Builder } from "./builder.js";

const CLOTHS = ["#d8403a", "#2f6fc4", "#e88a25", "#1f9a86", "#d4508f", "#7a52c7"];
const LANTERNS = ["#ff5a2e", "#ffb347", "#ff7a3c", "#ffd98a"];
const NEON = ["#ff3cc8", "#35d6ff", "#9a5cff"];

export class Site {
  body = new Builder();
  /** The roof and the front, which are left out while the camera looks in from the venue's viewpoint. */
  cover = new Builder();
  /** @type {THREE.Object3D[]} What has a material or a motion of its own. */
  extras = [];
  /** @type {((seconds: number) => void)[]} */
  motions = [];
  /** @type {import("./garlands.js").Hook[]} */
  hooks = [];
  /** @type {{ matrix: THREE.Matrix4, width: number, rank: number } | undefined} The best place so far for the name. */
  signboard;

  /** @param {string} name @param {THREE.Matrix4 | undefined} venue Its frame. @param {boolean} neon */
  constructor(name, venue, neon) {
    this.name = name;
    this.venue = venue;
    this.random = seeded(name);
    this.cloth = neon ? "#5a2ea6" : cycle(CLOTHS, hash(name));
    this.canvas = neon ? "#1c1640" : "#f6e7cf";
    this.lights = neon ? NEON : LANTERNS;
    this.shine = neon ? "#b04cff" : "#ffc080";
  }

  /** @param {THREE.Matrix4} frame */
  workIn(frame) {
    this.body.frame = this.cover.frame = frame;
  }

  /** Adds an object within the present frame. @param {THREE.Object3D} object */
  mount(object) {
    const holder = new THREE.Group().add(object);
    holder.applyMatrix4(this.body.frame);
    this.extras.push(holder);
  }

  /** @param {import("./builder.js").Triple} at @param {boolean} [isTree] */
  hook(at, isTree = false) {
    this.hooks.push({ place: this.body.place(at), owner: isTree ? undefined : this });
  }

  /** @param {import("./builder.js").Triple} at @param {number} width @param {number} rank The offer with the highest rank is taken. */
  offerSignboard(at, width, rank) {
    if (this.signboard && this.signboard.rank >= rank) return;
    this.signboard = { matrix: this.body.frame.clone().setPosition(this.body.place(at)), width, rank };
  }
}
