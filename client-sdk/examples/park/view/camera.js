// Follows the visitor from behind, and eases to the viewpoint of a venue that they linger in.
import * as THREE from "three";

/** @import { Park, Vec3 } from "plaza-client" */
/** @typedef {{ venue: number, eye: Vec3, lookAt: Vec3 }} Viewpoint */

const { clamp, damp, smoothstep } = THREE.MathUtils;
const LINGER_SECONDS = 0.4;
const EASE_SECONDS = 1.2;
const LEAST_DEPTH = 5;

export class FollowCamera {
  lens = new THREE.PerspectiveCamera(55, 1, 0.3, 900);
  /** The way that "forward" walks. */
  yaw = 0;
  /** Comes close and leaves room for a panel below, for choosing an outfit. */
  mirror = false;
  #pitch = 0.14;
  #distance = 4.8;
  #clearDistance = 4.8;
  #mirrored = 0;
  #height = 0;
  /** @type {Viewpoint | undefined} The last one, which is still needed for easing back. */
  #viewpoint;
  /** @type {number | undefined} A venue whose viewpoint the visitor has turned away from. */
  #declined;
  #lingered = 0;
  #blend = 0;
  #isAdjusted = false;

  /** The venue whose viewpoint the camera is at or on its way from or to. */
  get venue() {
    return this.#blend > 0 ? this.#viewpoint?.venue : undefined;
  }

  get isAtViewpoint() {
    return this.#blend === 1;
  }

  /** @param {number} right @param {number} down In radians. */
  turn(right, down) {
    this.#isAdjusted = true;
    this.yaw -= right;
    this.#pitch = clamp(this.#pitch + down, -0.2, 1.3);
    this.#declined = this.venue ?? this.#declined;
  }

  /** From behind the shoulders, the visitor would hide a ball at their feet. It gives way to their own choice. */
  lookOverHead() {
    if (this.#isAdjusted) return;
    this.#pitch = 0.42;
    this.#distance = 6;
  }

  /** Swings round behind a vehicle. @param {number} yaw @param {number} seconds */
  trail(yaw, seconds) {
    this.yaw += Math.atan2(Math.sin(yaw - this.yaw), Math.cos(yaw - this.yaw)) * (1 - Math.exp(-4 * seconds));
  }

  /** @param {number} factor */
  zoom(factor) {
    this.#isAdjusted = true;
    this.#distance = clamp(this.#distance * factor, 2, 16);
  }

  /** @param {import("plaza-client").Pose} pose Of an avatar that has just appeared there. */
  cutTo(pose) {
    this.yaw = pose.yaw;
    this.#height = pose.position.y;
    this.#blend = this.#lingered = 0;
  }

  /** @param {Park} park @param {import("plaza-client").Pose} pose @param {Viewpoint | undefined} offered
   * @param {boolean} isWalking @param {number} seconds */
  update(park, pose, offered, isWalking, seconds) {
    this.#height = damp(this.#height, pose.position.y, 8, seconds);
    const feet = new THREE.Vector3().copy(pose.position).setY(this.#height);
    const { eye, target } = this.#follow(park, feet, seconds);
    this.#ease(offered, seconds);
    if (this.#viewpoint && this.#blend > 0) {
      const framed = this.#frame(this.#viewpoint, feet);
      const share = smoothstep(this.#blend, 0, 1);
      eye.lerp(framed.eye, share).y += 2 * Math.sin(share * Math.PI); // Over the visitor's head, and not through it.
      target.lerp(framed.target, share);
      // Directions keep their meaning until the visitor lets go, or a doorway would turn them back.
      if (this.isAtViewpoint && !isWalking) this.yaw = Math.atan2(target.x - eye.x, target.z - eye.z);
    }
    this.lens.position.copy(eye);
    this.lens.lookAt(target);
    this.lens.updateMatrixWorld();
  }

  /** @param {Viewpoint | undefined} offered @param {number} seconds */
  #ease(offered, seconds) {
    if (offered?.venue !== this.#declined) this.#declined = undefined;
    if (this.#blend === 0 || offered?.venue === this.#viewpoint?.venue) this.#viewpoint = offered;
    const isWanted = offered && offered === this.#viewpoint && this.#declined === undefined && !this.mirror;
    this.#lingered = isWanted ? this.#lingered + seconds : 0;
    this.#blend = clamp(this.#blend + (this.#lingered > LINGER_SECONDS ? seconds : -seconds) / EASE_SECONDS, 0, 1);
  }

  /** @param {Park} park @param {THREE.Vector3} feet  @param {number} seconds */
  #follow(park, feet, seconds) {
    const mirrored = (this.#mirrored = damp(this.#mirrored, Number(this.mirror), 5, seconds));
    const back = new THREE.Vector3().setFromSphericalCoords(1, Math.PI / 2 - this.#pitch, this.yaw + Math.PI);
    const target = feet.clone().setY(feet.y + 1.65);
    const wanted = THREE.MathUtils.lerp(this.#distance, 3.6, mirrored);
    const clear = park.cast(target, back.clone().multiplyScalar(wanted), 0.25)?.distance ?? wanted;
    this.#clearDistance = Math.min(damp(this.#clearDistance, clear, 4, seconds), clear);
    const eye = target.clone().addScaledVector(back, Math.max(this.#clearDistance, 0.5));
    return {
      eye: eye.setY(Math.max(eye.y, feet.y + 0.4)),
      target: target.setY(target.y - 0.33 * this.#clearDistance * mirrored),
    };
  }

  /** The viewpoint, moved back or aside as far as keeps the visitor in the picture.
   * @param {Viewpoint} viewpoint @param {THREE.Vector3} feet */
  #frame(viewpoint, feet) {
    const [eye, target] = [new THREE.Vector3().copy(viewpoint.eye), new THREE.Vector3().copy(viewpoint.lookAt)];
    const forward = target.clone().sub(eye).setY(0).normalize();
    const right = new THREE.Vector3(-forward.z, 0, forward.x);
    const way = feet.clone().sub(eye);
    const halfAngle = THREE.MathUtils.degToRad(this.lens.fov / 2);
    const beyond = target.clone().sub(feet).dot(forward);
    let depth = Math.max(way.dot(forward), LEAST_DEPTH);
    // Moving back also raises the line of sight, so the depth is found in steps.
    for (let step = 0; step < 6; step++) {
      const lowest = Math.atan2(eye.y - target.y, depth + beyond) + 0.55 * halfAngle;
      depth = Math.max(depth, -way.y / Math.tan(clamp(lowest, 0.2, 1.5)));
    }
    const halfWidth = 0.7 * depth * Math.tan(halfAngle) * this.lens.aspect;
    const aside = right.clone().multiplyScalar(way.dot(right) - clamp(way.dot(right), -halfWidth, halfWidth));
    return { eye: eye.add(aside).addScaledVector(forward, way.dot(forward) - depth), target: target.add(aside) };
  }
}
