// Names over the heads of the nearest people, and what they say.
import * as THREE from "three";

import { byId, element, setText } from "./dom.js";

const MOST = 8;
const METRES = 16;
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
    const named = seen.filter(
      ({ id, name, distance }) => id !== this.#session.info.avatar && name && distance < METRES,
    );
    this.#tags.forEach(({ node, name, speech }, i) => {
      const person = named.at(i);
      node.hidden = !person;
      if (!person) return;
      const { x, y } = new THREE.Vector3(0, 2, 0).add(person.position).project(camera);
      node.style.translate = `${((1 + x) * innerWidth) / 2}px ${((1 - y) * innerHeight) / 2}px`;
      node.style.opacity = String(Math.min((METRES - person.distance) / 4, 1));
      setText(name, person.name);
      setText(speech, this.#speeches.get(person.id)?.text ?? "");
    });
  }
}
