// The view of a mission: one time cursor and one selection over its map, tasks and robots.
// With no mission it is only the map, and with no `controls` it is a replay.
import { h, oncePerFrame } from "./dom.js";
import { Controls, download } from "./mission-controls.js";
import { Gantt } from "./mission-gantt.js";
import { badge } from "./mission-marks.js";
import { MapPanel, SidePanel } from "./mission-panels.js";
import { Tables, whenChanged } from "./mission-tables.js";
import { Timeline } from "./timeline.js";

const SPEEDS = [1, 5, 20, 100, 1000];
const NONE = [];

class MissionView {
  tables = new Tables();
  selection = {};
  /** How the cursor's range grows toward the latest event, so that a live mission glides. */
  glide = { from: 0, since: 0, ms: 1 };
  redraw = oncePerFrame(() => this.draw());

  constructor(model) {
    this.model = model;
    const send = (command, value) => model.send({ command, value });
    const seek = (time) => this.timeline.seek(time);
    const reveal = (at) => this.map.map.move({ x: at[0], y: at[1] });
    const links = {
      select: (selection) => this.select(selection),
      redraw: this.redraw,
      send,
      seek,
      reveal,
    };
    this.timeline = new Timeline({
      onChange: () => this.isDrawing || this.redraw(),
      speeds: SPEEDS,
      speed: model.get("controls")?.speed ?? 20,
    });
    this.timeline.speed.addEventListener("change", ({ target }) =>
      send("speed", Number(target.value)),
    );
    this.live = h(
      "button.go-live",
      { onclick: () => (this.timeline.pause(), seek(Infinity)) },
      "Live",
    );
    this.timeline.el.append(this.live);
    this.map = new MapPanel(links);
    this.controls = model.get("controls") && new Controls(send);
    this.map.keepOut.hidden = !this.controls;
    [this.summary, this.banner] = [
      h("div.mission-summary", { role: "status" }),
      h("div.mission-banner", { role: "alert" }),
    ];
    this.summary.hidden = Boolean(model.get("is_in_report"));
    this.parts = model.get("is_map_only") ? [] : [new SidePanel(links), new Gantt(links)];
    const [side, gantt] = this.parts.map((part) => part.el);
    const all = [
      this.controls?.el,
      this.summary,
      this.banner,
      h("div.mission-main", {}, this.map.el, side),
      this.timeline.el,
      gantt,
    ];
    this.el = side ? h("div.mission", {}, all) : h("div.mission.map-only", {}, this.map.el);
  }

  /** Take in the rows from number `first` on. If some before them are missing, ask for all. */
  take({ mission, first, rows }) {
    if (mission === undefined || mission < this.mission) return;
    const isNew = mission !== this.mission;
    if (first > (isNew ? 0 : this.tables.count)) return this.model.send({ command: "resend" });
    if (isNew) {
      Object.assign(this, { mission, tables: new Tables(), selection: {} });
      this.timeline.pause();
      this.timeline.setDuration(0, 0);
    }
    this.tables.extend(rows.slice(this.tables.count - first));
    const now = performance.now();
    const isLive = !isNew && !this.tables.at("mission").has("answer");
    this.glide = {
      from: this.timeline.duration,
      since: now,
      ms: isLive ? Math.min(now - this.glide.since, 1000) : 0,
    };
    this.redraw();
  }

  /** Select a task, with its robot, or a robot. The same again selects nothing. */
  select({ task, robot }) {
    const { tables, selection, timeline } = this;
    const chosen = tables.at("task", timeline.time).get(task);
    robot ??= chosen?.robot || tables.at("task").get(task)?.robot;
    this.selection = task === selection.task && robot === selection.robot ? {} : { task, robot };
    const at = tables.at("task").get(task)?.at ?? tables.pose(robot, timeline.time)?.at;
    if (at) this.map.map.reveal(at);
    this.redraw();
  }

  draw() {
    const { tables, timeline, glide, selection } = this;
    const share = glide.ms ? Math.min((performance.now() - glide.since) / glide.ms, 1) : 1;
    const end = share < 1 ? glide.from + share * (tables.end - glide.from) : tables.end;
    const isAtEnd = timeline.time >= timeline.duration - 1e-6;
    this.isDrawing = true;
    if (end !== timeline.duration) timeline.setDuration(end, isAtEnd ? end : timeline.time);
    this.isDrawing = false;
    if (share < 1) this.redraw();
    const state = this.model.get("controls");
    const time = isAtEnd ? end : timeline.time;
    const isIdle = state?.phase === "idle";
    const keepOuts = tables.at("mission", time).get("keepOuts") ?? NONE;
    const moment = {
      tables,
      time,
      end,
      selection,
      keepOuts,
      liftable: (isAtEnd && state?.keep_outs) || NONE,
    };
    for (const part of [this.map, ...this.parts]) part.show(moment);
    this.live.toggleAttribute("hidden", !state || isIdle || isAtEnd);
    this.summarise(tables.at("mission"), tables.at("message"), state);
    this.callForHands(tables.at("robot", time));
  }

  summarise = whenChanged((mission, messages, state) => {
    const answer = mission.get("answer");
    const note = (kind, title, text) =>
      h("div.mission-note", { "data-kind": kind }, h("b", {}, title), h("span", {}, text));
    const warning = [...messages.values()].findLast((message) => message.kind === "warning");
    const title =
      state?.phase === "paused" ? "Paused" : mission.has("understood") ? "Understood" : "Mission";
    const text = mission.get("understood") ?? mission.get("text");
    const notes = answer
      ? [note(answer.outcome, `${answer.outcome} after ${Math.round(answer.time)} s`, answer.text)]
      : [
          text && note(title.toLowerCase(), title, text),
          warning && note("warning", "Warning", warning.text),
        ];
    this.summary.replaceChildren(...notes.filter(Boolean));
  });

  callForHands = whenChanged((robots) => {
    const stricken = [...robots].filter(([, { state }]) =>
      ["needs hands", "out of action", "lost"].includes(state),
    );
    const line = ([name, robot]) =>
      h(
        "button",
        { onclick: () => this.select({ robot: name }) },
        badge(robot),
        h("b", {}, `${name} ${robot.state === "needs hands" ? "" : "is "}${robot.state}`),
        h("span", {}, robot.text),
      );
    const shape = JSON.stringify(stricken);
    if (shape !== this.stricken) this.banner.replaceChildren(...stricken.map(line));
    this.stricken = shape;
  });

  dispose() {
    this.timeline.pause();
    this.map.dispose();
  }
}

export default {
  render({ model, el }) {
    const view = new MissionView(model);
    const listeners = {
      "change:value": () => view.take(model.get("value")),
      "change:increment": () => view.take(model.get("increment")),
      "change:controls": () => (view.controls?.show(model.get("controls")), view.redraw()),
    };
    for (const [event, listener] of Object.entries(listeners)) {
      model.on(event, listener);
      listener();
    }
    // A file goes only to the view that asked for it.
    model.on("msg:custom", ({ file }, [content]) => {
      if (view.controls.isExporting) download(file, content);
      view.controls.isExporting = false;
    });
    el.append(view.el);
    return () => view.dispose();
  },
};
