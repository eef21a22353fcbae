// Light or dark, as the system or the user wants. Canvases take their colours from the style sheet.
import { menu } from "./controls.js";
import { h } from "./dom.js";

const STORAGE_KEY = "fdtdd.theme";

/** @type {Map<string, string>} */
const colours = new Map();

/** @param {string} name A custom property of style/base.css, without its dashes. */
export function colour(name) {
  const known = colours.get(name);
  if (known) return known;
  // Only an element that uses light-dark() resolves it.
  const sample = document.body.appendChild(h("span"));
  sample.style.color = `var(--${name})`;
  const resolved = getComputedStyle(sample).color;
  sample.remove();
  colours.set(name, resolved);
  return resolved;
}

/** The menu of themes. The document gets the event "themechange" when the colours change. */
export function themeMenu() {
  const systemIsDark = matchMedia("(prefers-color-scheme: dark)");
  const { element, input } = menu("Theme", ["auto", "light", "dark"], () => {
    localStorage.setItem(STORAGE_KEY, input.value);
    apply();
  });
  function apply() {
    const dark = input.value === "auto" ? systemIsDark.matches : input.value === "dark";
    document.documentElement.dataset.theme = dark ? "dark" : "light";
    colours.clear();
    document.dispatchEvent(new Event("themechange"));
  }
  input.value = localStorage.getItem(STORAGE_KEY) ?? "auto";
  systemIsDark.addEventListener("change", apply);
  apply();
  return element;
}
