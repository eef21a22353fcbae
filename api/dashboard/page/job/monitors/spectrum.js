// The complex amplitudes of a field, at one frequency.
import { getResult } from "../../daemon/results.js";
import { curveOf } from "../../plots/curves.js";
import { fieldUnit, fieldView } from "../../plots/field.js";
import { LinePlot } from "../../plots/lines.js";
import { menu } from "../../ui/controls.js";
import { FREQUENCY, frequencySlider } from "./frequency.js";

const MOST_VALUES = 2e6; // at one frequency

/** @type {Record<string, {of: (re: number, im: number) => number, name: (c: string) => string}>} */
const PARTS = {
  magnitude: { of: Math.hypot, name: (component) => `|${component}|` },
  real: { of: (re) => re, name: (component) => `Re ${component}` },
  imaginary: { of: (_, im) => im, name: (component) => `Im ${component}` },
};

/** @param {Result} result */
function componentsOf(result) {
  return Object.keys(result.axes).flatMap((key) => /^(..)_re$/.exec(key)?.[1] ?? []);
}

/**
 * @param {Result} result
 * @param {string} component
 * @param {string} part
 */
function valuesOf(result, component, part) {
  /** @type {(number | null)[][]} */
  const [re, im] = ["re", "im"].map((half) => result[`${component}_${half}`].flat(3));
  return Float64Array.from(re, (real, index) => PARTS[part].of(real ?? NaN, im[index] ?? NaN));
}

/**
 * A single point has no map, so its magnitudes are drawn against frequency.
 * @param {HTMLElement} body
 * @param {Result} result
 * @param {AbortSignal} signal
 */
function showPoint(body, result, signal) {
  body.classList.add("panels");
  for (const field of ["E", "H"]) {
    const components = componentsOf(result).filter((component) => component.startsWith(field));
    if (!components.length) continue;
    const curves = components.map((component) => {
      const values = valuesOf(result, component, "magnitude");
      return curveOf(`|${component}|`, result.frequency, (index) => values[index]);
    });
    const plot = new LinePlot(signal);
    body.append(plot.element);
    plot.show(FREQUENCY, { label: `|${field}|`, unit: fieldUnit(field) }, curves);
  }
}

/**
 * @param {HTMLElement} body
 * @param {ResultSource} source
 * @param {string} name
 */
export async function showSpectrum(body, source, name) {
  const outline = await getResult(source, name, { to: 0 });
  const { x, y, z } = outline;
  const points = x.length * y.length * z.length;
  if (points === 1) return showPoint(body, await getResult(source, name), source.signal);
  const components = componentsOf(outline);
  if (points * components.length > MOST_VALUES)
    throw new Error("it has too many points to draw here; download its PNG or its values");

  const part = menu("Part", Object.keys(PARTS), () => view.draw());
  const view = fieldView({ x, y, z }, components, source, [part.element]);
  const frequency = await frequencySlider(source, name, {}, (result) =>
    view.show((component) => {
      const chosen = part.input.value;
      const value = { label: PARTS[chosen].name(component), unit: fieldUnit(component) };
      return { value, values: valuesOf(result, component, chosen), signed: chosen !== "magnitude" };
    }),
  );
  body.append(...view.elements, ...frequency.elements);
  return frequency.load();
}
