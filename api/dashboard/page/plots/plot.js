// A Chart.js chart in the page's colours, with a legend that the keyboard can reach.
import { h, patch } from "../ui/dom.js";
import { colour } from "../ui/theme.js";

const SERIES_COLOURS = 8;

/** @typedef {{label: string, points: Point[], dense?: boolean, colour?: number}} Series */

Chart.defaults.font.family = getComputedStyle(document.body).fontFamily;

/** The options of an axis that shows. */
export function linearScale() {
  const muted = () => colour("muted");
  const line = () => colour("line");
  return {
    type: "linear",
    title: { display: true, text: "", color: muted },
    ticks: { color: muted, includeBounds: false, maxRotation: 0, autoSkipPadding: 16 },
    grid: { color: line, drawBorder: false },
  };
}

/**
 * @param {string} label
 * @param {string} unit
 */
export function axisTitle(label, unit) {
  return unit ? `${label} (${unit})` : label;
}

/** @param {Point[]} points */
export function peakOf(points) {
  return points.reduce((most, { y }) => Math.max(most, Math.abs(y) || 0), 0);
}

/**
 * The name of a custom property, and of a class that uses it.
 * @param {Series} series
 * @param {number} index
 */
function paintOf(series, index) {
  return `series-${(series.colour ?? index) % SERIES_COLOURS}`;
}

/**
 * @param {Series} series
 * @param {number} index
 * @param {boolean} hidden
 */
function dataset(series, index, hidden) {
  const { label, points, dense } = series;
  const paint = colour(paintOf(series, index));
  return {
    label,
    hidden,
    data: points,
    order: peakOf(points), // The weaker curve lies in front.
    borderColor: paint,
    backgroundColor: paint,
    borderWidth: dense ? 1 : 2,
    borderJoinStyle: "bevel",
    pointRadius: points.length <= 16 ? 3 : 0,
  };
}

export class Plot {
  /** @type {Series[]} */
  #series = [];
  /** @type {Set<string>} */
  #hidden = new Set();
  #legend = h("span", { class: "row legend" });
  canvas = h("canvas", { role: "img" });
  frame = h("div", { class: "frame" }, this.canvas);
  tools = h("div", { class: "row" }, this.#legend);
  element = h("figure", { class: "plot" }, this.tools, this.frame);
  onToggle = () => this.show(this.#series);

  /**
   * @param {{scales: object, plugin?: object, describe?: (item: ChartItem) => string}} options
   * @param {AbortSignal} signal
   */
  constructor({ scales, plugin, describe }, signal) {
    signal.throwIfAborted();
    const tooltip = { callbacks: { title: () => "", label: describe } };
    this.chart = new Chart(this.canvas, {
      type: "line",
      data: { datasets: [] },
      plugins: plugin ? [plugin] : [],
      options: {
        scales,
        locale: "en",
        animation: false,
        parsing: false,
        maintainAspectRatio: false,
        interaction: { mode: "nearest", intersect: false, axis: "xy" },
        plugins: { legend: false, tooltip },
      },
    });
    document.addEventListener("themechange", () => this.show(this.#series), { signal });
    signal.addEventListener("abort", () => this.chart.destroy());
  }

  /** @param {string} label */
  shows(label) {
    return !this.#hidden.has(label);
  }

  /** @param {Series[]} series */
  show(series) {
    this.#series = series;
    this.chart.data.datasets = series.map((one, i) => dataset(one, i, !this.shows(one.label)));
    this.chart.update();
    const keys = series.map(({ label }, index) => {
      const onclick = () => {
        if (!this.#hidden.delete(label)) this.#hidden.add(label);
        this.onToggle();
      };
      const attributes = { "aria-pressed": String(this.shows(label)), onclick };
      return h("button", { class: paintOf(series[index], index), ...attributes }, label);
    });
    patch(this.#legend, keys);
  }
}
