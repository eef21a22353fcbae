// Power and cross-section against frequency.
import { getResult } from "../../daemon/results.js";
import { curveOf } from "../../plots/curves.js";
import { LinePlot } from "../../plots/lines.js";
import { FREQUENCY } from "./frequency.js";

const LABELS = { power: "Power", cross_section: "Cross-section" };

/**
 * @param {HTMLElement} body
 * @param {ResultSource} source
 * @param {string} name
 */
export async function showFlux(body, source, name) {
  const result = await getResult(source, name);
  body.classList.add("panels");
  for (const [key, label] of Object.entries(LABELS)) {
    if (!result[key]) continue;
    const plot = new LinePlot(source.signal);
    body.append(plot.element);
    const curve = curveOf(label, result.frequency, (index) => result[key][index]);
    plot.show(FREQUENCY, { label, unit: result.units[key] ?? "" }, [curve]);
  }
}
