// The slider of results that are read one frequency at a time, since all may be gigabytes.
import { firstAxisLength, getResult } from "../../daemon/results.js";
import { slider } from "../../ui/controls.js";
import { h } from "../../ui/dom.js";
import { quantity } from "../../ui/format.js";
import { reportIn } from "../../ui/notices.js";
import { coalesced } from "../../ui/tasks.js";

export const FREQUENCY = { label: "Frequency", unit: "Hz" };

/**
 * Opens at the middle frequency. `show` gets the result of the chosen one at each `load`.
 * @param {ResultSource} source
 * @param {string} name
 * @param {Query} query
 * @param {(result: Result) => void} show
 */
export async function frequencySlider(source, name, query, show) {
  const length = await firstAxisLength(source, name);
  const failure = h("div");
  const fetchAndShow = coalesced(async () => {
    const from = position.index;
    const result = await getResult(source, name, { ...query, from, to: from + 1 });
    position.describe(quantity(result.frequency[0], "Hz", 5));
    show(result);
  });
  const load = () => reportIn(failure, fetchAndShow());
  const position = slider("Frequency", length, load);
  position.index = length >> 1;
  return { elements: [h("div", { class: "row" }, position.element), failure], load };
}
