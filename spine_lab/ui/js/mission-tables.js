// A mission's tables at any time. The rows, [time, table, key, value], come from ui/missions.

/** Return how many items of a list that is sorted by its first field are at or before a time. */
export function countUntil(items, time) {
  let [low, high] = [0, items.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (items[middle][0] <= time) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** Fixes further apart than this have a silence between them, in which the way is not known. */
export const MAX_FIX_GAP_S = 7;

export class Tables {
  count = 0;
  end = 0;
  /** By robot, each [time, x, y, percent of battery]. */
  fixes = new Map();
  #rows = new Map();
  #cache = new Map();

  extend(rows) {
    for (const row of rows) {
      const [time, table, key, value] = row;
      const [lists, name] = table === "fix" ? [this.fixes, key] : [this.#rows, table];
      if (!lists.has(name)) lists.set(name, []);
      if (table !== "fix") lists.get(name).push(row);
      else if (value) lists.get(name).push(value);
      this.end = time;
    }
    this.count += rows.length;
  }

  /** Return a table as a Map, by default the latest. It is the same Map until it changes. */
  at(table, time) {
    const rows = this.#rows.get(table) ?? [];
    const count = countUntil(rows, time ?? Infinity);
    const slot = time === undefined ? table : `${table} at the cursor`;
    const known = this.#cache.get(slot);
    if (known?.count === count) return known.values;
    const from = known?.count < count ? known : { count: 0 };
    const values = new Map(from.values);
    for (const [, , key, value] of rows.slice(from.count, count)) {
      if (value === null) values.delete(key);
      else values.set(key, value);
    }
    this.#cache.set(slot, { count, values });
    return values;
  }

  /** Return where a robot was, with its heading and battery, and how many fixes it had given. */
  pose(robot, time) {
    const fixes = this.fixes.get(robot);
    if (!fixes?.length) return null;
    const count = Math.max(1, countUntil(fixes, time));
    const [since, x, y, battery] = fixes[count - 1];
    const [until, toX, toY] = fixes[count] ?? [Infinity, x, y];
    const share =
      until - since > MAX_FIX_GAP_S ? 0 : Math.max(0, time - since) / (until - since || 1);
    const heading = Math.hypot(toX - x, toY - y) > 0.3 ? Math.atan2(toY - y, toX - x) : null;
    return { at: [x + share * (toX - x), y + share * (toY - y)], heading, battery, count };
  }

  /** Return [west, south, east, north] of the robots' tracks and, by default, the nodes. */
  bounds(nodes = [...this.at("node").values()].map((node) => node.at)) {
    const box = [Infinity, Infinity, -Infinity, -Infinity];
    for (const [x, y] of [
      ...nodes,
      ...[...this.fixes.values()].flat().map((fix) => fix.slice(1)),
    ]) {
      box.splice(
        0,
        4,
        Math.min(box[0], x),
        Math.min(box[1], y),
        Math.max(box[2], x),
        Math.max(box[3], y),
      );
    }
    return Number.isFinite(box[0]) ? box : [0, 0, 0, 0];
  }
}

/** Return a function that calls `draw` only if some argument differs from the last time. */
export function whenChanged(draw) {
  let last;
  return (...inputs) => {
    if (last?.every((input, index) => input === inputs[index])) return;
    last = inputs;
    draw(...inputs);
  };
}
