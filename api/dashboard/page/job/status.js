// How a job is doing, in the words that the queue, the job's page and the editor share.
import { h } from "../ui/dom.js";
import { count, duration, percent, quantity } from "../ui/format.js";

/** @type {Record<string, string>} */
const PHASES = {
  setup: "setting up",
  checkpoint: "saving",
  results: "computing results",
  export: "exporting",
};

/** @param {Job} job */
export function stateBadge({ state, progress, queue }) {
  const phase = progress.waiting
    ? "waiting for disk"
    : state === "running" && PHASES[progress.phase ?? ""];
  const text = queue ? `${state} · ${count(queue.position)}` : phase || state;
  const title = queue
    ? `Position ${queue.position}: ${queue.reason.message}`
    : progress.waiting?.message;
  return h("span", { class: `badge ${state}`, title }, text);
}

/** @param {Job} job */
export function progressBar({ id, progress: { fraction } }) {
  const bar = h("progress", { value: fraction, "aria-label": `Progress of job ${id}` });
  return h("span", { class: "progress" }, bar, h("span", {}, percent(fraction)));
}

/** @param {Job} job */
export function timeLeft({ ended, queue, progress }) {
  if (queue?.estimated_wait_seconds != null)
    return `starts in ${duration(queue.estimated_wait_seconds)}`;
  if (progress.waiting) return "";
  return ended || queue || progress.eta_seconds === null ? "" : duration(progress.eta_seconds);
}

/** @param {Job} job */
export function timeTaken({ started, ended }) {
  return started && ended ? duration((Date.parse(ended) - Date.parse(started)) / 1000) : "";
}

/** @param {Job} job */
export function speed({ stats }) {
  return stats?.cells_per_second ? quantity(stats.cells_per_second, "cells/s") : "";
}

/** @param {Plan} plan */
export function planFacts(plan) {
  const runs = plan.runs / (plan.points ?? 1);
  const devices = plan.devices ?? 1;
  return {
    "Split across": devices > 1 && `${devices} devices`,
    Memory: quantity(plan.memory_bytes, "B") + (devices > 1 ? " on each" : ""),
    Cells: plan.cells.join(" × "),
    "Planned steps": count(plan.steps),
    "Time step": quantity(plan.dt, "s"),
    "Driven ports": runs > 1 && count(runs),
    Points: plan.points !== undefined && count(plan.points),
  };
}
