// A cut through the model, and the choice of its plane.
import { labelled, menu } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { daemonPicture } from "../ui/picture.js";
import { readDocument } from "./document.js";

const AXES = ["x", "y", "z"];
const SLIDER_STEPS = 200;

/**
 * @param {AbortSignal} signal
 * @param {HTMLElement[]} controls More of them.
 */
export function modelPreview(signal, controls = []) {
  /** @type {{text: string, plan: Plan, unit: LengthUnit, point?: number} | undefined} */
  let model;
  const axis = menu("Plane", [["", "automatic"], ...AXES], () => {
    if (axis.input.value) setPlace(0.5);
    draw();
  });
  const slider = h("input", { type: "range", max: SLIDER_STEPS, "aria-label": "Move the plane" });
  const place = h("input", { type: "number", step: "any", onchange: draw });
  const unit = h("span");
  const position = h(
    "span",
    { class: "row grow", hidden: true },
    labelled("at", place, unit),
    slider,
  );
  const picture = daemonPicture("A cut through the model", request, signal);
  slider.oninput = () => {
    setPlace(slider.valueAsNumber / SLIDER_STEPS);
    picture.load();
  };

  function request() {
    const plane = axis.input.value ? { [axis.input.value]: place.value } : {};
    return { path: "v1/preview", query: { ...plane, point: model?.point }, body: model?.text };
  }

  /** The domain's ends along the chosen axis, in the job's units. */
  function ends() {
    if (!model) return [0, 0];
    const { plan, unit } = model;
    const index = AXES.indexOf(axis.input.value);
    return [plan.domain.min[index] / unit.metres, plan.domain.max[index] / unit.metres];
  }

  /** @param {number} share Of the domain. */
  function setPlace(share) {
    const [low, high] = ends();
    const length = high - low;
    const at = length + (low + share * length) - length; // Rounding errors about zero cancel.
    place.value = `${Number(at.toPrecision(10))}`;
  }

  function draw() {
    position.hidden = !axis.input.value;
    if (!model) return;
    const [low, high] = ends();
    slider.value = `${((place.valueAsNumber - low) / (high - low)) * SLIDER_STEPS}`;
    picture.load();
  }

  const head = h("div", { class: "row" }, h("h2", {}, "Model"), axis.element, position);
  return {
    element: h("section", { class: "card" }, head, controls, picture.element),
    markStale: picture.markStale,
    /**
     * @param {string} text
     * @param {Plan} plan
     * @param {number} [point]
     */
    show(text, plan, point) {
      model = { text, plan, point, unit: readDocument(text).unit };
      unit.textContent = model.unit.name;
      const [low, high] = ends();
      if (place.valueAsNumber < low || place.valueAsNumber > high) setPlace(0.5);
      draw();
    },
  };
}
