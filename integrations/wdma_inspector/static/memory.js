// One memory: its timeline, its lineage, and what can be done to it.

import { author, badge, button, call, day, faint, field, h, notify, read, submit, table, values } from "./parts.js";

const dialog = document.querySelector("dialog");
const clipped = (text) => (text.length > 280 ? `${text.slice(0, 280)}…` : text);

const statement = ({ question, text }) => (question ? `${question} → ${text}` : text);
export const link = (memory) => button(clipped(statement(memory)), () => open(memory.id), { class: "text" });

export const timeline = (memories) =>
  table(["Said", "Status", "By", "Text"], memories.map((each) => [day(each.at), badge(each.status), author(each), link(each)]));

export async function change(id, action, text = "") {
  if (action === "forget" && !confirm("Delete this message, and all that derives from it, for good?")) return;
  await call("change", { id, action, text });
  dialog.close();
  notify("Done.");
  dispatchEvent(new Event("changed"));
}

async function open(id) {
  const { memory, heat, history, lineage } = await read("detail", { id });
  const act = (label, action) => button(label, () => change(id, action));
  const facts = [author(memory), memory.kind, `confidence ${memory.confidence.toFixed(2)}`, `heat ${heat.value.toFixed(2)}`];
  document.body.append(document.querySelector("#notice"));
  dialog.replaceChildren(
    h("div", {},
      h("h2", {}, "Memory ", badge(memory.status)),
      h("pre", {}, statement(memory)),
      faint([...facts, heat.tier?.replace("_", " "), heat.critical, memory.id].filter(Boolean).join(" · ")),
      h("h3", {}, "Timeline"),
      timeline(history),
      h("h3", {}, "Derives from"),
      lineage.length ? timeline(lineage) : faint("Nothing: it was said."),
      h("h3", {}, "Change it"),
      h("form", { submit: (event) => change(id, "correct", values(event.target).text) },
        field("What is true instead (leave empty to end it)", h("input", { name: "text" }), true),
        submit("Correct")),
      h("div", { class: "row" },
        memory.pinned ? act("Unpin", "unpin") : act("Pin", "pin"),
        ["superseded", "disputed"].includes(memory.status) && act("Make current", "restore"),
        ["quarantined", "revoked"].includes(memory.status) && act("Release", "release"),
        act("Forget", "forget"),
        button("Close", () => dialog.close(), { autofocus: "" }))),
  );
  if (!dialog.open) dialog.showModal();
}
