// How the page tells of problems, and asks before what cannot be undone.
import { find, h, patch } from "./dom.js";
import { capitalised } from "./format.js";

const TOAST_MILLISECONDS = 10000;

/** @param {unknown} error Null if the work was only called off. */
function messageOf(error) {
  if (error instanceof DOMException && error.name === "AbortError") return null;
  return capitalised(error instanceof Error ? error.message : String(error));
}

/**
 * @param {"error" | "warning"} kind
 * @param {Problem} problem
 * @param {() => void} [goToPlace]
 */
export function notice(kind, { message, path }, goToPlace) {
  const place = goToPlace
    ? h("button", { class: "link", onclick: goToPlace }, h("code", {}, path || "Show"))
    : path && h("code", {}, path);
  return h(
    "p",
    { class: `notice ${kind}` },
    h("b", {}, capitalised(kind)),
    " ",
    place,
    " ",
    message,
  );
}

/**
 * Shows in `box` why the work failed, or empties it.
 * @param {Element} box
 * @param {Promise<unknown>} work
 */
export async function reportIn(box, work) {
  try {
    await work;
    patch(box);
  } catch (error) {
    const message = messageOf(error);
    if (message) patch(box, h("p", { class: "notice error" }, message));
  }
}

/**
 * For work that has no place of its own on the page.
 * @param {Promise<unknown>} work
 */
export async function reportAsToast(work) {
  try {
    await work;
  } catch (error) {
    const message = messageOf(error);
    if (!message) return;
    const dismiss = () => toast.remove();
    const button = h("button", { onclick: dismiss }, "Dismiss");
    const toast = h("p", { class: "notice error" }, h("span", {}, message), button);
    find("#toasts").append(toast);
    setTimeout(dismiss, TOAST_MILLISECONDS);
  }
}

/**
 * @param {string} question
 * @param {string} consequence
 * @param {string} verb The label of the button that agrees.
 * @returns {Promise<boolean>}
 */
export function confirmed(question, consequence, verb) {
  const dialog = h(
    "dialog",
    { "aria-labelledby": "question" },
    h("h2", { id: "question" }, question),
    h("p", {}, consequence),
    h(
      "div",
      { class: "row end" },
      h("button", { onclick: () => dialog.close() }, "Keep it"),
      h("button", { class: "danger", onclick: () => dialog.close("yes") }, verb),
    ),
  );
  document.body.append(dialog);
  dialog.showModal();
  window.addEventListener("hashchange", () => dialog.close(), { once: true });
  return new Promise((resolve) => {
    dialog.onclose = () => {
      dialog.remove();
      resolve(dialog.returnValue === "yes");
    };
  });
}
