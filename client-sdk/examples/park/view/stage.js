// The renderer, with the sky and the light that everything stands in.
import * as THREE from "three";

import { uniforms } from "../scene/materials.js";
import { createSky } from "../scene/sky.js";
import { Resolution } from "./resolution.js";

const DUSK = new THREE.Color(0.23, 0.21, 0.36);
const AMBIENTS = new Map([
  ["day", new THREE.Color(0.9, 0.85, 0.8)],
  ["neon", new THREE.Color(0.16, 0.07, 0.4)],
]);

function hasGraphicsCard() {
  const probe = document.createElement("canvas").getContext("webgl2", { failIfMajorPerformanceCaveat: true });
  const renderer = probe?.getExtension("WEBGL_debug_renderer_info")?.UNMASKED_RENDERER_WEBGL;
  const isSoftware = !probe || (renderer && /swiftshader|llvmpipe/i.test(probe.getParameter(renderer)));
  probe?.getExtension("WEBGL_lose_context")?.loseContext();
  return !isSoftware;
}

export class Stage {
  #sky = createSky();
  scene = new THREE.Scene().add(this.#sky);
  resolution = new Resolution();
  /** Whether the resolution adapts. Otherwise it is the screen's own. */
  adapts = true;

  /** @param {HTMLCanvasElement} canvas @param {THREE.PerspectiveCamera} lens */
  constructor(canvas, lens) {
    this.canvas = canvas;
    this.lens = lens;
    this.renderer = new THREE.WebGLRenderer({ canvas, antialias: devicePixelRatio < 2 && hasGraphicsCard() });
    uniforms.ambient.value.copy(DUSK);
  }

  /** @param {string} lighting @param {number} time @param {number} seconds Since the last frame. */
  render(lighting, time, seconds) {
    this.resolution.observe(seconds * 1000);
    this.#fit();
    uniforms.time.value = time % 3600; // A phone's shader floats have little precision, so the time wraps.
    uniforms.ambient.value.lerp(AMBIENTS.get(lighting) ?? DUSK, 1 - Math.exp(-2 * seconds));
    this.#sky.position.copy(this.lens.position);
    this.renderer.render(this.scene, this.lens);
  }

  #fit() {
    const { canvas, lens } = this;
    const ratio = Math.min(devicePixelRatio, 2) * (this.adapts ? this.resolution.scale : 1);
    const [width, height] = [innerWidth, innerHeight].map((side) => Math.max(Math.round(side * ratio), 1));
    if (width !== canvas.width || height !== canvas.height) this.renderer.setSize(width, height, false);
    lens.aspect = width / height;
    lens.fov = lens.aspect < 1 ? 70 : 55;
    lens.updateProjectionMatrix();
    uniforms.focalLength.value = (height / 2) * lens.projectionMatrix.elements[5];
  }
}
