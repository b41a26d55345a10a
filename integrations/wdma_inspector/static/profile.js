// Who the user is now, and what they asked for once and for all.

import { act, controls } from "./actions.js";
import { read, timezone } from "./calls.js";
import { author, badge, dotted, faint, field, h, input, link, name, prompt, put, section, submit, time, values } from "./parts.js";

export function profile() {
  const [instructed, known, text] = [h("div"), h("div"), h("div")];
  const form = h("form", { submit: add }, field("Add an instruction, in the user's words", input("text", { required: "" }), true), submit("Add"));

  async function add() {
    await act({ action: "add", ...values(form) });
    form.reset();
  }

  async function load() {
    const { context, instructions } = await read("profile", { timezone });
    const ids = new Set(instructions.map(({ memory }) => memory.id));
    const rest = context.items.filter((item) => !ids.has(item.id));
    put(instructed, list(instructions.map(({ memory, is_conditional }) =>
      entry(memory, controls(memory), is_conditional && "only where it applies")), "None is in force."));
    put(known, list(rest.map((item) => entry(item)), "Nothing lasting is known yet."));
    put(text, context.text ? prompt(context.text) : faint("Nothing."));
  }

  const nodes = [h("div", { class: "columns" },
    h("div", { class: "stack" },
      section("Standing instructions", instructed, form),
      section("Who the user is", faint("Open one to correct or forget it."), known)),
    section("What profile() gives a model", text))];
  return { nodes, load };
}

const list = (entries, ifEmpty) => (entries.length ? h("ul", { class: "list" }, entries) : faint(ifEmpty));
const entry = (memory, buttons, remark) => h("li", {},
  link(memory),
  faint(dotted(memory.status !== "current" && badge(memory.status), time(memory.at), author(memory), memory.agent && h("span", {}, "told to ", name(memory.agent)), remark)),
  buttons);
