// What the page knows of someone in view.
import * as THREE from "three";

import { lookOf } from "./wardrobe.js";

const [AIRBORNE, CLIMBING, SWIMMING, FLYING] = [1, 253, 254, 255];
/** @type {Record<number, Bearing>} */
const BEARINGS = { [AIRBORNE]: "leaping", [CLIMBING]: "climbing", [SWIMMING]: "swimming", [FLYING]: "swimming" };
/** From the soles to the middle of the body, and to the seat of the trousers. */
const [MIDDLE, SEAT] = [0.85, 0.72];

/** @typedef {"standing" | "leaping" | "climbing" | "swimming" | "seated" | "down"} Bearing */

export class Person {
  name = "";
  look = lookOf([]);
  /** @type {unknown} */
  expression;
  position = new THREE.Vector3();
  speed = 0;
  /** @type {Bearing} */
  bearing = "standing";
  isCarrying = false;
  /** From the figure's own space to the park. */
  matrix = new THREE.Matrix4();
  performer = false;
  /** @type {{ name: string, seconds: number } | undefined} */
  action;
  stride = Math.random() * 6;
  /** From the camera. */
  distance = 0;
  /** @type {import("./figure.js").Figure | undefined} */
  figure;
  #dress = "";

  /** @param {bigint} id */
  constructor(id) {
    this.id = id;
  }

  /** @param {import("plaza-client").PlazaClient} client */
  readProfile(client) {
    const { name, outfit } = client.profile(this.id) ?? { name: "", outfit: [] };
    this.name = name;
    this.expression = client.life.attributes(this.id).expression;
    const dress = JSON.stringify([outfit, String(this.expression)]);
    if (dress !== this.#dress) this.look = lookOf(outfit);
    this.#dress = dress;
  }

  /** @param {import("plaza-client").Pose} pose @param {number} speed @param {import("plaza-client").Action | null} action
   * @param {import("plaza-client").Stance} stance */
  move(pose, speed, action, { kind, root, rotation, scale, held }) {
    this.position.copy(pose.position);
    this.bearing = kind === "onFoot" ? (BEARINGS[pose.state] ?? "standing") : kind;
    this.isCarrying = held !== 0n;
    this.speed = kind === "onFoot" ? speed : 0;
    const turn = new THREE.Quaternion().copy(rotation);
    const soles = new THREE.Vector3(0, -scale * { onFoot: 0, seated: SEAT, down: MIDDLE }[kind], 0);
    this.matrix.compose(soles.applyQuaternion(turn).add(root), turn, new THREE.Vector3().setScalar(scale));
    this.action = action ? { name: action.name, seconds: action.playedMs / 1000 } : undefined;
  }

  dropFigure() {
    this.figure?.dispose();
    this.figure = undefined;
  }
}
