// Choosing an outfit.
import { CHOICES, SLOTS, itemPath, swatchOf } from "../avatars/wardrobe.js";
import { button, element, markChosen } from "./dom.js";
import { openPanel } from "./panel.js";
import { report } from "./toasts.js";

/**
 * @param {import("../session.js").Session} session
 * @param {import("../visitor.js").Visitor} visitor
 * @param {import("../view/camera.js").FollowCamera} camera
 */
export function chooseOutfit(session, visitor, camera) {
  const shelf = element("div", "swatches");
  const showSlot = (/** @type {number} */ slot) => {
    const paths = Array.from({ length: CHOICES }, (_, choice) => itemPath(slot, choice));
    const swatches = paths.map((path, choice) => {
      const { color, label } = swatchOf(slot, choice);
      const swatch = button(label, async () => {
        if (!(await report(session.ask((life) => life.setAttributes({ [`outfit.${slot}`]: path }))))) return;
        visitor.wear(slot, path);
        markChosen(swatches, choice);
      });
      swatch.style.background = color;
      swatch.ariaLabel = `${SLOTS[slot]} ${choice + 1}`;
      return swatch;
    });
    markChosen(tabs, slot);
    markChosen(swatches, paths.indexOf(visitor.outfit[slot]));
    shelf.replaceChildren(...swatches);
  };
  const tabs = SLOTS.map((name, slot) => button(name, () => showSlot(slot)));
  showSlot(0);
  camera.mirror = true;
  openPanel("Outfit", [element("div", "row tabs", ...tabs), shelf], () => (camera.mirror = false));
}
