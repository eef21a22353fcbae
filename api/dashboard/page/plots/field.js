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
 * @param {AbortSignal} signal
 */
function lineView(axis, signal) {
  const plot = new LinePlot(signal);
  /** @param {Field} field */
  const show = ({ value, values }) =>
    plot.show(axis, value, [curveOf(value.label, axis.at, (index) => values[index])]);
  return { element: plot.element, controls: [], show };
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
 * @param {AbortSignal} signal
 */
function planeView(axes, signal) {
  /** @type {Field} */
  let shown;
  let peak = 0;
  const plot = new MapPlot(signal);
  const redraw = () => shown && show(shown);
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
    if (!hold.input.checked || field.value.label !== shown?.value.label) {
      peak = 0;
      for (let j = 0; j < up.at.length; j++)
        for (let i = 0; i < across.at.length; i++) peak = Math.max(peak, Math.abs(valueAt(i, j)) || 0);
    }
    shown = field;
    const limit = peak * Number(range.input.value);
    plot.show({ across, up, valueAt, limit, value: field.value, signed: field.signed });
  }
  return { element: plot.element, controls: [...plane.controls, range.element, hold.element], show };
}

/**
 * @param {Lattice} lattice
 * @param {ResultSource} source
 * @param {HTMLElement[]} controls To stand before its own.
 */
export function fieldView(lattice, { unit, signal }, controls) {
  const axes = axesOf(lattice, unit);
  const long = axes.filter(({ at }) => at.length > 1);
  const view = long.length < 2 ? lineView(long[0] ?? axes[0], signal) : planeView(axes, signal);
  return { elements: [h("div", { class: "row" }, controls, view.controls), view.element], show: view.show };
}
