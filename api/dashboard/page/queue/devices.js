// A card for each device.
import { speed } from "../job/status.js";
import { facts } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { quantity } from "../ui/format.js";
import { notice } from "../ui/notices.js";

/**
 * A split grid may have several parts on one device. The jobs of other owners do not tell.
 * @param {Device} device
 * @param {Job} job
 */
function partsOn(device, { stats }) {
  return stats?.devices.filter((id) => id === device.id).length || 1;
}

/**
 * What the jobs plan to hold. Those of other owners do not tell.
 * @param {Device} device
 * @param {Job[]} jobs
 */
function memoryOf(device, jobs) {
  const sizes = jobs.flatMap((job) =>
    job.plan ? job.plan.memory_bytes * partsOn(device, job) : [],
  );
  const used = sizes.reduce((sum, bytes) => sum + bytes, 0);
  const all = quantity(device.memory_bytes, "B");
  if (sizes.length < device.jobs.length || !used) return all;
  return `${quantity(used, "B")} of ${all}`;
}

/**
 * @param {Device} device
 * @param {Job[]} running
 */
export function deviceCard(device, running) {
  const jobs = running.filter((job) => device.jobs.includes(job.id));
  const slots = jobs.reduce((sum, job) => sum + partsOn(device, job) - 1, device.jobs.length);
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
      UUID: device.uuid ?? "",
      Memory: memoryOf(device, jobs),
      Slots: `${slots} of ${device.slots} in use`,
      Running: links.length > 0 && h("span", { class: "row" }, links),
      Speed: jobs.map(speed).filter(Boolean).join(", "),
    }),
  );
}
