// A job's page: its status, its model and its results.
import { getJson, getText } from "../daemon/http.js";
import { card } from "../ui/controls.js";
import { h, patch } from "../ui/dom.js";
import { percent } from "../ui/format.js";
import { notice, reportIn } from "../ui/notices.js";
import { poll, succession } from "../ui/tasks.js";
import { readDocument } from "./document.js";
import { downloadButton } from "./downloads.js";
import { modelPreview } from "./preview.js";
import { showAllPoints, showResults } from "./results.js";
import { jobHeading, jobStatus } from "./summary.js";
import { pointChooser } from "./sweep.js";

/**
 * Adds what only those see who may read the job. The result takes each later status.
 * @param {{page: HTMLElement, top: HTMLElement}} places
 * @param {Job} job
 * @param {Plan} plan
 * @param {Visit} visit
 */
async function addDetails({ page, top }, job, plan, { query, signal }) {
  const text = await getText(`v1/jobs/${job.id}/input`, signal);
  const { unit, monitors } = readDocument(text);
  const preview = modelPreview(signal);
  const [results, failure] = [h("div", { class: "stack" }), h("div")];
  const beginChoice = succession(signal);
  /** @type {number | undefined} */
  let shownPoint;

  /** @param {number} [point] */
  function show(point) {
    const source = { id: job.id, point, unit, ended: () => !!job.ended, signal: beginChoice() };
    // While the next point loads, the page must not shrink and take the slider from the pointer.
    const slides = point !== undefined && shownPoint !== undefined;
    results.style.minHeight = slides ? `${results.offsetHeight}px` : "";
    shownPoint = point;
    const all = sweep && point === undefined;
    const shown = all ? showAllPoints(results, source) : showResults(results, source, monitors);
    patch(failure);
    reportIn(failure, Promise.all([shown, !all && sweep?.showValues(source)]));
    preview.show(text, plan, point);
  }

  const sweep = plan.points ? pointChooser(job, plan.points, query, show) : undefined;
  top.append(preview.element);
  page.append(...(sweep ? [sweep.element] : []), failure, results);
  if (sweep) sweep.start();
  else show();
  return (/** @type {Job} */ latest) => {
    job = latest;
    sweep?.update(job);
  };
}

/** @param {number} id */
function jobFiles(id) {
  const all = downloadButton(
    "All results (HDF5)",
    `v1/jobs/${id}/results.h5`,
    () => `job-${id}.h5`,
  );
  const input = downloadButton("Input (JSON)", `v1/jobs/${id}/input`, () => `job-${id}.json`);
  const element = h("div", { class: "row", role: "group", "aria-label": "Downloads" }, all, input);
  return {
    element,
    /** @param {Job} job */
    update(job) {
      all.hidden = job.state !== "succeeded" && !(job.plan?.points && job.started && job.ended);
      element.hidden = !job.plan;
    },
  };
}

/**
 * @param {HTMLElement} page
 * @param {number} id
 * @param {Visit} visit
 */
export function jobPage(page, id, visit) {
  const heading = h("div", { class: "row heading" });
  const [status, problems] = [h("div", { class: "stack" }), h("div", { class: "stack problems" })];
  const files = jobFiles(id);
  const top = h("div", { class: "columns" }, card("Status", status, files.element, problems));
  /** @type {((job: Job) => void) | undefined} */
  let updateDetails;

  async function refresh() {
    /** @type {Job} */
    const job = await getJson(`v1/jobs/${id}`, visit.signal);
    const stage = job.state === "running" ? percent(job.progress.fraction) : job.state;
    document.title = `${stage} · ${job.name || `job ${id}`} · fdtdd`;
    if (!heading.isConnected) page.append(heading, top);
    patch(heading, jobHeading(job, visit.system.caller));
    patch(status, jobStatus(job));
    const closed = `Only ${job.owner} and admins see this job's model and results.`;
    const warnings = job.warnings.map((warning) => notice("warning", warning));
    patch(problems, warnings, !job.plan && h("p", { class: "muted" }, closed));
    files.update(job);
    if (job.plan) updateDetails ??= await addDetails({ page, top }, job, job.plan, visit);
    updateDetails?.(job);
    return !job.ended;
  }
  return poll(refresh, visit.signal, { alsoHidden: true }); // for the tab's title
}
