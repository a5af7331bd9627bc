// The map, north up: it pans and zooms, and a keep-out can be drawn on it.
import { h, oncePerFrame } from "./dom.js";
import { MapLayers } from "./mission-layers.js";
import { roundStep, svg } from "./mission-marks.js";

const PADDING = 36;
const CLICK_PX = 5;
/** Metres. On a site over `LARGE` across, the view frames the tracks, with `MARGIN` round them. */
const [LARGE, MARGIN] = [1000, 120];

export class MissionMap {
  /** The point in the middle, in metres, and the pixels to a metre. It is replaced, not changed. */
  view = { x: 0, y: 0, scale: 1, width: 0, height: 0 };
  isFitted = true;
  /** Whether the view may frame the tracks. It stops when the user fits the site. */
  isFollowing = true;
  /** While a keep-out is being drawn, its corners so far. */
  corners = null;
  redraw = oncePerFrame(() => this.moment && this.show(this.moment));

  /** `onKeepOut` gets a polygon's corners, or null if the user gives up drawing. */
  constructor({ select, onKeepOut, onLift }) {
    Object.assign(this, { select, onKeepOut });
    this.layers = new MapLayers({ select, onLift });
    this.sketch = svg("polygon", { class: "keep-out" });
    this.ruler = h("span.map-scale");
    const hint = "Drag a box, or click round a shape. Esc cancels.";
    this.hint = h("span.map-hint", { hidden: "" }, hint);
    const listeners = {
      onpointerdown: (event) => this.press(event),
      onpointermove: (event) =>
        this.corners?.length && this.outline([...this.corners, this.point(event)]),
      onwheel: (event) => this.wheel(event),
      ondblclick: (event) => this.zoom(2, this.point(event)),
      onkeydown: (event) => this.key(event),
    };
    const attributes = { role: "application", "aria-label": "Map", tabindex: 0, ...listeners };
    const sketching = svg("svg", {}, this.sketch);
    this.el = h(
      "div.mission-map",
      attributes,
      this.layers.elements,
      sketching,
      this.ruler,
      this.hint,
    );
    this.resizing = new ResizeObserver(([{ contentRect }]) => {
      if (!contentRect.width) return;
      this.view = { ...this.view, width: contentRect.width, height: contentRect.height };
      if (this.isFitted) this.frame();
      this.redraw();
    });
    this.resizing.observe(this.el);
  }

  show(moment) {
    const isNew = moment.tables !== this.moment?.tables;
    this.moment = moment;
    if (isNew && this.isFitted) this.frame();
    else if (this.isFitted && !this.corners && this.hasOutgrown()) this.frame();
    if (!this.view.width) return;
    this.layers.show(moment, this.view);
    const metres = roundStep(90 / this.view.scale);
    this.ruler.style.width = `${metres * this.view.scale}px`;
    this.ruler.textContent = metres < 1000 ? `${metres} m` : `${metres / 1000} km`;
  }

  fit() {
    this.isFollowing = false;
    this.frame();
  }

  /** Say whether a robot has left the tracks' frame, or has set off with none yet. */
  hasOutgrown() {
    const { tables } = this.moment;
    if (!this.isLarge || !this.isFollowing || !tables.end) return false;
    if (!this.framed) return true;
    const [west, south, east, north] = this.framed;
    const isOut = ([, x, y]) => x < west || x > east || y < south || y > north;
    return [...tables.fixes.values()].some((fixes) => fixes.length && isOut(fixes.at(-1)));
  }

  frame() {
    if (!this.moment) return;
    const { tables } = this.moment;
    const site = tables.bounds();
    this.isLarge = tables.fixes.size && Math.max(site[2] - site[0], site[3] - site[1]) > LARGE;
    const widened = (edge, index) => edge + (index < 2 ? -MARGIN : MARGIN);
    const isClose = this.isLarge && this.isFollowing && tables.end;
    this.framed = isClose ? tables.bounds([]).map(widened) : null;
    const [west, south, east, north] = this.framed ?? site;
    const room = (pixels, metres) => Math.max(pixels - 2 * PADDING, 40) / Math.max(metres, 20);
    const scale = Math.min(
      room(this.view.width - 40, east - west),
      room(this.view.height + 14, north - south),
    );
    this.move({ x: (west + east) / 2, y: (south + north) / 2, scale });
    this.isFitted = true;
  }

  move(change) {
    this.view = { ...this.view, ...change };
    this.isFitted = false;
    this.redraw();
  }

  /** Bring a point into sight, if it is not. */
  reveal([x, y]) {
    const { view } = this;
    const beyond = (metres, pixels) => Math.abs(metres) * view.scale > pixels / 2 - 10;
    if (beyond(x - view.x, view.width) || beyond(y - view.y, view.height)) this.move({ x, y });
  }

  zoom(factor, [x, y] = [this.view.x, this.view.y]) {
    const { view } = this;
    const scale = Math.min(Math.max(view.scale * factor, 0.001), 200);
    const share = view.scale / scale;
    this.move({ x: x + (view.x - x) * share, y: y + (view.y - y) * share, scale });
  }

  point({ clientX, clientY }) {
    const { left, top, width, height } = this.el.getBoundingClientRect();
    const { x, y, scale } = this.view;
    return [x + (clientX - left - width / 2) / scale, y - (clientY - top - height / 2) / scale];
  }

  wheel(event) {
    event.preventDefault();
    this.zoom(Math.exp(-event.deltaY / (event.ctrlKey ? 150 : 500)), this.point(event));
  }

  key(event) {
    const { x, y, scale } = this.view;
    const pan = (east, north) => () =>
      this.move({ x: x + (60 * east) / scale, y: y + (60 * north) / scale });
    const action = {
      ArrowLeft: pan(-1, 0),
      ArrowRight: pan(1, 0),
      ArrowUp: pan(0, 1),
      ArrowDown: pan(0, -1),
      "+": () => this.zoom(1.5),
      "-": () => this.zoom(1 / 1.5),
      Enter: () => this.corners?.length > 2 && this.onKeepOut(this.corners),
      Escape: () => (this.corners ? this.onKeepOut(null) : this.select({})),
    }[event.key];
    if (!action) return;
    event.preventDefault();
    event.stopPropagation();
    action();
  }

  setDrawing(isDrawing) {
    this.corners = isDrawing ? [] : null;
    this.hint.hidden = !isDrawing;
    this.el.classList.toggle("drawing", isDrawing);
    this.outline([]);
    if (isDrawing) this.el.focus({ preventScroll: true });
  }

  outline(corners) {
    const { x, y, scale, width, height } = this.view;
    const pixels = corners.map(([east, north]) => [
      width / 2 + (east - x) * scale,
      height / 2 - (north - y) * scale,
    ]);
    this.sketch.setAttribute("points", pixels.join(" "));
  }

  press(first) {
    if (first.button || first.target.closest("button")) return;
    const { el, view } = this;
    const start = this.point(first);
    const isRectangle = this.corners?.length === 0;
    const rectangle = ([x, y]) => [start, [x, start[1]], [x, y], [start[0], y]];
    let isDrag = false;
    el.setPointerCapture(first.pointerId);
    el.onpointermove = (event) => {
      const [right, down] = [event.clientX - first.clientX, event.clientY - first.clientY];
      isDrag ||= Math.hypot(right, down) > CLICK_PX;
      if (isDrag && isRectangle) this.outline(rectangle(this.point(event)));
      else if (isDrag) this.move({ x: view.x - right / view.scale, y: view.y + down / view.scale });
    };
    el.onlostpointercapture = () => (el.onpointermove = el.onpointerup = null);
    el.onpointerup = (event) => {
      if (isDrag && isRectangle && this.corners) this.onKeepOut(rectangle(this.point(event)));
      else if (!isDrag && this.corners) this.addCorner(start);
      else if (!isDrag) this.select({});
    };
  }

  addCorner(point) {
    const { corners } = this;
    const isOn = ([x, y]) =>
      Math.hypot(x - point[0], y - point[1]) * this.view.scale < 2 * CLICK_PX;
    if (corners.length > 2 && (isOn(corners[0]) || isOn(corners.at(-1)))) this.onKeepOut(corners);
    else if (!corners.some(isOn)) corners.push(point);
  }
}
