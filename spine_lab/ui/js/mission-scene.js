// The mission in 3D. A journal has no heights, so those of buildings and flights are nominal.
import THREE from "./three.js";
import { h } from "./dom.js";
import { robotColour, terrainColour } from "./mission-marks.js";
import { MAX_FIX_GAP_S, whenChanged } from "./mission-tables.js";
import { Scene } from "./scene.js";
import { paint, place, solid } from "./shapes.js";

const [BUILDING_M, FLIGHT_M, MAX_NAMES] = [7, 16, 24];
const ROADS = { open: "#737c8a", "off-road": "#c7b48c", closed: "#e5484d" };

export class MissionScene {
  scene = new Scene("The mission in 3D");
  el = this.scene.el;
  groups = {};

  constructor({ select }) {
    this.select = select;
    this.scene.floor.visible = false;
    this.scene.onDraw = () => this.thinNames(JSON.stringify(this.scene.orbit), this.groups.nodes, this.scene.canvas.width);
    Object.assign(this.scene.orbit, { azimuth: -1.25, elevation: 0.66 });
  }

  show({ tables, time, selection, keepOuts, liftable }) {
    this.start(tables, tables.at("robot").size);
    this.drawRoads(tables.at("road", time), tables);
    this.drawNodes(tables.at("node", time), tables);
    this.drawKeepOuts(keepOuts, liftable, tables);
    for (const robot of this.team) this.moveRobot(robot, tables, time, selection);
    const at = tables.at("task").get(selection.task)?.at;
    this.target.visible = Boolean(at);
    if (at) place(this.target, this.local(at, 0.3));
    this.scene.redraw();
  }

  fit() {
    this.scene.frame();
    this.scene.orbit.distance *= 0.8;
  }

  zoom(factor) {
    this.scene.orbit.distance /= factor;
    this.scene.redraw();
  }

  local = ([x, y], height = 0) => [x - this.centre[0], y - this.centre[1], height * this.unit];

  replace(name, objects) {
    this.groups[name]?.removeFromParent().traverse((object) => {
      this.scene.label(object);
      object.geometry?.dispose();
      object.material?.dispose();
    });
    this.groups[name] = this.scene.add(new THREE.Group());
    for (const object of objects) this.groups[name].add(object);
  }

  start = whenChanged((tables) => {
    const [west, south, east, north] = tables.bounds();
    this.centre = [(west + east) / 2, (south + north) / 2];
    this.unit = Math.max(east - west, north - south, 30) / 130; // Markers grow with the site.
    const margin = 28 * this.unit;
    const size = [east - west + margin, north - south + margin, this.unit];
    const ground = new THREE.Mesh(new THREE.BoxGeometry(...size), paint("#8fae8f", { roughness: 1, transparent: true, opacity: 0.4 }));
    place(ground, [0, 0, -this.unit / 2]).receiveShadow = true;
    const areas = [...tables.at("area").values()].filter((area) => area.kind !== "geofence");
    const area = ({ kind, name, polygons }) =>
      kind === "building" ? this.prism(polygons, BUILDING_M, paint("#e4e0d7")) : this.prism(polygons, 0.06 * this.unit, paint(terrainColour(name)));
    this.target = new THREE.Mesh(new THREE.TorusGeometry(5 * this.unit, 0.5 * this.unit, 8, 32), paint("#e8a317"));
    this.replace("site", [ground, this.target, ...areas.map(area)]);
    this.team = [...tables.at("robot")].map(([name, robot]) => this.robot(name, robot));
    this.replace("team", this.team.flatMap(({ body, trail }) => [body, trail]));
    for (const { body, tag } of this.team) this.scene.label(body, tag);
    if (!this.scene.home) this.fit();
  });

  prism(polygons, depth, material) {
    const points = (ring) => ring.map((point) => new THREE.Vector2(...this.local(point)));
    const shape = ([outer, ...holes]) =>
      Object.assign(new THREE.Shape(points(outer)), { holes: holes.map((hole) => new THREE.Path(points(hole))) });
    const mesh = new THREE.Mesh(new THREE.ExtrudeGeometry(polygons.map(shape), { depth, bevelEnabled: false }), material);
    mesh.castShadow = mesh.receiveShadow = !material.transparent;
    return mesh;
  }

  /** Return flat strips along some [x, y, toX, toY], with six vertices for each. */
  strips(lines, width, height) {
    const vertices = lines.flatMap(([x, y, toX, toY]) => {
      const share = width / 2 / (Math.hypot(toX - x, toY - y) || 1);
      const [east, north] = [(y - toY) * share, (toX - x) * share];
      const corners = [[x - east, y - north], [toX - east, toY - north], [toX + east, toY + north], [x + east, y + north]];
      return [0, 1, 2, 0, 2, 3].flatMap((corner) => this.local(corners[corner], height));
    });
    const geometry = new THREE.BufferGeometry().setAttribute("position", new THREE.Float32BufferAttribute(vertices, 3));
    geometry.computeVertexNormals();
    return geometry;
  }

  drawRoads = whenChanged((roads) => {
    const mesh = ([style, some], index) => {
      const geometry = this.strips(some.map((road) => road.slice(1)), 3 * Math.min(this.unit, 1), 0.12 + index / 50);
      return Object.assign(new THREE.Mesh(geometry, paint(ROADS[style], { roughness: 1 })), { receiveShadow: true });
    };
    this.replace("roads", [...Map.groupBy(roads.values(), (road) => road[0])].map(mesh));
  });

  drawNodes = whenChanged((nodes) => {
    const size = Math.min(this.unit, 1.5);
    const colour = (node) =>
      node.kind === "object" ? (node.isFound ? "#e8a317" : "#566074") : node.terrain ? terrainColour(node.terrain) : ROADS.open;
    const present = [...nodes.values()].filter((node) => !node.isGone);
    const mesh = ([tint, some]) => {
      const [{ kind, terrain }] = some;
      const radius = (terrain ? 6 : 2.8) * size;
      const disc = () => new THREE.CylinderGeometry(radius, radius, 0.4 * this.unit, some.length > 200 ? 6 : 24).rotateX(Math.PI / 2);
      const geometry = kind === "object" ? new THREE.BoxGeometry(2.2 * size, 2.2 * size, 4 * size) : disc();
      const many = new THREE.InstancedMesh(geometry, paint(tint, { roughness: 1 }), some.length);
      some.forEach((node, index) => many.setMatrixAt(index, new THREE.Matrix4().setPosition(...this.local(node.at))));
      return Object.assign(many, { castShadow: kind === "object", receiveShadow: true });
    };
    const places = present.filter((node) => node.kind === "region" && node.label);
    const named = places.length > MAX_NAMES ? places.filter((node) => !/\d$/.test(node.label)) : places;
    const anchors = named.slice(0, MAX_NAMES).map((node) => place(new THREE.Object3D(), this.local(node.at)));
    this.replace("nodes", [...[...Map.groupBy(present, colour)].map(mesh), ...anchors]);
    anchors.forEach((anchor, index) => this.scene.label(anchor, h("span.scene-place", {}, named[index].label)));
  });

  /** Hide each place's name that would lie over an earlier one. */
  thinNames = whenChanged(() => {
    const names = [...this.el.querySelectorAll(".scene-place")];
    const shown = [];
    for (const [index, box] of names.map((name) => name.getBoundingClientRect()).entries()) {
      const isClear = shown.every((other) => box.left > other.right || other.left > box.right || box.top > other.bottom || other.top > box.bottom);
      names[index].style.visibility = isClear ? "" : "hidden";
      if (isClear) shown.push(box);
    }
  });

  drawKeepOuts = whenChanged((keepOuts, liftable) => {
    const shapes = new Map([...keepOuts, ...liftable].map(({ polygons }) => [JSON.stringify(polygons), polygons]));
    const red = () => paint("#e5484d", { transparent: true, opacity: 0.35, depthWrite: false });
    this.replace("keepOuts", [...shapes.values()].map((polygons) => this.prism(polygons, FLIGHT_M * this.unit * 0.6, red())));
  });

  robot(name, robot) {
    const colour = robotColour(robot);
    const part = (kind, size, pose, tint = colour) => solid({ kind, size, pose, colour: tint });
    const corners = [[1, 1], [1, -1], [-1, 1], [-1, -1]];
    const parts = robot.flies
      ? [part("box", [2.4, 2.4, 1], [0, 0, 0]), ...corners.map(([x, y]) => part("cylinder", [2.6, 2.6, 0.25], [1.8 * x, 1.8 * y, 0.5]))]
      : [
          part("box", [4.8, 3, 1.6], [0, 0, 1.6]),
          part("cylinder", [1.2, 1.2, 1], [1.2, 0, 2.8], "#2b303b"),
          ...corners.map(([x, y]) => part("cylinder", [1.8, 1.8, 0.7], [1.5 * x, 1.7 * y, 0.9, Math.PI / 2], "#2b303b")),
        ];
    const body = new THREE.Group().add(...parts);
    body.scale.setScalar(this.unit);
    const tag = h("button.tag", { style: `background: ${colour}`, onclick: () => this.select({ robot: name }) }, name);
    const trail = new THREE.Mesh(new THREE.BufferGeometry(), paint(colour, { roughness: 1 }));
    return { name, body, tag, trail, height: robot.flies ? FLIGHT_M : 0, lift: 0.3 + robot.number / 100 };
  }

  moveRobot(robot, tables, time, selection) {
    const { name, body, tag, trail, height } = robot;
    const pose = tables.pose(name, time);
    body.visible = Boolean(pose);
    tag.style.visibility = pose ? "" : "hidden";
    if (!pose) return;
    place(body, [...this.local(pose.at, height), 0, 0, pose.heading ?? body.rotation.z]);
    tag.ariaPressed = name === selection.robot;
    const fixes = tables.fixes.get(name);
    if ((robot.count ?? 0) < pose.count) {
      const line = ([until, x, y], index) => [...(until - fixes[index][0] > MAX_FIX_GAP_S ? [x, y] : fixes[index].slice(1, 3)), x, y];
      trail.geometry.dispose();
      trail.geometry = this.strips(fixes.slice(1).map(line), (height ? 0.6 : 1) * this.unit, height + robot.lift);
      robot.count = fixes.length;
    }
    trail.geometry.setDrawRange(0, 6 * (pose.count - 1));
  }
}
