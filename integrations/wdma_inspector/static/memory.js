// One memory or sentence: why it has its status, where it came from, and what can be done to it.

import { act, controls, forget, restorer } from "./actions.js";
import { elsewhere, go } from "./address.js";
import { Overtaken, abandon, call } from "./calls.js";
import { MEANINGS } from "./glossary.js";
import { badge, button, facts, faint, h, name, notice, placeNotice, problem, put, quote, row, said, time, words } from "./parts.js";

const dialog = document.querySelector("#memory");
const body = dialog.appendChild(h("div"));
const VOICES = { pasted: "pasted text, not the user's own words", invented: "fiction, not true of the user" };
const OTHERS = { superseded: "Replaced by", disputed: "Disputed by", revoked: "Asked in" };
let shown;

dialog.addEventListener("close", () => {
  placeNotice();
  if (dialog.open) return;
  put(body);
  if (shown) go({ memory: "" }); // the user closed it, and not the address
});

export const marked = (stretches) => stretches.map(([text, isPlanted]) => (isPlanted ? h("mark", {}, text) : text));

export const why = ({ memory, cause }) => h("div", { class: "why" },
  h("p", {}, badge(memory.status), cause.since && [" since ", time(cause.since), "."], " ", cause.why, " ", cause.next),
  cause.others.length > 0 && [faint(OTHERS[memory.status]), cause.others.map(quote)]);

export async function showMemory({ user, memory: id }) {
  const isSame = shown === `${user} ${id}`;
  shown = id && `${user} ${id}`;
  if (!id) {
    abandon("memory");
    return dialog.close();
  }
  const close = button("Close", () => dialog.close(), { id: "close" });
  const show = (title, ...content) => put(body, h("div", { class: "row title" }, h("h2", {}, title), close), content);
  if (!isSame) show("Memory", faint("Loading…"));
  if (!dialog.open) dialog.showModal();
  placeNotice();
  try {
    const account = await call("detail", { id }, "memory");
    show(account.memory.parent ? "Part of a message" : "Memory", explained(account));
  } catch (error) {
    if (error instanceof Overtaken) return;
    if (isSame && error.status === 404) return dialog.close();
    show("Memory", problem(error.status === 404 ? "This user has no such memory. It may have been deleted." : error.message));
  }
  if (!notice.contains(document.activeElement)) close.focus({ preventScroll: isSame });
}

function explained(account) {
  const { memory, stretches, sentences, sentence_count, replaced, history, lineage } = account;
  const { id, status, pinned } = memory;
  const whole = memory.parent ? " the whole message" : "";
  const more = [
    button(`${pinned ? "Unpin" : "Pin"}${whole}`, () => act({ action: pinned ? "unpin" : "pin", id })),
    account.is_held && button(`Release${whole}`, () => act({ action: "release", id })),
    status === "revoked" && !account.is_held && h("a", { class: "button", href: elsewhere("review") }, "Go to Review"),
  ];
  const related = (title, memories) => memories.length > 0 && [h("h3", {}, title), memories.map(quote)];
  return [
    memory.question && [faint("In answer to"), said(memory.question)],
    h("pre", { dir: "auto", tabindex: 0 }, stretches ? marked(stretches) : memory.text),
    why(account),
    sentences.length
      ? row(!account.is_apart && restorer(memory, "Make it all current"), more, button("Forget the whole message", () => forget(id)))
      : controls(memory, more),
    sentences.length > 0 && [
      h("h3", {}, sentences.length < sentence_count ? `Its first ${sentences.length} of ${sentence_count} sentences` : "Its sentences"),
      h("ul", { class: "list" }, sentences.map((each) => h("li", {},
        said(each.memory.text),
        (each.is_apart || each.memory.status !== status) && each.memory.status !== "current" && why(each),
        controls(each.memory, [], each.is_apart || each.memory.status !== status)))),
    ],
    related("It replaced", replaced),
    related(memory.parent ? "Part of" : "Derives from", lineage),
    history.length > 2 && related("Timeline", history),
    h("h3", {}, "About it"),
    about(account),
  ];
}

function about({ memory, heat, said: times, recorded_at, is_jolt }) {
  const label = (text) => text && name(text);
  const figure = (value, term) => [value, faint(MEANINGS[term])];
  return facts([
    ["Said", times.map((at, n) => [n > 0 && ", ", time(at)])],
    ["Stored", time(recorded_at)],
    ["Ends", memory.status === "current" && memory.until && time(memory.until)],
    ["Source", [memory.source, memory.voice in VOICES && `: ${VOICES[memory.voice]}`]],
    ["Speaker", label(memory.speaker)],
    ["Origin", label(memory.origin)],
    ["Agent", label(memory.agent)],
    ["Project", label(memory.project)],
    ["Session", memory.session && h("a", { href: elsewhere("turns", { session: memory.session }) }, name(memory.session))],
    ["Category", label(memory.category)],
    ["Metadata", Object.keys(memory.metadata).length > 0 && h("code", {}, JSON.stringify(memory.metadata, null, 1))],
    ["Kind", `${memory.kind} ${memory.form}${heat.critical ? `, which never fades (${heat.critical})` : ""}`],
    ["Confidence", figure(memory.confidence.toFixed(2), "confidence")],
    ["Heat", figure(`${heat.value.toFixed(2)}, ${heat.zone}`, "heat")],
    ["Tier", heat.tier && figure(words(heat.tier), "tier")],
    ["Jolt", is_jolt && figure("yes", "jolt")],
    ["Id", h("code", {}, memory.id)],
  ]);
}
