// The editor of a new job. Its draft lasts as long as the tab.
import { send } from "../daemon/http.js";
import { saveBlob } from "../job/downloads.js";
import { fileButton, labelled } from "../ui/controls.js";
import { h, withQuery } from "../ui/dom.js";
import { quantity } from "../ui/format.js";
import { confirmed, reportAsToast } from "../ui/notices.js";
import { succession } from "../ui/tasks.js";
import { checker } from "./checker.js";
import { FIRST_EXAMPLE, loadStart, localFiles, startOptions, upload } from "./starts.js";
import { tidy } from "./syntax.js";
import { TextBox } from "./text-box.js";

const DRAFT_KEY = "fdtdd.draft";
const EDITED_KEY = "fdtdd.edited";
const MOST_DRAFT_LENGTH = 2e6; // A browser stores little more.

/** @param {string} text */
function isJson(text) {
  try {
    JSON.parse(text);
    return true;
  } catch {
    return false;
  }
}

class Editor {
  /** The idempotency key of this text, so that neither a retry nor a second click runs it twice. */
  #key = "";
  starts = h("select", {}, new Option("choose…", ""));

  /** @param {Visit} visit */
  constructor(visit) {
    this.visit = visit;
    this.beginLoad = succession(visit.signal);
    this.limits = visit.system.limits;
    this.box = new TextBox(() => this.#changed(), visit.signal);
    this.checker = checker(this.box, visit.signal);
    const most = this.limits.priority;
    this.priority = h("input", { type: "number", min: -most, max: most, value: 0 });
  }

  #changed() {
    const { text } = this.box;
    this.#key = crypto.getRandomValues(new Uint32Array(4)).join("-");
    sessionStorage.setItem(DRAFT_KEY, text.length < MOST_DRAFT_LENGTH ? text : "");
    sessionStorage.setItem(EDITED_KEY, "yes");
    this.starts.value = "";
    this.checker.check();
  }

  /** @param {string} text */
  #loadUnedited(text) {
    this.box.load(text);
    sessionStorage.removeItem(EDITED_KEY);
  }

  /**
   * @param {string} text
   * @param {string} start Its value in the menu.
   */
  async #replaceText(text, start = "") {
    const consequence = "It has changes that were neither submitted nor saved.";
    const edited = sessionStorage.getItem(EDITED_KEY);
    const agreed = !edited || (await confirmed("Replace your draft?", consequence, "Replace it"));
    if (agreed) this.#loadUnedited(text);
    this.starts.value = agreed ? start : "";
    if (this.starts.selectedIndex < 0) this.starts.value = "";
  }

  /** @param {string} start */
  async startFrom(start) {
    const visit = { ...this.visit, signal: this.beginLoad() };
    await this.#replaceText(await loadStart(start, visit), start);
  }

  async begin() {
    const { query } = this.visit;
    const draft = sessionStorage.getItem(DRAFT_KEY);
    if (draft && sessionStorage.getItem(EDITED_KEY)) this.box.load(draft);
    else if (draft) this.#loadUnedited(draft);
    const start = query.has("job") || query.has("example") ? `${query}` : !draft && FIRST_EXAMPLE;
    history.replaceState(null, "", "#/new"); // so that a reload keeps the draft
    if (start) await this.startFrom(start);
  }

  /**
   * @param {File} file
   * @param {number} limit
   */
  #checkSize(file, limit) {
    if (file.size > limit)
      throw new Error(`the file is larger than the ${quantity(limit, "B")} that the daemon takes`);
  }

  /** @param {File} file */
  async open(file) {
    this.#checkSize(file, this.limits.body_bytes);
    await this.#replaceText(await file.text());
  }

  /**
   * Puts the upload's id wherever the job names this file, or else at the caret.
   * @param {File} file
   */
  async attach(file) {
    this.#checkSize(file, this.limits.file_bytes);
    const id = await upload(file, this.visit.signal);
    const named = isJson(this.box.text) ? localFiles(this.box.text) : [];
    const places = named.filter(({ name }) => name === file.name).reverse();
    for (const place of places.length ? places : [undefined]) this.box.type(id, place);
  }

  async tidy() {
    const { text } = this.box;
    if (!isJson(text)) throw new Error("only valid JSON can be tidied");
    this.box.load(tidy(text));
  }

  save() {
    saveBlob(new Blob([this.box.text], { type: "application/json" }), "job.json");
    sessionStorage.removeItem(EDITED_KEY);
  }

  async submit() {
    if (!this.priority.reportValidity()) return;
    const { signal } = this.visit;
    const headers = { "Idempotency-Key": this.#key };
    const path = withQuery("v1/jobs", { priority: this.priority.value });
    const response = await send(path, { method: "POST", body: this.box.text, headers, signal });
    /** @type {Job} */
    const job = await response.json();
    sessionStorage.removeItem(EDITED_KEY);
    location.hash = `#/jobs/${job.id}`;
  }
}

/** @param {Editor} editor */
function toolbar(editor) {
  const { starts } = editor;
  starts.onchange = () => starts.value && reportAsToast(editor.startFrom(starts.value));
  return h(
    "div",
    { class: "row" },
    h("span", { class: "row grow" }, labelled("Start from", starts)),
    h(
      "span",
      { class: "row chips" },
      fileButton("Open…", ".json", (file) => reportAsToast(editor.open(file))),
      fileButton("Attach…", ".stl,.npy", (file) => reportAsToast(editor.attach(file))),
      h("button", { onclick: () => reportAsToast(editor.tidy()) }, "Tidy"),
      h("button", { onclick: () => editor.save() }, "Save"),
    ),
  );
}

/**
 * @param {HTMLElement} page
 * @param {Visit} visit
 */
export async function editorPage(page, visit) {
  document.title = "New job · fdtdd";
  const editor = new Editor(visit);
  const readOnly = visit.system.caller.scope === "read";
  const submit = () => reportAsToast(editor.submit());
  const title = readOnly ? "Your token may only read" : "Ctrl+Enter";
  const button = h(
    "button",
    { class: "primary", title, disabled: readOnly, onclick: submit },
    "Submit",
  );
  const orders = h(
    "span",
    { class: "row end grow" },
    labelled("Priority", editor.priority),
    button,
  );
  const text = h(
    "section",
    { class: "card" },
    toolbar(editor),
    editor.box.element,
    editor.checker.problems,
  );
  page.append(
    h("div", { class: "row heading" }, h("h1", {}, "New job"), orders),
    h("div", { class: "columns editor" }, text, h("div", { class: "stack" }, editor.checker.cards)),
  );
  page.onkeydown = (event) => {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) button.click();
  };
  editor.starts.append(...(await startOptions(visit.system.caller, visit.signal)));
  await reportAsToast(editor.begin());
}
