// The buttons that pause, resume, cancel and delete a job.
import { send } from "../daemon/http.js";
import { h } from "../ui/dom.js";
import { confirmed, reportAsToast } from "../ui/notices.js";
import { pollNow } from "../ui/tasks.js";

/**
 * The jobs with an order under way. Saving a large one takes seconds.
 * @type {Map<number, string>}
 */
const underWay = new Map();

/**
 * @param {number} id
 * @param {string} verb
 */
async function order(id, verb) {
  underWay.set(id, verb);
  pollNow();
  try {
    await send(`v1/jobs/${id}/${verb}`, { method: "POST" });
  } finally {
    underWay.delete(id);
    pollNow();
  }
}

/** @param {number} id */
async function cancel(id) {
  const consequence = "It cannot be resumed. Its samples so far stay readable.";
  if (await confirmed(`Cancel job ${id}?`, consequence, "Cancel job")) await order(id, "cancel");
}

/** @param {number} id */
async function remove(id) {
  if (!(await confirmed(`Delete job ${id}?`, "Its input and results go with it.", "Delete job")))
    return;
  await send(`v1/jobs/${id}`, { method: "DELETE" });
  location.hash = "#/";
}

/**
 * The daemon hides the plan from those who may not use a job.
 * @param {Job} job
 * @param {Caller} caller
 */
function mayChange(job, caller) {
  return job.plan !== null && caller.scope !== "read";
}

/**
 * @param {Job} job
 * @param {Caller} caller
 */
export function runButtons(job, caller) {
  if (job.ended || !mayChange(job, caller)) return [];
  /** @type {(label: string, verb: string, act: () => Promise<void>) => HTMLElement} */
  const button = (label, verb, act) => {
    const busy = underWay.get(job.id) === verb;
    const onclick = () => busy || reportAsToast(act());
    const name = `${label} job ${job.id}`;
    return h("button", { "aria-label": name, "aria-disabled": String(busy), onclick }, label);
  };
  const [label, verb] = job.state === "paused" ? ["Resume", "resume"] : ["Pause", "pause"];
  return [
    button(label, verb, () => order(job.id, verb)),
    button("Cancel", "cancel", () => cancel(job.id)),
  ];
}

/**
 * @param {Job} job
 * @param {Caller} caller
 */
export function deleteButton(job, caller) {
  const attributes = { "data-key": "delete", onclick: () => reportAsToast(remove(job.id)) };
  return job.ended !== null && mayChange(job, caller) && h("button", attributes, "Delete");
}
