// Keys, the touch stick and dragging, as one wanted velocity and a turn of the camera.
import { byId } from "./ui/dom.js";

const WALK_SPEED = 3.2;
const RUN_SPEED = 6.2;
const RADIANS_PER_PIXEL = 0.006;
const DEAD_ZONE = 0.12;

export class Controls {
  /** The speed that the controls ask for. */
  speed = 0;
  /** @type {Set<string>} */
  #keys = new Set();
  #stick = { right: 0, forward: 0 };
  #jump = false;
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
      if (event.code === "Space" && !event.repeat && !(event.target instanceof HTMLButtonElement)) this.#jump = true;
    });
    addEventListener("keyup", ({ code }) => this.#keys.delete(code));
    addEventListener("blur", () => this.#keys.clear());
    // After a click the keys go on steering, and Space does not press that button again.
    addEventListener("click", ({ detail }) => {
      if (detail && document.activeElement instanceof HTMLElement) document.activeElement.blur();
    });
    byId("jump").addEventListener("pointerdown", () => (this.#jump = true));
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

  /** @param {...string} codes */
  #held(...codes) {
    return Number(codes.some((code) => this.#keys.has(code)));
  }

  /** @param {import("plaza-client").PlazaClient} client @param {number} seconds */
  steer(client, seconds) {
    const keyRight = this.#held("KeyD", "ArrowRight") - this.#held("KeyA", "ArrowLeft");
    const keyForward = this.#held("KeyW", "ArrowUp") - this.#held("KeyS", "ArrowDown");
    const byKeys = keyRight !== 0 || keyForward !== 0;
    const { right, forward } = byKeys ? { right: keyRight, forward: keyForward } : this.#stick;
    const push = Math.hypot(right, forward);
    const keySpeed = this.#held("ShiftLeft", "ShiftRight") ? RUN_SPEED : WALK_SPEED;
    this.speed = byKeys ? keySpeed : push > DEAD_ZONE ? RUN_SPEED * push ** 1.5 : 0;

    const heading = this.#camera.yaw - (this.#camera.mirror ? Math.PI : Math.atan2(right, forward));
    const isSteered = this.speed > 0 || this.#camera.mirror;
    // At rest the pose leads, since platforms and greetings turn it.
    let yaw = this.#facing ?? client.pose().yaw;
    if (isSteered) yaw += Math.atan2(Math.sin(heading - yaw), Math.cos(heading - yaw)) * (1 - Math.exp(-12 * seconds));
    const velocity = { x: this.speed * Math.sin(heading), y: 0, z: this.speed * Math.cos(heading) };
    if (isSteered || this.#facing !== undefined || this.#jump) client.setInput({ velocity, yaw, jump: this.#jump });
    this.#facing = isSteered ? yaw : undefined;
    this.#jump = false;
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
