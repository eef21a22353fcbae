// The head of a job's page: its name, its orders, its progress and its problems.
import { facts } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { capitalised, count, date, decibels, duration, rounded } from "../ui/format.js";
import { notice } from "../ui/notices.js";
import { deleteButton, runButtons } from "./actions.js";
import { planFacts, progressBar, speed, stateBadge, timeLeft, timeTaken } from "./status.js";

/** @type {Record<string, string>} */
const STOP_REASONS = { steps: "its last step", decay: "the fields' decay" };

/**
 * @param {Job} job
 * @param {Caller} caller
 */
export function jobHeading(job, caller) {
  const number = h("span", { class: "muted" }, `Job ${job.id}`);
  const copy = { class: "button", href: `#/new?job=${job.id}` };
  return [
    h("h1", {}, number, " ", h("bdi", {}, job.name)),
    stateBadge(job),
    h(
      "span",
      { class: "row end grow", "data-key": "orders" },
      runButtons(job, caller),
      job.plan && h("a", copy, "Edit a copy"),
      deleteButton(job, caller),
    ),
  ];
}

/**
 * A run may end well before its planned steps.
 * @param {Job} job
 */
function stepsTaken({ ended, plan, stats }) {
  if (!ended || !plan || !stats) return "";
  return count(stats.steps) + (plan.runs > 1 ? " in all runs" : "");
}

/** @param {Job} job */
function runFacts(job) {
  const { plan, progress, stats, queue, ended } = job;
  const stepping = !ended && plan && progress.step > 0;
  const points = plan?.points;
  return {
    Owner: h("bdi", {}, job.owner),
    Priority: job.priority !== 0 && `${job.priority}`,
    Submitted: date(job.submitted),
    [queue ? "Forecast" : "Time left"]: timeLeft(job),
    "Estimated time": queue && plan && duration(plan.estimated_seconds),
    Took: timeTaken(job),
    "Stopped by": STOP_REASONS[job.stop_reason ?? ""],
    "Steps taken": stepsTaken(job),
    "At point": stepping && points !== undefined && count(progress.point ?? 0),
    "At step": stepping && count(progress.step),
    Speed: speed(job),
    "Energy left": !!progress.decay && `${rounded(Math.round(decibels(progress.decay)))} dB`,
    [stats && stats.devices.length > 1 ? "Devices" : "Device"]: stats?.devices.join(", "),
    Engine: stats?.engine,
  };
}

/** @param {Job} job */
export function jobStatus(job) {
  const wait = job.queue?.reason ?? job.progress.waiting;
  const reason = wait && `${capitalised(wait.message)}.`;
  const successor = job.error?.successor;
  return [
    progressBar(job),
    job.error && notice("error", job.error),
    !!successor && h("p", {}, h("a", { href: `#/jobs/${successor}` }, `Go on to job ${successor}`)),
    reason && h("p", { class: "muted" }, reason),
    facts({ ...runFacts(job), ...(job.plan && planFacts(job.plan)) }),
  ];
}
