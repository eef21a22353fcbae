// Has the daemon check the text as it changes, and shows its problems, its costs and its model.
import { ApiError, fetchPatiently } from "../daemon/http.js";
import { modelPreview } from "../job/preview.js";
import { planFacts } from "../job/status.js";
import { card, facts, labelled } from "../ui/controls.js";
import { h, patch } from "../ui/dom.js";
import { duration, quantity } from "../ui/format.js";
import { notice, reportIn } from "../ui/notices.js";
import { coalesced, wait } from "../ui/tasks.js";
import { placesOf } from "./syntax.js";

const TYPING_PAUSE_MILLISECONDS = 250;
const REFUSALS = [400, 413, 422];

/**
 * @param {string} text
 * @param {AbortSignal} signal
 * @returns {Promise<{plan?: Plan, warnings: Problem[], error?: Problem}>}
 */
async function validate(text, signal) {
  try {
    const options = { method: "POST", body: text, signal };
    return await fetchPatiently("v1/validate", options, (response) => response.json());
  } catch (error) {
    if (!(error instanceof ApiError && REFUSALS.includes(error.status))) throw error;
    return { warnings: [], error: error.problem };
  }
}

/**
 * @param {import("./text-box.js").TextBox} box
 * @param {AbortSignal} signal
 */
export function checker(box, signal) {
  const problems = h("div", { id: "problems", class: "stack problems", "aria-live": "polite" });
  const costs = h("div", { class: "costs" });
  const point = h("input", { type: "number", min: 0, value: 0, onchange: () => showModel() });
  const pointField = labelled("Point of the sweep", point);
  const preview = modelPreview(signal, [pointField]);
  let showModel = () => {};
  pointField.hidden = true;

  /**
   * @param {"error" | "warning"} kind
   * @param {Problem[]} found
   */
  function showProblems(kind, found) {
    const places = placesOf(box.text, found);
    const marks = places.map((place) => place && { start: place.start, end: place.end, kind });
    box.setMarks(marks.flatMap((mark) => mark ?? []));
    const notices = found.map((problem, index) => {
      const mark = marks[index];
      return notice(kind, problem, mark && (() => box.reveal(mark)));
    });
    patch(problems, notices, !found.length && h("p", { class: "notice sound" }, "Ready to run."));
  }

  /**
   * @param {string} text
   * @param {Plan} plan
   */
  function showPlan(text, plan) {
    const time = duration(plan.estimated_seconds);
    const disk = quantity(plan.disk_bytes, "B");
    patch(costs, facts({ "Estimated time": time, ...planFacts(plan), Disk: disk }));
    pointField.hidden = !plan.points;
    point.max = `${(plan.points ?? 1) - 1}`;
    showModel = () => {
      if (!point.value || !point.checkValidity()) point.value = "0";
      preview.show(text, plan, plan.points && point.valueAsNumber);
    };
    showModel();
  }

  async function checkOnce() {
    const { text } = box;
    await wait({ milliseconds: TYPING_PAUSE_MILLISECONDS }, signal);
    if (text !== box.text) return;
    const { plan, warnings, error } = await validate(text, signal);
    if (text !== box.text) return;
    showProblems(error ? "error" : "warning", error ? [error] : warnings);
    costs.classList.toggle("stale", !plan);
    if (plan) showPlan(text, plan);
    else preview.markStale();
  }

  const failure = h("div");
  return {
    problems: [problems, failure],
    cards: [card("Costs", costs), preview.element],
    check: coalesced(() => reportIn(failure, checkOnce())),
  };
}
