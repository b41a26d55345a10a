// Choose the user and the view.

import { call, faint, guarded, h } from "./parts.js";
import { playground } from "./playground.js";
import { audit, learning, memories, review } from "./views.js";

const VIEWS = { playground, memories, review, learning, audit };
const users = document.querySelector("#user");
const main = document.querySelector("main");
let view;

async function show() {
  const name = Object.keys(VIEWS).find((each) => location.hash === `#${each}`) ?? "playground";
  for (const link of document.querySelectorAll("nav a")) link.ariaCurrent = link.hash === `#${name}` ? "page" : null;
  view = VIEWS[name]();
  main.replaceChildren(...view.nodes);
  await view.refresh();
}

async function download() {
  const href = URL.createObjectURL(new Blob([JSON.stringify(await call("export"))], { type: "application/json" }));
  h("a", { href, download: "wdma-export.json" }).click();
  URL.revokeObjectURL(href);
}

async function start() {
  if (location.hash.startsWith("#token=")) {
    sessionStorage.token = location.hash.slice("#token=".length);
    history.replaceState(null, "", "#playground");
  }
  const overview = await call("overview");
  document.title = `WDMA: ${overview.location}`;
  if (!overview.users.length) throw new Error("This store is empty. Add something with wdma remember or wdma import.");
  users.append(...overview.users.map((value) => h("option", { value }, value)));
  const links = Object.keys(VIEWS).map((name) => h("a", { href: `#${name}` }, name[0].toUpperCase() + name.slice(1)));
  document.querySelector("nav").append(...links);
  users.addEventListener("change", guarded(show));
  document.querySelector("#export").addEventListener("click", guarded(download));
  addEventListener("hashchange", guarded(show));
  addEventListener("changed", guarded(() => view.refresh()));
  await guarded(show)();
}

start().catch((error) => main.replaceChildren(faint(error.message)));
