// Chooses between all points of a sweep and one of them. The choice is in the address.
import { sweptValues } from "../daemon/results.js";
import { checkbox, slider } from "../ui/controls.js";
import { h, patch, withQuery } from "../ui/dom.js";
import { count } from "../ui/format.js";
import { downloadButton, fileStem } from "./downloads.js";

const MOST_VALUE_LENGTH = 80;

/**
 * @param {Job} job
 * @param {number} points
 * @param {URLSearchParams} query
 * @param {(point: number | undefined) => void} onchange
 */
export function pointChooser(job, points, query, onchange) {
  let single = query.has("point");
  const modes = h("span", { class: "row chips", role: "group", "aria-label": "Points" });
  const position = slider("Point", points, describe);
  const follow = checkbox("Follow the run", () => update(job));
  const values = h("div", { class: "row" });
  position.index = single ? Number(query.get("point")) || 0 : 0;
  position.input.onchange = () => {
    follow.input.checked = false;
    choose(true);
  };

  function describe() {
    position.describe(`${count(position.index)} (0 to ${count(points - 1)})`);
  }

  /** @param {boolean} one */
  function choose(one) {
    single = one;
    /** @type {(label: string, mode: boolean) => HTMLElement} */
    const button = (label, mode) =>
      h("button", { "aria-pressed": String(mode === one), onclick: () => choose(mode) }, label);
    patch(modes, button("All points", false), button("One point", true));
    position.element.hidden = !one;
    follow.element.hidden = !one || job.ended !== null;
    values.replaceChildren();
    describe();
    const point = one ? position.index : undefined;
    history.replaceState(null, "", withQuery(`#/jobs/${job.id}`, { point }));
    onchange(point);
  }

  /** @param {Job} latest */
  function update(latest) {
    job = latest;
    follow.element.hidden = !single || job.ended !== null;
    const current = Math.min(job.progress.point ?? 0, points - 1);
    if (!single || !follow.input.checked || current === position.index) return;
    position.index = current;
    choose(true);
  }

  /** @param {ResultSource} source */
  async function showValues(source) {
    const path = withQuery(`v1/jobs/${job.id}/results.h5`, { point: source.point });
    const swept = Object.entries(await sweptValues(source)).map(([pointer, value]) =>
      h("code", {}, `${pointer} = ${JSON.stringify(value).slice(0, MOST_VALUE_LENGTH)}`),
    );
    const download = downloadButton("HDF5 of this point", path, () => `${fileStem(source)}.h5`);
    values.replaceChildren(h("span", { class: "row grow" }, swept), download);
  }

  const controls = h("div", { class: "row" }, modes, position.element, follow.element);
  const element = h("section", { class: "card", "aria-label": "Sweep" }, controls, values);
  return { element, start: () => choose(single), update, showValues };
}
