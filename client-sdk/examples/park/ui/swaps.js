// Offering a swap of cards, and answering other people's offers.
import { CARDS, cardFace, isCard } from "./cards.js";
import { button, byId, element, markChosen } from "./dom.js";
import { closePanel, openPanel } from "./panel.js";
import { report, toast } from "./toasts.js";

/** @import { Session } from "../session.js" */

/** @param {string} label @param {typeof CARDS} cards */
function picker(label, cards) {
  const choice = { card: cards[0], node: Object.assign(element("div", "row"), { role: "group", ariaLabel: label }) };
  const buttons = cards.map((card, i) =>
    button(
      cardFace(card),
      () => {
        choice.card = card;
        markChosen(buttons, i);
      },
      "plain",
    ),
  );
  markChosen(buttons, 0);
  choice.node.append(element("h3", "", label), ...buttons);
  return choice;
}

/** @param {Session} session @param {bigint} other @param {string} name */
export function proposeSwap(session, other, name) {
  const { life } = session.client;
  const count = (/** @type {string} */ card) => life.count("item", card);
  const own = CARDS.filter(count).sort((a, b) => count(b) - count(a));
  const theirs = String(life.attributes(other).cards)
    .split(",")
    .filter(isCard)
    .sort((a, b) => count(a) - count(b));
  if (!own.length) return toast("You have no card to give", "bad");
  if (!theirs.length) return toast(`${name} has no card`, "bad");
  const [give, take] = [picker("You give", own), picker("You get", theirs)];
  const offer = () => {
    closePanel();
    toast(`Waiting for ${name} to answer`);
    const fields = { give: give.card, take: take.card };
    report(
      session.ask(() => life.interact(other, "swap", fields)),
      () => `You swapped your ${fields.give} for a ${fields.take}`,
    );
  };
  openPanel(`Swap with ${name}`, [give.node, take.node, button("Offer", offer, "primary")]);
}

/** @param {Session} session */
export function showOffers(session) {
  /** @type {Map<number, HTMLElement>} */
  const shown = new Map();
  session.on(["offer"], ({ number, name, sender, fields: { give, take } }) => {
    const isSwap = name === "swap" && isCard(give) && isCard(take);
    const answer = (/** @type {boolean} */ accept) => {
      node.remove();
      const outcome = isSwap ? `You swapped your ${take} for a ${give}` : "Accepted";
      report(
        session.ask((life) => life.answer(number, accept)),
        () => (accept ? outcome : "Declined"),
      );
    };
    const terms = isSwap ? ` offers a ${give} for your ${take}` : ` offers: ${name}`;
    const node = element(
      "div",
      "glass offer",
      element("p", "", element("bdi", "", sender), terms),
      ...(isSwap ? [cardFace(give)] : []),
      button("Accept", () => answer(true), "primary"),
      button("Decline", () => answer(false)),
    );
    shown.set(number, node);
    byId("offers").append(node);
  });
  session.on(["offerEnded"], ({ number }) => {
    shown.get(number)?.remove();
    shown.delete(number);
  });
}
