// What the visitor can do with whoever or whatever is within reach, and the emotes.
import { idKind } from "plaza-client";

import { isChest } from "../scene/props.js";
import { button, byId, element } from "./dom.js";
import { proposeSwap } from "./swaps.js";
import { report } from "./toasts.js";

/** In milliseconds. */
const EMOTES = { wave: 2000, clap: 2000, dance: 6000 };

/** @param {import("../session.js").Session} session */
export function showEmotes(session) {
  for (const [name, durationMs] of Object.entries(EMOTES)) {
    byId("emotes").append(
      button(name, () => report(session.ask((life) => life.act({ name, durationMs, still: true })))),
    );
  }
}

export class Prompt {
  /** @type {bigint | undefined} */
  #person;
  /** @type {bigint | undefined} Whom the visitor has turned to with "Next". */
  #chosen;
  /** What each row shows, so that its buttons are not replaced under a finger. */
  #shown = { chest: "", person: "" };
  /** @type {bigint[]} */
  #people = [];
  #session;

  /** @param {import("../session.js").Session} session */
  constructor(session) {
    this.#session = session;
  }

  update() {
    const { client } = this.#session;
    const reachable = client.life.reachable();
    const chest = reachable.find((id) => {
      const prop = client.life.prop(id);
      return prop && isChest(prop);
    });
    const isEmpty = chest && client.life.attributes(chest).open === true;
    const people = reachable.filter((id) => idKind(id) === "avatar");
    const npcs = new Set(people.length ? client.avatars().flatMap(({ id, npc }) => (npc ? id : [])) : []);
    // The row stays with one person for as long as it can, so that passers-by do not take it over.
    const visitors = [this.#person, ...people].filter((id) => id && !npcs.has(id));
    const person = [this.#chosen, ...visitors, ...people].find((id) => id && people.includes(id));
    this.#person = person;
    this.#people = people;
    const name = (person && client.profile(person)?.name) || "Someone";
    this.#show("chest", `${chest} ${isEmpty}`, () => (chest ? this.#chestRow(chest, Boolean(isEmpty)) : []));
    this.#show("person", `${person} ${name} ${people.length > 1}`, () => (person ? this.#personRow(person, name) : []));
  }

  /** @param {"chest" | "person"} row @param {string} key @param {() => Node[]} create */
  #show(row, key, create) {
    if (this.#shown[row] !== key) byId(`prompt-${row}`).replaceChildren(...create());
    this.#shown[row] = key;
  }

  /** @param {bigint} target @param {string} name @param {Parameters<typeof report>[1]} describe */
  #interaction(target, name, describe) {
    return () =>
      report(
        this.#session.ask((life) => life.interact(target, name)),
        describe,
      );
  }

  #next() {
    const people = this.#people.toSorted();
    this.#chosen = people[(people.findIndex((id) => id === this.#person) + 1) % people.length];
  }

  /** @param {bigint} chest @param {boolean} isEmpty */
  #chestRow(chest, isEmpty) {
    if (isEmpty) return [element("p", "glass", "The chest is empty for now")];
    const open = this.#interaction(chest, "open", (cards) => {
      const found = Object.entries(cards).map(([card, count]) => `${count} ${card}`);
      return `You found ${found.join(" and ")}`;
    });
    return [button("Open the chest", open, "primary")];
  }

  /** @param {bigint} person @param {string} name */
  #personRow(person, name) {
    return [
      element("bdi", "", name),
      button(
        "Greet",
        this.#interaction(person, "greet", () => `You greeted ${name}`),
      ),
      button(
        "Stick a card",
        this.#interaction(person, "stick", ({ card }) => `You stuck a copy of their ${card}`),
      ),
      button("Swap", () => proposeSwap(this.#session, person, name)),
      ...(this.#people.length > 1 ? [button("Next", () => this.#next())] : []),
    ];
  }
}
