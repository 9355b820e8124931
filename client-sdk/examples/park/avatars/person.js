// What the page knows of someone in view.
import * as THREE from "three";

import { lookOf } from "./wardrobe.js";

const AIRBORNE = 1;

export class Person {
  name = "";
  look = lookOf([]);
  /** @type {unknown} */
  expression;
  position = new THREE.Vector3();
  yaw = 0;
  speed = 0;
  airborne = false;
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

  /** @param {import("plaza-client").Pose} pose @param {number} speed @param {import("plaza-client").Action | null} action */
  move(pose, speed, action) {
    this.position.copy(pose.position);
    this.yaw = pose.yaw;
    this.airborne = pose.state === AIRBORNE;
    this.speed = speed;
    this.action = action ? { name: action.name, seconds: action.playedMs / 1000 } : undefined;
  }

  dropFigure() {
    this.figure?.dispose();
    this.figure = undefined;
  }
}
