// A text area with colours, line numbers and marks. Its own text is invisible, and a copy of the
// lines in view lies behind it. So typing, undo and screen readers are the browser's.
import { h } from "../ui/dom.js";
import { tokensOf } from "./syntax.js";

const MOST_COLOURED_COLUMNS = 2000;

/** @typedef {Span & {kind: string}} Mark */

/**
 * @param {string} line
 * @param {number} offset Of the line in the text.
 * @param {Mark[]} marks
 */
function colourLine(line, offset, marks) {
  /** @type {Child[]} */
  const parts = [];
  let done = 0;
  for (const { token, start, end } of tokensOf(line)) {
    const mark = marks.find((one) => one.start < offset + end && one.end > offset + start);
    if (start > MOST_COLOURED_COLUMNS && !mark) continue;
    const quoted = line[end] === ":" ? "key" : "string";
    const kind = token[0] === '"' ? quoted : /^[\w-]/.test(token) && "number";
    parts.push(line.slice(done, start));
    if (mark) parts.push(h("mark", { class: mark.kind, "data-start": mark.start }, token));
    else parts.push(h("span", { class: kind }, token));
    done = end;
  }
  return h("div", {}, parts, line.slice(done));
}

export class TextBox {
  /** @type {Mark[]} */
  #marks = [];
  #lineStarts = [0];
  #text = "";
  #numbers = h("div");
  #lines = h("div");
  input = h("textarea", {
    "aria-label": "The job, as JSON",
    "aria-describedby": "problems",
    wrap: "off",
    spellcheck: "false",
    autocapitalize: "off",
    autocomplete: "off",
  });
  element = h(
    "div",
    { class: "text-box" },
    h("div", { class: "numbers", "aria-hidden": "true" }, this.#numbers),
    h(
      "div",
      { class: "sheet" },
      h("div", { class: "copy", "aria-hidden": "true" }, this.#lines),
      this.input,
    ),
  );

  /**
   * @param {() => void} onchange
   * @param {AbortSignal} signal
   */
  constructor(onchange, signal) {
    this.input.oninput = () => {
      this.#takeText();
      onchange();
    };
    this.input.onscroll = () => this.#draw();
    this.input.onkeydown = (event) => this.#keepIndent(event);
    const resizes = new ResizeObserver(() => this.#draw());
    resizes.observe(this.input);
    signal.addEventListener("abort", () => resizes.disconnect());
  }

  get text() {
    return this.#text;
  }

  /** @param {string} text */
  load(text) {
    this.input.value = text;
    this.input.setSelectionRange(0, 0);
    this.input.scrollTo(0, 0);
    this.input.dispatchEvent(new Event("input"));
  }

  /**
   * Replaces a span, by default the selection, in a way that can be undone. Only for a few lines,
   * as Chromium lays the text out again after each.
   * @param {string} text
   * @param {Span} [span]
   */
  type(text, span) {
    this.input.focus();
    if (span) this.input.setSelectionRange(span.start, span.end);
    document.execCommand("insertText", false, text);
  }

  /** @param {Mark[]} marks */
  setMarks(marks) {
    this.#marks = marks;
    this.input.setAttribute("aria-invalid", String(marks.some(({ kind }) => kind === "error")));
    this.#draw();
  }

  /** @param {Span} span */
  reveal({ start, end }) {
    const { input } = this;
    const line = this.#lineStarts.filter((offset) => offset <= start).length - 1;
    input.setSelectionRange(start, end);
    input.focus();
    input.scrollTo(0, line * this.#lineHeight() - input.clientHeight / 3);
    this.#draw();
    const marks = [...this.#lines.querySelectorAll("mark")];
    const mark = marks.find(({ dataset }) => dataset.start === `${start}`);
    if (mark) input.scrollLeft = mark.offsetLeft - input.clientWidth / 2;
  }

  // Marks move with the text around them, until the daemon has looked again.
  #takeText() {
    const text = this.input.value;
    const growth = text.length - this.#text.length;
    const edit = this.input.selectionStart - Math.max(growth, 0);
    for (const mark of this.#marks) {
      if (mark.start >= edit) mark.start += growth;
      if (mark.end > edit) mark.end += growth;
    }
    this.#text = text;
    this.#lineStarts = [0];
    for (let end = -1; (end = text.indexOf("\n", end + 1)) >= 0; ) this.#lineStarts.push(end + 1);
    this.#draw();
  }

  #lineHeight() {
    return parseFloat(getComputedStyle(this.input).lineHeight);
  }

  #draw() {
    const { scrollTop, scrollLeft, clientHeight } = this.input;
    const height = this.#lineHeight();
    const first = Math.max(Math.floor(scrollTop / height) - 1, 0);
    const starts = this.#lineStarts.slice(first, first + Math.ceil(clientHeight / height) + 2);
    const [lines, numbers] = [new DocumentFragment(), new DocumentFragment()];
    starts.forEach((start, index) => {
      const end = this.#lineStarts[first + index + 1] ?? this.#text.length + 1;
      const marks = this.#marks.filter((mark) => mark.start < end && mark.end > start);
      lines.append(colourLine(this.#text.slice(start, end - 1), start, marks));
      numbers.append(h("div", { class: marks[0]?.kind }, `${first + index + 1}`));
    });
    this.#lines.replaceChildren(lines);
    this.#numbers.replaceChildren(numbers);
    this.#lines.style.translate = `${-scrollLeft}px ${first * height - scrollTop}px`;
    this.#numbers.style.translate = `0 ${first * height - scrollTop}px`;
  }

  /** @param {KeyboardEvent} event */
  #keepIndent(event) {
    if (event.key !== "Enter" || event.ctrlKey || event.metaKey || event.isComposing) return;
    const before = this.#text.slice(0, this.input.selectionStart);
    const indent = /^[ \t]*/.exec(before.slice(before.lastIndexOf("\n") + 1))?.[0];
    event.preventDefault();
    this.type(`\n${indent}${"{[".includes(before.at(-1) ?? " ") ? "  " : ""}`);
  }
}
