// The complex amplitudes of a field, at one frequency.
import { getResult } from "../../daemon/results.js";
import { curveOf } from "../../plots/curves.js";
import { fieldUnit, fieldView } from "../../plots/field.js";
import { LinePlot } from "../../plots/lines.js";
import { menu } from "../../ui/controls.js";
import { FREQUENCY, frequencySlider } from "./frequency.js";

const MOST_POINTS = 2e6;

/** @type {Record<string, {of: (re: number, im: number) => number, name: (part: string) => string}>} */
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
  if (points > MOST_POINTS) throw new Error("it has too many points to draw here; download it");

  const components = componentsOf(outline);
  const component = menu("Component", components, () => frequency.load());
  component.input.value = components.includes("Ez") ? "Ez" : components[0];
  const part = menu("Part", Object.keys(PARTS), () => frequency.load());
  const view = fieldView({ x, y, z }, source, [component.element, part.element]);
  const query = () => ({ components: component.input.value });
  const frequency = await frequencySlider(source, name, query, (result) => {
    const [fetched] = componentsOf(result);
    const chosen = part.input.value;
    const value = { label: PARTS[chosen].name(fetched), unit: fieldUnit(fetched) };
    view.show({ value, values: valuesOf(result, fetched, chosen), signed: chosen !== "magnitude" });
  });
  body.append(...view.elements, ...frequency.elements);
  return frequency.load();
}
