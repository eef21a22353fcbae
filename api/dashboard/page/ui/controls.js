// Labelled inputs, and the page's other recurring parts.
import { h } from "./dom.js";

/**
 * @param {string} text
 * @param {...HTMLElement} controls
 */
export function labelled(text, ...controls) {
  return h("label", {}, h("span", {}, text), controls);
}

/**
 * A menu, which is hidden if it leaves no choice.
 * @param {string} label
 * @param {(string | [value: string, text: string])[]} options
 * @param {() => void} onchange
 */
export function menu(label, options, onchange) {
  const items = options.map((option) =>
    typeof option === "string" ? new Option(option, option) : new Option(option[1], option[0]),
  );
  const input = h("select", { onchange }, items);
  const element = labelled(label, input);
  element.hidden = options.length < 2;
  return { element, input };
}

/**
 * @param {string} label
 * @param {() => void} onchange
 */
export function checkbox(label, onchange) {
  const input = h("input", { type: "checkbox", onchange });
  return { element: h("label", {}, input, h("span", {}, label)), input };
}

/**
 * Chooses one of `length` indices, and shows a text for it.
 * @param {string} label
 * @param {number} length
 * @param {() => void} oninput
 */
export function slider(label, length, oninput) {
  const input = h("input", { type: "range", max: length - 1, value: 0, oninput });
  const reading = h("span", { class: "reading", "aria-hidden": "true" });
  const element = labelled(label, input, reading);
  element.classList.toggle("slider", length > 1);
  input.hidden = length < 2;
  return {
    element,
    input,
    get index() {
      return input.valueAsNumber;
    },
    set index(value) {
      input.valueAsNumber = value;
    },
    /** @param {string} text */
    describe(text) {
      reading.textContent = text;
      input.setAttribute("aria-valuetext", text);
    },
  };
}

/**
 * @param {string} label
 * @param {string} accept
 * @param {(file: File) => void} take
 */
export function fileButton(label, accept, take) {
  const input = h("input", { type: "file", accept, hidden: true });
  input.onchange = () => {
    if (input.files?.length) take(input.files[0]);
    input.value = "";
  };
  return [h("button", { onclick: () => input.click() }, label), input];
}

/**
 * Names with their values. One without a value is left out.
 * @param {Record<string, Child>} values
 */
export function facts(values) {
  const items = Object.entries(values).map(
    ([name, value]) =>
      value && h("div", { "data-key": name }, h("dt", {}, name), h("dd", {}, value)),
  );
  return h("dl", { class: "facts" }, items);
}

/**
 * @param {string} title
 * @param {...(Child | Child[])} children
 */
export function card(title, ...children) {
  return h("section", { class: "card" }, h("h2", {}, title), ...children);
}
