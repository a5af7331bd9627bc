// A row for each robot: its status at the cursor, and its attempts along the time axis.
import { h } from "./dom.js";
import { MARKS, badge, roundStep, taskName, textWidth } from "./mission-marks.js";
import { whenChanged } from "./mission-tables.js";

/** In less room than this, the chart scrolls, so that its labels can still be read. */
const MIN_AXIS_PX = 620;

export class Gantt {
  magnification = 1;

  constructor({ select, seek, redraw }) {
    Object.assign(this, { select, seek, redraw });
    const zoom = (label, text, factor) =>
      h("button", { "aria-label": label, title: label, onclick: () => this.zoom(factor) }, text);
    this.corner = h(
      "div.gantt-head",
      {},
      h("span", {}, "Robots"),
      zoom("Zoom out in time", "−", 1 / 2),
      zoom("Zoom in on time", "+", 2),
    );
    this.axis = h("div.gantt-lane");
    this.cursor = h("div.gantt-future");
    this.body = h("div.gantt-body", { onpointerdown: (event) => this.scrub(event) });
    this.el = h("div.gantt", { role: "group", "aria-label": "Who did what" }, this.body);
    this.resizing = new ResizeObserver(() => {
      this.head = this.corner.offsetWidth;
      this.room = this.el.clientWidth - this.head - 14;
      redraw();
    });
    this.resizing.observe(this.el);
  }

  zoom(factor) {
    this.magnification = Math.min(Math.max(this.magnification * factor, 1), 64);
    this.isCursorSought = true;
    this.redraw();
  }

  scrub(first) {
    if (first.button || first.target.closest(".gantt-head, button")) return;
    const seek = ({ clientX }) =>
      this.seek((clientX - this.axis.getBoundingClientRect().left) / this.scale);
    this.body.setPointerCapture(first.pointerId);
    this.body.onpointermove = seek;
    this.body.onlostpointercapture = () => (this.body.onpointermove = null);
    seek(first);
  }

  show({ tables, time, end, selection }) {
    this.addRows(tables, tables.at("robot").size);
    if (!(this.room > 0)) return;
    // While a mission runs, its axis grows in steps, so that the bars do not crawl.
    const hasEnded = tables.at("mission").has("answer");
    const horizon = hasEnded
      ? Math.max(tables.end, 10)
      : 60 * 1.5 ** Math.max(0, Math.ceil(Math.log(tables.end / 60) / Math.log(1.5)));
    this.scale = (Math.max(this.room, MIN_AXIS_PX) * this.magnification) / horizon;
    this.drawAxis(horizon, this.scale);
    this.drawBars(tables.at("attempt"), tables.at("task"), this.scale, horizon);
    for (const { el, start } of this.open)
      el.style.width = `${Math.max(0, end - start) * this.scale}px`;
    for (const bar of this.bars)
      this.showStatus(bar, bar.start <= time && time < bar.end ? "running" : bar.status);
    this.drawStatus(tables.at("robot", time));
    this.highlight(selection, this.bars);
    for (const [name, { battery }] of this.rows)
      this.drawBattery(battery, tables.pose(name, time)?.battery);
    const x = time * this.scale;
    this.cursor.style.transform = `translateX(${this.head + x}px)`;
    if (horizon * this.scale > this.room + 1 && (this.isCursorSought || time !== this.time)) {
      const offset = x - this.el.scrollLeft;
      if (this.isCursorSought || offset < 0 || offset > this.room)
        this.el.scrollLeft = x - this.room / 2;
    }
    Object.assign(this, { time, isCursorSought: false });
  }

  addRows = whenChanged((tables) => {
    const row = ([name, robot]) => {
      const [state, text, battery, lane] = [
        h("span.state"),
        h("span.doing"),
        h("span.battery"),
        h("div.gantt-lane"),
      ];
      const lines = h(
        "span.lines",
        {},
        h("span", {}, h("b", {}, name), battery),
        h("span", {}, state, text),
      );
      const head = h(
        "button.gantt-head",
        { "data-robot": name, onclick: () => this.select({ robot: name }) },
        badge(robot),
        lines,
      );
      return [
        name,
        { robot, el: h("div.gantt-row", {}, head, lane), head, state, text, battery, lane },
      ];
    };
    this.rows = new Map([...tables.at("robot")].map(row));
    const rows = [...this.rows.values()].map(({ el }) => el);
    this.body.replaceChildren(
      h("div.gantt-row.axis", {}, this.corner, this.axis),
      ...rows,
      this.cursor,
    );
  });

  drawAxis = whenChanged((horizon, scale) => {
    const step = roundStep(150 / scale);
    const tick = (_, index) =>
      h("span", { style: `left: ${index * step * scale}px` }, `${+(index * step).toFixed(1)} s`);
    this.axis.replaceChildren(
      ...Array.from({ length: Math.floor((horizon - 30 / scale) / step) + 1 }, tick),
    );
    this.body.style.cssText = `--lane: ${horizon * scale + 12}px; --step: ${step * scale}px`;
  });

  drawStatus = whenChanged((robots) => {
    for (const [name, { head, state, text }] of this.rows) {
      const robot = robots.get(name);
      head.dataset.state = robot.state;
      head.title = `${name} (${robot.platform}): ${robot.state}. ${robot.text}`;
      state.textContent = robot.state === "working" ? "" : robot.state;
      text.textContent = robot.text;
    }
  });

  showStatus({ el }, status) {
    if (el.dataset.status === status) return;
    el.dataset.status = status;
    el.querySelector("i")?.replaceChildren(MARKS[status]);
  }

  drawBattery(el, percent) {
    const text = typeof percent === "number" ? `${percent}%` : "";
    if (el.textContent === text) return;
    el.textContent = text;
    el.style.cssText = `--charge: ${percent}%; --own: var(${percent < 20 ? "--bad" : "--good"})`;
  }

  /** A bar that is too short for its name takes half a row, and the name runs on beside it. */
  drawBars = whenChanged((attempts, tasks, scale, horizon) => {
    [this.bars, this.open] = [[], []];
    const byRobot = Map.groupBy(attempts.values(), (attempt) => attempt.robot);
    for (const [name, { lane }] of this.rows) {
      const own = (byRobot.get(name) ?? []).sort((one, other) => one.start - other.start);
      const label = (attempt) => taskName(tasks.get(attempt.task));
      const isShort = own.map(
        (attempt) =>
          ((attempt.end ?? horizon) - attempt.start) * scale < textWidth(label(attempt)) + 24,
      );
      let half = "";
      const bar = (attempt, index) => {
        const { start, end, status, text = "" } = attempt;
        const task = tasks.get(attempt.task);
        half = isShort[index] ? (half === "upper" ? "lower" : "upper") : "";
        const next = own[index + (isShort[index + 1] ? 2 : 1)];
        const room = half ? ((next?.start ?? horizon) - start) * scale - 4 : Infinity;
        const endings = task.place
          .split(" ")
          .map((_, first, words) => words.slice(first).join(" "));
        const names = [
          label(attempt),
          ...endings.filter((ending, index) => !index || /^\p{L}{3}/u.test(ending)),
        ];
        const words = [...names, `#${task.number}`].find((words) => textWidth(words) <= room);
        const title = `#${task.number} ${taskName(task)}: ${status}, ${start} to ${end ?? "…"} s. ${text}`;
        const style = `left: ${start * scale}px; width: ${((end ?? start) - start) * scale}px`;
        const onclick = () => this.select({ task: attempt.task, robot: name });
        const el = h(
          "button.gantt-bar",
          { style, title, onclick, "data-status": status, "data-half": half },
          !half && h("i", {}, MARKS[status]),
          words,
        );
        this.bars.push({ el, ...attempt });
        if (end === undefined) this.open.push({ el, start });
        return el;
      };
      lane.replaceChildren(...own.map(bar));
    }
  });

  highlight = whenChanged((selection, bars) => {
    for (const { el, task } of bars) el.ariaPressed = task === selection.task;
    for (const [name, { head }] of this.rows) head.ariaPressed = name === selection.robot;
    const row = selection !== this.selection && this.rows.get(selection.robot)?.el;
    const top = row && row.offsetTop - this.corner.offsetHeight;
    if (row)
      this.el.scrollTop = Math.min(
        top,
        Math.max(this.el.scrollTop, row.offsetTop + row.offsetHeight - this.el.clientHeight),
      );
    this.selection = selection;
  });
}
