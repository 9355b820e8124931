// Choosing a venue to travel to.
import { button, element } from "./dom.js";
import { closePanel, openPanel } from "./panel.js";
import { report } from "./toasts.js";

/** @param {import("../session.js").Session} session */
export function chooseVenue(session) {
  const { client } = session;
  const choices = (client.park()?.venues() ?? []).flatMap(({ index, name }) => {
    const state = client.life.venueState(index);
    if (!state?.teleport) return [];
    const choice = button(name, () => {
      closePanel();
      report(session.ask((life) => life.travel(index)));
    });
    choice.append(
      element("small", "", state.capacity ? `${state.occupancy} of ${state.capacity}` : `${state.occupancy} there`),
    );
    return [choice];
  });
  openPanel("Travel", [
    choices.length ? element("div", "venues", ...choices) : element("p", "", "There is nowhere to travel to."),
  ]);
}
