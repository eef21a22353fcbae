// Cuts of a pattern, or for a single direction its spectrum.
import { getResult } from "../../daemon/results.js";
import { curveOf } from "../../plots/curves.js";
import { PolarPlot } from "../../plots/disc.js";
import { LinePlot } from "../../plots/lines.js";
import { menu, slider } from "../../ui/controls.js";
import { h, patch } from "../../ui/dom.js";
import { decibels, rounded } from "../../ui/format.js";
import { FREQUENCY, frequencySlider } from "./frequency.js";

/** @type {Record<string, Axis>} The first that a result has is shown first. */
const QUANTITIES = {
  rcs: { label: "Radar cross-section", unit: "dBsm" },
  gain: { label: "Gain", unit: "dBi" },
  realized_gain: { label: "Realized gain", unit: "dBi" },
  directivity: { label: "Directivity", unit: "dBi" },
};
const ARRAYS = { components: Object.keys(QUANTITIES).join(",") };

/** @type {Record<string, string>} */
const SIGNS = { theta: "θ", phi: "φ" };

// Up to this many cuts are drawn together. Of more, a slider chooses one.
const MOST_CUTS = 4;

/**
 * @param {Result} result
 * @param {() => void} onchange
 */
function quantityMenu(result, onchange) {
  const keys = Object.keys(QUANTITIES);
  const known = keys.filter((key) => result[key].flat(2).some(Number.isFinite));
  /** @type {[string, string][]} */
  const options = (known.length ? known : keys).map((key) => [key, QUANTITIES[key].label]);
  return menu("Show", options, onchange);
}

/**
 * @param {Result} result Of one frequency.
 * @param {string} key
 * @param {string} angle The one that runs along the cut.
 * @param {number} index Of the other.
 */
function cutOf(result, key, angle, index) {
  /** @type {{theta: number[], phi: number[]}} */
  const { theta, phi } = { theta: result.theta, phi: result.phi };
  /** @type {(number | null)[][]} */
  const pattern = result[key][0];
  if (angle === "phi")
    return curveOf(`θ = ${rounded(theta[index])}°`, phi, (p) => decibels(pattern[index][p]));
  // Where theta covers half a circle, the opposite phi has the other half.
  const opposite = phi.findIndex((other) => Math.abs(Math.abs(other - phi[index]) - 180) < 1e-6);
  const whole = opposite >= 0 && theta.every((degrees) => degrees >= 0 && degrees <= 180);
  const angles = whole ? [...theta, ...theta.map((degrees) => -degrees)] : theta;
  return curveOf(`φ = ${rounded(phi[index])}°`, angles, (t) =>
    decibels(t < theta.length ? pattern[t][index] : pattern[t - theta.length][opposite]),
  );
}

/**
 * @param {Result} result Of one frequency.
 * @param {string} key
 */
function describePeak(result, key) {
  /** @type {(number | null)[]} */
  const values = result[key][0].flat();
  const best = values.reduce(
    (/** @type {number} */ most, value, index) =>
      (value ?? 0) > (values[most] ?? 0) ? index : most,
    0,
  );
  if (!values[best]) return "Unknown at this frequency.";
  const theta = rounded(result.theta[Math.floor(best / result.phi.length)]);
  const phi = rounded(result.phi[best % result.phi.length]);
  const level = `${rounded(decibels(values[best]), 3)} ${QUANTITIES[key].unit}`;
  return `Peak: ${level} at θ = ${theta}°, φ = ${phi}°`;
}

/**
 * @param {Result} first
 * @param {AbortSignal} signal
 */
function patternView(first, signal) {
  let result = first;
  const [polar, lines] = [new PolarPlot(signal), new LinePlot(signal)];
  const summary = h("p", { class: "muted" });
  const quantity = quantityMenu(first, draw);
  const longest = first.phi.length > 2 * first.theta.length ? ["phi", "theta"] : ["theta", "phi"];
  const angles = longest.filter((angle) => first[angle].length > MOST_CUTS);
  const along = menu("Along", angles.length ? angles : [longest[0]], draw);
  const cut = slider("Cut", 2, draw);

  function draw() {
    const [key, angle] = [quantity.input.value, along.input.value];
    const others = [...result[angle === "theta" ? "phi" : "theta"].keys()];
    const few = others.length <= MOST_CUTS;
    cut.element.hidden = few;
    cut.input.max = `${others.length - 1}`;
    const cuts = (few ? others : [cut.index]).map((index) => cutOf(result, key, angle, index));
    cut.describe(cuts[0].label);
    polar.show(angle, QUANTITIES[key], cuts);
    lines.show({ label: SIGNS[angle], unit: "°" }, QUANTITIES[key], cuts);
    patch(summary, describePeak(result, key));
  }
  const controls = h("div", { class: "row" }, quantity.element, along.element, cut.element);
  return {
    elements: [controls, h("div", { class: "panels" }, lines.element, polar.element), summary],
    /** @param {Result} next */
    show(next) {
      result = next;
      draw();
    },
  };
}

/**
 * @param {HTMLElement} body
 * @param {Result} result
 * @param {AbortSignal} signal
 */
function showDirection(body, result, signal) {
  const plot = new LinePlot(signal);
  const quantity = quantityMenu(result, draw);
  function draw() {
    const key = quantity.input.value;
    const label = `θ = ${rounded(result.theta[0])}°, φ = ${rounded(result.phi[0])}°`;
    const curve = curveOf(label, result.frequency, (f) => decibels(result[key][f][0][0]));
    plot.show(FREQUENCY, QUANTITIES[key], [curve]);
  }
  body.append(quantity.element, plot.element);
  draw();
}

/**
 * @param {HTMLElement} body
 * @param {ResultSource} source
 * @param {string} name
 */
export async function showFarField(body, source, name) {
  const { theta, phi } = await getResult(source, name, { to: 0 });
  if (theta.length * phi.length === 1)
    return showDirection(body, await getResult(source, name, ARRAYS), source.signal);
  /** @type {ReturnType<typeof patternView> | undefined} */
  let view;
  /** @param {Result} result */
  function show(result) {
    if (!view) body.prepend(...(view = patternView(result, source.signal)).elements);
    view.show(result);
  }
  const frequency = await frequencySlider(source, name, ARRAYS, show);
  body.append(...frequency.elements);
  return frequency.load();
}
