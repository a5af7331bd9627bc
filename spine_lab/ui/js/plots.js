// One plot for each channel, over one time axis.
// A channel's `leader` and `follower` are each [times, values, whether it was read all along].
import uPlot from "./uplot.js";
import { cssValue, h } from "./dom.js";

const HEIGHT = 50;
const LEAST_SPAN = 0.2; // So that noise on a joint which stood still is not drawn as motion.

const DEGREES = { factor: 180 / Math.PI, symbol: "°", digits: 1 };
const PERCENT = { factor: 100, symbol: "%", digits: 0 };
const RADIANS = { factor: 1, symbol: "", digits: 2 };
const unitOf = (channel, isRaw) =>
  isRaw ? RADIANS : channel.name === "gripper" ? PERCENT : DEGREES;
const signed = (text) => text.replace(/^-(?=[0.]*$)/, "").replace("-", "−");

/** Return a channel's value as text: in degrees or percent open, or else as the checks have it. */
export function shown(channel, value, isRaw = false) {
  const { factor, symbol, digits } = unitOf(channel, isRaw);
  return signed((value * factor).toFixed(digits)) + symbol;
}

/** Return a series' value at a time, on the straight line between its readings. */
export function valueAt([times, values], time) {
  const next = times.findIndex((stamp) => stamp >= time);
  if (next <= 0) return values.at(next);
  const share = (time - times[next - 1]) / (times[next] - times[next - 1]);
  return values[next - 1] + share * (values[next] - values[next - 1]);
}

/** Say whether a series was read at a time, to within a fiftieth of some seconds. */
export const wasRead = ([times, , isLive], time, seconds) =>
  (isLive && time >= times[0] && time <= times.at(-1)) ||
  times.some((stamp) => Math.abs(stamp - time) <= seconds / 50);

/** A leader is a wide, pale band under its follower's line. Far-apart readings are dots. */
function lineStyle([, , isLive], colour, isLeader) {
  const points = { show: !isLive, size: isLeader ? 12 : 6, width: 0, fill: colour };
  const line = isLive ? { width: isLeader ? 5 : 1.6 } : { width: 1, dash: [1, 3] };
  return { stroke: colour, spanGaps: true, points, ...line };
}

class Plot {
  constructor(plots, channel, compared, isTall) {
    Object.assign(this, { plots, channel, unit: unitOf(channel, plots.isRaw) });
    const colour = (name, alpha = "") => cssValue(plots.el, name) + alpha;
    const isBad = channel.problem && !channel.control;
    const lines = [
      [compared?.leader, colour("--compared", "40"), true],
      [channel.leader, colour("--leader", "80"), true],
      [compared?.follower, colour("--compared"), false],
      [channel.follower, colour(isBad ? "--bad" : "--follower"), false],
    ].filter(([series]) => series);
    this.series = lines.map(([series]) => series);
    const font = "10px system-ui, sans-serif";
    const axis = {
      stroke: colour("--line"),
      font,
      grid: { stroke: "#8883", width: 1 },
      ticks: { show: false },
    };
    const labels = (_, ticks) => ticks.map((tick) => signed(`${tick}`) + this.unit.symbol);
    this.height = HEIGHT * (isTall ? 1.8 : 1);
    const options = {
      width: 300,
      height: this.height,
      padding: [5, 14, 5, 0],
      legend: { show: false },
      cursor: { y: false, points: { show: false }, drag: { x: false }, sync: { key: plots.key } },
      scales: {
        x: { time: false, range: () => [plots.start, plots.start + plots.seconds] },
        y: { range: (_, low, high) => this.range(low, high) },
      },
      axes: [
        { ...axis, size: 0, values: (_, ticks) => (plots.labelTimes(ticks), []) },
        { ...axis, size: 44, space: 16, values: labels },
      ],
      series: [{}, ...lines.map((line) => lineStyle(...line))],
    };
    this.culprit = compared?.problem && !channel.problem ? compared : channel;
    this.error = h("span.tag.bad");
    this.values = h("span.values");
    const caption = h(
      "figcaption",
      {},
      h("b", {}, channel.name),
      channel.control,
      this.error,
      this.values,
    );
    this.el = h("figure.joint", {}, caption);
    this.chart = new uPlot(options, this.table(), this.el);
    const { over } = this.chart;
    this.cursor = over.appendChild(h("div.now"));
    over.onpointerleave = () => plots.hover(null);
    over.onpointerdown = over.onpointermove = ({ clientX, buttons }) => {
      const time = this.chart.posToVal(clientX - over.getBoundingClientRect().left, "x");
      plots.hover(time);
      if (buttons) plots.onSeek(time);
    };
  }

  table() {
    const { factor } = this.unit;
    return uPlot.join(
      this.series.map(([times, values]) => [times, values.map((value) => value * factor)]),
    );
  }

  range(least, most) {
    const { factor } = this.unit;
    const [from, to] = this.channel.range?.map((limit) => limit * factor) ?? [least, most];
    const [low, high] = [Math.min(least, from), Math.max(most, to)];
    const margin = Math.max((LEAST_SPAN * factor - (high - low)) / 2, (high - low) / 10);
    return [low - margin, high + margin];
  }

  refresh() {
    const { time, hovered, start, seconds, isRaw } = this.plots;
    const reading = (role) => {
      const [series, at] = [this.channel[role], hovered ?? time];
      const text = wasRead(series, at, seconds)
        ? shown(this.channel, valueAt(series, at), isRaw)
        : "–";
      return h(`span.${role}`, { title: role }, text);
    };
    const when = hovered === null ? "" : `at ${hovered.toFixed(1)} s`;
    this.values.replaceChildren(when, reading("leader"), reading("follower"));
    this.cursor.style.left = `${(100 * (time - start)) / seconds}%`;
    this.el.classList.toggle("failing", Boolean(this.channel.problem));
    this.error.hidden = !this.culprit.problem;
    this.error.textContent = this.culprit.error;
  }
}

export class Plots {
  plots = [];
  time = 0;
  start = 0;
  hovered = null;
  /** Whether values are in radians, and grippers from 0 to 1. */
  isRaw = false;
  key = Math.random();
  el = h("div.plots");
  timeAxis = h("div.times");

  constructor(onSeek = () => {}) {
    this.onSeek = onSeek;
    this.resizing = new ResizeObserver(() => this.fit());
    this.resizing.observe(this.el);
  }

  /** Plot some channels over some seconds, each with its namesake among `others`. */
  show(channels, others, seconds) {
    this.plots.forEach((plot) => plot.chart.destroy());
    this.seconds = seconds || 1;
    const failing = channels.filter((channel) => channel.problem && !channel.control);
    this.plots = channels.map((channel) => {
      const compared = others.find(
        ({ side, name }) => side === channel.side && name === channel.name,
      );
      const isTall = failing.length <= 2 && failing.includes(channel);
      return new Plot(this, channel, compared, isTall);
    });
    this.el.replaceChildren(...this.plots.map((plot) => plot.el), this.timeAxis);
    this.fit();
    this.setTime(this.time);
    // uPlot sizes its plots in a microtask. After that, the first that failed is brought into view.
    const first = this.plots[channels.indexOf(failing[0])]?.el;
    queueMicrotask(() => (this.el.scrollTop = first ? first.offsetTop - HEIGHT - 17 : 0));
  }

  /** The plots share one row of labels, which stays in view as they scroll. */
  labelTimes(ticks) {
    const style = (tick) => `left: ${(100 * (tick - this.start)) / this.seconds}%`;
    const labels = ticks.map((tick) => h("span", { style: style(tick) }, `${tick} s`));
    this.timeAxis.replaceChildren(h("div", {}, labels));
  }

  fit() {
    const width = this.el.clientWidth;
    if (width) this.plots.forEach(({ chart, height }) => chart.setSize({ width, height }));
  }

  setTime(time) {
    this.time = time;
    this.plots.forEach((plot) => plot.refresh());
  }

  hover(time) {
    this.hovered = time;
    this.setTime(this.time);
  }

  /** Redraw series that have grown, with their newest time in view. */
  scrollTo(time) {
    this.start = Math.max(0, time - this.seconds);
    this.plots.forEach((plot) => plot.chart.setData(plot.table()));
    this.setTime(time);
  }

  dispose() {
    this.resizing.disconnect();
    this.show([], [], 0);
  }
}
