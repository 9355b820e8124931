// Keys, the touch stick and dragging, as one wanted velocity or a kart's controls, and a turn of the camera.
import { byId } from "./ui/dom.js";

/** @import { PlazaClient } from "plaza-client" */
/** @typedef {{ right: number, forward: number }} Tilt */

const WALK_SPEED = 3.2;
const RUN_SPEED = 6.2;
const RADIANS_PER_PIXEL = 0.006;
const DEAD_ZONE = 0.12;
/** How far under the surface a swimmer's feet float. */
const DRAUGHT = 1.2;

export class Controls {
  /** The speed that the controls ask for. */
  speed = 0;
  /** @type {Set<string>} */
  #keys = new Set();
  #stick = { right: 0, forward: 0 };
  #jump = false;
  #isJumpTouched = false;
  #steering = 0;
  /** @type {Map<string, () => void>} */
  #shortcuts = new Map();
  /** @type {number | undefined} */
  #facing;
  #camera;

  /** @param {HTMLElement} canvas @param {import("./view/camera.js").FollowCamera} camera */
  constructor(canvas, camera) {
    this.#camera = camera;
    addEventListener("keydown", (event) => {
      const isInPanel = event.target instanceof Element && event.target.closest("dialog, input");
      if (isInPanel || event.ctrlKey || event.metaKey || event.altKey) return;
      this.#keys.add(event.code);
      if (!event.repeat) this.#shortcuts.get(event.code)?.();
      if (event.code === "Space" && !event.repeat && !(event.target instanceof HTMLButtonElement)) this.#jump = true;
    });
    addEventListener("keyup", ({ code }) => this.#keys.delete(code));
    addEventListener("blur", () => this.#keys.clear());
    // After a click the keys go on steering, and Space does not press that button again.
    addEventListener("click", ({ detail }) => {
      if (detail && document.activeElement instanceof HTMLElement) document.activeElement.blur();
    });
    byId("jump").addEventListener("pointerdown", () => (this.#jump = this.#isJumpTouched = true));
    byId("jump").addEventListener("pointerleave", () => (this.#isJumpTouched = false));
    canvas.addEventListener("wheel", ({ deltaY }) => camera.zoom(1.1 ** Math.sign(deltaY)), { passive: true });
    onDrag(
      canvas,
      (now, before) => {
        camera.turn(
          (now.clientX - before.clientX) * RADIANS_PER_PIXEL,
          (now.clientY - before.clientY) * RADIANS_PER_PIXEL,
        );
      },
      1,
    );
    const stick = byId("stick");
    const tilt = (/** @type {number} */ right, /** @type {number} */ forward) => {
      const excess = Math.max(Math.hypot(right, forward), 1);
      this.#stick = { right: right / excess, forward: forward / excess };
      byId("knob").style.translate = `${this.#stick.right * 70}% ${this.#stick.forward * -70}%`;
    };
    onDrag(
      stick,
      ({ clientX, clientY }) => {
        const { x, y, width, height } = stick.getBoundingClientRect();
        tilt((2 * (clientX - x)) / width - 1, 1 - (2 * (clientY - y)) / height);
      },
      0,
    );
    stick.addEventListener("lostpointercapture", () => tilt(0, 0));
  }

  /** The yaw that a kick or a throw takes: the way that the visitor walks, or else the way that they look. */
  get aim() {
    return this.#facing ?? this.#camera.yaw;
  }

  /** @param {string} code @param {() => void} pressed */
  onKey(code, pressed) {
    this.#shortcuts.set(code, pressed);
  }

  get #isJumpHeld() {
    return this.#isJumpTouched || this.#keys.has("Space");
  }

  /** @param {...string} codes */
  #held(...codes) {
    return Number(codes.some((code) => this.#keys.has(code)));
  }

  /** @param {PlazaClient} client @param {number | undefined} waterLevel @param {number} seconds */
  steer(client, waterLevel, seconds) {
    const right = this.#held("KeyD", "ArrowRight") - this.#held("KeyA", "ArrowLeft");
    const forward = this.#held("KeyW", "ArrowUp") - this.#held("KeyS", "ArrowDown");
    const tilt = right || forward ? { right, forward } : this.#stick;
    const stance = client.play.stance(client.info().avatar);
    const isInKart = stance?.kind === "seated" && client.play.bodyInfo(stance.seatOf)?.form === "kart";
    if (isInKart) this.#camera.trail(client.pose().yaw, seconds);
    if (isInKart && stance.seat === 0) this.#drive(client, tilt, seconds);
    else this.#walk(client, tilt, waterLevel, seconds);
    this.#jump = false;
  }

  /** Keys are all or nothing, so the wheel takes a moment to follow them.
   * @param {PlazaClient} client @param {Tilt} tilt @param {number} seconds */
  #drive(client, { right, forward }, seconds) {
    this.#steering += (right - this.#steering) * (1 - Math.exp(-9 * seconds));
    // A thumb that steers cannot also stay at the top of the stick.
    const throttle = forward > -DEAD_ZONE ? Math.min(Math.hypot(forward, forward > 0 ? right : 0), 1) : forward;
    client.play.setControls({ throttle, steer: this.#steering, handbrake: Number(this.#isJumpHeld) });
    this.speed = 0;
    this.#facing = undefined;
  }

  /** The speed upward, for those who climb, swim or fly.
   * @param {PlazaClient} client @param {number} forward @param {number | undefined} waterLevel */
  #rise(client, forward, waterLevel) {
    const { mode, maxSpeed } = client.movement();
    if (mode === "climb") return maxSpeed * forward;
    if (mode !== "swim" && mode !== "fly") return undefined;
    if (this.#isJumpHeld) return maxSpeed;
    if (mode === "fly") return -WALK_SPEED * this.#held("KeyC");
    return waterLevel === undefined ? 0 : 2 * (waterLevel - DRAUGHT - client.pose().position.y);
  }

  /** @param {PlazaClient} client @param {Tilt} tilt @param {number | undefined} waterLevel @param {number} seconds */
  #walk(client, tilt, waterLevel, seconds) {
    const { right, forward } = tilt;
    const byKeys = tilt !== this.#stick;
    const push = Math.hypot(right, forward);
    const keySpeed = this.#held("ShiftLeft", "ShiftRight") ? RUN_SPEED : WALK_SPEED;
    this.speed = byKeys ? keySpeed : push > DEAD_ZONE ? RUN_SPEED * push ** 1.5 : 0;

    const heading = this.#camera.yaw - (this.#camera.mirror ? Math.PI : Math.atan2(right, forward));
    const isSteered = this.speed > 0 || this.#camera.mirror;
    // At rest the pose leads, since platforms and greetings turn it.
    let yaw = this.#facing ?? client.pose().yaw;
    if (isSteered) yaw += Math.atan2(Math.sin(heading - yaw), Math.cos(heading - yaw)) * (1 - Math.exp(-12 * seconds));
    const rise = this.#rise(client, forward, waterLevel);
    const velocity = { x: this.speed * Math.sin(heading), y: rise ?? 0, z: this.speed * Math.cos(heading) };
    const isMoved = isSteered || this.#facing !== undefined || this.#jump || rise !== undefined;
    if (isMoved) client.setInput({ velocity, yaw, jump: this.#jump });
    this.#facing = isSteered ? yaw : undefined;
  }
}

/** Follows one finger or the mouse, once it has moved so many pixels.
 * @param {HTMLElement} element @param {(now: PointerEvent, before: PointerEvent) => void} moved @param {number} pixels */
function onDrag(element, moved, pixels) {
  /** @type {PointerEvent | undefined} */
  let last;
  const follow = (/** @type {PointerEvent} */ event) => {
    if (event.pointerId !== last?.pointerId) return;
    if (Math.hypot(event.clientX - last.clientX, event.clientY - last.clientY) < pixels) return;
    moved(event, last);
    last = event;
  };
  element.addEventListener("pointerdown", (event) => {
    element.setPointerCapture(event.pointerId);
    follow((last = event));
  });
  element.addEventListener("pointermove", follow);
  element.addEventListener("lostpointercapture", () => (last = undefined));
}
