// A venue's name in lights.
import * as THREE from "three";

/** It can be read from both sides. @param {string} name @param {number} width @param {string} color */
export function createSign(name, width, color) {
  const canvas = Object.assign(document.createElement("canvas"), { width: 512, height: 112 });
  const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d", { willReadFrequently: true }));
  Object.assign(pen, { fillStyle: "#26122b", strokeStyle: color, lineWidth: 8 });
  pen.roundRect(5, 5, 502, 102, 26);
  pen.fill();
  pen.stroke();
  Object.assign(pen, { fillStyle: "#fff3d6", font: "bold 56px Georgia, serif", textAlign: "center" });
  pen.fillText(name, 256, 76, 456);
  const map = new THREE.CanvasTexture(canvas);
  map.colorSpace = THREE.SRGBColorSpace;
  const plane = new THREE.PlaneGeometry(width, (width * canvas.height) / canvas.width);
  const front = new THREE.Mesh(plane, new THREE.MeshBasicMaterial({ map, alphaTest: 0.5 }));
  return new THREE.Group().add(front, front.clone().rotateY(Math.PI));
}
