// Building blocks. Text only ever becomes a text node, and the page's policy forbids anything else.

import { here } from "./address.js";
import { Overtaken } from "./calls.js";

const SVG = new Set(["svg", "path", "circle", "text"]);
const CLOCK = new Intl.DateTimeFormat("en-GB", {
  day: "numeric", month: "short", year: "numeric", hour: "2-digit", minute: "2-digit", timeZoneName: "short",
});
const LONGEST_LINK = 280;
const LONGEST_ORIGIN = 70;
export const notice = document.querySelector("#notice");

export function h(tag, attributes = {}, ...children) {
  const node = SVG.has(tag) ? document.createElementNS("http://www.w3.org/2000/svg", tag) : document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") node.addEventListener(name, guarded(value));
    else if (value !== false && value !== undefined) node.setAttribute(name, value);
  }
  return put(node, children);
}

export function put(node, ...children) {
  node.replaceChildren(...children.flat(Infinity).filter((child) => child || child === 0));
  return node;
}

// An open dialog makes the rest of the page inert, so the notice goes where the user is.
export function placeNotice() {
  const parent = document.querySelector("#memory[open]") ?? document.body;
  if (notice.parentNode !== parent) parent.append(notice);
}

export function notify(...content) {
  placeNotice();
  put(notice, h("div", {}, content), button("Dismiss", () => put(notice)));
}

export const guarded = (action) => async (event) => {
  if (event?.type === "submit") event.preventDefault();
  try {
    await action(event);
  } catch (error) {
    if (!(error instanceof Overtaken)) notify(problem(error.message));
  }
};

export const values = (form) => Object.fromEntries(new FormData(form));
export const words = (code) => code.replaceAll("_", " ");
export const counted = (count, one, many = `${one}s`) => `${count.toLocaleString("en")} ${count === 1 ? one : many}`;
export const dotted = (...parts) => parts.flat().filter(Boolean).flatMap((part, n) => [n > 0 && " · ", part]);

export const section = (title, ...children) => h("section", {}, h("h2", {}, title), children);
export const faint = (...text) => h("div", { class: "faint" }, text);
export const problem = (text) => h("p", { class: "problem", role: "alert" }, text);
export const row = (...children) => h("div", { class: "row" }, children);
export const badge = (word) => h("span", { class: `badge ${word}` }, words(word));
export const name = (text) => h("bdi", {}, text);
export const time = (at) => h("time", { datetime: at }, CLOCK.format(new Date(at)));
export const button = (label, click, more = {}) => h("button", { type: "button", click, ...more }, label);
export const submit = (label) => h("button", { class: "primary" }, label);
export const field = (label, control, wide) => h("label", { class: wide ? "wide" : "" }, label, control);
export const input = (name, more = {}) => h("input", { name, dir: "auto", autocomplete: "off", ...more });
export const option = (value, label = value) => h("option", { value }, label || "any");
export const select = (name, options) => h("select", { name }, options.map((value) => option(value, words(value))));

// The text of a prompt, to the letter. What was deleted since stands out.
export const prompt = (text) =>
  h("pre", { class: "prompt" }, text.split(/(\[erased\])/).map((part, n) => (n % 2 ? h("del", {}, part) : part)));

export function clipped(text, most = LONGEST_LINK) {
  const letters = [...text.slice(0, 2 * most + 2)];
  return letters.length > most ? `${letters.slice(0, most).join("")}…` : text;
}

export const statement = ({ question, text }) => (question ? `${question} → ${text}` : text);
export const said = (...text) => h("div", { class: "said", dir: "auto" }, text);
export const link = (memory, text = clipped(statement(memory))) => said(h("a", { href: here({ memory: memory.id }) }, text));
export const author = ({ source, speaker, origin }) =>
  h("span", {}, speaker ? name(speaker) : source, origin && [" (", name(clipped(origin, LONGEST_ORIGIN)), ")"]);
export const byline = (memory) => faint(dotted(badge(memory.status), time(memory.at), author(memory)));
export const quote = (memory) => h("div", { class: "quote" }, link(memory), byline(memory));

export const facts = (pairs) =>
  h("dl", {}, pairs.filter(([, value]) => value).map(([term, value]) => [h("dt", {}, term), h("dd", {}, value)]));

export function table(headers, rows, ifEmpty) {
  if (!rows.length) return faint(ifEmpty);
  const head = h("thead", {}, h("tr", {}, headers.map((text) => h("th", { scope: "col" }, text))));
  const cells = (each) => each.map((cell, n) => h("td", { "data-label": headers[n] }, cell));
  return h("table", {}, head, h("tbody", {}, rows.map((each) => h("tr", {}, cells(each)))));
}

export const total = (page) => `${page.is_total_exact ? "" : "more than "}${page.total.toLocaleString("en")}`;

export function pager(found, setting = "page", dropped = {}) {
  if (!found.page && !found.more) return null;
  const first = found.page * found.size;
  const step = (label, to, isThere) => isThere &&
    h("a", { class: "button", id: `${setting}-${label}`, href: here({ [setting]: to > 1 && to, ...dropped }) }, label);
  return h("div", { class: "row pager" },
    faint(`${first + 1} to ${first + found.rows.length} of ${total(found)}`),
    step("Previous", found.page, found.page > 0), step("Next", found.page + 2, found.more));
}
