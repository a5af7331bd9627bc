// One plot for each channel, over one time axis. Values are shown in degrees, or percent open.
import uPlot from "./uplot.js";
import { cssValue, h } from "./dom.js";

const HEIGHT = 50;
const TIME_AXIS = 24;
const LEAST_SPAN = 12; // So that noise on a joint which stood still is not drawn as motion.

/** Return a series' value at a time, on the straight line between its readings. */
export function valueAt([times, values], time) {
  const next = times.findIndex((stamp) => stamp >= time);
  if (next <= 0) return values.at(next);
  const share = (time - times[next - 1]) / (times[next] - times[next - 1]);
  return values[next - 1] + share * (values[next] - values[next - 1]);
}

export const shown = (channel, value) =>
  `${(value * channel.per_unit).toFixed(1).replace(/^-0\.0$/, "0.0").replace("-", "−")}${channel.unit}`;

function paddedRange(_, low, high) {
  const margin = Math.max((LEAST_SPAN - (high - low)) / 2, (high - low) / 10);
  return [low - margin, high + margin];
}

class Plot {
  constructor({ channel, compared, seconds, hasTimeAxis, onSeek, onHover, group }, themed) {
    this.channel = channel;
    const colour = (name) => cssValue(themed, name);
    const followerColour = colour(channel.problem ? "--bad" : "--follower");
    const lines = [
      compared && [compared.follower, { stroke: colour("--compared"), width: 1.5 }],
      [channel.follower, { stroke: followerColour, width: 2 }],
      [channel.leader, { stroke: colour("--leader"), width: 1.5, dash: [5, 4] }],
    ].filter((line) => line && line[0][0].length);
    const tables = lines.map(([[times, values]]) => [times, values.map((v) => v * channel.per_unit)]);
    // No line joins readings that are far apart: what happened between them was not measured.
    const styles = lines.map(([[, , isLive], style]) => ({
      ...style,
      spanGaps: true,
      points: { show: !isLive, size: style.dash ? 10 : 6, width: 1.5, fill: style.dash ? "#0000" : style.stroke },
      ...(isLive ? {} : { paths: () => null }),
    }));
    const axis = {
      stroke: colour("--line"),
      font: "10px system-ui, sans-serif",
      grid: { stroke: "#8883", width: 1 },
      ticks: { show: false },
      gap: 4,
    };
    const withUnit = (unit) => (_, ticks) => ticks.map((tick) => `${tick}${unit}`.replace("-", "−"));
    this.height = HEIGHT + (hasTimeAxis ? TIME_AXIS : 0);
    const options = {
      width: 300,
      height: this.height,
      padding: [5, 14, hasTimeAxis ? 0 : 5, 0],
      legend: { show: false },
      cursor: { y: false, points: { show: false }, drag: { x: false }, sync: { key: group } },
      scales: { x: { time: false, range: [0, seconds || 1] }, y: { range: paddedRange } },
      axes: [
        { ...axis, size: hasTimeAxis ? TIME_AXIS : 0, values: hasTimeAxis ? withUnit(" s") : () => [] },
        { ...axis, size: 44, space: 16, values: withUnit(channel.unit) },
      ],
      series: [{}, ...styles],
    };
    this.values = h("span.values");
    const name = h("b", {}, channel.name);
    const error = channel.problem && h("span.tag.bad", {}, channel.error);
    this.el = h(`figure.joint${channel.problem ? ".failing" : ""}`, {}, h("figcaption", {}, name, error, this.values));
    this.chart = new uPlot(options, tables.length ? uPlot.join(tables) : [[]], this.el);
    const { over } = this.chart;
    this.cursor = over.appendChild(h("div.now"));
    this.seconds = seconds || 1;
    const timeOf = (event) => this.chart.posToVal(event.clientX - over.getBoundingClientRect().left, "x");
    over.onpointerdown = over.onpointermove = (event) => (event.buttons ? onSeek : onHover)(timeOf(event));
    over.onpointerleave = () => onHover(null);
  }

  /** Show the readings at a time. Between far-apart ones there is none to show. */
  read(time, prefix) {
    const reading = (role) => {
      const series = this.channel[role];
      const isKnown = series[2] || series[0].some((stamp) => Math.abs(stamp - time) < this.seconds / 50);
      return h(`span.${role}`, { title: role }, isKnown ? shown(this.channel, valueAt(series, time)) : "–");
    };
    this.values.replaceChildren(prefix, reading("leader"), reading("follower"));
  }
}

export class Plots {
  plots = [];
  time = 0;
  el = h("div.plots");

  constructor(onSeek) {
    this.onSeek = onSeek;
    this.resizing = new ResizeObserver(() => this.fit());
    this.resizing.observe(this.el);
  }

  /** Plot some channels, each with the follower of the same channel in `others`. */
  show(channels, others, seconds) {
    this.plots.forEach((plot) => plot.chart.destroy());
    const shared = { seconds, onSeek: this.onSeek, onHover: (time) => this.read(time), group: Math.random() };
    this.plots = channels.map((channel) => {
      const compared = others.find(({ side, name }) => side === channel.side && name === channel.name);
      return new Plot({ channel, compared, hasTimeAxis: channel === channels.at(-1), ...shared }, this.el);
    });
    this.el.replaceChildren(...this.plots.map((plot) => plot.el));
    this.fit();
  }

  fit() {
    const width = this.el.clientWidth;
    if (width) this.plots.forEach(({ chart, height }) => chart.setSize({ width, height }));
  }

  setTime(time) {
    this.time = time;
    for (const plot of this.plots) plot.cursor.style.left = `${(100 * time) / plot.seconds}%`;
    this.read(null);
  }

  read(hovered) {
    const prefix = hovered === null ? "" : `at ${hovered.toFixed(1)} s`;
    this.plots.forEach((plot) => plot.read(hovered ?? this.time, prefix));
  }

  dispose() {
    this.resizing.disconnect();
    this.show([], [], 0);
  }
}
