// Builds the interface out of nodes. Nothing here parses markup, so other people's words stay text.

/** @param {string} id */
export function byId(id) {
  const element = document.getElementById(id);
  if (!element) throw new Error(`index.html has no #${id}`);
  return element;
}

/** @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag @param {string} className @param {...(Node | string)} children */
export function element(tag, className, ...children) {
  const node = document.createElement(tag);
  if (className) node.className = className;
  node.append(...children);
  return node;
}

/** @param {Node | string} label @param {() => unknown} onClick @param {string} [className] */
export function button(label, onClick, className = "") {
  const node = element("button", className, label);
  node.addEventListener("click", onClick);
  return node;
}

/** Touches the page only if the text differs. @param {HTMLElement} node @param {string} text */
export function setText(node, text) {
  if (node.textContent !== text) node.textContent = text;
}

/** Marks one of some buttons as chosen. @param {HTMLElement[]} buttons @param {number} chosen */
export function markChosen(buttons, chosen) {
  buttons.forEach((node, i) => (node.ariaPressed = String(i === chosen)));
}
