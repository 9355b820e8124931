// The one sheet that slides over the park, for choosing things.
import { byId } from "./dom.js";

const dialog = /** @type {HTMLDialogElement} */ (byId("panel"));
/** @type {(() => void) | undefined} */
let onClosed;

dialog.addEventListener("cancel", closePanel);
dialog.addEventListener("click", ({ target }) => target === dialog && closePanel());
byId("panel-close").addEventListener("click", closePanel);

/** @param {string} title @param {Node[]} content @param {() => void} [closed] */
export function openPanel(title, content, closed) {
  onClosed = closed;
  byId("panel-title").textContent = title;
  byId("panel-body").replaceChildren(...content);
  dialog.showModal();
}

export function closePanel() {
  onClosed?.();
  onClosed = undefined;
  dialog.close();
}
