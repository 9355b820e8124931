// A park says only what is solid. This guesses from a box's proportions what it stands for, and dresses it up.
// Each function works in the box's frame, whose origin is the middle of its bottom.
import * as THREE from "three";

import { cycle } from "../random.js";
import { beamMaterial, screenMaterial } from "./materials.js";

/** @typedef {import("./site.js").Site} Site */
/** @typedef {import("./builder.js").Triple} Triple */
/** @typedef {(site: Site, size: Triple) => void} Decor */

const WOOD = "#8a5a3a";
const DARK_WOOD = "#45291f";
const VERMILION = "#e0442a";
const GOODS = ["#ff6b6b", "#ffd166", "#6ee7b7", "#7cc4ff", "#f9a8d4", "#fff4e0"];

/** A striped slope from a top edge to a bottom edge, both along X, with a scalloped hem.
 * @param {Site} site @param {import("./builder.js").Builder} builder
 * @param {Triple} top Half its length, its height and its Z. @param {Triple} bottom Likewise. */
export function awning(site, builder, [topX, topY, topZ], [x, y, z]) {
  const stripes = 2 * Math.min(Math.ceil(x / 0.7), 8) + 1;
  for (let i = 0; i < stripes; i++) {
    const [a, b] = [(2 * i) / stripes - 1, (2 * i + 2) / stripes - 1];
    const paint = i % 2 ? site.canvas : site.cloth;
    // prettier-ignore
    builder.sheet(paint, [[a * x, y, z], [b * x, y, z], [b * topX, topY, topZ], [a * topX, topY, topZ]], 0.22);
    // prettier-ignore
    builder.sheet(paint, [[b * x, y, z], [a * x, y, z], [a * x, y - 0.2, z], [((a + b) / 2) * x, y - 0.36, z], [b * x, y - 0.2, z]], 0.4);
  }
}

/** @type {Decor} */
function tree(site, [width, height]) {
  const { body, random } = site;
  body.put("drum", DARK_WOOD, [0, height / 2, 0], [width * 1.1, height, width * 1.1]);
  for (let i = 0; i < 22; i++) {
    const [bearing, reach] = [i * 2.4, 3.4 * Math.sqrt(i / 22)];
    /** @type {Triple} */
    const at = [reach * Math.sin(bearing), height + 1.8 - reach * 0.7 + random(), reach * Math.cos(bearing)];
    const paint = cycle(["#f7a1c4", "#ee82b0", "#ffc2d8"], i);
    body.put("clump", paint, at, 2.2 + 1.2 * random(), { glow: 0.22, turn: [i, i * 2, 0] });
    if (i < 16) continue;
    body.span(DARK_WOOD, [0, height * 0.6, 0], at, 0.25);
    body.lantern(cycle(site.lights, i), [at[0], at[1] - 2, at[2]]);
  }
  body.pool("#ff9ab8", [0, 0, 0], 9, 0.3);
  site.hook([0, height, 0], true);
}

/** @type {Decor} */
function stall(site, [width, height, depth]) {
  const { body, random } = site;
  const [half, front] = [width / 2, depth / 2];
  body.put("box", WOOD, [0, height / 2, 0], [width, height, depth]);
  body.put("box", "#ffb45e", [0, height * 0.6, front], [width - 0.6, height * 0.55, 0.04], { glow: 0.7 });
  for (const y of [height * 0.42, height * 0.62]) {
    body.put("box", DARK_WOOD, [0, y, front + 0.08], [width - 0.5, 0.06, 0.2]);
    for (let x = 0.7 - half; x < half - 0.5; x += 0.5) {
      const paint = cycle(GOODS, Math.floor(random() * 6));
      body.put(random() < 0.5 ? "bead" : "box", paint, [x, y + 0.18, front + 0.1], [0.28, 0.3, 0.16], { glow: 0.2 });
    }
  }
  const eave = front + 1.7;
  awning(site, body, [half + 0.3, height + 1.2, 0], [half + 0.3, height, eave]);
  awning(site, body, [half + 0.3, height + 1.2, 0], [half + 0.3, height, -front - 0.3]);
  for (const x of [-half, half]) {
    // prettier-ignore
    body.sheet(site.cloth, [[x, height, -front], [x, height, eave], [x, height + 1.15, 0]], 0.15);
    body.span(DARK_WOOD, [x, height, eave], [x, height + 4, eave], 0.1);
    site.hook([x, height + 4, eave]);
  }
  for (let i = 0; i < 4; i++) body.lantern(cycle(site.lights, i), [half * (i / 1.5 - 1), height - 0.62, eave]);
  body.pool(site.shine, [0, 0, eave + 1], half + 4, 0.34);
  site.offerSignboard([0, height + 0.75, eave], Math.min(width * 0.75, 4.5), 3);
}

/** A bench, a counter, a step or a stage. @type {Decor} */
function deck(site, [width, height, depth]) {
  const top = Math.min(0.1, height / 2);
  const isPlain = height < 0.6 || depth > 3;
  site.body.put("box", isPlain ? DARK_WOOD : site.cloth, [0, (height - top) / 2, 0], [width, height - top, depth]);
  site.body.put("box", "#b98552", [0, height - top / 2, 0], [width + 0.08, top, depth + 0.08]);
  if (height < 0.6 || depth < 0.5) return;
  const edge = depth / 2 + 0.15;
  site.body.bulbs(site.lights, [-width / 2, height - 0.2, edge], [width / 2, height - 0.2, edge]);
  if (depth > 3) site.body.pool(site.shine, [0, 0, 0], Math.max(width, depth) * 0.7, 0.3);
  else if (!site.venue) site.body.lantern(site.lights[1], [0, height + 0.25, 0], 0.35);
}

/** @type {Decor} */
function wall(site, [width, height, depth]) {
  const { body, cover, venue } = site;
  const inVenue = body.place([0, 0, 0]).applyMatrix4(venue?.clone().invert() ?? new THREE.Matrix4());
  const builder = venue && inVenue.z > 1 ? cover : body;
  const alongX = width > depth;
  const length = Math.max(width, depth);
  const panels = Math.min(2 * Math.ceil(length / 2.4) + 1, 41);
  for (let i = 0; i < panels; i++) {
    const [along, panel] = [((i + 0.5) / panels - 0.5) * length, length / panels];
    /** @type {[Triple, Triple]} */
    // prettier-ignore
    const [at, size] = alongX ? [[along, height / 2, 0], [panel, height, depth]] : [[0, height / 2, along], [width, height, panel]];
    builder.put("box", i % 2 ? site.canvas : site.cloth, at, size, { glow: 0.12 });
  }
  builder.put("box", DARK_WOOD, [0, 0.25, 0], [width + 0.06, 0.5, depth + 0.06]);
  for (const side of [-1, 1]) {
    const [x, y, z] = alongX
      ? [width / 2, height - 0.4, side * (depth / 2 + 0.2)]
      : [side * (width / 2 + 0.2), height - 0.4, depth / 2];
    builder.bulbs(site.lights, alongX ? [-x, y, z] : [x, y, -z], [x, y, z], 1.2);
  }
  if (builder !== cover) return;
  cover.lantern(site.lights[0], [0, Math.min(height - 0.8, 2.8), depth / 2 + 0.4], 0.65);
  body.pool(site.shine, [0, 0, 2], 7, 0.3);
}

/** @type {Decor} */
function roof(site, [width, height, depth]) {
  const { cover, body } = site;
  const frame = body.frame;
  const peak = height + Math.min(width, depth) * 0.3;
  cover.put("box", DARK_WOOD, [0, height / 2, 0], [width, height, depth]);
  for (let side = 0; side < 4; side++) {
    const [x, z] = (side % 2 ? [depth, width] : [width, depth]).map((length) => length / 2 + 0.5);
    site.workIn(frame.clone().multiply(new THREE.Matrix4().makeRotationY((side * Math.PI) / 2)));
    awning(site, cover, [0.01, peak, 0], [x, height, z]);
    cover.bulbs(site.lights, [-x, height, z + 0.15], [x, height, z + 0.15], 0.8);
    cover.bulbs(site.lights, [x, height + 0.2, z], [0, peak + 0.2, 0], 0.8);
    body.lantern(cycle(site.lights, side), [x * 0.5, -0.6, z * 0.5], 0.55);
    site.hook([x, height, z]);
  }
  site.workIn(frame);
  cover.lantern(site.lights[1], [0, peak + 0.4, 0], 0.8);
  body.pool(site.shine, [0, 0, 0], Math.max(width, depth) * 0.75, 0.5);
  site.offerSignboard([0, height + 0.6, depth / 2 + 0.75], Math.min(width * 0.55, 8), 3);
}

/** The back of a stage, with searchlights. @type {Decor} */
function screen(site, [width, height, depth]) {
  site.body.put("box", "#1a1428", [0, height / 2, 0], [width, height, depth]);
  const picture = new THREE.Mesh(new THREE.PlaneGeometry(width - 1, height - 2.4), screenMaterial);
  picture.position.set(0, height / 2 + 0.7, depth / 2 + 0.08);
  site.mount(picture);
  const count = Math.min(Math.round(width / 6), 6);
  for (let i = 0; i < count; i++) {
    const x = ((i + 0.5) / count - 0.5) * width;
    const beam = new THREE.Mesh(
      new THREE.CylinderGeometry(2.2, 0.15, 40, 10, 1, true).translate(0, 20, 0),
      beamMaterial,
    );
    beam.position.set(x, height, -depth);
    site.mount(beam);
    site.motions.push((time) => beam.rotation.set(0, 0, 0.45 * Math.sin(time * 0.6 + i * 1.3) - x / width));
    site.body.halo("#ffffff", [x, height + 0.2, depth], 3);
    site.body.pool(cycle(["#ff5ac8", "#5ab8ff"], i), [x * 1.2, 0, width * 0.6], width * 0.5, 0.6);
  }
  site.offerSignboard([0, height + 1, depth / 2 + 0.1], Math.min(width * 0.55, 10), 4);
}

/** @type {Decor} */
function pillar(site, [width, height, depth]) {
  site.body.put("box", VERMILION, [0, height / 2, 0], [width, height, depth], { glow: 0.1 });
  site.body.put("box", "#221820", [0, 0.4, 0], [width + 0.1, 0.8, depth + 0.1]);
  site.body.put("box", "#221820", [0, height, 0], [width + 0.3, 0.3, depth + 0.3]);
  for (const side of [-1, 1]) site.body.lantern("#ffd98a", [0, height * 0.55, side * (depth / 2 + 0.5)], 0.9);
  site.body.pool(site.shine, [0, 0, 0], 10, 0.3);
  site.hook([0, height, 0]);
}

/** The top of a gate. @type {Decor} */
function lintel(site, [width, height, depth]) {
  const { body } = site;
  body.put("box", VERMILION, [0, height / 2, 0], [width + 2, height, depth], { glow: 0.2 });
  body.put("box", "#221820", [0, height + 0.2, 0], [width + 2, 0.5, depth + 0.6]);
  for (const side of [-1, 1]) {
    const x = side * (width / 2 + 1.8);
    body.put("box", "#221820", [x, height + 0.45, 0], [2, 0.5, depth + 0.6], { turn: [0, 0, side * 0.26] });
  }
  for (let i = 0; i < 7; i++) body.lantern(cycle(site.lights, i), [(i - 3) * width * 0.1, -0.55, 0], 0.7);
  site.offerSignboard([0, height / 2, depth / 2 + 0.1], Math.min(width * 0.4, 6), 4);
}

/** @type {Decor} */
function block(site, [width, height, depth]) {
  const [x, z] = [width / 2 + 0.15, depth / 2 + 0.15];
  site.body.put("box", site.cloth, [0, height / 2, 0], [width, height, depth]);
  site.body.put("box", site.canvas, [0, height * 0.8, 0], [width + 0.05, height * 0.12, depth + 0.05], { glow: 0.4 });
  for (const side of [-z, z]) site.body.bulbs(site.lights, [-x, height, side], [x, height, side]);
  site.body.pool(site.shine, [0, 0, 0], Math.max(width, depth) + 3, 0.2);
}

/** @param {Site} site @param {Triple} size @param {number} clearance Between the ground and its bottom. */
export function decorFor(site, [width, height, depth], clearance) {
  const [thin, long] = [Math.min(width, depth), Math.max(width, depth)];
  if (clearance > 2 && height <= 0.5 && thin > 3 && site.venue) return roof;
  if (clearance > 2 && width > 4 * depth && height > 0.5 && height < 2) return lintel;
  if (height < 2) return deck;
  if (long <= 1.2 && height >= 4 && !site.venue) return tree;
  if (depth <= 0.6 && width > 8 && height >= 8 && site.venue) return screen;
  if (thin <= 0.6) return wall;
  if (height > 2 * long) return pillar;
  if (site.venue && height > 2.6 && height < 4 && width >= 4 && depth < 4) return stall;
  return block;
}
