// Fields on a line, a plane or a volume, of which it shows one plane at a time.
import { checkbox, menu, slider } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { rounded } from "../ui/format.js";
import { curveOf } from "./curves.js";
import { LinePlot } from "./lines.js";
import { MapPlot } from "./map.js";

/**
 * @typedef {{value: Axis, values: Float64Array, signed: boolean}} Field
 * @typedef {import("./map.js").MapAxis & {stride: number}} LatticeAxis
 */

/** @param {string} component */
export function fieldUnit(component) {
  return component.startsWith("E") ? "V/m" : "A/m";
}

/** @param {Float64Array} values */
function peakOf(values) {
  return values.reduce((most, value) => Math.max(most, Math.abs(value) || 0), 0);
}

/**
 * @param {Lattice} lattice
 * @param {LengthUnit} unit
 * @returns {LatticeAxis[]}
 */
function axesOf(lattice, unit) {
  const strides = { x: 1, y: lattice.x.length, z: lattice.x.length * lattice.y.length };
  return /** @type {const} */ (["x", "y", "z"]).map((label) => {
    const at = lattice[label].map((metres) => metres / unit.metres);
    return { label, unit: unit.name, at, stride: strides[label] };
  });
}

/**
 * @param {LatticeAxis} axis
 * @param {() => void} redraw
 * @param {AbortSignal} signal
 */
function lineView(axis, redraw, signal) {
  const plot = new LinePlot(signal);
  const hold = checkbox("Hold scale", redraw);
  const held = { label: "", reach: 0 };
  hold.input.checked = true; // or a film's axis would jump with each frame
  /** @param {Field} field */
  function show({ value, values, signed }) {
    const keeps = hold.input.checked && held.label === value.label;
    const reach = Math.max(keeps ? held.reach : 0, peakOf(values));
    Object.assign(held, { label: value.label, reach });
    hold.element.hidden = !signed;
    const curve = curveOf(value.label, axis.at, (index) => values[index]);
    plot.show(axis, signed ? { ...value, reach } : value, [curve]);
  }
  return { element: plot.element, controls: [hold.element], show };
}

/**
 * Chooses a plane of a volume. A plane leaves no choice.
 * @param {LatticeAxis[]} axes
 * @param {() => void} onchange
 */
function planeChooser(axes, onchange) {
  const flat = axes.filter(({ at }) => at.length === 1);
  const normals = flat.length ? flat : [...axes].reverse();
  const labels = normals.map(({ label }) => label);
  const normal = menu("Across", labels, () => {
    centre();
    onchange();
  });
  const place = slider("Plane", normals[0].at.length, onchange);
  function centre() {
    const last = normals[normal.input.selectedIndex].at.length - 1;
    place.input.max = `${last}`;
    place.index = last >> 1;
  }
  function chosen() {
    const axis = normals[normal.input.selectedIndex];
    const [across, up] = axes.filter((other) => other !== axis);
    place.describe(`${axis.label} = ${rounded(axis.at[place.index])} ${axis.unit}`);
    return { across, up, offset: place.index * axis.stride };
  }
  centre();
  return { controls: [normal.element, place.element], chosen };
}

/**
 * @param {LatticeAxis[]} axes
 * @param {() => void} redraw
 * @param {AbortSignal} signal
 */
function planeView(axes, redraw, signal) {
  let label = "";
  let peak = 0;
  const plot = new MapPlot(signal);
  const plane = planeChooser(axes, redraw);
  /** @type {[string, string][]} */
  const ranges = [1, 0.3, 0.1, 0.01].map((share) => [`${share}`, `${100 * share}% of peak`]);
  const range = menu("Colours", ranges, redraw);
  const hold = checkbox("Hold scale", redraw);

  /** @param {Field} field */
  function show(field) {
    const { across, up, offset } = plane.chosen();
    /** @type {(i: number, j: number) => number} */
    const valueAt = (i, j) => field.values[offset + i * across.stride + j * up.stride];
    if (!hold.input.checked || field.value.label !== label) {
      peak = 0;
      for (let j = 0; j < up.at.length; j++)
        for (let i = 0; i < across.at.length; i++)
          peak = Math.max(peak, Math.abs(valueAt(i, j)) || 0);
    }
    label = field.value.label;
    const limit = peak * Number(range.input.value);
    plot.show({ across, up, valueAt, limit, value: field.value, signed: field.signed });
  }
  return {
    element: plot.element,
    controls: [...plane.controls, range.element, hold.element],
    show,
  };
}

/**
 * Opens with the strongest component that the field has, of E if there is one.
 * @param {Lattice} lattice
 * @param {string[]} components
 * @param {ResultSource} source
 * @param {HTMLElement[]} controls More of them.
 */
export function fieldView(lattice, components, { unit, signal }, controls = []) {
  const axes = axesOf(lattice, unit);
  const long = axes.filter(({ at }) => at.length > 1);
  const view =
    long.length < 2 ? lineView(long[0] ?? axes[0], draw, signal) : planeView(axes, draw, signal);
  /** @type {((component: string) => Field) | undefined} */
  let fieldOf;
  let chosen = false;
  const component = menu("Component", components, () => {
    chosen = true;
    draw();
  });

  function draw() {
    if (fieldOf) view.show(fieldOf(component.input.value));
  }

  /** @param {(component: string) => Field} next */
  function show(next) {
    fieldOf = next;
    if (!chosen) {
      const alike = components.filter((name) => name[0] === components[0][0]);
      const peaks = alike.map((name) => peakOf(next(name).values));
      component.input.value = alike[peaks.indexOf(Math.max(...peaks))];
      chosen = peaks.some(Boolean);
    }
    draw();
  }
  const row = h("div", { class: "row" }, component.element, controls, view.controls);
  return { elements: [row, view.element], show, draw };
}
