// Buttons that save a job's files. A plain link could not carry the token.
import { overNetwork, send } from "../daemon/http.js";
import { resultPath } from "../daemon/results.js";
import { h } from "../ui/dom.js";
import { quantity } from "../ui/format.js";
import { reportAsToast } from "../ui/notices.js";

// The browser must have begun to read a blob before its URL goes.
const URL_LIFE_MILLISECONDS = 60000;

/** @type {Record<string, string>} */
const FORMAT_LABELS = { npy: "NumPy", touchstone: "Touchstone" };

/**
 * @param {Blob} blob
 * @param {string} name
 */
export function saveBlob(blob, name) {
  const href = URL.createObjectURL(blob);
  h("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), URL_LIFE_MILLISECONDS);
}

/**
 * @param {string} path
 * @param {(bytes: number) => void} onProgress
 */
async function fetchBlob(path, onProgress) {
  const { body } = await send(path);
  let bytes = 0;
  const counter = new TransformStream({
    transform(chunk, output) {
      onProgress((bytes += chunk.length));
      output.enqueue(chunk);
    },
  });
  return overNetwork(new Response(body?.pipeThrough(counter)).blob());
}

/**
 * @param {string} label
 * @param {string} path
 * @param {() => string | Promise<string>} fileName
 */
export function downloadButton(label, path, fileName) {
  const button = h("button", { class: "download", "aria-label": `Download ${label}` }, label);
  async function download() {
    button.ariaDisabled = "true";
    try {
      const blob = await fetchBlob(path, (bytes) => (button.textContent = quantity(bytes, "B")));
      saveBlob(blob, await fileName());
    } finally {
      button.ariaDisabled = null;
      button.textContent = label;
    }
  }
  button.onclick = () => button.ariaDisabled || reportAsToast(download());
  return button;
}

/** @param {ResultSource} source */
export function fileStem({ id, point }) {
  return point === undefined ? `job-${id}` : `job-${id}-point-${point}`;
}

/**
 * @param {ResultSource} source
 * @param {Monitor} monitor
 */
export function monitorDownloads(source, { name, formats }) {
  // Readers of Touchstone take the number of ports from the name.
  async function touchstoneEnding() {
    const { ports } = await (await send(resultPath(source, name, { to: 0 }))).json();
    return `s${ports.length}p`;
  }
  return formats.map((format) =>
    downloadButton(
      FORMAT_LABELS[format] ?? format.toUpperCase(),
      resultPath(source, name, { format }),
      async () =>
        `${fileStem(source)}-${name}.${format === "touchstone" ? await touchstoneEnding() : format}`,
    ),
  );
}
