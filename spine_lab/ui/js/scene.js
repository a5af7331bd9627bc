// A lit 3D scene that the user can orbit, pan and zoom. Metres, with z up.
//
//   const scene = new Scene();
//   el.append(scene.el);                          // Give it a height in CSS.
//   const robot = scene.add(solid({kind: "box", size: [1, 0.7, 0.4], colour: "#2f86de"}));
//   scene.label(robot, h("span.tag", {}, "Husky"));
//   scene.frame();                                // Fits the camera, the light and the floor.
//   place(robot, [x, y, 0, 0, 0, yaw]); scene.redraw();
//
// `solid` and `place` are in shapes.js, and any object of three.js can be added.
import THREE from "./three.js";
import { h, oncePerFrame } from "./dom.js";

const FIELD_OF_VIEW = 32;
const UP = new THREE.Vector3(0, 0, 1);

// A browser allows few WebGL contexts, so all scenes draw with one and copy the picture.
let renderer;
function sharedRenderer() {
  if (renderer === undefined) {
    try {
      renderer = new THREE.WebGLRenderer({ antialias: true, alpha: true });
      renderer.outputEncoding = THREE.sRGBEncoding;
      Object.assign(renderer.shadowMap, { enabled: true, autoUpdate: false });
    } catch {
      renderer = null;
    }
  }
  return renderer;
}

/** A grid of unit radius that fades toward its edge, and shows shadows. */
function floor() {
  const points = [];
  for (let line = -10; line <= 10; line++) {
    for (let step = -10; step < 10; step++) points.push([line, step], [line, step + 1]);
    for (let step = -10; step < 10; step++) points.push([step, line], [step + 1, line]);
  }
  const fading = ([x, y]) => [0.25, 0.27, 0.31, 0.4 * Math.max(0, 1 - Math.hypot(x, y) / 10)];
  const attribute = (values, size) => new THREE.Float32BufferAttribute(values, size);
  const grid = new THREE.BufferGeometry()
    .setAttribute(
      "position",
      attribute(
        points.flatMap(([x, y]) => [x / 10, y / 10, 0]),
        3,
      ),
    )
    .setAttribute("color", attribute(points.flatMap(fading), 4));
  const faint = { transparent: true, depthWrite: false };
  const shade = new THREE.ShadowMaterial({ opacity: 0.16, ...faint });
  const shadows = new THREE.Mesh(new THREE.PlaneGeometry(2, 2), shade);
  shadows.receiveShadow = true;
  const ink = new THREE.LineBasicMaterial({ vertexColors: true, ...faint });
  return new THREE.Group().add(new THREE.LineSegments(grid, ink), shadows);
}

export class Scene {
  world = new THREE.Scene();
  content = new THREE.Group();
  camera = new THREE.PerspectiveCamera(FIELD_OF_VIEW);
  /** Where the user looks from. Scenes that are given the same object turn together. */
  orbit = { target: new THREE.Vector3(), distance: 1, azimuth: -0.9, elevation: 0.42 };
  onOrbit = () => {};
  /** Called after each drawing, while the shadows are ready for `photograph`. */
  onDraw = null;
  labels = new Map();
  redraw = oncePerFrame(() => this.draw());

  constructor(description = "3D view") {
    this.sun = new THREE.DirectionalLight(0xffffff, 0.62);
    this.sun.castShadow = true;
    this.sun.shadow.mapSize.set(1024, 1024);
    this.sun.shadow.radius = 2.5;
    const sky = new THREE.HemisphereLight(0xdbe8ff, 0x40382f, 0.42);
    sky.position.copy(UP);
    this.floor = floor();
    this.camera.up.copy(UP);
    this.camera.add(new THREE.PointLight(0xffffff, 0.24));
    this.world.add(this.content, this.floor, sky, this.sun, this.sun.target, this.camera);
    this.canvas = h("canvas", {
      role: "img",
      tabindex: 0,
      "aria-label": description,
      onpointerdown: (event) => this.drag(event),
      oncontextmenu: (event) => (event.preventDefault(), event.stopPropagation()),
      onwheel: (event) => this.zoom(event),
      ondblclick: () => (Object.assign(this.orbit, this.home()), this.moved()),
    });
    const hint = "Drag to turn · Shift-drag to pan · Click, then scroll to zoom";
    const noWebGL = "This browser has WebGL turned off, so it cannot show the 3D view.";
    const note = sharedRenderer() ? h("span.hint", {}, hint) : h("p.empty", {}, noWebGL);
    this.el = h("div.scene", {}, this.canvas, note);
    this.resizing = new ResizeObserver(this.redraw);
    this.resizing.observe(this.el);
  }

  add(object) {
    this.content.add(object);
    return object;
  }

  /** Keep an element over an object. With no element, take its label away. */
  label(object, element) {
    this.labels.get(object)?.remove();
    this.labels.delete(object);
    if (!element) return;
    element.classList.add("pinned");
    this.labels.set(object, this.el.appendChild(element));
  }

  /** Fit the light and the floor to the content, and aim the camera at a box, by default all. */
  frame(box) {
    const all = new THREE.Box3().setFromObject(this.content);
    const { center, radius } = all.getBoundingSphere(new THREE.Sphere());
    this.floor.position.set(center.x, center.y, all.min.z - radius / 1000);
    this.floor.scale.setScalar(2 * radius);
    this.sun.target.position.copy(center);
    this.sun.position.set(0.9, -0.6, 2).multiplyScalar(radius).add(center);
    const reach = 1.2 * radius;
    const bounds = { left: -reach, right: reach, top: reach, bottom: -reach };
    Object.assign(this.sun.shadow.camera, bounds, { near: radius / 10, far: 5 * radius });
    this.sun.shadow.camera.updateProjectionMatrix();
    this.sun.shadow.normalBias = radius / 120;
    const aim = (box ?? all).getBoundingSphere(new THREE.Sphere());
    const { azimuth, elevation } = this.orbit;
    this.home = () => ({
      target: aim.center.clone(),
      distance: 3 * aim.radius,
      azimuth,
      elevation,
    });
    Object.assign(this.orbit, this.home());
    this.redraw();
  }

  /** Return a raycaster from the camera through a pointer event. */
  ray({ clientX, clientY }) {
    const { left, top, width, height } = this.canvas.getBoundingClientRect();
    const point = { x: (2 * (clientX - left)) / width - 1, y: 1 - (2 * (clientY - top)) / height };
    const caster = new THREE.Raycaster();
    caster.setFromCamera(point, this.camera);
    return caster;
  }

  drag(first) {
    const { canvas, orbit, camera } = this;
    const turn = ({ movementX, movementY, shiftKey, buttons }) => {
      if (shiftKey || buttons > 1) {
        const step = new THREE.Vector3(-movementX, movementY, 0).applyQuaternion(camera.quaternion);
        orbit.target.addScaledVector(step, (0.57 * orbit.distance) / canvas.clientHeight);
      } else {
        orbit.azimuth -= movementX / 150;
        orbit.elevation = THREE.MathUtils.clamp(orbit.elevation + movementY / 150, 0.02, 1.55);
      }
      this.moved();
    };
    canvas.setPointerCapture(first.pointerId);
    canvas.onpointermove = turn;
    canvas.onlostpointercapture = () => (canvas.onpointermove = null);
  }

  zoom(event) {
    // Until the view is clicked, the wheel scrolls the notebook.
    if (document.activeElement !== this.canvas && !event.ctrlKey) return;
    event.preventDefault();
    this.orbit.distance *= Math.exp(event.deltaY / 800);
    this.moved();
  }

  moved() {
    this.redraw();
    this.onOrbit();
  }

  draw() {
    const { camera, canvas } = this;
    const { target, distance, azimuth, elevation } = this.orbit;
    const aspect = canvas.clientWidth / canvas.clientHeight;
    if (!aspect) return;
    const level = Math.cos(elevation);
    camera.position.set(level * Math.cos(azimuth), level * Math.sin(azimuth), Math.sin(elevation));
    camera.position.multiplyScalar(distance * Math.max(1, 1.3 / aspect)).add(target);
    camera.lookAt(target);
    Object.assign(camera, { aspect, near: distance / 50, far: distance * 50 });
    this.photograph(camera, canvas);
    for (const [object, element] of this.labels) {
      const { x, y, z } = object.getWorldPosition(new THREE.Vector3()).project(camera);
      element.hidden = Math.max(Math.abs(x), Math.abs(y), z) > 1;
      Object.assign(element.style, { left: `${50 + 50 * x}%`, top: `${50 - 50 * y}%` });
      element.style.setProperty("--along", `${50 + 50 * x}%`); // So that it stays in view.
      element.style.setProperty("--headroom", `${((1 - y) * canvas.clientHeight) / 2}px`);
    }
    this.onDraw?.();
  }

  /** Draw what any camera sees on any canvas. */
  photograph(camera, canvas) {
    const ratio = Math.min(devicePixelRatio, 2);
    const [width, height] = [canvas.clientWidth, canvas.clientHeight].map((n) => (n * ratio) | 0);
    if (!renderer || !width || !height) return;
    const from = renderer.domElement;
    if (from.width < width || from.height < height) {
      renderer.setSize(Math.max(from.width, width), Math.max(from.height, height), false);
    }
    camera.updateProjectionMatrix();
    renderer.shadowMap.needsUpdate = camera === this.camera;
    renderer.setViewport(0, from.height - height, width, height);
    renderer.render(this.world, camera);
    Object.assign(canvas, { width, height }).getContext("2d").drawImage(from, 0, 0);
  }

  /** Free what the graphics card holds for it. */
  dispose() {
    this.resizing.disconnect();
    this.sun.dispose();
    this.world.traverse((object) => (object.geometry?.dispose(), object.material?.dispose()));
  }
}
