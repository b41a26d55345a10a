// All of a user's memories, searched and paged.

import { fill, go, pageNumber } from "./address.js";
import { read } from "./calls.js";
import { glossary } from "./glossary.js";
import { author, badge, faint, field, h, input, link, pager, put, select, submit, table, time, total, values, words } from "./parts.js";

export function memories() {
  const list = h("section", { class: "memories" });
  const find = () => go({ ...values(form), page: "" });
  const form = h("form", { submit: find, change: (event) => event.target.matches("select") && find(), role: "search" },
    field("Search", input("search", { type: "search", placeholder: "Words, parts of words, a label or an id" }), true),
    field("Status", select("status", ["", "current", "disputed", "superseded", "expired", "quarantined", "revoked"])),
    field("Tier", select("tier", ["", "sensory", "working", "short_term", "episodic", "long_term"])),
    submit("Show"));

  async function load({ search, status, tier, page }) {
    fill(form, { search, status, tier });
    const found = await read("memories", { search, status, tier, page: pageNumber(page) });
    const cells = found.rows.map(({ memory, heat }) => [
      [link(memory), faint(author(memory), memory.parent && " · part of a message")],
      badge(memory.status),
      time(memory.at),
      heat.tier && words(heat.tier),
      [h("meter", { value: heat.value, "aria-label": "Heat" }), ` ${heat.pinned ? "pinned" : heat.zone}`],
    ]);
    put(list,
      h("h2", {}, found.is_by_meaning && found.total ? "No memory has those words. These are nearest in meaning" : `Memories: ${total(found)}`),
      table(["Text", "Status", "Said", "Tier", "Heat"], cells, search || status || tier ? "No memory matches." : "This user has no memories."),
      pager(found),
      glossary("tier", "heat"));
  }

  return { nodes: [h("section", {}, form), list], load };
}
