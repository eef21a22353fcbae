// A column of S in decibels, and the driven port's reflection on a Smith chart.
import { getResult } from "../../daemon/results.js";
import { curveOf } from "../../plots/curves.js";
import { smithChart } from "../../plots/disc.js";
import { LinePlot } from "../../plots/lines.js";
import { menu } from "../../ui/controls.js";
import { h, patch } from "../../ui/dom.js";
import { decibels, quantity, rounded } from "../../ui/format.js";
import { FREQUENCY } from "./frequency.js";

const MOST_SMITH_POINTS = 4000;

class Scattering {
  /** @param {Result} result */
  constructor(result) {
    this.result = result;
    /** @type {string[]} */
    this.ports = result.ports;
    /** @type {number[]} */
    this.frequencies = result.frequency;
  }

  /** @type {(i: number, j: number) => string} */
  name = (i, j) => `S${i + 1}${this.ports.length > 9 ? "," : ""}${j + 1}`;

  /** @type {(f: number, i: number, j: number) => Point} */
  at = (f, i, j) => ({ x: this.result.s_re[f][i][j] ?? NaN, y: this.result.s_im[f][i][j] ?? NaN });

  /** @type {(f: number, i: number, j: number) => number} */
  level = (f, i, j) => {
    const { x, y } = this.at(f, i, j);
    return decibels(x * x + y * y);
  };

  /** @param {number} j */
  isDriven(j) {
    return this.frequencies.some((_, f) => !Number.isNaN(this.at(f, j, j).x));
  }

  /**
   * The frequency, and the impedance that a port sees at it.
   * @param {number} f
   * @param {number} j
   */
  describe(f, j) {
    const [r, x] = [this.result.zin_re[f][j] ?? NaN, this.result.zin_im[f][j] ?? NaN];
    const impedance = `Z = ${rounded(r, 3)} ${x < 0 ? "−" : "+"} j${rounded(Math.abs(x), 3)} Ω`;
    return `${quantity(this.frequencies[f], "Hz", 5)}, ${impedance.replaceAll(" ", "\u00a0")}`;
  }

  /** @param {number} j */
  bestMatch(j) {
    const level = (/** @type {number} */ f) => this.level(f, j, j);
    const known = [...this.frequencies.keys()].filter((f) => !Number.isNaN(level(f)));
    if (!known.length) return "";
    const best = known.reduce((one, other) => (level(other) < level(one) ? other : one));
    return `Best match: ${rounded(level(best), 3)} dB at ${this.describe(best, j)}`;
  }

  /** @param {number} j */
  locus(j) {
    const { frequencies } = this;
    const every = Math.ceil(frequencies.length / MOST_SMITH_POINTS);
    return [...frequencies.keys()]
      .sort((one, other) => frequencies[one] - frequencies[other])
      .filter((_, rank) => rank % every === 0)
      .map((f) => ({ ...this.at(f, j, j), note: this.describe(f, j) }));
  }
}

/**
 * @param {HTMLElement} body
 * @param {ResultSource} source
 * @param {string} name
 */
export async function showSParameters(body, source, name) {
  const s = new Scattering(await getResult(source, name));
  const [levels, smith] = [new LinePlot(source.signal), smithChart(source.signal)];
  const summary = h("p", { class: "muted" });
  /** @type {[string, string][]} */
  const driven = [];
  s.ports.forEach((port, j) => s.isDriven(j) && driven.push([`${j}`, `${j + 1}: ${port}`]));
  const port = menu("Driven port", driven, draw);

  function draw() {
    const j = Number(port.input.value);
    const curves = s.ports.map((_, i) =>
      curveOf(s.name(i, j), s.frequencies, (f) => s.level(f, i, j)),
    );
    levels.show(FREQUENCY, { label: "|S|", unit: "dB" }, curves);
    smith.show([{ label: s.name(j, j), points: s.locus(j), colour: j }]);
    patch(summary, s.bestMatch(j));
  }
  body.append(port.element, h("div", { class: "panels" }, levels.element, smith.element), summary);
  draw();
}
