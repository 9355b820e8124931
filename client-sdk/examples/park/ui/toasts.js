// Short news, which fades by itself.
import { PlazaError } from "plaza-client";

import { byId, element } from "./dom.js";

const MOST = 3;

/** @param {string} text @param {"" | "bad"} [tone] */
export function toast(text, tone = "") {
  const list = byId("toasts");
  const node = element("p", `glass ${tone}`, text);
  node.addEventListener("animationend", () => node.remove());
  list.append(node);
  if (list.children.length > MOST) list.firstChild?.remove();
}

/** Says how a request went. Gives whether it succeeded.
 * @param {Promise<import("plaza-client").Fields>} request
 * @param {(fields: import("plaza-client").Fields) => string} [describe] */
export async function report(request, describe) {
  try {
    const fields = await request;
    if (describe) toast(describe(fields));
    return true;
  } catch (error) {
    if (!(error instanceof PlazaError)) throw error;
    toast(sentence(error.message), "bad");
    return false;
  }
}

/** @param {string} message Makes a sentence of an SDK message, which begins in lower case or with a URL. */
export const sentence = (message) => message.replace(/^(?!wss?:)./, (first) => first.toUpperCase());
