// Strings of lanterns and bunting, hung between whatever the park has that is tall.
import { cycle } from "../random.js";
import { Builder } from "./builder.js";

/** @typedef {{ place: import("three").Vector3, owner: object | undefined }} Hook A tree's hook has no owner. */

const MOST_HOOKS = 400;
const LANTERNS = ["#ff5a2e", "#ffb347", "#ff6f91", "#ffd98a"];
const FLAGS = ["#ff6b6b", "#ffd166", "#6ee7b7", "#7cc4ff", "#fff4e0"];

/** @param {Builder} builder @param {Hook} from @param {Hook} to */
function hang(builder, from, to) {
  const length = from.place.distanceTo(to.place);
  const count = Math.ceil(length / 2.2);
  const at = (/** @type {number} */ step, drop = 0) => {
    const share = step / count;
    const place = from.place.clone().lerp(to.place, share);
    return place.setY(place.y - Math.min(length * 0.2, 4.5) * share * (1 - share) - drop).toArray();
  };
  for (let i = 0; i < count; i++) {
    builder.span("#2a1c24", at(i), at(i + 1), 0.03);
    if (i) builder.lantern(cycle(LANTERNS, i), at(i, 0.26), 0.38);
    if (i % 3 === 0) builder.pool("#ffb884", at(i), 13, 0.05);
    for (const flag of [0, 1]) {
      const start = i + 0.24 + flag * 0.32;
      builder.sheet(cycle(FLAGS, i * 2 + flag), [at(start), at(start + 0.2), at(start + 0.1, 0.42)], 0.25);
    }
  }
}

/** Joins each hook to near ones of other venues, and each tree to one across the way as well. @param {Hook[]} all */
export function garlands(all) {
  const hooks = all.slice(0, MOST_HOOKS);
  const builder = new Builder();
  const hung = new Set();
  hooks.forEach((from, i) => {
    const others = hooks
      .map((to, j) => ({ to, key: Math.min(i, j) * MOST_HOOKS + Math.max(i, j), gap: from.place.distanceTo(to.place) }))
      .filter(({ to, gap }) => gap > 12 && (!to.owner || to.owner !== from.owner))
      .sort((a, b) => a.gap - b.gap);
    const near = others.filter(({ gap }) => gap < 26 && (!from.owner || gap > 18)).slice(0, from.owner ? 1 : 2);
    const across = others.filter(({ to, gap }) => !from.owner && !to.owner && gap < 65).slice(-1);
    for (const { to, key } of [...near, ...across]) {
      if (!hung.has(key)) hang(builder, from, to);
      hung.add(key);
    }
  });
  return builder;
}
