// What a new job starts from: an example or an earlier job, with the files that it names.
import { fetchPatiently, getJson, getText, send } from "../daemon/http.js";
import { h, withQuery } from "../ui/dom.js";
import { tidy, valuesOf } from "./syntax.js";

export const FIRST_EXAMPLE = "example=dipole.json";
const RECENT_JOBS = 20;

/**
 * The groups of a menu. Each value is a query of the editor's address.
 * @param {Caller} caller
 * @param {AbortSignal} signal
 */
export async function startOptions(caller, signal) {
  /** @type {[string[], JobList]} */
  const [files, { jobs }] = await Promise.all([
    getJson("dashboard/examples.json", signal),
    getJson(withQuery("v1/jobs", { owner: caller.name, limit: RECENT_JOBS }), signal),
  ]);
  const examples = files
    .filter((file) => file.endsWith(".json"))
    .map((file) => new Option(file.replace(".json", ""), `example=${file}`));
  const earlier = jobs.map(({ id, name }) => new Option(`${id} ${name ?? ""}`, `job=${id}`));
  return [
    h("optgroup", { label: "Examples" }, examples),
    h("optgroup", { label: "Your latest jobs", hidden: !earlier.length }, earlier),
  ];
}

/**
 * The strings of valid JSON that name a file by a path, and not yet by an upload's id.
 * @param {string} text
 */
export function localFiles(text) {
  return [...valuesOf(text)].flatMap(({ key, value }) => {
    const path = key?.token === '"file"' && value.token[0] === '"' && JSON.parse(value.token);
    if (!path || path.startsWith("sha256:")) return [];
    return { name: String(path.split("/").pop()), start: value.start, end: value.end };
  });
}

/**
 * Gives the upload's id as JSON text.
 * @param {Blob} file
 * @param {AbortSignal} signal
 */
export async function upload(file, signal) {
  const { id } = await (await send("v1/files", { method: "POST", body: file, signal })).json();
  return JSON.stringify(id);
}

/**
 * @param {string} name
 * @param {Visit} visit
 */
async function loadExample(name, { system, signal }) {
  const pathOf = (/** @type {string} */ file) => `dashboard/examples/${encodeURIComponent(file)}`;
  let text = await getText(pathOf(name), signal);
  if (system.caller.scope === "read") return text;
  for (const { name, start, end } of localFiles(text).reverse()) {
    const file = await fetchPatiently(pathOf(name), { signal }, (response) => response.blob());
    text = text.slice(0, start) + (await upload(file, signal)) + text.slice(end);
  }
  return text;
}

/**
 * @param {string} start One of the menu's values.
 * @param {Visit} visit
 */
export async function loadStart(start, visit) {
  const query = new URLSearchParams(start);
  const example = query.get("example");
  if (example) return loadExample(example, visit);
  const text = await getText(`v1/jobs/${Number(query.get("job"))}/input`, visit.signal);
  return text.trim().includes("\n") ? text : tidy(text); // Programs write one line.
}
