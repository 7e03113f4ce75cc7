// What a pipeline committed last. It is read on request, so that it holds still while someone looks.

import { ask, region } from "./api.js";
import { count, empty, h, message, number } from "./dom.js";
import { latestShifts } from "./overview.js";
import { histogram } from "./roll.js";
import { losses, rows, tensors } from "./rows.js";

export function refreshing(load, ...controls) {
  const result = region();
  const summary = h("p.summary", { role: "status" });
  const refresh = () =>
    result.show(() => {
      summary.textContent = "";
      return load((line) => (summary.textContent = line));
    });
  refresh();
  const button = h("button", { type: "button", onclick: refresh }, "Refresh");
  return [h("div.toolbar", { onchange: refresh }, summary, controls, button), result.node];
}

function shifts(pipeline, batch) {
  const all = latestShifts(pipeline.name);
  const seen = [...Object.keys(batch.shifts), ...Object.keys(all)].map(Number);
  if (seen.every((shift) => shift === 0)) return null;
  const low = Math.min(0, ...seen);
  const range = Array.from({ length: Math.max(0, ...seen) - low + 1 }, (_, i) => low + i);
  return h("div.histograms", {}, histogram("Shifts in this batch", batch.shifts, range), histogram("Since the start; validation rows count as 0", all, range));
}

function batch(pipeline) {
  const split = h("select", {}, h("option", {}, "train"), h("option", {}, "validation"));
  async function load(say) {
    const { batch: found } = await ask(`/${pipeline.name}/${split.value}`);
    if (!found) {
      const advice = `Load files with \`melisma produce ${pipeline.name} PATH --wait\`. Rows wait in the pool until it is full, idle or flushed.`;
      return empty(`There is no ${split.value} batch yet`, message(advice));
    }
    const amount = found.rows.length < found.size ? `the first ${found.rows.length} of ${number(found.size)} rows` : count(found.size, "row");
    say(`Batch ${found.sequence} of partition ${found.partition}, epoch ${found.epoch}: ${amount}`);
    return [tensors(found.shapes), shifts(pipeline, found), rows(found.rows, true)];
  }
  return refreshing(load, h("label", {}, "Split", split));
}

export function output(pipeline) {
  if (pipeline.kind !== "decode") return batch(pipeline);
  return refreshing(async (say) => {
    const all = await ask(`/${pipeline.name}/output`);
    if (all.length === 0) return empty("There is no annotation yet", "Each prediction is answered as soon as it arrives.");
    say(`${count(all.length, "annotation")}, newest first`);
    return rows(all, true);
  });
}

export function rejections(pipeline) {
  return refreshing(async (say) => {
    const all = await ask(`/${pipeline.name}/rejections`);
    if (all.length === 0) return empty("No record has been rejected", "One that is goes to the errors topic, and shows here with its reason.");
    say(`${count(all.length, "recent rejection")}, newest first`);
    return losses(all.map(({ reason, message: detail, partition, offset }) => ({ reason, detail, place: `partition ${partition}, offset ${offset}` })));
  });
}
