// The devices, the jobs that run or wait, and the history.
import { getJson } from "../daemon/http.js";
import { h, patch, withQuery } from "../ui/dom.js";
import { count } from "../ui/format.js";
import { poll } from "../ui/tasks.js";
import { deviceCard } from "./devices.js";
import { UNFINISHED, jobHistory } from "./history.js";
import { QUEUE_COLUMNS, jobTable } from "./table.js";

// Of each state. The history has the rest.
const SHOWN_JOBS = 25;

/**
 * In the order in which they will run.
 * @param {System} system
 * @param {AbortSignal} signal
 */
async function unfinishedJobs(system, signal) {
  /** @type {JobList[]} */
  const lists = await Promise.all(
    UNFINISHED.filter((state) => system.queue[state] > 0).map((state) =>
      getJson(withQuery("v1/jobs", { state, limit: SHOWN_JOBS }), signal),
    ),
  );
  // A job that changes its state meanwhile is in two lists.
  const jobs = new Map(lists.flatMap((list) => list.jobs).map((job) => [job.id, job]));
  return [...jobs.values()].sort(
    (one, other) =>
      UNFINISHED.indexOf(one.state) - UNFINISHED.indexOf(other.state) ||
      (one.queue?.position ?? 0) - (other.queue?.position ?? 0) ||
      one.id - other.id,
  );
}

/**
 * @param {System} system
 * @param {Job[]} jobs
 */
function queueContent(system, jobs) {
  if (!jobs.length) {
    const link = h("a", { href: "#/new" }, "Start a new job");
    return [h("p", { class: "empty" }, "Nothing runs or waits. ", link)];
  }
  const notes = UNFINISHED.filter((state) => system.queue[state] > SHOWN_JOBS).map((state) => {
    const text = `The newest ${SHOWN_JOBS} of ${count(system.queue[state])} ${state} jobs show.`;
    return h("p", { class: "muted" }, `${text} The list below has them all.`);
  });
  return [jobTable(QUEUE_COLUMNS, jobs, system.caller), ...notes];
}

/**
 * @param {HTMLElement} page
 * @param {Visit} visit
 */
export function queuePage(page, visit) {
  document.title = "Queue · fdtdd";
  const devices = h("div", { class: "devices", role: "group", "aria-label": "Devices" });
  const queue = h("section", { class: "card", id: "queue" });
  const about = h("p", { class: "muted" });
  const history = jobHistory(visit);
  page.append(h("h1", { class: "unseen" }, "Queue and devices"), devices, queue);
  page.append(history.element, about);

  return poll(async () => {
    /** @type {System} */
    const system = await getJson("v1/system", visit.signal);
    const jobs = await unfinishedJobs(system, visit.signal);
    const cards = system.devices.map((device) => deviceCard(device, jobs));
    patch(devices, cards);
    patch(queue, h("h2", {}, "Queue"), queueContent(system, jobs));
    patch(about, `fdtdd ${system.version} · backend ${system.backend}: ${system.backend_reason}`);
    history.showCounts(system);
  }, visit.signal);
}
