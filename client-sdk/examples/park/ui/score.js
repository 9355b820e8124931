// What the fairground's rules tell of its games.
import { PARK_ID } from "plaza-client";

import { byId, element } from "./dom.js";
import { toast } from "./toasts.js";

/** @param {import("../session.js").Session} session */
export function showScore(session) {
  const { life } = session.client;
  session.on(["notice"], ({ name, fields }) => name === "news" && toast(String(fields.text)));
  session.on(["accountReady", "attributesChanged"], ({ kind, subject }) => {
    if (kind === "attributesChanged" && subject !== PARK_ID && subject !== session.info.avatar) return;
    const { red = 0, blue = 0, record } = life.attributes(PARK_ID);
    const { laps, smashed } = life.attributes(session.info.avatar);
    const lines = [
      (red || blue) && `Red ${red} : ${blue} Blue`,
      record && `Best lap ${record}`,
      laps && `Your laps: ${laps}`,
      smashed && `Smashed: ${smashed}`,
    ];
    byId("score").replaceChildren(...lines.flatMap((line) => (line ? element("p", "", String(line)) : [])));
  });
}
