// The festival's lucky cards, and the visitor's hand of them.
import { byId, element } from "./dom.js";
import { report } from "./toasts.js";

/** Each picture is a path in a square of 24. */
const PICTURES = {
  fox: "M3 2l6 5h6l6-5 1 11-10 9-10-9zM7 12l3 2-3 1zM17 12l-3 2 3 1z",
  koi: "M1 12C5 5 13 5 17 11l6-5-2 6 2 6-6-5C13 19 5 19 1 12zM5 11a1 1 0 102 0 1 1 0 10-2 0z",
  crane: "M1 9l4-3 3 9 4-13 4 12 7-8-5 14H7L4 9z",
  lantern: "M9 1h6v3c7 2 7 13 0 15v2h-2v3h-2v-3H9v-2C2 17 2 6 9 4zM6 9v1h12V9zM6 13v1h12v-1z",
  moon: "M14 2a10 10 0 108 14A9 9 0 0114 2z",
};
export const CARDS = /** @type {(keyof PICTURES)[]} */ (Object.keys(PICTURES));

/** @param {unknown} name @returns {name is keyof PICTURES} */
export const isCard = (name) => CARDS.some((card) => card === name);

/** @param {keyof PICTURES} name */
export function cardFace(name) {
  const [svg, path] = ["svg", "path"].map((tag) => document.createElementNS("http://www.w3.org/2000/svg", tag));
  svg.setAttribute("viewBox", "0 0 24 24");
  path.setAttribute("d", PICTURES[name]);
  svg.append(path);
  return element("span", `card ${name}`, svg, element("small", "", name));
}

/** @param {import("../session.js").Session} session */
export function showHand(session) {
  const { life } = session.client;
  session.on(["accountReady", "holdingChanged"], () => {
    const counts = CARDS.map((card) => life.count("item", card));
    const faces = CARDS.map((card, i) => {
      const face = cardFace(card);
      face.dataset.count = String(counts[i]);
      return Object.assign(face, { role: "img", ariaLabel: `${counts[i]} ${card}` });
    });
    byId("hand").replaceChildren(...faces);
    const points = life.count("counter", "points");
    byId("points").textContent = `${points} points`;
    // A park that deals no cards has no use for the festival's part of the page.
    document.body.classList.toggle("cardless", !points && !counts.some(Boolean));
    byId("prize").hidden = counts.includes(0);
  });
  byId("prize").addEventListener("click", () =>
    report(
      session.ask(() => life.request("claim_prize")),
      () => "The festival's crown is yours",
    ),
  );
}
