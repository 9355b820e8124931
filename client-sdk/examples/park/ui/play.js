// The two buttons for playing with bodies, and their keys: one picks up or gets in, and the other kicks or throws.
import { PlazaError } from "plaza-client";

import { byId, setText } from "./dom.js";
import { sentence, toast } from "./toasts.js";

/** @typedef {{ label: string, perform: () => void } | undefined} Deed */

/** Speeds along the ground and upward, in m/s. A run adds to the first. */
const KICK = { ahead: 8, up: 2.5 };
const THROW = { ahead: 11, up: 2.5 };
const RUN_SHARE = 1.1;

export class PlayButtons {
  /** @type {Record<"use" | "strike", Deed>} */
  #deeds = { use: undefined, strike: undefined };
  #session;
  #controls;

  /** @param {import("../session.js").Session} session @param {import("../controls.js").Controls} controls */
  constructor(session, controls) {
    this.#session = session;
    this.#controls = controls;
    for (const [name, code] of /** @type {const} */ ([
      ["use", "KeyE"],
      ["strike", "KeyF"],
    ])) {
      // A second finger makes no click, and the first is on the stick.
      byId(name).addEventListener("pointerdown", () => this.#perform(name));
      byId(name).addEventListener("click", ({ detail }) => detail === 0 && this.#perform(name));
      controls.onKey(code, () => this.#perform(name));
    }
  }

  /** @param {"use" | "strike"} name */
  #perform(name) {
    try {
      this.#deeds[name]?.perform();
    } catch (error) {
      if (!(error instanceof PlazaError)) throw error;
      toast(sentence(error.message), "bad");
    }
  }

  /** The way that the camera looks. @param {{ ahead: number, up: number }} speeds */
  #aim({ ahead, up }) {
    const { aim, speed } = this.#controls;
    const level = ahead + RUN_SHARE * speed;
    return { x: level * Math.sin(aim), y: up, z: level * Math.cos(aim) };
  }

  /** @returns {Record<"use" | "strike", Deed>} */
  #choose() {
    const { client, info } = this.#session;
    const { play } = client;
    const stance = info.state === "inside" ? play.stance(info.avatar) : null;
    if (stance?.kind === "seated")
      return { use: { label: "Get out", perform: () => play.leaveSeat() }, strike: undefined };
    if (stance?.kind !== "onFoot") return { use: undefined, strike: undefined };
    if (stance.held) {
      return {
        use: { label: "Drop", perform: () => play.throw() },
        strike: { label: "Throw", perform: () => play.throw(this.#aim(THROW)) },
      };
    }
    const [seat, load, ball] = [play.bodyInReach("board"), play.bodyInReach("carry"), play.bodyInReach("kick")];
    const carry = load ? { label: "Pick up", perform: () => play.grab(load) } : undefined;
    const kick = { label: "Kick", perform: () => play.kick(ball, this.#aim(KICK)) };
    return {
      use: seat ? { label: "Get in", perform: () => play.board(seat) } : carry,
      strike: ball ? kick : undefined,
    };
  }

  update() {
    this.#deeds = this.#choose();
    for (const [name, deed] of Object.entries(this.#deeds)) {
      byId(name).hidden = !deed;
      setText(byId(name), deed?.label ?? "");
    }
  }
}
