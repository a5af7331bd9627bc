// The task graph. A solid arrow is an order in the plan; a dashed one, a result that led to a task.
import { h } from "./dom.js";
import { MARKS, robotColour, svg, taskName } from "./mission-marks.js";
import { whenChanged } from "./mission-tables.js";

/** Return each linked task's column and row, and the arrows, none of which points back. */
function layOut(tasks) {
  const cells = new Map();
  const arrows = [];
  const filled = [];
  const visit = (name) => {
    if (cells.has(name)) return cells.get(name);
    cells.set(name, null);
    const { after, upon } = tasks.get(name);
    const sources = [...new Set([...after, ...upon])].filter(
      (source) => tasks.has(source) && visit(source),
    );
    arrows.push(...sources.map((from) => ({ from, to: name, isOrder: after.includes(from) })));
    const column = Math.max(-1, ...sources.map((source) => cells.get(source).column)) + 1;
    const row = Math.max(
      filled[column] ?? 0,
      sources.length && Math.min(...sources.map((source) => cells.get(source).row)),
    );
    filled[column] = row + 1;
    return cells.set(name, { column, row }).get(name);
  };
  for (const [name, { after, upon }] of tasks) if (after.length + upon.length) visit(name);
  return { cells, arrows };
}

export class TaskGraph {
  constructor({ select }) {
    this.select = select;
    this.lines = svg("svg");
    this.key = h("p");
    this.grid = h("div.task-grid");
    this.loose = h("div.task-loose");
    this.el = h(
      "div.task-graph",
      { role: "group", "aria-label": "Task graph" },
      this.key,
      this.grid,
      this.loose,
    );
    this.resizing = new ResizeObserver(() => this.drawArrows());
    this.resizing.observe(this.grid);
  }

  show({ tables, time, selection }) {
    this.describe(tables.at("task"));
    this.build(this.shape, tables);
    this.colour(tables.at("task", time), this.boxes, selection, tables);
  }

  describe = whenChanged((tasks) => {
    this.shape = JSON.stringify(
      [...tasks.values()].map(({ verb, place, after }) => [verb, place, after]),
    );
  });

  build = whenChanged((_, tables) => {
    const tasks = tables.at("task");
    const { cells, arrows } = layOut(tasks);
    const box = ([name, task]) => {
      const cell = cells.get(name);
      const style = cell && `grid-area: ${cell.row + 1} / ${cell.column + 1}`;
      const onclick = () => this.select({ task: name });
      return [
        name,
        h(
          "button.task",
          { style, onclick },
          h("i"),
          h("span", {}, taskName(task)),
          h("small", {}, `#${task.number}`),
        ),
      ];
    };
    Object.assign(this, { arrows, boxes: new Map([...tasks].map(box)) });
    const some = (isLinked) =>
      [...this.boxes].filter(([name]) => cells.has(name) === isLinked).map(([, el]) => el);
    this.grid.replaceChildren(this.lines, ...some(true));
    this.grid.hidden = !cells.size;
    this.key.hidden = !cells.size;
    this.key.textContent = [
      ...new Set(arrows.map(({ isOrder }) => (isOrder ? "→ comes before" : "⇢ its result led to"))),
    ].join(",  ");
    const heading = tasks.size
      ? cells.size && some(false).length && "Not linked to another"
      : "The subtasks will appear here.";
    this.loose.replaceChildren(...(heading ? [h("p", {}, heading)] : []), ...some(false));
    this.drawArrows();
  });

  drawArrows() {
    const middle = (el) => el.offsetTop + el.offsetHeight / 2;
    const arrow = ({ from, to, isOrder }) => {
      const [source, target] = [this.boxes.get(from), this.boxes.get(to)];
      const [x, y, toX, toY] = [
        source.offsetLeft + source.offsetWidth,
        middle(source),
        target.offsetLeft - 1,
        middle(target),
      ];
      const line = svg("path", {
        d: `M${x} ${y}H${toX - 21}C${toX - 10} ${y} ${toX - 17} ${toY} ${toX - 5} ${toY}`,
      });
      return svg(
        "g",
        { class: isOrder ? "arrow" : "arrow led" },
        line,
        svg("polygon", { points: [toX, toY, toX - 6, toY - 3.5, toX - 6, toY + 3.5] }),
      );
    };
    this.lines.replaceChildren(...(this.arrows ?? []).map(arrow));
  }

  colour = whenChanged((tasks, boxes, selection, tables) => {
    const robots = tables.at("robot");
    for (const [name, el] of boxes) {
      const task = tasks.get(name);
      const isLit = selection.task
        ? name === selection.task
        : Boolean(selection.robot) && task?.robot === selection.robot;
      if (el.shown === task && el.ariaPressed === `${isLit}`) continue;
      el.shown = task;
      el.ariaPressed = isLit;
      el.dataset.status = task?.status ?? "not yet planned";
      el.title = [el.dataset.status, task?.robot, task?.text].filter(Boolean).join(" · ");
      el.firstChild.textContent = MARKS[task?.status] ?? "";
      el.style.setProperty("--own", task?.robot ? robotColour(robots.get(task.robot)) : "");
    }
    const box = selection !== this.selection && boxes.get(selection.task);
    if (box) {
      const [inner, outer] = [box, this.el].map((el) => el.getBoundingClientRect());
      const by = (low, high) =>
        Math.min(0, inner[low] - outer[low] - 8) || Math.max(0, inner[high] - outer[high] + 8);
      this.el.scrollBy(by("left", "right"), by("top", "bottom"));
    }
    this.selection = selection;
  });
}
