// What is on the map. Shapes are SVG in metres; names and robots are elements that keep their size.
import { h } from "./dom.js";
import { badge, nodeTitle, robotColour, svg, terrainColour, textWidth } from "./mission-marks.js";
import { MAX_FIX_GAP_S, whenChanged } from "./mission-tables.js";

const MAX_MARKERS = 150;
const ROBOT_PX = 19;

export class MapLayers {
  constructor({ select, onLift }) {
    Object.assign(this, { select, onLift });
    [this.areas, this.roads, this.nodes, this.keepOuts, this.trails] = [0, 1, 2, 3, 4].map(() =>
      svg("g"),
    );
    this.site = svg("g", {}, this.areas, this.roads, this.nodes, this.keepOuts);
    [this.names, this.handles, this.robots] = [0, 1, 2].map(() => h("div.map-layer"));
    this.target = h("span.map-target", { hidden: "" });
    // What moves has its own layers, so that the browser need not paint the site again.
    const moving = svg("svg", { class: "moving" }, this.trails);
    this.elements = [
      svg("svg", {}, this.site),
      moving,
      this.names,
      this.handles,
      this.target,
      this.robots,
    ];
  }

  show({ tables, time, selection, keepOuts, liftable }, view) {
    this.origin ??= [view.x, view.y]; // SVG has too few digits for coordinates such as UTM's.
    const nodes = tables.at("node", time);
    this.place(view);
    this.drawAreas(tables.at("area"));
    this.drawRoads(tables.at("road", time));
    this.drawNodes(nodes, tables.at("area"));
    this.drawNames(nodes, view, tables);
    this.drawKeepOuts(keepOuts, liftable, view);
    this.addRobots(tables, tables.at("robot").size);
    this.moveRobots(tables, time, selection);
    const at = tables.at("task").get(selection.task)?.at;
    this.target.toggleAttribute("hidden", !at);
    if (at) this.target.style.translate = this.translation(this.pixel(at));
  }

  local = ([x, y]) => `${(x - this.origin[0]).toFixed(2)} ${(y - this.origin[1]).toFixed(2)}`;
  outline = (polygons) =>
    polygons
      .flat()
      .map((ring) => `M${ring.map(this.local).join("L")}Z`)
      .join("");
  dots = (nodes) => nodes.map((node) => `M${this.local(node.at)}h.001`).join("");
  translation = ([x, y]) => `${x.toFixed(1)}px ${y.toFixed(1)}px`;

  place = whenChanged(({ x, y, scale, width, height }) => {
    this.pixel = ([east, north]) => [
      width / 2 + (east - x) * scale,
      height / 2 - (north - y) * scale,
    ];
    const transform = `translate(${this.pixel(this.origin)}) scale(${scale} ${-scale})`;
    for (const group of [this.site, this.trails]) group.setAttribute("transform", transform);
    this.site.style.setProperty("--road", `${Math.min(Math.max(3 * scale, 1), 12)}px`);
  });

  drawAreas = whenChanged((areas) => {
    const shape = ({ kind, name, polygons }) =>
      svg(
        "path",
        { class: kind, d: this.outline(polygons), style: `--own: ${terrainColour(name)}` },
        svg("title", {}, name || kind),
      );
    this.areas.replaceChildren(...[...areas.values()].map(shape));
  });

  drawRoads = whenChanged((roads) => {
    const lines = { open: "", "off-road": "", closed: "" };
    for (const [style, x, y, toX, toY] of roads.values()) {
      lines[style] += `M${this.local([x, y])}L${this.local([toX, toY])}`;
    }
    this.roads.replaceChildren(
      ...Object.entries(lines).map(([style, d]) => svg("path", { class: `road ${style}`, d })),
    );
  });

  drawNodes = whenChanged((nodes, areas) => {
    const all = [...nodes.values()];
    const drawn = new Set([...areas.values()].map((area) => area.name));
    const patches = Map.groupBy(
      all.filter((node) => node.terrain && !drawn.has(node.terrain)),
      (node) => node.terrain,
    );
    const patch = ([name, some]) =>
      svg("path", { class: "patch", d: this.dots(some), style: `--own: ${terrainColour(name)}` });
    const dots = (kind) =>
      svg("path", { class: `${kind}s`, d: this.dots(all.filter((node) => node.kind === kind)) });
    this.nodes.replaceChildren(...[...patches].map(patch), dots("region"), dots("object"));
  });

  /** Mark the nodes in sight, and name as many as there is room for: named places first. */
  drawNames = whenChanged((nodes, { width, height }, tables) => {
    const series = Map.groupBy(nodes.values(), ({ label = "" }) => label.replace(/\d+$/, ""));
    const isOneOfMany = new Set(
      [...series.values()].flatMap((some) => (some.length > 3 ? some.slice(1) : [])),
    );
    const rank = (node) =>
      node.isStart
        ? 0
        : node.isFound
          ? 2
          : isOneOfMany.has(node)
            ? 4
            : node.kind === "region"
              ? 1
              : 3;
    const painted = new Set([...tables.at("area").values()].map((area) => area.name));
    const inSight = [...nodes]
      .map(([name, node]) => ({ name, node, at: this.pixel(node.at), rank: rank(node) }))
      .filter(({ at: [x, y] }) => x > 0 && x < width && y > 0 && y < height)
      .sort((one, other) => one.rank - other.rank);
    const isCrowded = inSight.length > MAX_MARKERS;
    const underTools = [
      [0, 0, 176, 34],
      [width - 36, 0, width, 84],
      [width - 80, height - 24, width, height],
    ];
    const labels = [];
    const marks = [
      ...underTools,
      ...(isCrowded ? [] : inSight.map(({ at: [x, y] }) => [x - 2, y - 2, x + 2, y + 2])),
    ];
    this.site.classList.toggle("crowded", isCrowded);
    const claim = (box, gap) =>
      box[0] >= 0 &&
      box[1] >= 0 &&
      box[2] <= width &&
      box[3] <= height &&
      isClear(box, marks, 3) &&
      isClear(box, labels, gap) &&
      labels.push(box);
    const markers = [];
    for (const { name, node, at } of inSight.slice(0, 4 * MAX_MARKERS)) {
      const text =
        node.terrain && node.label && !painted.has(node.terrain)
          ? `${node.label} (${node.terrain})`
          : (node.label ?? "");
      const wide = textWidth(text);
      const sides = [
        [-wide / 2, 8],
        [-wide / 2, -21],
        [8, -7],
        [-wide - 8, -7],
        [4, 7],
        [-wide - 4, -20],
      ];
      if (node.kind === "object") sides.unshift(...sides.splice(2, 2));
      const gap = isCrowded ? 44 : isOneOfMany.has(node) && !node.isFound ? 24 : 3;
      const side =
        text &&
        sides.find(([x, y]) =>
          claim([at[0] + x, at[1] + y, at[0] + x + wide, at[1] + y + 13], gap),
        );
      if (isCrowded && !side && !node.isFound) continue;
      const onclick = () =>
        this.select({
          task: [...tables.at("task")].findLast(([, task]) => `${task.at}` === `${node.at}`)?.[0],
        });
      const style = `translate: ${this.translation(at)}`;
      const label = side && h("span", { style: `translate: ${this.translation(side)}` }, text);
      const classes = [
        "button.map-node",
        node.kind,
        node.isFound && "found",
        node.isGone && "absent",
      ].filter(Boolean);
      markers.push(
        h(classes.join("."), { title: nodeTitle(name, node), tabindex: -1, style, onclick }, label),
      );
    }
    this.names.replaceChildren(...markers);
  });

  drawKeepOuts = whenChanged((keepOuts, liftable) => {
    const shape = ({ polygons, robots }) =>
      svg(
        "path",
        { class: "keep-out", d: this.outline(polygons) },
        svg("title", {}, `Keep-out for ${robots.join(", ") || "all robots"}`),
      );
    const shapes = new Map(
      [...keepOuts, ...liftable].map((area) => [JSON.stringify(area.polygons), area]),
    );
    this.keepOuts.replaceChildren(...[...shapes.values()].map(shape));
    const handle = ({ polygons }, index) => {
      const corner = polygons
        .flat(2)
        .reduce(
          (best, point) => (point[0] + point[1] > best[0] + best[1] ? point : best),
          [-Infinity, 0],
        );
      const style = `translate: ${this.translation(this.pixel(corner))}`;
      return h(
        "button.map-lift",
        {
          style,
          title: "Lift this keep-out",
          "aria-label": "Lift this keep-out",
          onclick: () => this.onLift(index),
        },
        "×",
      );
    };
    this.handles.replaceChildren(...liftable.map(handle));
  });

  addRobots = whenChanged((tables) => {
    this.team = [...tables.at("robot")].map(([name, robot]) => ({
      name,
      marker: h(
        "button.map-robot",
        { "aria-label": `${name} on the map`, onclick: () => this.select({ robot: name }) },
        badge(robot),
        h("b", {}, name),
      ),
      trail: svg("path", {
        class: robot.flies ? "trail flight" : "trail",
        stroke: robotColour(robot),
      }),
      pieces: [],
    }));
    for (const robot of this.team) {
      robot.mark = whenChanged((state, selected) => {
        Object.assign(robot.marker, {
          hidden: !state,
          ariaPressed: robot.name === selected,
        }).dataset.state = state;
        robot.trail.classList.toggle("dimmed", Boolean(selected) && robot.name !== selected);
      });
    }
    this.robots.replaceChildren(...this.team.map((robot) => robot.marker));
    this.trails.replaceChildren(...this.team.map((robot) => robot.trail));
  });

  moveRobots(tables, time, selection) {
    const states = tables.at("robot", time);
    const placed = [];
    for (const robot of this.team) {
      const { name, marker, trail, pieces } = robot;
      const pose = tables.pose(name, time);
      robot.mark(pose && states.get(name).state, selection.robot);
      if (!pose) continue;
      const fixes = tables.fixes.get(name);
      for (let index = pieces.length; index < pose.count; index++) {
        const isJoined = index && fixes[index][0] - fixes[index - 1][0] <= MAX_FIX_GAP_S;
        pieces.push((isJoined ? "L" : "M") + this.local(fixes[index].slice(1)));
      }
      if (robot.count !== pose.count)
        trail.setAttribute("d", pieces.slice(0, (robot.count = pose.count)).join(""));
      placed.push({ marker, at: this.pixel(pose.at) });
    }
    spread(placed.map((robot) => robot.at));
    for (const { marker, at } of placed)
      marker.style.transform = `translate(${at[0]}px, ${at[1]}px)`;
  }
}

/** Return whether a [left, top, right, bottom] is at least some pixels from all the others. */
const isClear = (box, others, gap) =>
  others.every(
    ([left, top, right, bottom]) =>
      box[0] >= right + gap ||
      left >= box[2] + gap ||
      box[1] >= bottom + gap ||
      top >= box[3] + gap,
  );

/** Push apart the markers that would hide each other. */
function spread(points) {
  for (let round = 0; round < 4; round++) {
    points.forEach((one, index) => {
      for (const other of points.slice(0, index)) {
        const apart = [
          one[0] - other[0] + Math.cos(index) / 9,
          one[1] - other[1] + Math.sin(index) / 9,
        ];
        const distance = Math.hypot(...apart);
        const push = Math.max(0, ROBOT_PX - 4 - distance) / 2 / distance;
        for (const axis of [0, 1]) {
          one[axis] += push * apart[axis];
          other[axis] -= push * apart[axis];
        }
      }
    });
  }
}
