// The card of the person whom the operator has picked.

/** @param {string} tag @param {string} text */
const make = (tag, text) => Object.assign(document.createElement(tag), { textContent: text });

/** @param {number} seconds */
const duration = (seconds) => (seconds < 120 ? `${seconds} s` : `${Math.floor(seconds / 60)} min`);

/** @param {HTMLElement} card @param {string} account @param {import("./api.js").Person} [person] */
export function describePerson(card, account, person) {
  const [, name, list] = card.children;
  const facts = Object.entries({
    Account: account,
    ...(person && {
      Address: person.address ?? "between links",
      Position: person.inside ? person.position.map((each) => each.toFixed(1)).join(", ") : "yet to enter",
      Stayed: duration(person.stayed_s),
    }),
    ...(person?.room && { Room: person.room }),
  }).flat();
  card.hidden = false;
  if (list.children.length !== facts.length)
    list.replaceChildren(...facts.map((_, i) => make(i % 2 ? "dd" : "dt", "")));
  // What has not changed is left alone, so that it can be selected and copied.
  [person?.name ?? "Not on this server", ...facts].forEach((text, i) => {
    const holder = i ? list.children[i - 1] : name;
    if (holder.textContent !== text) holder.textContent = text;
  });
}
