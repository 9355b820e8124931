// What goes on beneath the festival: colliders, triggers, the connection, playback and the cost of a frame.
import { Outlines } from "../scene/outlines.js";
import { byId, element, setText } from "./dom.js";

const REFRESH_MS = 250;
/** Rates are taken over this long, since snapshots come in bursts. */
const RATE_MS = 3000;

/** @param {string} id @param {(checked: boolean) => void} changed */
function onToggle(id, changed) {
  const input = /** @type {HTMLInputElement} */ (byId(id));
  input.addEventListener("change", () => changed(input.checked));
}

/** @param {import("plaza-client").Avatar[]} avatars @param {number} now */
function medianDelay(avatars, now) {
  const lags = avatars.map(({ sourceTime }) => Math.max(now - sourceTime, 0)).sort((a, b) => a - b);
  return lags.length ? `${Math.round(lags[lags.length >> 1])} ms` : undefined;
}

export class Overlay {
  #node = byId("overlay");
  #colliders = new Outlines("solid");
  #triggers = new Outlines("zone");
  /** @type {Map<string, HTMLElement>} */
  #figures = new Map();
  /** @type {{ now: number, sent: number, received: number }[]} */
  #samples = [];
  #parts;

  /** @param {{ session: import("../session.js").Session, stage: import("../view/stage.js").Stage,
   *   camera: import("../view/camera.js").FollowCamera, crowd: import("../avatars/crowd.js").Crowd }} parts */
  constructor(parts) {
    this.#parts = parts;
    parts.stage.scene.add(this.#colliders.object, this.#triggers.object);
    byId("show-overlay").addEventListener("click", () => {
      this.#node.hidden = !this.#node.hidden;
      byId("show-overlay").ariaPressed = String(!this.#node.hidden);
    });
    onToggle("colliders", (checked) => (this.#colliders.object.visible = checked));
    onToggle("triggers", (checked) => (this.#triggers.object.visible = checked));
    onToggle("adapt", (checked) => (parts.stage.adapts = checked));
    onToggle("faithful", () => parts.session.client.setPlayback("faithful"));
    onToggle("live", () => parts.session.client.setPlayback("live"));
  }

  /** @param {import("../scene/scenery.js").Scenery} scenery @param {number} now */
  update(scenery, now) {
    this.#colliders.update(scenery.park);
    this.#triggers.update(scenery.park);
    if (this.#node.hidden || now - (this.#samples.at(-1)?.now ?? 0) < REFRESH_MS) return;
    const figures = { ...this.#link(now), ...this.#picture(scenery) };
    for (const [label, value] of Object.entries(figures)) setText(this.#figure(label), value);
  }

  /** @param {string} label */
  #figure(label) {
    let node = this.#figures.get(label);
    if (!node) {
      this.#figures.set(label, (node = element("dd", "")));
      byId("figures").append(element("dt", "", label), node);
    }
    return node;
  }

  /** @param {number} now */
  #link(now) {
    const { client, info } = this.#parts.session;
    const last = { now, sent: info.bytesSent, received: info.bytesReceived };
    this.#samples = [...this.#samples.filter((old) => now - old.now < RATE_MS && old.sent <= last.sent), last];
    const [first] = this.#samples;
    const rate = (/** @type {"sent" | "received"} */ way) =>
      `${((last[way] - first[way]) / (now - first.now || 1)).toFixed(2)} KB/s`;
    const avatars = client.avatars();
    const close = avatars.filter((avatar) => avatar.close);
    return {
      "Round trip": `${info.roundTripMs} ms`,
      Delay: medianDelay(avatars, now) ?? "nobody in view",
      "Close delay": medianDelay(close, now) ?? "nobody close",
      Down: rate("received"),
      Up: rate("sent"),
    };
  }

  /** @param {import("../scene/scenery.js").Scenery} scenery */
  #picture(scenery) {
    const { session, stage, camera, crowd } = this.#parts;
    const { x, y, z } = session.client.pose().position;
    const simulated = crowd.figures.filter(({ person }) => crowd.secondary.detail(person.id) !== "rest").length;
    const outlined = [this.#colliders, this.#triggers].reduce(
      (sum, { object, count }) => sum + (object.visible ? count : 0),
      0,
    );
    return {
      Position: [x, y, z].map((value) => value.toFixed(1)).join(", "),
      Camera: camera.isAtViewpoint ? "at the viewpoint" : "following",
      Animated: `${crowd.figures.length}, ${simulated} with physics`,
      Instanced: `${crowd.seen.length - crowd.figures.length}`,
      "Out of view": `${crowd.people.size - crowd.seen.length}`,
      "Far crowd": `${crowd.far.count} figures`,
      Placeholders: `${scenery.unfinished}`,
      Outlined: `${outlined}`,
      Frame: `${stage.resolution.frameMs.toFixed(0)} ms, ${stage.renderer.info.render.calls} draws`,
      Resolution: `${stage.canvas.width} × ${stage.canvas.height}`,
    };
  }
}
