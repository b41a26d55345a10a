// What waits for a decision. A decided row keeps its place, so that no click can land on the next one.

import { act, forget } from "./actions.js";
import { pageNumber, refresh } from "./address.js";
import { read } from "./calls.js";
import { marked, why } from "./memory.js";
import { author, button, byline, dotted, faint, h, link, pager, put, quote, row, said, statement, time, total } from "./parts.js";

const AROUND = 160; // characters on each side of an offending sentence

export function review() {
  const stack = h("div", { class: "stack" });

  async function load({ requests, disputes, quarantine }) {
    const found = await read("waiting", { requests: pageNumber(requests), disputes: pageNumber(disputes), quarantine: pageNumber(quarantine) });
    put(stack,
      queue("Requests to forget", "requests", found, request, "No request waits."),
      queue("Disputes", "disputes", found, dispute, "Nothing is in dispute."),
      queue("Quarantine", "quarantine", found, held, "Nothing is in quarantine."));
  }

  return { nodes: [stack], load };
}

function queue(title, name, lists, card, ifEmpty) {
  const found = lists[name];
  const [heading, foot] = [h("h2"), h("div")];
  let decided = 0;

  // The next page would skip as many rows as were decided on this one.
  function count(change) {
    decided += change;
    put(heading, `${title}: ${total({ ...found, total: found.total - decided })}`);
    put(foot, decided ? row(button("Show what still waits", refresh)) : pager(found, name));
  }

  const rows = found.rows.map((each) => {
    const outcome = h("div", { class: "outcome", role: "status", tabindex: -1 });
    const choices = h("fieldset");
    const where = {
      done(...content) {
        choices.disabled = true;
        put(outcome, content).focus({ preventScroll: true });
        count(1);
      },
      deleted(message) {
        // Its words go at once, but not its room.
        choices.style.height = `${choices.offsetHeight}px`;
        put(choices, h("del", {}, "[erased]"));
        where.done(message);
      },
      undone() {
        choices.disabled = false;
        put(outcome, "Undone.").focus({ preventScroll: true });
        count(-1);
      },
    };
    return h("li", {}, put(choices, card(each, where)), outcome);
  });
  count(0);
  return h("section", { "aria-label": title }, heading, rows.length ? h("ul", { class: "list" }, rows) : faint(ifEmpty), foot);
}

const request = ({ id, text, at, memories }, where) => [
  said(h("strong", {}, text)),
  faint("Asked ", time(at), ". These stay out of prompts until you decide:"),
  memories.map(quote),
  row(
    button("Let them back in", () => act({ action: "refuse", id }, where)),
    button("Delete them", () => forget(id, "grant", where))),
];

const dispute = (sides, where) => [
  h("div", { class: "columns" }, sides.map((side) => h("div", { class: "quote" },
    link(side, statement(side)), byline(side),
    row(button("This is wrong", () => act({ action: "correct", id: side.id }, where)))))),
  row(button("Both are true", () => {
    const [one, other] = sides[0].status === "disputed" ? sides : sides.toReversed();
    return act({ action: "restore", id: one.id, rival: other.id }, where);
  }), faint("The side that you call wrong is ended, and the other stands.")),
];

function held({ memory, cause, stretches }, where) {
  const { id } = memory;
  return [
    link(memory, marked(shortened(stretches))),
    faint(dotted(time(memory.at), author(memory), stretches.every(([, isPlanted]) => !isPlanted) && "no one sentence stands out")),
    why({ memory, cause }),
    row(button(memory.parent ? "Release the whole message" : "Release", () => act({ action: "release", id }, where)), button("Forget", () => forget(id, "forget", where))),
  ];
}

function shortened(stretches) {
  return stretches.map(([text, isPlanted], n) => {
    const letters = [...text];
    if (isPlanted || letters.length <= 2 * AROUND) return [text, isPlanted];
    const head = n > 0 || stretches.length === 1 ? letters.slice(0, AROUND) : [];
    const tail = n < stretches.length - 1 ? letters.slice(-AROUND) : [];
    return [[...head, " … ", ...tail].join("").trimStart(), false];
  });
}
