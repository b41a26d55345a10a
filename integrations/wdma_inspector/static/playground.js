// Ask a question and see every decision behind its context.

import { link, timeline } from "./memory.js";
import { author, badge, call, day, faint, field, h, read, section, select, submit, table, values } from "./parts.js";

export function playground() {
  const results = h("div", { class: "stack" }, faint("Ask something to see the exact text that an agent would be given."));
  const said = h("div");
  const question = h("form", { submit: ask },
    field("Question", h("input", { name: "query", required: "", placeholder: "Where do I live?" }), true),
    field("Budget", h("input", { name: "budget", type: "number", min: 0, value: 1000, required: "" })),
    field("As of", h("input", { name: "as_of", type: "date", change: refresh })),
    submit("Ask"),
    h("details", {}, h("summary", {}, "Try a policy change, without saving it"),
      field("TOML", h("textarea", { name: "policy", rows: 3, placeholder: "[gate]\nenabled = false" }))));
  const statement = h("form", { submit: say },
    field("Say something new (it is stored)", h("input", { name: "text", required: "" }), true),
    field("Source", select("source", ["user", "document", "tool", "assistant"])),
    h("button", {}, "Remember"));

  async function ask() {
    results.replaceChildren(...answer(await read("ask", values(question))));
  }

  async function refresh() {
    if (values(question).query) await ask();
  }

  async function say() {
    const { receipt, history } = await call("say", values(statement));
    statement.elements.text.value = "";
    said.replaceChildren(faint(receipt.reason), history.length > 1 ? timeline(history) : "");
    await refresh();
  }

  return { nodes: [h("section", {}, question, statement, said), results], refresh };
}

function answer({ context, tokens, factors, plain }) {
  const nearest = plain.map((item) => h("li", {}, link(item), " ", item.status !== "current" && badge(item.status)));
  const candidates = [...context.items, ...context.withheld].map((item) => [
    badge(item.decision),
    [link(item), faint(day(item.at), ` · ${author(item)} · ${item.reasons.join(" ")}`)],
    item.influence.toFixed(2),
    h("div", { class: "factors" }, Object.entries(factors[item.id]).map(([name, value]) =>
      h("span", { class: value < 0.6 ? "low" : "" }, `${name} ${value.toFixed(2)}`))),
  ]);
  return [
    h("div", { class: "columns" },
      section(`What reaches the prompt (${tokens} tokens)`, context.text ? h("pre", { tabindex: 0 }, context.text) : faint("Nothing qualifies.")),
      section("Plain top-k would give", h("ol", {}, nearest))),
    section("Every candidate", table(["Decision", "Memory and reasons", "Influence", "Factors"], candidates, "Search found nothing.")),
  ];
}
