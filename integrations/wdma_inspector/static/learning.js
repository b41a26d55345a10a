// Lessons, playbooks, and how well confidence has matched outcomes.

import { read } from "./calls.js";
import { glossary } from "./glossary.js";
import { badge, faint, h, link, put, said, section, table } from "./parts.js";

export function learning() {
  const stack = h("div", { class: "stack" });

  async function load() {
    const { lessons, playbooks, calibration } = await read("learning");
    const taught = lessons.map((each) =>
      [each.pooled ? said(each.text) : link(each, each.text), each.seen, each.helped, each.retired ? badge("retired") : each.confidence.toFixed(2)]);
    const tried = playbooks.map((each) =>
      [h("ol", {}, each.steps.map((step) => h("li", {}, step))), each.successes, each.failures, each.offered ? "yes" : "no"]);
    put(stack,
      section(`Lessons: ${lessons.length}`,
        table(["Lesson", "Seen", "Helped", "Confidence"], taught, "No tool has failed and recovered yet."),
        lessons.length > 0 && glossary("seen", "helped", "confidence")),
      section(`Playbooks: ${playbooks.length}`, table(["Steps", "Worked", "Failed", "Offered"], tried, "No task has used two tools yet.")),
      section("Calibration", calibration.outcomes ? plot(calibration) : faint("No memory has had an outcome yet.")));
  }

  return { nodes: [stack], load };
}

function plot(report) {
  const dots = (side) => report[side].bins.map((bin) =>
    h("circle", { class: side, cx: 30 + 180 * bin.confidence, cy: 190 - 180 * bin.accuracy, r: 3 + Math.log(bin.count) }));
  const scores = ["raw", "calibrated"].map((side) => [side, report[side].brier.toFixed(3), report[side].ece.toFixed(3)]);
  return h("div", { class: "columns" },
    h("svg", { viewBox: "0 0 220 220", role: "img", "aria-label": "How often memories held, against confidence" },
      h("path", { class: "axis", d: "M30 10V190H210M30 190L210 10" }), dots("raw"), dots("calibrated"),
      h("text", { x: 18, y: 200 }, "0"), h("text", { x: 204, y: 202 }, "1"), h("text", { x: 18, y: 14 }, "1"),
      h("text", { x: 96, y: 208 }, "confidence"), h("text", { x: 2, y: 104 }, "held"),
      h("text", { class: "raw", x: 40, y: 20 }, "● raw"), h("text", { class: "calibrated", x: 40, y: 34 }, "● calibrated")),
    h("div", {},
      faint(`Of ${report.outcomes} memories it is known whether they held. On the diagonal, confidence matches the share that did.`),
      table(["Confidence", "Brier score", "ECE"], scores),
      glossary("Brier score", "ECE", "calibrated")));
}
