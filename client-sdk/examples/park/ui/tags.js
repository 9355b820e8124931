// Names over the heads of performers and the nearest people, and what they say.
import * as THREE from "three";

import { byId, element, setText } from "./dom.js";

const MOST = 6;
const METRES = 14;
const SPEECH_MS = 5000;

export class Tags {
  #tags = Array.from({ length: MOST }, () => {
    const [speech, name] = [element("q", ""), element("bdi", "")];
    return { speech, name, node: byId("tags").appendChild(element("div", "tag", speech, name)) };
  });
  /** @type {Map<bigint, { text: string, until: number }>} */
  #speeches = new Map();
  #session;

  /** @param {import("../session.js").Session} session */
  constructor(session) {
    this.#session = session;
    session.on(["message"], ({ subject, text, time }) =>
      this.#speeches.set(subject, { text, until: time + SPEECH_MS }),
    );
  }

  /** @param {import("../avatars/person.js").Person[]} seen Nearest first. @param {THREE.Camera} camera @param {number} now */
  update(seen, camera, now) {
    for (const [id, { until }] of this.#speeches) if (now > until) this.#speeches.delete(id);
    /** @type {{ person: (typeof seen)[0], x: number, y: number }[]} */
    const shown = [];
    const near = seen.filter(({ performer, distance }) => !performer && distance <= METRES);
    for (const person of [...seen.filter(({ performer }) => performer), ...near]) {
      if (shown.length === MOST) break;
      const spot = new THREE.Vector3(0, 2, 0).applyMatrix4(person.matrix).project(camera);
      const [x, y] = [((1 + spot.x) * innerWidth) / 2, ((1 - spot.y) * innerHeight) / 2];
      const isCovered = shown.some((other) => Math.abs(other.x - x) < 100 && Math.abs(other.y - y) < 18);
      if (person.name && person.id !== this.#session.info.avatar && !isCovered) shown.push({ person, x, y });
    }
    this.#tags.forEach(({ node, name, speech }, i) => {
      node.hidden = i >= shown.length;
      if (node.hidden) return;
      const { person, x, y } = shown[i];
      node.style.translate = `${x}px ${y}px`;
      node.style.opacity = String(person.performer ? 1 : Math.min((METRES - person.distance) / 4, 1));
      node.classList.toggle("performer", person.performer);
      setText(name, person.name);
      setText(speech, this.#speeches.get(person.id)?.text ?? "");
    });
  }
}
