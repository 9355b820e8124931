// The ground with its paths, the light that falls on it, and the woods beyond the boundary.
import * as THREE from "three";

import { cycle, seeded } from "../random.js";
import { Builder } from "./builder.js";
import { LIGHTING_GLSL, uniforms } from "./materials.js";

const MAP_PIXELS = 512;
const MARGIN = 12;

/** A picture of the park from above, which is drawn on in metres. */
class GroundMap {
  /** @param {THREE.Box3} area */
  constructor(area) {
    const canvas = Object.assign(document.createElement("canvas"), { width: MAP_PIXELS, height: MAP_PIXELS });
    this.area = area;
    this.pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d", { willReadFrequently: true }));
    this.texture = new THREE.CanvasTexture(canvas);
    Object.assign(this.texture, { flipY: false, generateMipmaps: false, minFilter: THREE.LinearFilter });
  }

  /** Clears it, for drawing anew. */
  begin() {
    const { pen, area } = this;
    pen.reset();
    pen.fillRect(0, 0, MAP_PIXELS, MAP_PIXELS);
    pen.scale(MAP_PIXELS / (area.max.x - area.min.x), MAP_PIXELS / (area.max.z - area.min.z));
    pen.translate(-area.min.x, -area.min.z);
    this.texture.needsUpdate = true;
    return pen;
  }
}

/** Joins the places by the shortest network of paths. @param {GroundMap} map @param {THREE.Vector3[]} places */
function pave(map, places) {
  const pen = map.begin();
  Object.assign(pen, { strokeStyle: "#fff", fillStyle: "#fff", lineWidth: 6, lineCap: "round" });
  const apart = places.map((place) => ({ place, nearest: places[0] }));
  const gap = (/** @type {(typeof apart)[0]} */ { place, nearest }) => place.distanceToSquared(nearest);
  while (apart.length) {
    const next = apart.reduce((best, other) => (gap(other) < gap(best) ? other : best));
    const { place, nearest } = apart.splice(apart.indexOf(next), 1)[0];
    pen.stroke(new Path2D(`M${place.x} ${place.z}L${nearest.x} ${nearest.z}`));
    pen.beginPath();
    pen.arc(place.x, place.z, 9.5, 0, 2 * Math.PI);
    pen.fill();
    for (const other of apart) if (other.place.distanceToSquared(place) < gap(other)) other.nearest = place;
  }
}

/** @param {THREE.Texture} paths */
const groundMaterial = (paths) =>
  new THREE.ShaderMaterial({
    uniforms: { ...uniforms, paths: { value: paths } },
    vertexShader: /* glsl */ `
      varying vec3 place;
      void main() {
        place = (modelMatrix * vec4(position, 1.0)).xyz;
        gl_Position = projectionMatrix * viewMatrix * vec4(place, 1.0);
      }`,
    fragmentShader: /* glsl */ `
      ${LIGHTING_GLSL}
      uniform sampler2D paths;
      varying vec3 place;
      float speckle(vec2 cell) { return fract(dot(fract(cell * vec2(0.317, 0.183)), fract(cell.yx * 0.271) + 3.7) * 17.0); }
      void main() {
        float near = 1.0 - smoothstep(4.0, 45.0, distance(place, cameraPosition));
        vec2 grid = place.xz * vec2(1.4, 2.2);
        grid.x += 0.5 * floor(grid.y);
        vec2 edge = abs(fract(grid) - 0.5);
        float joint = smoothstep(0.44, 0.49, max(edge.x, edge.y));
        vec3 stone = vec3(0.19, 0.17, 0.18) * (1.0 + near * (0.3 * speckle(floor(grid)) - 0.15 - 0.4 * joint));
        vec2 wave = sin(place.xz * 0.45 + 1.7 * sin(place.zx * 0.31));
        float blades = speckle(floor(place.xz * 14.0)) - 0.5;
        vec3 grass = vec3(0.06, 0.14, 0.06) * (1.0 + 0.2 * wave.x * wave.y + 0.25 * blades * near * near);
        vec3 paint = mix(grass, stone, smoothstep(0.4, 0.6, texture2D(paths, onMap(place.xz)).r));
        gl_FragColor = develop(paint * (0.8 * ambient + lamplight(place.xz)), place);
      }`,
  });

/** A fence along the boundary, with trees behind it. @param {THREE.Box3} boundary */
function woods({ min, max }) {
  const random = seeded("woods");
  const corners = [min, new THREE.Vector3(max.x, min.y, min.z), max.clone().setY(min.y), min.clone().setZ(max.z)];
  return corners.map((from, side) => {
    const to = cycle(corners, side + 1);
    const length = from.distanceTo(to);
    const count = Math.min(Math.ceil(length / 5), 100);
    const builder = new Builder();
    builder.frame.makeRotationY((-side * Math.PI) / 2).setPosition(from);
    for (const y of [0.5, 1]) builder.span("#6b4634", [0, y, 0], [length, y, 0], 0.12);
    for (let i = 0; i < count; i++) {
      const x = (i * length) / count;
      builder.put("stick", "#6b4634", [x, 0.7, 0], [0.2, 1.4, 0.2]);
      if (i % 2 === 0) builder.lantern("#ffab4a", [x, 1.65, 0]);
      const [height, z, green] = [8 + 7 * random(), -9 - 10 * random(), cycle(["#1d4a44", "#24523c", "#1a3a48"], i)];
      builder.put("cone", green, [x, height * 0.35, z], [7, height * 0.7, 7]);
      builder.put("cone", green, [x, height * 0.7, z], [4.5, height * 0.6, 4.5]);
    }
    return builder;
  });
}

export class Ground {
  object = new THREE.Group();
  #light;
  #paths;
  #material;
  #fenceLights;

  /** @param {THREE.Box3} boundary @param {THREE.Vector3[]} places That paths lead to. */
  constructor(boundary, places) {
    const area = boundary.clone().expandByScalar(MARGIN);
    const size = area.getSize(new THREE.Vector3());
    const centre = boundary.getCenter(new THREE.Vector3()).setY(boundary.min.y);
    this.#light = new GroundMap(area);
    this.#paths = new GroundMap(area);
    pave(this.#paths, [centre, ...places.slice(0, 500)]);
    uniforms.ground.value = boundary.min.y;
    uniforms.lightMap.value = this.#light.texture;
    uniforms.mapped.value.set(area.min.x, area.min.z, 1 / size.x, 1 / size.z);

    this.#material = groundMaterial(this.#paths.texture);
    const plane = new THREE.PlaneGeometry(size.x + 600, size.z + 600, 16, 16).rotateX(-Math.PI / 2);
    const floor = new THREE.Mesh(plane, this.#material);
    floor.position.copy(centre).y -= 0.01; // A park may have a floor of its own at this very height.
    floor.renderOrder = 1;
    const sides = woods(boundary);
    this.#fenceLights = sides.flatMap((side) => side.pools);
    this.object.add(floor, ...sides.map((side) => side.build()));
    this.illuminate([]);
  }

  /** @param {import("./builder.js").Pool[]} pools */
  illuminate(pools) {
    const pen = this.#light.begin();
    pen.globalCompositeOperation = "lighter";
    for (const { place, color, radius, strength } of [...this.#fenceLights, ...pools]) {
      const gradient = pen.createRadialGradient(place.x, place.z, 0, place.x, place.z, radius);
      for (const share of [0, 0.25, 0.5, 0.75, 1]) {
        const level = 255 * strength * (1 - share * share) ** 2;
        gradient.addColorStop(share, `rgb(${color.r * level} ${color.g * level} ${color.b * level})`);
      }
      pen.fillStyle = gradient;
      pen.fillRect(place.x - radius, place.z - radius, 2 * radius, 2 * radius);
    }
  }

  dispose() {
    for (const held of [this.#light.texture, this.#paths.texture, this.#material]) held.dispose();
  }
}
