// Tables of jobs.
import { runButtons } from "../job/actions.js";
import { progressBar, speed, stateBadge, timeLeft, timeTaken } from "../job/status.js";
import { h } from "../ui/dom.js";
import { date, quantity } from "../ui/format.js";

/** @param {Job} job */
function jobLink({ id, name }) {
  const number = h("span", { class: "muted" }, `${id}`);
  return h(
    "a",
    { href: `#/jobs/${id}`, title: name },
    number,
    " ",
    h("bdi", {}, name || "unnamed"),
  );
}

/** @param {Plan} plan */
function memoryOnAll({ devices = 1, memory_bytes }) {
  return (devices > 1 ? `${devices} × ` : "") + quantity(memory_bytes, "B");
}

/** @type {Record<string, (job: Job, caller: Caller) => Child | Child[]>} */
const CELLS = {
  Job: jobLink,
  Owner: (job) => h("bdi", { title: job.owner }, job.owner),
  State: stateBadge,
  Progress: progressBar,
  "Time left": timeLeft,
  Submitted: (job) => date(job.submitted),
  Took: timeTaken,
  Speed: (job) => (job.ended || job.state === "running" ? speed(job) : ""),
  Memory: ({ plan }) => plan && memoryOnAll(plan),
  Actions: runButtons,
};

const COMMON = ["Job", "Owner", "State", "Progress"];
export const QUEUE_COLUMNS = [...COMMON, "Time left", "Speed", "Memory", "Actions"];
export const HISTORY_COLUMNS = [...COMMON, "Took", "Speed", "Memory", "Submitted"];

/**
 * @param {string[]} columns
 * @param {Job[]} jobs
 * @param {Caller} caller
 */
export function jobTable(columns, jobs, caller) {
  const head = columns.map((name) => h("th", { scope: "col", "data-column": name }, name));
  const rows = jobs.map((job) => {
    const cells = columns.map((name) => h("td", { "data-column": name }, CELLS[name](job, caller)));
    return h("tr", { "data-key": job.id }, cells);
  });
  return h("table", { class: "jobs" }, h("thead", {}, h("tr", {}, head)), h("tbody", {}, rows));
}
