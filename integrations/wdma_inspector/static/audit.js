// Every recorded decision, and the check of their chain.

import { elsewhere, pageNumber } from "./address.js";
import { read, send } from "./calls.js";
import { glossary } from "./glossary.js";
import { button, counted, faint, h, pager, put, row, table, time, total, words } from "./parts.js";

export function audit() {
  const [heading, list, verdict] = [h("h2", {}, "Traces"), h("div"), h("span", { role: "status" })];

  async function verify() {
    const { ok, traces, faults } = await send("verify");
    put(verdict, ok ? `The store's ${counted(traces, "trace")} verify.` : faults.join(" "));
  }

  async function load({ page }) {
    const found = await read("audit", { page: pageNumber(page) });
    const cells = found.rows.map((trace) => [
      h("details", {}, h("summary", {}, words(trace.event)), h("pre", {}, trace.explanation)),
      trace.event === "recall" ? h("a", { href: elsewhere("turns", { search: trace.id }) }, h("code", {}, trace.id)) : h("code", {}, trace.id),
      time(trace.at),
    ]);
    put(heading, `Traces: ${total(found)}`);
    put(list, table(["Event", "Trace", "At"], cells, "No traces."), pager(found), glossary("jolt", "salience", "promoted", "influence", "heat"));
  }

  const about = faint("Each trace holds the hash of the one before it, so that an edit or a removal shows.");
  return { nodes: [h("section", {}, heading, about, row(button("Verify", verify), verdict), list)], load };
}
