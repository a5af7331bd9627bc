// What the views of a mission share: colours, symbols and words.
import { h } from "./dom.js";

const ROBOTS = [
  "#2f7de1",
  "#e06c00",
  "#8b5cf6",
  "#0e9488",
  "#d6409f",
  "#8a7a10",
  "#0891b2",
  "#b4532a",
];
const TERRAINS = ["#b08455", "#7fa650", "#9b7fd1", "#c9a227", "#c46f8c"];
export const MARKS = {
  done: "✓",
  failed: "✗",
  running: "▶",
  waiting: "○",
  "cut short": "■",
  "not started": "○",
  "not needed": "–",
};

export const robotColour = (robot) => ROBOTS[(robot.number - 1) % ROBOTS.length];

/** Any terrain gets a colour from its name, but people expect water to be blue. */
export function terrainColour(name) {
  const sum = [...name].reduce((total, letter) => total + letter.codePointAt(0), 0);
  return name.includes("water") ? "#4aa3df" : TERRAINS[(sum + 4) % TERRAINS.length];
}

export const badge = (robot, attributes = {}) =>
  h(
    "span.robot-badge",
    { style: `--own: ${robotColour(robot)}`, ...attributes },
    String(robot.number),
  );

export const taskName = (task) => `${task.verb} ${task.place}`;

export const nodeTitle = (name, node) =>
  [
    name,
    node.terrain,
    node.isStart && "start",
    node.isCharger && "charger",
    node.isGone && "not there",
    node.note,
  ]
    .filter(Boolean)
    .join(" · ");

/** Return the largest of 1, 2, 5, 10, 20 and so on that is at most a limit. */
export function roundStep(limit) {
  const power = 10 ** Math.floor(Math.log10(limit));
  return [5, 2, 1].find((step) => step * power <= limit) * power;
}

export function svg(tag, attributes = {}, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}

const ruler = new OffscreenCanvas(1, 1).getContext("2d");
ruler.font = "11px system-ui, sans-serif";

/** Return the width of a label, in pixels. */
export const textWidth = (text) => ruler.measureText(text).width;
