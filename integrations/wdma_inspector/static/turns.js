// What the agent was told in each turn, and why.

import { elsewhere, fill, go, here, pageNumber } from "./address.js";
import { read } from "./calls.js";
import { decisions } from "./decisions.js";
import {
  clipped, dotted, faint, field, h, input, name, option, pager, problem, prompt, put, said, section, select, submit, time, total, values,
} from "./parts.js";

const NONE_YET = "No agent has recalled anything for this user yet. Each recall appears here, and the Playground shows what one would give.";

export function turns() {
  const agents = select("agent", [""]);
  const columns = h("div", { class: "turns" });
  const find = () => go({ ...values(form), page: "", turn: "" });
  const form = h("form", { submit: find, role: "search" },
    field("Trace id", input("search", { type: "search" }), true),
    field("Agent", agents),
    field("Chat", input("session", { type: "search" })),
    field("Up to", input("until", { type: "datetime-local" })),
    submit("Find"));
  agents.addEventListener("change", find);

  async function load({ search, agent, session, until, page, turn }) {
    const chosen = { search, agent, session, until };
    const offer = (names) => put(agents, [...new Set(["", ...names, agent ?? ""])].map((each) => option(each, each))).value = agent ?? "";
    offer([...agents.options].map((each) => each.value));
    fill(form, chosen);
    const found = await read("turns", { ...chosen, until: until && endOfMinute(until), page: pageNumber(page) });
    offer(found.agents);
    const open = turn ? found.rows.find((each) => each.id === turn) ?? (await byId(turn)) : found.rows[0];
    const ifNone = Object.values(chosen).some(Boolean) ? "No turn of this user matches. Old traces are pruned." : NONE_YET;
    columns.classList.toggle("chosen", Boolean(turn) || found.total === 1);
    put(columns,
      section(`Turns: ${total(found)}`,
        found.total ? h("ul", { class: "list" }, found.rows.map((each) => entry(each, each.id === open?.id))) : faint(ifNone),
        pager(found, "page", { turn: "" })),
      open && h("section", { id: "turn", tabindex: -1, "aria-label": "Turn" }, open instanceof Error ? problem(open.message) : detail(open)));
    const panel = columns.querySelector("#turn");
    if (turn && getComputedStyle(panel).position === "static") panel.focus(); // on a phone it stands above the list
  }

  return { nodes: [h("section", {}, form), columns], load };
}

const endOfMinute = (local) => (isNaN(new Date(local)) ? local : new Date(+new Date(local) + 59_999).toISOString());
const byId = (id) => read("trace", { id }).catch((error) => (error.status === 404 ? error : Promise.reject(error)));

function request({ request }) {
  if (request === "[erased]") return h("del", {}, request);
  return request || h("i", {}, request === "" ? "The profile" : "The store does not hold this request");
}

function entry(turn, isOpen) {
  const shown = turn.decisions.filter((each) => each.is_shown).length;
  const kept = turn.decisions.filter((each) => !admits(each)).length;
  return h("li", { "aria-current": isOpen && "true" },
    said(h("a", { id: `turn-${turn.id}`, href: here({ turn: turn.id }) }, request({ request: turn.request && clipped(turn.request) }))),
    faint(dotted(time(turn.at), turn.agent && name(turn.agent), turn.session && name(turn.session), h("span", { class: "whole" }, `${shown} shown, ${kept} kept out`))));
}

const admits = ({ decision }) => ["allow", "allow_uncertain", "arbitrate"].includes(decision);

function detail(turn) {
  if (turn.event !== "recall") return [h("h2", {}, "This trace is not a recall"), h("pre", {}, turn.explanation)];
  const chat = turn.session && h("a", { href: elsewhere("turns", { session: turn.session }) }, "chat ", name(turn.session));
  const held = turn.decisions.filter((each) => admits(each) && !each.is_shown);
  return [
    h("h2", {}, said(request(turn))),
    faint(dotted(time(turn.at), turn.agent && h("span", {}, "agent ", name(turn.agent)), chat, h("code", {}, turn.id))),
    h("h3", {}, "What the model got"),
    given(turn, held.length),
    decisions([
      ["Shown", turn.decisions.filter((each) => each.is_shown)],
      ["Already in the chat", held],
      ["Kept out", turn.decisions.filter((each) => !admits(each))],
    ]),
  ];
}

function given({ context, is_exact }, held) {
  if (context === null) return faint("An earlier release recorded this turn without its wording. It may have shown only a part of each text below.");
  if (!context) return faint(held ? "Nothing new, since the chat already held all that was needed." : "Nothing.");
  const doubt = context.includes("[erased]") ? "What is marked was deleted after this turn." : "The store can no longer confirm this text to the letter.";
  return [prompt(context), !is_exact && faint(doubt)];
}
