// Ask a question and see every decision behind its context. Only Remember changes anything.

import { act } from "./actions.js";
import { fill, go, place, refresh } from "./address.js";
import { abandon, read, timezone } from "./calls.js";
import { decisions } from "./decisions.js";
import {
  badge, button, byline, clipped, faint, field, h, input, link, prompt, put, row, said, section, select, statement, submit, values,
} from "./parts.js";

export function playground() {
  const results = h("div", { class: "stack" });
  let supposing;
  const ask = () => go(values(question));
  const policy = h("details", {}, h("summary", {}, "Try a policy change, without saving it"),
    field("TOML", h("textarea", { name: "policy", rows: 3, placeholder: "[gate]\nenabled = false" })));
  const question = h("form", { submit: ask },
    field("Question", input("query", { required: "", placeholder: "Where do I live?" }), true),
    field("As agent", input("agent", { placeholder: "sees all", size: 10 })),
    field("Budget", input("budget", { type: "number", min: 0, value: "1000", required: "" })),
    field("As of", input("as_of", { type: "date" })),
    submit("Ask"),
    policy);
  const news = h("form", { submit: suppose },
    field("Say something new", input("text", { required: "" }), true),
    field("Source", select("source", ["user", "document", "tool", "assistant"])),
    field("Said on", input("at", { type: "date" })),
    h("button", {}, "Try it"),
    button("Remember", remember));

  // With no question of its own, a statement is asked back, which shows what it does to its matter.
  function suppose() {
    supposing = values(news);
    ask();
  }

  function stop() {
    supposing = undefined;
    refresh();
  }

  async function remember() {
    if (!news.reportValidity()) return;
    supposing = undefined;
    await act({ action: "add", agent: place().agent, ...values(news) });
    news.elements.text.value = "";
  }

  async function load({ query, agent, budget, as_of, policy: change }) {
    fill(question, { query, agent, budget, as_of, policy: change });
    policy.open ||= Boolean(change);
    query ||= supposing?.text;
    if (!query) {
      abandon("view");
      return put(results, faint("Ask something to see the exact text that an agent would be given. Asking leaves no trace."));
    }
    put(results, faint("Asking…"));
    const found = await read("ask", { query, agent, budget, as_of, policy: change, timezone, supposing });
    put(results, found.tried && trial(found.tried, stop), answer(found));
  }

  return { nodes: [h("section", {}, question, news), results], load, results };
}

const trial = ({ receipt, history }, stop) => section("Tried in a copy, and not kept",
  receipt.reason !== "Stored." && faint(receipt.reason),
  history.map((each) => h("div", { class: "quote" }, said(clipped(statement(each))), byline(each))),
  row(button("Stop trying it", stop)));

function answer({ context, tokens, plain, tried }) {
  const isStored = (item) => !tried?.receipt.id || ![item.id, item.parent].includes(tried.receipt.id);
  const nearest = plain.map((item) =>
    h("li", {}, isStored(item) ? link(item) : said(clipped(statement(item))), item.status !== "current" && badge(item.status)));
  return [
    h("div", { class: "columns" },
      section(`What reaches the prompt: ${tokens} tokens`, context.text ? prompt(context.text) : faint("Nothing qualifies.")),
      section("Plain top-k would give", h("ol", {}, nearest))),
    section("Why", decisions([["Shown", context.items], ["Kept out", context.withheld]], isStored)),
  ];
}
