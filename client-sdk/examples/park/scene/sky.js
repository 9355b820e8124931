// The evening sky, with hills, a moon and fireworks. It follows the camera, so it is never reached.
import * as THREE from "three";

import { cycle, seeded } from "../random.js";
import { withAttributes } from "./builder.js";
import { haloMaterial, uniforms } from "./materials.js";

const RADIUS = 400;

function dome() {
  const material = new THREE.ShaderMaterial({
    side: THREE.BackSide,
    depthWrite: false,
    vertexShader: /* glsl */ `
      varying vec3 ray;
      void main() {
        ray = position;
        // At the far plane, so that it covers nobody who is further off than its radius.
        gl_Position = (projectionMatrix * modelViewMatrix * vec4(position, 1.0)).xyww;
      }`,
    fragmentShader: /* glsl */ `
      varying vec3 ray;
      void main() {
        vec3 way = normalize(ray);
        float bearing = atan(way.x, way.z), sunward = 0.5 + 0.5 * dot(way.xz, vec2(-0.6, -0.8));
        vec3 low = mix(vec3(0.5, 0.28, 0.52), vec3(1.0, 0.6, 0.36), sunward * sunward);
        vec3 middle = mix(vec3(0.2, 0.17, 0.42), vec3(0.5, 0.24, 0.5), sunward);
        float streaks = sin(way.y * 60.0 + 2.0 * sin(bearing * 4.0)) * sin(bearing * 3.0 + way.y * 21.0);
        vec3 sky = mix(low, middle, smoothstep(0.03, 0.2, way.y + 0.014 * streaks));
        sky = mix(sky, vec3(0.05, 0.06, 0.2), smoothstep(0.1, 0.55, way.y));
        float moon = distance(way, normalize(vec3(0.5, 0.33, -0.8)));
        sky += vec3(1.0, 0.93, 0.75) * (1.0 - smoothstep(0.027, 0.03, moon) + 0.3 * exp(-moon * 14.0));
        float ridge = 0.065 + 0.022 * sin(bearing * 5.0) + 0.012 * sin(bearing * 13.0 + 1.0);
        float foothills = 0.035 + 0.014 * sin(bearing * 7.0 + 2.0) + 0.005 * sin(bearing * 23.0);
        sky = mix(sky, mix(vec3(0.3, 0.22, 0.42), low, 0.25), smoothstep(0.0, 0.002, ridge - way.y));
        sky = mix(sky, vec3(0.3, 0.234, 0.387), smoothstep(0.0, 0.002, foothills - way.y));
        gl_FragColor = vec4(sky, 1.0);
      }`,
  });
  const mesh = new THREE.Mesh(new THREE.SphereGeometry(RADIUS, 16, 8), material);
  mesh.renderOrder = 2; // Last of what is opaque, so that hidden sky costs nothing.
  return mesh;
}

function stars() {
  const random = seeded("stars");
  const count = 500;
  const position = Array.from({ length: count }, () => [
    ...new THREE.Vector3().setFromSphericalCoords(RADIUS * 0.95, Math.acos(0.2 + 0.8 * random()), random() * 6.283),
  ]).flat();
  const width = Array.from({ length: count }, () => 1 + 2 * random() ** 3);
  const geometry = withAttributes({ position, width, color: position.map(() => 0.7 + 0.3 * random()) }, count);
  return new THREE.Points(geometry, haloMaterial);
}

function fireworks() {
  const [shells, sparks, trail] = [14, 90, 4];
  const random = seeded("fireworks");
  /** @type {Record<"position" | "flight" | "color", number[]>} */
  const data = { position: [], flight: [], color: [] };
  for (let shell = 0; shell < shells; shell++) {
    const bearing = shell % 2 ? Math.PI + 1.6 * (random() - 0.5) : shell * 0.45;
    const centre = new THREE.Vector3().setFromCylindricalCoords(250, bearing, 48 + 35 * random());
    const color = new THREE.Color(cycle(["#ffd37a", "#ff8fb8", "#8fe3ff", "#c5a3ff", "#a6ffc2"], shell));
    const size = 18 + 12 * random();
    for (let spark = 0; spark < sparks; spark++) {
      const way = new THREE.Vector3().setFromSphericalCoords(size, Math.acos(1 - (2 * spark) / sparks), spark * 2.4);
      for (let behind = 0; behind < trail; behind++) {
        data.position.push(...centre);
        data.flight.push(...way.clone().multiplyScalar(1 - behind * 0.06), (shell * 0.382) % 1);
        data.color.push(...color.clone().multiplyScalar(1 - behind / trail));
      }
    }
  }
  const material = haloMaterial.clone();
  material.uniforms = uniforms;
  material.vertexShader = /* glsl */ `
    uniform float time, focalLength;
    attribute vec4 flight;
    varying vec3 tint;
    void main() {
      float age = fract(time / 9.0 + flight.w) * 3.0;
      vec3 place = position + flight.xyz * (1.0 - exp(-5.0 * age)) - vec3(0.0, 7.0 * age * age, 0.0);
      tint = sqrt(color.rgb) * (1.0 - smoothstep(0.45, 1.0, age));
      gl_PointSize = max(focalLength * 0.011, 2.5);
      gl_Position = age < 1.0 ? projectionMatrix * modelViewMatrix * vec4(place, 1.0) : vec4(2.0, 2.0, 2.0, 1.0);
    }`;
  return new THREE.Points(withAttributes(data, shells * sparks * trail), material);
}

export const createSky = () => new THREE.Group().add(dome(), stars(), fireworks());
