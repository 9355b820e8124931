// Decides how each person is drawn: as a figure if near, as an instance if far, and not at all if out of view.
import * as THREE from "three";

import { DistantCrowd } from "./distant.js";
import { FarCrowd } from "./far-crowd.js";
import { Figure } from "./figure.js";
import { Person } from "./person.js";
import { Spotlights } from "./spotlights.js";

const MOST_FIGURES = 20;
const FIGURE_METRES = 24;
/** Someone who has a figure counts as this much nearer, so that nobody flickers between the two forms. */
const TENURE = 0.8;
const NEW_FIGURES_PER_FRAME = 2;

export class Crowd {
  #distant = new DistantCrowd();
  #spotlights = new Spotlights();
  object = new THREE.Group().add(this.#distant.object, this.#spotlights.object);
  /** @type {Map<bigint, Person>} */
  people = new Map();
  /** @type {Person[]} Those in the camera's view, nearest first. */
  seen = [];
  /** @type {Figure[]} Those that were animated in this frame. */
  figures = [];
  #frustum = new THREE.Frustum();
  #client;
  #frameFor;

  /** @param {import("../session.js").Session} session @param {import("plaza-client").PlazaSecondary} secondary
   * @param {(look: import("./wardrobe.js").Look) => import("./rigs.js").Frame} frameFor */
  constructor(session, secondary, frameFor) {
    this.#client = session.client;
    this.#frameFor = frameFor;
    this.far = new FarCrowd(session.client);
    this.object.add(this.far.object);
    this.secondary = secondary;
    secondary.setWind({ x: 0.7, y: 0, z: 0.3 }, 1);
    session.on(["avatarProfile", "attributesChanged", "accountReady"], ({ kind, subject }) => {
      const id = kind === "accountReady" ? session.info.avatar : subject;
      this.people.get(id)?.readProfile(this.#client);
    });
  }

  /** @param {import("plaza-client").Info} info @param {number} ownSpeed @param {THREE.PerspectiveCamera} camera
   * @param {number} seconds */
  update(info, ownSpeed, camera, seconds) {
    this.#gather(info, ownSpeed);
    this.#chooseFigures(info.avatar, camera);
    this.#cull(camera, seconds);
    this.#spotlights.update(this.people.values());
    this.far.update();
    for (const figure of this.figures) figure.animate(seconds);
    this.#client.drive(this.secondary);
    const halfDiagonal = Math.atan(Math.tan(THREE.MathUtils.degToRad(camera.fov / 2)) * Math.hypot(1, camera.aspect));
    this.secondary.setView(camera.position, camera.getWorldDirection(new THREE.Vector3()), halfDiagonal);
    this.secondary.update(seconds);
    for (const figure of this.figures) figure.pose();
  }

  /** @param {import("plaza-client").Info} info @param {number} ownSpeed */
  #gather(info, ownSpeed) {
    const client = this.#client;
    const gone = new Set(this.people.values());
    const find = (/** @type {bigint} */ id) => {
      let person = this.people.get(id);
      if (!person) {
        this.people.set(id, (person = new Person(id)));
        person.readProfile(client);
      }
      gone.delete(person);
      return person;
    };
    const own = info.state === "inside" && client.play.stance(info.avatar);
    if (own) find(info.avatar).move(client.pose(), ownSpeed, client.action(info.avatar), own);
    for (const { id, pose, velocity, action, performer } of client.avatars()) {
      const [person, stance] = [find(id), client.play.stance(id)];
      if (stance) person.move(pose, Math.hypot(velocity.x, velocity.z), action, stance);
      person.performer = performer;
    }
    for (const person of gone) {
      person.dropFigure();
      this.people.delete(person.id);
    }
  }

  /** @param {bigint} own @param {THREE.Camera} camera */
  #chooseFigures(own, camera) {
    const people = [...this.people.values()];
    for (const person of people) person.distance = person.position.distanceTo(camera.position);
    const rank = (/** @type {Person} */ { id, distance, figure }) =>
      id === own ? 0 : distance * (figure ? TENURE : 1);
    let allowance = NEW_FIGURES_PER_FRAME;
    for (const [place, person] of people.sort((a, b) => rank(a) - rank(b)).entries()) {
      if (place >= MOST_FIGURES || rank(person) > FIGURE_METRES) {
        person.dropFigure();
      } else if (person.figure?.look !== person.look && allowance-- > 0) {
        person.dropFigure();
        person.figure = new Figure(person, this.#frameFor(person.look), this.secondary);
        this.object.add(person.figure.mesh);
      }
    }
  }

  /** @param {THREE.Camera} camera @param {number} seconds */
  #cull(camera, seconds) {
    this.#frustum.setFromProjectionMatrix(camera.projectionMatrix.clone().multiply(camera.matrixWorldInverse));
    const bounds = new THREE.Sphere(undefined, 1.3);
    this.#distant.clear();
    this.seen = [];
    for (const person of this.people.values()) {
      bounds.center.copy(person.position).y += 0.9;
      const isSeen = this.#frustum.intersectsSphere(bounds);
      if (person.figure) person.figure.mesh.visible = isSeen;
      if (!isSeen) continue;
      this.seen.push(person);
      if (person.bearing === "standing") this.#distant.addShadow(person.position);
      if (!person.figure) this.#distant.add(person, seconds);
    }
    this.seen.sort((a, b) => a.distance - b.distance);
    this.figures = this.seen.flatMap(({ figure }) => figure ?? []);
  }
}
