// The visitor's name and outfit: as they last were, or random at first.
import { randomOutfit } from "./avatars/wardrobe.js";

const NAMES = ["Maple", "Plum", "Willow", "Clover", "Pebble", "Comet", "Ginger", "Sparrow"];

export class Visitor {
  #saved;
  #chosenName;
  #randomName = `${NAMES[Math.floor(Math.random() * NAMES.length)]} ${Math.ceil(Math.random() * 99)}`;
  #randomOutfit = randomOutfit();

  /** @param {import("./saved.js").Saved} saved @param {string | null} chosenName */
  constructor(saved, chosenName) {
    this.#saved = saved;
    this.#chosenName = chosenName;
  }

  get name() {
    return this.#chosenName || this.#saved.get("name") || this.#randomName;
  }

  get outfit() {
    return this.#randomOutfit.map((item, slot) => this.#saved.get(`outfit.${slot}`) || item);
  }

  /** @param {number} slot @param {string} item */
  wear(slot, item) {
    this.#saved.set(`outfit.${slot}`, item);
  }

  /** Call it once a server has accepted the name. A refused one would spoil every later visit. */
  save() {
    this.#saved.set("name", this.name);
    this.outfit.forEach((item, slot) => this.wear(slot, item));
  }
}
