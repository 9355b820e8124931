// Venues that are known by their names. Each function works in the venue's frame.

import { cycle } from "../random.js";
import { Builder } from "./builder.js";

/** @typedef {import("./site.js").Site} Site */
/** @typedef {import("./builder.js").Triple} Triple */

const RAINBOW = ["#ff5f7e", "#ffb347", "#ffe66d", "#6ee7b7", "#5ab8ff", "#c08bff"];

/** @param {Site} site @param {import("three").Vector3} size Of all the venue's solids. */
function wheel(site, size) {
  const [hub, radius, cars] = [size.y * 1.45, size.y * 0.95, 12];
  /** @type {(turn: number, share?: number) => Triple} */
  const rim = (turn, share = 1) => {
    const angle = (turn / cars) * 2 * Math.PI;
    return [share * radius * Math.sin(angle), share * radius * Math.cos(angle), 0];
  };
  const frame = new Builder();
  for (let i = 0; i < cars * 2; i++) {
    for (const share of [0.55, 1]) frame.span("#ffe9d0", rim(i / 2, share), rim(i / 2 + 0.5, share), 0.25, { glow: 1 });
    frame.halo(cycle(RAINBOW, i), rim(i / 2), 3);
    if (i % 2) continue;
    frame.span(cycle(RAINBOW, i / 2), [0, 0, 0], rim(i / 2), 0.22, { glow: 2 });
    frame.bulbs([cycle(RAINBOW, i / 2)], [0, 0, 0.3], rim(i / 2), 1);
  }
  frame.lantern("#ffd98a", [0, 0, 0], 2);
  const turning = frame.build();
  turning.position.set(0, hub, size.z / 2 + 0.5);
  for (const x of [-0.4, 0.4]) site.body.span("#ffe9d0", [x * size.x, size.y, 0], turning.position.toArray(), 0.6);
  const cabins = Array.from({ length: cars }, (_, i) => {
    const cabin = new Builder();
    cabin.put("drum", cycle(RAINBOW, i), [0, -1.3, 0], [1.8, 1.4, 1.8], { glow: 0.8 });
    cabin.put("cone", "#ffe9d0", [0, -0.3, 0], [2.3, 0.7, 2.3], { glow: 0.4 });
    return cabin.build().translateX(rim(i)[0]).translateY(rim(i)[1]);
  });
  site.mount(turning.add(...cabins));
  site.motions.push((time) => {
    turning.rotation.z = time * 0.08;
    for (const cabin of cabins) cabin.rotation.z = -turning.rotation.z;
  });
  site.offerSignboard([0, 3.2, size.z / 2], 6, 5);
}

/** @param {Site} site @param {import("three").Vector3} size */
function carousel(site, size) {
  const [radius, height] = [size.x / 2, size.y];
  /** @type {(turn: number, reach: number, y: number) => Triple} */
  const round = (turn, reach, y) => [
    reach * Math.sin((turn * Math.PI) / 10),
    y,
    reach * Math.cos((turn * Math.PI) / 10),
  ];
  const ride = new Builder();
  ride.put("drum", site.cloth, [0, 0.3, 0], [2 * radius, 0.6, 2 * radius]);
  ride.put("drum", "#ffc978", [0, height / 2, 0], [radius * 0.7, height, radius * 0.7], { glow: 1 });
  for (let i = 0; i < 20; i++) {
    const [from, to] = [round(i, radius + 0.4, height), round(i + 1, radius + 0.4, height)];
    ride.sheet(i % 2 ? site.canvas : site.cloth, [from, to, [0, height + 3, 0]], 0.4);
    ride.lantern(cycle(site.lights, i), from, 0.35);
    if (i % 2) continue;
    const [reach, y, paint] = [radius * 0.8, 1.5 + (i % 4) * 0.2, cycle(["#fff4e0", ...RAINBOW], i / 2)];
    ride.span("#ffd166", round(i, reach, 0), round(i, reach, height), 0.1, { glow: 1 });
    ride.put("ball", paint, round(i, reach, y), [1.5, 0.65, 0.55], { glow: 0.3, turn: [0, (i * Math.PI) / 10, 0] });
    ride.span(paint, round(i + 0.3, reach, y), round(i + 0.45, reach, y + 0.7), 0.35, { glow: 0.3 });
    ride.span(paint, round(i + 0.38, reach, y + 0.7), round(i + 0.7, reach, y + 0.5), 0.28, { glow: 0.3 });
    for (const leg of [-0.3, 0.3])
      ride.span(paint, round(i + leg, reach, y), round(i + leg * 1.6, reach, y - 0.8), 0.15);
  }
  const turning = ride.build();
  site.mount(turning);
  site.motions.push((time) => (turning.rotation.y = time * 0.35));
  site.body.pool(site.shine, [0, 0, 0], radius * 2.4, 0.7);
  site.offerSignboard([0, height + 0.9, radius + 0.6], 4.5, 5);
}

/** @param {Site} site @param {import("three").Vector3} size */
function fountain(site, size) {
  const { body } = site;
  const width = size.x * 0.92;
  body.put("drum", "#a79fb0", [0, 0.39, 0], [width, 0.78, width]);
  body.put("drum", "#2fa8d8", [0, 0.4, 0], [width - 0.8, 0.82, width - 0.8], { glow: 0.8 });
  body.put("drum", "#a79fb0", [0, size.y / 2, 0], [1, size.y, 1]);
  body.put("ball", "#c9c2d2", [0, size.y * 0.6, 0], [2.6, 0.5, 2.6], { glow: 0.2 });
  body.lantern("#9fe6ff", [0, size.y + 0.4, 0], 0.7);
  body.pool("#5ac8ff", [0, 0, 0], width * 1.5, 0.45);
  const jets = new Builder();
  for (let i = 0; i < 360; i++) {
    const [bearing, flown] = [((i % 12) * Math.PI) / 6, i / 360];
    const reach = 0.4 + flown * width * 0.33;
    const y = size.y + 4 * flown - (size.y + 3.2) * flown * flown;
    jets.halo("#8fdcff", [reach * Math.sin(bearing), y, reach * Math.cos(bearing)], 0.3);
  }
  const spray = jets.build();
  site.mount(spray);
  site.motions.push((time) => (spray.rotation.y = time * 0.4));
  site.offerSignboard([0, 0.42, width / 2 + 0.05], 2.4, 5);
}

/** A landmark that is `whole` stands in for the venue's solids. */
const LANDMARKS = [
  { pattern: /ferris wheel/i, build: wheel, whole: false },
  { pattern: /carousel/i, build: carousel, whole: true },
  { pattern: /fountain/i, build: fountain, whole: true },
];

/** @param {string} name */
export const landmarkFor = (name) => LANDMARKS.find(({ pattern }) => pattern.test(name));
