// The mission in 3D. A journal has no heights, so those of buildings and flights are nominal.
import THREE from "./three.js";
import { h } from "./dom.js";
import { robotColour, terrainColour } from "./mission-marks.js";
import { MAX_FIX_GAP_S, whenChanged } from "./mission-tables.js";
import { Scene } from "./scene.js";
import { linear, paint, place, solid } from "./shapes.js";

const [BUILDING_M, FLIGHT_M] = [7, 16];
/** Past these, a site's regions and a team's robots are drawn more simply. */
const [MAX_NAMES, MAX_DISCS, MAX_DETAILED] = [24, 200, 8];
const ROADS = { open: "#98a1ae", "off-road": "#c7b48c", closed: "#e5484d" };

// These cost less than `paint`, which counts where the browser has no graphics card.
const flat = (colour) => new THREE.MeshBasicMaterial({ color: linear(colour) });
const matt = (colour, options) =>
  new THREE.MeshLambertMaterial({ color: linear(colour), ...options });

export class MissionScene {
  scene = new Scene("The mission in 3D");
  el = this.scene.el;
  groups = {};

  constructor({ select }) {
    this.select = select;
    this.scene.floor.visible = false;
    this.scene.onDraw = () =>
      this.thinNames(JSON.stringify(this.scene.orbit), this.groups.nodes, this.scene.canvas.width);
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
    this.scene.orbit.distance *= 0.85;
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
    const plane = new THREE.PlaneGeometry(east - west + margin, north - south + margin);
    const ground = new THREE.Mesh(plane, matt("#8fae8f", { transparent: true, opacity: 0.4 }));
    ground.receiveShadow = true;
    const areas = [...tables.at("area").values()].filter((area) => area.kind !== "geofence");
    const area = ({ kind, name, polygons }) =>
      kind === "building"
        ? this.prism(polygons, BUILDING_M, matt("#e4e0d7"))
        : this.prism(polygons, 0.06 * this.unit, flat(terrainColour(name)));
    this.target = new THREE.Mesh(
      new THREE.TorusGeometry(5 * this.unit, 0.5 * this.unit, 8, 32),
      paint("#e8a317"),
    );
    this.replace("site", [ground, this.target, ...areas.map(area)]);
    this.team = [...tables.at("robot")].map(([name, robot]) =>
      this.robot(name, robot, tables.at("robot").size <= MAX_DETAILED),
    );
    this.replace(
      "team",
      this.team.flatMap(({ body, trail }) => [body, trail]),
    );
    for (const { body, tag } of this.team) this.scene.label(body, tag);
    if (!this.scene.home) this.fit();
  });

  prism(polygons, depth, material) {
    const points = (ring) => ring.map((point) => new THREE.Vector2(...this.local(point)));
    const shape = ([outer, ...holes]) =>
      Object.assign(new THREE.Shape(points(outer)), {
        holes: holes.map((hole) => new THREE.Path(points(hole))),
      });
    const mesh = new THREE.Mesh(
      new THREE.ExtrudeGeometry(polygons.map(shape), { depth, bevelEnabled: false }),
      material,
    );
    mesh.castShadow = material.isMeshLambertMaterial && !material.transparent;
    return mesh;
  }

  /** Return flat strips along some [x, y, toX, toY], with six vertices for each. */
  strips(lines, width, height) {
    const vertices = lines.flatMap(([x, y, toX, toY]) => {
      const share = width / 2 / (Math.hypot(toX - x, toY - y) || 1);
      const [east, north] = [(y - toY) * share, (toX - x) * share];
      const corners = [
        [x - east, y - north],
        [toX - east, toY - north],
        [toX + east, toY + north],
        [x + east, y + north],
      ];
      return [0, 1, 2, 0, 2, 3].flatMap((corner) => this.local(corners[corner], height));
    });
    return new THREE.BufferGeometry().setAttribute(
      "position",
      new THREE.Float32BufferAttribute(vertices, 3),
    );
  }

  drawRoads = whenChanged((roads) => {
    const mesh = ([style, some], index) => {
      const geometry = this.strips(
        some.map((road) => road.slice(1)),
        3 * Math.min(this.unit, 1),
        0.12 + index / 50,
      );
      return new THREE.Mesh(geometry, flat(ROADS[style]));
    };
    this.replace("roads", [...Map.groupBy(roads.values(), (road) => road[0])].map(mesh));
  });

  drawNodes = whenChanged((nodes) => {
    const size = Math.min(this.unit, 1.5);
    const colour = (node) =>
      node.kind === "object"
        ? node.isFound
          ? "#e8a317"
          : "#566074"
        : node.terrain
          ? terrainColour(node.terrain)
          : ROADS.open;
    const present = [...nodes.values()].filter((node) => !node.isGone);
    const ring = ([x, y], radius, sides) =>
      Array.from({ length: sides }, (_, side) => (2 * Math.PI * (side + 0.5)) / sides).map(
        (angle) => [x + radius * Math.cos(angle), y + radius * Math.sin(angle)],
      );
    const mesh = ([tint, some]) => {
      const [{ kind, terrain }] = some;
      if (kind === "object")
        return this.prism(
          some.map(({ at }) => [ring(at, 1.6 * size, 4)]),
          2.2 * size,
          matt(tint),
        );
      const discs =
        some.length > MAX_DISCS
          ? []
          : some.map(({ at }) => [ring(at, (terrain ? 6 : 2.8) * size, 20)]);
      return this.prism(discs, (terrain ? 0.1 : 0.2) * this.unit, flat(tint));
    };
    const places = present.filter((node) => node.kind === "region" && node.label);
    const named =
      places.length > MAX_NAMES ? places.filter((node) => !/\d$/.test(node.label)) : places;
    const anchors = named
      .slice(0, MAX_NAMES)
      .map((node) => place(new THREE.Object3D(), this.local(node.at)));
    this.replace("nodes", [...[...Map.groupBy(present, colour)].map(mesh), ...anchors]);
    anchors.forEach((anchor, index) =>
      this.scene.label(anchor, h("span.scene-place", {}, named[index].label)),
    );
  });

  /** Hide each place's name that would lie over an earlier one. */
  thinNames = whenChanged(() => {
    const names = [...this.el.querySelectorAll(".scene-place")];
    const shown = [];
    for (const [index, box] of names.map((name) => name.getBoundingClientRect()).entries()) {
      const isClear = shown.every(
        (other) =>
          box.left > other.right ||
          other.left > box.right ||
          box.top > other.bottom ||
          other.top > box.bottom,
      );
      names[index].style.visibility = isClear ? "" : "hidden";
      if (isClear) shown.push(box);
    }
  });

  drawKeepOuts = whenChanged((keepOuts, liftable) => {
    const shapes = new Map(
      [...keepOuts, ...liftable].map(({ polygons }) => [JSON.stringify(polygons), polygons]),
    );
    const red = () => matt("#e5484d", { transparent: true, opacity: 0.35, depthWrite: false });
    this.replace(
      "keepOuts",
      [...shapes.values()].map((polygons) =>
        this.prism(polygons, FLIGHT_M * this.unit * 0.6, red()),
      ),
    );
  });

  robot(name, robot, isDetailed) {
    const colour = robotColour(robot);
    const part = (kind, size, pose, tint = colour) => solid({ kind, size, pose, colour: tint });
    const corners = [
      [1, 1],
      [1, -1],
      [-1, 1],
      [-1, -1],
    ];
    const parts = () =>
      robot.flies
        ? [
            part("box", [2.4, 2.4, 1], [0, 0, 0]),
            ...corners.map(([x, y]) => part("cylinder", [2.6, 2.6, 0.25], [1.8 * x, 1.8 * y, 0.5])),
          ]
        : [
            part("box", [4.8, 3, 1.6], [0, 0, 1.6]),
            part("cylinder", [1.2, 1.2, 1], [1.2, 0, 2.8], "#2b303b"),
            ...corners.map(([x, y]) =>
              part("cylinder", [1.8, 1.8, 0.7], [1.5 * x, 1.7 * y, 0.9, Math.PI / 2], "#2b303b"),
            ),
          ];
    const body = new THREE.Group().add(
      ...(isDetailed ? parts() : [new THREE.Mesh(new THREE.BoxGeometry(3, 2, 2), matt(colour))]),
    );
    body.scale.setScalar(this.unit);
    const tag = h(
      "button.tag",
      { style: `background: ${colour}`, title: name, onclick: () => this.select({ robot: name }) },
      `${robot.number}`,
    );
    const trail = new THREE.Mesh(new THREE.BufferGeometry(), flat(colour));
    return {
      name,
      body,
      tag,
      trail,
      height: robot.flies ? FLIGHT_M : 0,
      lift: 0.3 + robot.number / 100,
    };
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
      const line = ([until, x, y], index) => [
        ...(until - fixes[index][0] > MAX_FIX_GAP_S ? [x, y] : fixes[index].slice(1, 3)),
        x,
        y,
      ];
      trail.geometry.dispose();
      trail.geometry = this.strips(
        fixes.slice(1).map(line),
        (height ? 0.6 : 1) * this.unit,
        height + robot.lift,
      );
      robot.count = fixes.length;
    }
    trail.geometry.setDrawRange(0, 6 * (pose.count - 1));
  }
}
