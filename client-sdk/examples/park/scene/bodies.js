// The server's bodies, where the SDK has them in this frame.
import * as THREE from "three";

import { createBodyModel, paintOf, turnWheels } from "./body-models.js";
import { discard } from "./builder.js";
import { Splinters } from "./splinters.js";

export class Bodies {
  #splinters = new Splinters();
  object = new THREE.Group().add(this.#splinters.object);
  /** @type {Map<bigint, { model: THREE.Object3D, info: import("plaza-client").BodyInfo }>} */
  #shown = new Map();
  #play;

  /** @param {import("../session.js").Session} session */
  constructor(session) {
    this.#play = session.client.play;
    session.on(["bodyRemoved"], ({ subject, reason }) => {
      const shown = this.#shown.get(subject);
      if (shown && reason === "broke") this.#splinters.burst(shown.model.position, paintOf(shown.info));
      this.#drop(subject);
    });
    // A body that is sent again may have another model.
    session.on(["bodyAdded"], ({ subject }) => this.#drop(subject));
  }

  /** @param {bigint} id */
  #drop(id) {
    const shown = this.#shown.get(id);
    if (shown) discard(shown.model);
    this.#shown.delete(id);
  }

  /** There is nothing to draw until the park's shapes have arrived. @param {bigint} id */
  #create(id) {
    const [info, triangles] = [this.#play.bodyInfo(id), this.#play.bodyTriangles(id)];
    if (!info || !triangles.length) return undefined;
    const shown = { model: createBodyModel(info, triangles), info };
    this.#shown.set(id, shown);
    this.object.add(shown.model);
    return shown;
  }

  /** @param {number} seconds */
  update(seconds) {
    const gone = new Set(this.#shown.keys());
    for (const body of this.#play.bodies()) {
      const shown = this.#shown.get(body.id) ?? this.#create(body.id);
      if (!shown) continue;
      gone.delete(body.id);
      shown.model.position.copy(body.position);
      shown.model.quaternion.copy(body.rotation);
      if (shown.info.form === "kart") turnWheels(shown.model, body, seconds);
    }
    for (const id of gone) this.#drop(id);
    this.#splinters.update(seconds);
  }
}
