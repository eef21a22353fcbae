// A card for each device.
import { speed } from "../job/status.js";
import { facts } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { quantity } from "../ui/format.js";
import { notice } from "../ui/notices.js";

/**
 * What the jobs plan to hold. Those of other owners do not tell.
 * @param {Device} device
 * @param {Job[]} jobs
 */
function memoryOf(device, jobs) {
  const plans = jobs.flatMap((job) => job.plan ?? []);
  const used = plans.reduce((sum, plan) => sum + plan.memory_bytes, 0);
  const all = quantity(device.memory_bytes, "B");
  if (plans.length < device.jobs.length || !used) return all;
  return `${quantity(used, "B")} of ${all}`;
}

/**
 * @param {Device} device
 * @param {Job[]} running
 */
export function deviceCard(device, running) {
  const jobs = running.filter((job) => device.jobs.includes(job.id));
  const waiting = device.fault ? "unavailable" : "idle";
  const working = device.jobs.length ? "busy" : waiting;
  const state = device.state === "active" ? working : device.state;
  const links = device.jobs.map((id) => h("a", { href: `#/jobs/${id}` }, `job ${id}`));
  return h(
    "section",
    { class: "card device", "data-key": device.id },
    h(
      "div",
      { class: "row" },
      h("h3", {}, device.id),
      h("span", { class: `badge ${state}` }, state),
      h("span", { class: "muted" }, device.name),
    ),
    device.fault && notice("error", device.fault),
    facts({
      Memory: memoryOf(device, jobs),
      Slots: `${device.jobs.length} of ${device.slots} in use`,
      Running: links.length > 0 && h("span", { class: "row" }, links),
      Speed: jobs.map(speed).filter(Boolean).join(", "),
    }),
  );
}
