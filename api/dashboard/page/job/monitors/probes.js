// Probes, drawn live. One stream feeds all that are on the page.
import { streamRecords } from "../../daemon/stream.js";
import { Trace } from "../../plots/curves.js";
import { fieldUnit } from "../../plots/field.js";
import { LinePlot } from "../../plots/lines.js";
import { h, patch } from "../../ui/dom.js";
import { count } from "../../ui/format.js";
import { coalesced, wait } from "../../ui/tasks.js";

const TIME = { label: "Time", unit: "s" };
const REDRAW_MILLISECONDS = 200;

/**
 * @param {HTMLElement} body
 * @param {Trace[]} traces
 * @param {AbortSignal} signal
 */
function probeView(body, traces, signal) {
  const panels = ["E", "H"].flatMap((field) => {
    const curves = traces.filter(({ label }) => label.startsWith(field));
    return curves.length ? { field, curves, plot: new LinePlot(signal) } : [];
  });
  const note = h("p", { class: "muted samples" }, "No samples yet.");
  const plots = panels.map(({ plot }) => plot.element);
  body.replaceChildren(h("div", { class: "panels", hidden: true }, plots), note);
  let drawnSteps = 0;

  function draw() {
    const [{ steps, stride }] = traces;
    if (steps === drawnSteps) return;
    drawnSteps = steps;
    body.firstElementChild?.removeAttribute("hidden");
    for (const { field, curves, plot } of panels)
      plot.show(TIME, { label: field, unit: fieldUnit(field) }, curves);
    const thinned = stride > 1 && `, drawn as the extremes of each ${count(2 * stride)}`;
    patch(note, `${count(steps)} samples`, thinned);
  }
  return { traces, draw };
}

/**
 * @param {Map<string, HTMLElement>} bodies By the probes' names.
 * @param {ResultSource} source
 */
export async function showProbes(bodies, source) {
  /** @type {ReturnType<typeof probeView>[]} */
  let views = [];
  const redraw = coalesced(async () => {
    for (const view of views) {
      view.draw();
      await wait({ milliseconds: REDRAW_MILLISECONDS / views.length }, source.signal);
    }
  });
  for await (const record of streamRecords(source, { monitor: [...bodies.keys()].join(",") })) {
    if (record.type === "header" && !views.length) {
      views = record.monitors.map(({ name, components }) => {
        const traces = components.map((component) => new Trace(component, record.dt));
        return probeView(/** @type {HTMLElement} */ (bodies.get(name)), traces, source.signal);
      });
    } else if (record.type === "point") {
      for (const trace of views.flatMap((view) => view.traces)) trace.dt = record.dt;
    } else if (record.type === "data") {
      record.values.forEach((samples, index) =>
        views[record.monitor].traces[index].append(samples),
      );
      redraw().catch((error) => source.signal.aborted || reportError(error));
    }
  }
}
