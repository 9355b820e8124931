// What an outfit looks like. Its strings are other people's, so they only ever choose from these lists.
import { cycle, hash } from "../random.js";

export const SLOTS = /** @type {const} */ (["hair", "face", "top", "bottom", "shoes", "extra"]);
export const CHOICES = 12;

const HAIR_STYLES = /** @type {const} */ (["ponytail", "short", "twintails", "bob"]);
export const HAIR = ["#3a2a3a", "#7a4426", "#f08bb0", "#e8c070", "#c2502e", "#262636", "#6fb7e8", "#e6e0f0", "#9a72dc"];
export const SKIN = ["#ffd9bd", "#f0bd94", "#c98d62", "#8d5a3c"];
const EYES = ["#3a2418", "#24508a", "#1f6a4a"];
export const CLOTH = [
  "#e8484f",
  "#3d7fe0",
  "#f6efe2",
  "#f5a623",
  "#2bb39a",
  "#f283b4",
  "#8a63dc",
  "#2c3566",
  "#8fd14f",
];
const EXTRAS = /** @type {const} */ (["none", "mask", "flower", "ears", "lantern", "hat"]);

/** @param {number} slot @param {number} choice */
export const itemPath = (slot, choice) => `outfits/${SLOTS[slot]}/${String(choice).padStart(2, "0")}`;

/** The number that a path ends in. Any other path gets one by its hash. @param {string} item */
export const choiceOf = (item) => Number(/\/(\d{1,4})$/.exec(item)?.[1] ?? hash(item));

export const randomOutfit = () => SLOTS.map((_, slot) => itemPath(slot, Math.floor(Math.random() * CHOICES)));

/** @typedef {ReturnType<typeof lookOf>} Look */

/** @param {readonly string[]} outfit */
export function lookOf(outfit) {
  const [hair, face, top, bottom, shoes, extra] = SLOTS.map((_, slot) => choiceOf(outfit[slot] ?? ""));
  return {
    hairStyle: cycle(HAIR_STYLES, hair),
    hair: cycle(HAIR, hair),
    skin: cycle(SKIN, face),
    eyes: cycle(EYES, face),
    top: cycle(CLOTH, top),
    sash: cycle(CLOTH, top + 3),
    skirt: bottom % 3 !== 2,
    bottom: cycle(CLOTH, bottom + Math.floor(bottom / 9) + 5),
    shoes: cycle(CLOTH, shoes),
    extra: cycle(EXTRAS, extra),
    coat: Boolean(outfit[6]),
    crown: Boolean(outfit[7]),
  };
}

/** A colour that stands for an item in a list. @param {number} slot @param {number} choice */
export function swatchOf(slot, choice) {
  const look = lookOf(SLOTS.map((_, each) => itemPath(each, choice)));
  return [
    { color: look.hair, label: look.hairStyle },
    { color: look.skin, label: "" },
    { color: look.top, label: "" },
    { color: look.bottom, label: look.skirt ? "skirt" : "trousers" },
    { color: look.shoes, label: "" },
    { color: "#5b4a7a", label: look.extra },
  ][slot];
}
