// The map with its tools, and the panel beside it: the task graph, the findings and the log.
import { h } from "./dom.js";
import { TaskGraph } from "./mission-graph.js";
import { MissionMap } from "./mission-map.js";
import { taskName } from "./mission-marks.js";
import { MissionScene } from "./mission-scene.js";
import { whenChanged } from "./mission-tables.js";

const MAX_LISTED = 200;

/** Return a button for each name. One is pressed, and `onPick` gets the name of any that is. */
function switcher(names, onPick) {
  const pick = (picked) => {
    for (const button of buttons) button.ariaPressed = button.textContent === picked;
    onPick(picked);
  };
  const buttons = names.map((name, index) =>
    h("button", { "aria-pressed": !index, onclick: () => pick(name) }, name),
  );
  return { el: h("div.switcher", {}, buttons), pick };
}

export class MapPanel {
  constructor({ select, send, redraw }) {
    const onKeepOut = (corners) => {
      this.setDrawing(false);
      if (corners) send("keep_out", corners);
    };
    this.active = this.map = new MissionMap({
      select,
      onKeepOut,
      onLift: (index) => send("lift", index),
    });
    this.views = switcher(["2D", "3D"], (name) => {
      const next = name === "2D" ? this.map : (this.scene ??= new MissionScene({ select }));
      if (next !== this.active) this.active.el.replaceWith((this.active = next).el);
      this.setDrawing(false);
      redraw();
    });
    const draw = () => {
      const isDrawing = !this.map.corners;
      this.views.pick("2D");
      this.setDrawing(isDrawing);
    };
    this.keepOut = h(
      "button.keep-out-tool",
      { title: "Draw a keep-out", onclick: draw },
      "Keep-out",
    );
    const tool = (label, text, onclick) =>
      h("button", { "aria-label": label, title: label, onclick }, text);
    const zooms = [
      tool("Zoom in", "+", () => this.active.zoom(1.6)),
      tool("Zoom out", "−", () => this.active.zoom(1 / 1.6)),
      tool("Fit the site", "⌂", () => this.active.fit()),
    ];
    const tools = h("div.map-tools", {}, this.views.el, this.keepOut);
    this.el = h("div.map-panel", {}, this.map.el, tools, h("div.switcher.zooms", {}, zooms));
  }

  setDrawing(isDrawing) {
    this.keepOut.ariaPressed = isDrawing;
    this.map.setDrawing(isDrawing);
  }

  show(moment) {
    this.active.show(moment);
  }

  dispose() {
    this.map.resizing.disconnect();
    this.scene?.scene.dispose();
  }
}

export class SidePanel {
  constructor({ select, seek, reveal }) {
    Object.assign(this, { seek, reveal, graph: new TaskGraph({ select }) });
    this.pages = { Tasks: this.graph.el, Seen: h("div.side-list"), Log: h("div.side-list") };
    const open = (picked) =>
      Object.entries(this.pages).forEach(([name, el]) => (el.hidden = name !== picked));
    open("Tasks");
    [this.tally, this.detail] = [h("span.tally"), h("p.side-detail")];
    const top = h("div.side-top", {}, switcher(Object.keys(this.pages), open).el, this.tally);
    this.el = h("div.side-panel", {}, top, Object.values(this.pages), this.detail);
  }

  show(moment) {
    const { tables, time, selection } = moment;
    this.graph.show(moment);
    this.describe(tables.at("task", time), selection, tables);
    this.listObjects(tables.at("node", time));
    this.listMessages(tables.at("message", time));
  }

  describe = whenChanged((tasks, selection, tables) => {
    const groups = [...Map.groupBy(tasks.values(), (task) => task.status)].sort(([one], [other]) =>
      one.localeCompare(other),
    );
    this.tally.textContent = groups.map(([status, some]) => `${some.length} ${status}`).join(" · ");
    const task = tasks.get(selection.task) ?? tables.at("task").get(selection.task);
    const status = tasks.has(selection.task)
      ? [task.status, task.robot, task.text]
      : ["not yet planned"];
    this.detail.hidden = !task;
    if (task)
      this.detail.replaceChildren(
        h("b", {}, taskName(task)),
        ["", ...status.filter(Boolean)].join(" · "),
      );
  });

  listObjects = whenChanged((nodes) => {
    const seen = [...nodes.values()].filter(
      (node) => node.kind === "object" && (node.isFound || node.note || node.isGone),
    );
    const line = ({ label, at, note, isGone, isFound }) =>
      h(
        "button",
        { onclick: () => this.reveal(at) },
        h("b", {}, label),
        h("span", {}, isGone ? "not there" : note || (isFound && "found")),
        h("small", {}, `(${at.map(Math.round).join(", ")})`),
      );
    this.pages.Seen.replaceChildren(...seen.slice(-MAX_LISTED).map(line));
  });

  listMessages = whenChanged((messages) => {
    const line = ({ time, kind, text }) =>
      h(
        "button",
        { onclick: () => this.seek(time) },
        h("b", {}, kind),
        h("span", {}, text),
        h("small", {}, `${Math.round(time)} s`),
      );
    this.pages.Log.replaceChildren(
      ...[...messages.values()].slice(-MAX_LISTED).reverse().map(line),
    );
  });
}
