// Building blocks. Text only ever becomes a text node, and the page's policy forbids anything else.

const SVG = new Set(["svg", "path", "circle", "text"]);
const newest = {};
let fading;

class Overtaken extends Error {}

export function h(tag, attributes = {}, ...children) {
  const node = SVG.has(tag) ? document.createElementNS("http://www.w3.org/2000/svg", tag) : document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") node.addEventListener(name, guarded(value));
    else if (value !== false) node.setAttribute(name, value);
  }
  node.append(...children.flat(Infinity).filter((child) => child || child === 0));
  return node;
}

export async function call(name, body = {}, user = document.querySelector("#user").value) {
  const response = await fetch(`api/${name}`, {
    method: "POST",
    headers: { Authorization: `Bearer ${sessionStorage.token}` },
    body: JSON.stringify(user ? { user, ...body } : body),
  });
  const answer = await response.json();
  if (!response.ok) throw new Error(answer.error);
  return answer;
}

// Answers arrive in any order, and a slow old one must not replace what a newer question put on the page.
export async function read(name, body) {
  const answer = (newest[name] = call(name, body));
  await Promise.allSettled([answer]);
  if (newest[name] !== answer) throw new Overtaken();
  return answer;
}

export function notify(message) {
  const notice = document.querySelector("#notice");
  (document.querySelector("dialog[open]") ?? document.body).append(notice);
  notice.textContent = message;
  clearTimeout(fading);
  fading = setTimeout(() => notice.replaceChildren(), 8000);
}

export const guarded = (action) => async (event) => {
  if (event?.type === "submit") event.preventDefault();
  try {
    await action(event);
  } catch (error) {
    if (!(error instanceof Overtaken)) notify(error.message);
  }
};

export const values = (form) => Object.fromEntries(new FormData(form));
export const section = (title, ...children) => h("section", {}, h("h2", {}, title), children);
export const faint = (...text) => h("div", { class: "faint" }, text);
export const badge = (word) => h("span", { class: `badge ${word}` }, word.replace("_", " "));
export const day = (time) => h("span", { class: "date faint" }, time.slice(0, 10));
export const author = (memory) => memory.source + (memory.origin ? ` (${memory.origin})` : "");
export const button = (label, click, more = {}) => h("button", { type: "button", click, ...more }, label);
export const submit = (label) => h("button", { class: "primary" }, label);
export const field = (label, control, wide) => h("label", { class: wide ? "wide" : "" }, label, control);
export const select = (name, options) =>
  h("select", { name }, options.map((value) => h("option", { value }, value.replace("_", " ") || "any")));

export function table(headers, rows, ifEmpty) {
  if (!rows.length) return faint(ifEmpty);
  const head = h("thead", {}, h("tr", {}, headers.map((text) => h("th", { scope: "col" }, text))));
  return h("table", {}, head, h("tbody", {}, rows.map((cells) => h("tr", {}, cells.map((cell) => h("td", {}, cell))))));
}

export function pager(page, more, go) {
  const step = (label, to, disabled) =>
    button(label, async () => {
      await go(to);
      (document.querySelector(`[data-step="${label}"]:enabled`) ?? document.querySelector("[data-step]:enabled"))?.focus();
    }, { disabled, "data-step": label });
  return h("div", { class: "row pager" }, step("Previous", page - 1, !page), faint(`Page ${page + 1}`), step("Next", page + 1, !more));
}
