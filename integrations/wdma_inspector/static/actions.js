// Changes. Each acts once, says what it touched, and can be undone. A deletion says first what it will take.

import { refresh } from "./address.js";
import { call, timezone } from "./calls.js";
import { button, byline, clipped, counted, faint, field, h, input, notice, notify, put, row, said, statement, submit, values } from "./parts.js";

const SETTLING_MS = 1000;
const NEAR_PIXELS = 6;
const confirmation = document.querySelector("#confirm");
let isBusy = false;
let click = {};
let lastAction = {};

// After an action the page changes under the pointer, and a second click would press whatever has moved there.
addEventListener("click", (event) => {
  if (!event.target.closest("button")) return;
  const isNear = Math.hypot(event.x - lastAction.x, event.y - lastAction.y) < NEAR_PIXELS;
  if (event.detail > 1 || (event.detail && isNear && performance.now() < lastAction.until)) {
    event.preventDefault();
    event.stopPropagation();
  } else click = event;
}, true);
addEventListener("keydown", (event) => event.repeat && event.key === "Enter" && event.preventDefault(), true);
confirmation.addEventListener("close", () => confirmation.open || put(confirmation));

async function alone(work) {
  if (isBusy) return;
  isBusy = true;
  document.body.ariaBusy = "true";
  const { x, y } = click;
  try {
    await work();
  } finally {
    isBusy = false;
    document.body.ariaBusy = null;
    lastAction = { x, y, until: performance.now() + SETTLING_MS };
  }
}

// Where an outcome goes, unless the caller has a place of its own.
const everywhere = {
  done(...content) {
    notify(content);
    notice.focus();
    refresh();
  },
  deleted: (message) => everywhere.done(message),
  undone: () => everywhere.done("Undone."),
};

const plain = (memory) => h("li", {}, said(clipped(statement(memory))), byline(memory));
const list = (title, memories) => memories.length > 0 && [h("h3", {}, title), h("ul", { class: "list" }, memories.map(plain))];

export const act = (body, where = everywhere) => alone(async () => {
  const key = crypto.randomUUID();
  const { touched } = await call("act", { key, timezone, ...body });
  const undo = () => alone(async () => {
    await call("undo", { key });
    where.undone();
  });
  const lines = touched.map(({ memory, cause }) => h("li", {}, said(clipped(statement(memory))), byline(memory), faint(cause.why, " ", cause.next)));
  where.done(h("strong", {}, "Done. This is what changed:"), h("ul", { class: "list" }, lines), button("Undo", undo, { class: "undo" }));
});

export const forget = (id, action = "forget", where = everywhere) => alone(async () => {
  const { deleted, along, chat_messages, revived } = await call("reach", { id, of_request: action === "grant" });
  const key = crypto.randomUUID();
  const go = () => alone(async () => {
    confirmation.close();
    const answer = await call("act", { key, action, id });
    where.deleted(`Deleted ${counted(answer.deleted, "text")} for good.`);
  });
  put(confirmation,
    h("h2", {}, "Delete for good?"),
    faint("This cannot be undone."),
    list("It deletes", deleted),
    list("With what repeats it or derives from it", along),
    chat_messages > 0 && h("p", {}, `It is also taken out of ${counted(chat_messages, "message")} of stored chats.`),
    list("No longer replaced afterwards", revived),
    row(button("Cancel", () => confirmation.close(), { autofocus: "" }), button("Delete", go, { class: "danger" })));
  confirmation.showModal();
});

export const restorer = ({ id, status }, label) =>
  ["superseded", "disputed"].includes(status) && button(label, () => act({ action: "restore", id }));

// The buttons for one sentence, or for a text that is no more than that.
export function controls({ id, status, text, question }, more = [], mayRestore = true) {
  const words = input("text", { value: question ? "" : text, placeholder: "A whole sentence", required: "" });
  const form = h("form", { hidden: "", submit: () => act({ action: "correct", id, ...values(form) }) },
    field("What is true instead", words, true), submit("Save"));
  const open = () => {
    form.hidden = !form.hidden;
    words.select();
    words.focus();
  };
  const holds = ["current", "disputed"].includes(status);
  return [
    row(
      holds && button("Correct", open),
      holds && button("End it", () => act({ action: "correct", id })),
      mayRestore && restorer({ id, status }, "Make current"),
      more,
      button("Forget", () => forget(id))),
    form,
  ];
}
