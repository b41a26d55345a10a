// The views that list things. Each returns its nodes, and a function that loads them afresh.

import { change, link } from "./memory.js";
import { author, badge, button, call, day, faint, field, h, pager, read, section, select, submit, table, values } from "./parts.js";

export function memories() {
  const list = h("div");
  let current = 0;
  const form = h("form", { submit: () => load(0), change: () => load(0) },
    field("Search", h("input", { name: "search", type: "search" }), true),
    field("Tier", select("tier", ["", "sensory", "working", "short_term", "episodic", "long_term"])),
    field("Status", select("status", ["", "current", "disputed", "superseded", "expired", "quarantined", "revoked"])),
    submit("Show"));

  async function load(page) {
    const { rows, more } = await read("memories", { ...values(form), page });
    const cells = rows.map(({ memory, heat }) => [
      day(memory.at), badge(memory.status), link(memory), author(memory), h("span", { class: "date" }, heat.tier?.replace("_", " ")),
      h("span", { class: "date" }, h("meter", { value: heat.value, "aria-label": "Heat" }), ` ${heat.pinned ? "pinned" : heat.zone}`),
    ]);
    current = page;
    list.replaceChildren(table(["Said", "Status", "Text", "By", "Tier", "Heat"], cells, "No memories."), pager(page, more, load));
  }

  return { nodes: [h("section", {}, form, list)], refresh: () => load(current) };
}

export function review() {
  const stack = h("div", { class: "stack" });
  const actions = (id, ...pairs) => h("div", { class: "row" }, pairs.map(([label, action]) => button(label, () => change(id, action))));
  const row = (memory, ...pairs) => [day(memory.at), author(memory), link(memory), actions(memory.id, ...pairs)];
  const headers = ["Said", "By", "Text", "Decide"];

  async function refresh() {
    const { disputes, quarantine } = await read("review");
    const sides = disputes.map((group) => table(headers, group.map((side) => row(side, ["This is wrong", "correct"], ["No conflict", "restore"]))));
    const held = quarantine.map((memory) => row(memory, ["Release", "release"], ["Forget", "forget"]));
    stack.replaceChildren(
      section("Disputes", sides.length ? sides : faint("Nothing is in dispute.")),
      section("Quarantine", table(headers, held, "Nothing is in quarantine.")));
  }

  return { nodes: [stack], refresh };
}

export function learning() {
  const stack = h("div", { class: "stack" });

  async function refresh() {
    const { lessons, playbooks, calibration } = await read("learning");
    const taught = lessons.map((each) => [each.text, each.seen, each.helped, each.retired ? badge("retired") : each.confidence.toFixed(2)]);
    const tried = playbooks.map((each) => [h("ol", {}, each.steps.map((step) => h("li", {}, step))), each.successes, each.failures, each.offered ? "yes" : "no"]);
    stack.replaceChildren(
      section("Lessons", table(["Lesson", "Seen", "Helped", "Confidence"], taught, "No tool has failed and recovered yet.")),
      section("Playbooks", table(["Steps", "Worked", "Failed", "Offered"], tried, "No task has used two tools yet.")),
      section("Calibration", calibration.outcomes ? plot(calibration) : faint("No memory has had an outcome yet.")));
  }

  return { nodes: [stack], refresh };
}

function plot(report) {
  const dots = (side) => report[side].bins.map((bin) =>
    h("circle", { class: side, cx: 30 + 180 * bin.confidence, cy: 190 - 180 * bin.accuracy, r: 3 + Math.log(bin.count) }));
  const scores = (side) => `${side}: Brier ${report[side].brier.toFixed(3)}, ECE ${report[side].ece.toFixed(3)}`;
  return [
    h("svg", { viewBox: "0 0 220 220", role: "img", "aria-label": "How often memories held, against confidence" },
      h("path", { class: "axis", d: "M30 10V190H210M30 190L210 10" }), dots("raw"), dots("calibrated"),
      h("text", { x: 18, y: 200 }, "0"), h("text", { x: 204, y: 202 }, "1"), h("text", { x: 18, y: 14 }, "1"),
      h("text", { x: 96, y: 208 }, "confidence"), h("text", { x: 2, y: 104 }, "held"),
      h("text", { class: "raw", x: 40, y: 20 }, "● raw"), h("text", { class: "calibrated", x: 40, y: 34 }, "● calibrated")),
    faint(`${report.outcomes} outcomes. ${scores("raw")}; ${scores("calibrated")}.`),
  ];
}

export function audit() {
  const list = h("div");
  const verdict = h("span", { role: "status" });

  async function verify() {
    const { ok, traces, faults } = await call("verify", {}, "");
    verdict.textContent = ok ? `All ${traces} traces verify.` : faults.join(" ");
  }

  async function load(page = 0) {
    const { rows, more } = await read("audit", { page });
    const cells = rows.map((trace) => [
      h("code", { class: "date" }, trace.id),
      h("span", { class: "date faint" }, trace.at.slice(0, 19).replace("T", " ")),
      h("details", {}, h("summary", {}, trace.event), h("pre", {}, trace.explanation)),
      h("code", {}, trace.previous.slice(0, 12)),
    ]);
    list.replaceChildren(table(["Trace", "At", "Event", "Follows"], cells, "No traces."), pager(page, more, load));
  }

  return { nodes: [section("Audit chain", h("div", { class: "row" }, button("Verify", verify), verdict), list)], refresh: load };
}
