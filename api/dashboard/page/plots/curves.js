// Curves of any length, and the few points of them that a plot has room for.

// A trace holds this many values. Past them it keeps only an envelope.
const TRACE_CAPACITY = 1 << 20;

/**
 * @param {string} label
 * @param {number[]} xs In any order.
 * @param {(index: number) => number | null} valueAt
 * @returns {Curve}
 */
export function curveOf(label, xs, valueAt) {
  const order = [...xs.keys()].sort((one, other) => xs[one] - xs[other]);
  const y = Float64Array.from(order, (index) => valueAt(index) ?? NaN);
  return { label, length: xs.length, x: (index) => xs[order[index]], y };
}

/**
 * The indices of the least and the greatest value, in their order.
 * @param {Float64Array} values
 * @param {number} first
 * @param {number} end
 */
function extremes(values, first, end) {
  let [low, high, least, most] = [first, first, Infinity, -Infinity];
  for (let index = first; index < end; index++) {
    const value = values[index];
    if (value < least) {
      least = value;
      low = index;
    }
    if (value > most) {
      most = value;
      high = index;
    }
  }
  return low < high ? [low, high] : [high, low];
}

/** A probe's samples of one component, as they come. */
export class Trace {
  y = new Float64Array(1024);
  length = 0;
  steps = 0;
  /** Steps for each value. Above 1, each pair of values is the extremes of its steps. */
  stride = 1;

  /**
   * @param {string} label
   * @param {number} dt
   */
  constructor(label, dt) {
    this.label = label;
    this.dt = dt;
  }

  /** @param {number} index */
  x(index) {
    return index * this.stride * this.dt;
  }

  /** @param {ArrayLike<number>} samples */
  append(samples) {
    for (let index = 0; index < samples.length; index++, this.steps++) {
      const value = samples[index];
      if (this.steps === this.y.length * this.stride) this.#makeRoom();
      if (this.stride === 1) this.y[this.length++] = value;
      else if (this.steps % (2 * this.stride) > 0) this.#widenLastPair(value);
      else this.y.fill(value, this.length, (this.length += 2));
    }
  }

  /** @param {number} value */
  #widenLastPair(value) {
    const { y, length } = this;
    const [earlier, later] = [y[length - 2], y[length - 1]];
    const [least, most] = [Math.min(earlier, later), Math.max(earlier, later)];
    if (value >= least && value <= most) return;
    y[length - 2] = value < least ? most : least;
    y[length - 1] = value;
  }

  #makeRoom() {
    const { y, length } = this;
    if (length < TRACE_CAPACITY) {
      this.y = new Float64Array(2 * length);
      this.y.set(y);
      return;
    }
    for (let first = 0; first < length; first += 4) {
      const [earlier, later] = extremes(y, first, first + 4);
      y[first / 2] = y[earlier];
      y[first / 2 + 1] = y[later];
    }
    this.length /= 2;
    this.stride *= 2;
  }
}

/**
 * The first index whose x is not below `x`.
 * @param {Curve} curve
 * @param {number} x
 */
function indexAt(curve, x) {
  let [low, high] = [0, curve.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (curve.x(middle) < x) low = middle + 1;
    else high = middle;
  }
  return low;
}

/**
 * The points from just before `min` to just after `max`. Where many share one of the `columns`,
 * only the least and the greatest stay, so no peak is lost.
 * @param {Curve} curve
 * @param {{min: number, max: number}} range
 * @param {number} columns
 */
export function visiblePoints(curve, { min, max }, columns) {
  const first = Math.max(indexAt(curve, min) - 1, 0);
  const end = Math.min(indexAt(curve, max) + 1, curve.length);
  const perColumn = Math.ceil((end - first) / columns);
  /** @type {Point[]} */
  const points = [];
  /** @param {number} index */
  const add = (index) => {
    const y = curve.y[index];
    points.push({ x: curve.x(index), y: Number.isFinite(y) ? y : NaN });
  };
  const dense = perColumn > 2;
  for (let index = first; index < end; index += dense ? perColumn : 1) {
    if (dense) extremes(curve.y, index, Math.min(index + perColumn, end)).forEach(add);
    else add(index);
  }
  return { points, dense };
}
