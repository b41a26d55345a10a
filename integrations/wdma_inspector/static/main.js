// Show the place that the address names.

import { addressOf, elsewhere, here, place } from "./address.js";
import { audit } from "./audit.js";
import { Overtaken, abandon, call, send } from "./calls.js";
import { learning } from "./learning.js";
import { memories } from "./memories.js";
import { showMemory } from "./memory.js";
import { button, guarded, h, name, notice, option, problem, put, section } from "./parts.js";
import { playground } from "./playground.js";
import { profile } from "./profile.js";
import { review } from "./review.js";
import { turns } from "./turns.js";

const VIEWS = { turns, memories, profile, review, playground, learning, audit };
const [users, nav, main] = ["#user", "nav", "main"].map((each) => document.querySelector(each));
const failure = h("div");
let overview;
let shown = {};

const titled = (word) => word[0].toUpperCase() + word.slice(1);
const again = () => button("Try again", () => show({ afresh: true }));

async function show({ afresh = false } = {}) {
  if (location.hash.startsWith("#token=")) {
    localStorage.token = location.hash.slice("#token=".length);
    history.replaceState(null, "", "#turns");
    overview = undefined;
  }
  try {
    if (!overview?.users.includes(place().user)) {
      leave();
      overview = await send("overview");
    }
  } catch (error) {
    return put(main, section("The store cannot be read", problem(error.message), again()));
  }
  const { view, user = overview.users[0] } = place();
  history.replaceState(null, "", here({ view: Object.hasOwn(VIEWS, view) ? view : "turns", user }));
  frame(place());
  if (!overview.users.includes(user)) return put(main, nobody(user));
  await Promise.all([showView(place(), afresh), showMemory(place())]);
}

// Nothing of one user may stay on the page under another's name.
function leave() {
  abandon("view");
  shown = {};
  put(main);
  put(notice);
  showMemory({});
}

function frame({ view, user }) {
  document.title = `${titled(view)} · ${user ?? "WDMA"} · ${overview.location}`;
  document.querySelector("#confirm").close();
  document.querySelector("#whose").hidden = !overview.users.length;
  if (users.options.length !== overview.users.length || !overview.users.every((each, n) => users.options[n].value === each)) {
    put(users, overview.users.map((each) => option(each)));
  }
  users.value = user;
  if (!nav.children.length) put(nav, Object.keys(VIEWS).map((each) => h("a", { id: `to-${each}` }, titled(each))));
  for (const [n, each] of Object.keys(VIEWS).entries()) {
    Object.assign(nav.children[n], { href: elsewhere(each), ariaCurrent: each === view ? "page" : null });
  }
}

function nobody(user) {
  if (overview.users.length) return section("No such user", h("p", {}, "Nothing is stored for ", name(user), ". Choose a user above."));
  return section("This store is empty",
    h("p", {}, "Run your agent on ", h("code", {}, overview.location), ", or add something with ", h("code", {}, "wdma remember"),
      " or ", h("code", {}, "wdma import"), "."),
    again());
}

async function showView(wanted, afresh) {
  const address = addressOf({ ...wanted, memory: "" });
  if (address === shown.address && !afresh) return;
  if (wanted.user !== shown.user || (wanted.view !== shown.name && !notice.querySelector(".undo"))) put(notice);
  if (wanted.view !== shown.name || wanted.user !== shown.user) {
    shown = { view: VIEWS[wanted.view](), name: wanted.view, user: wanted.user };
    put(main, failure, shown.view.nodes);
  }
  shown.address = address;
  const { view } = shown;
  const focused = document.activeElement;
  put(failure);
  main.ariaBusy = "true";
  try {
    await view.load(wanted);
  } catch (error) {
    if (error instanceof Overtaken) return;
    put(failure, h("section", {}, problem(error.message), error.status !== 400 && again()));
    if (view.results) put(view.results);
  }
  main.ariaBusy = null;
  if (!focused.isConnected && document.activeElement === document.body) refocus(focused.id);
}

// A new page of a list is read from its top. Anything else that was redrawn keeps the keyboard's place.
function refocus(id) {
  const same = document.getElementById(id);
  const top = /-(Next|Previous)$/.test(id) && (same ?? document.getElementById(id.replace(/Next|Previous/, (step) => (step === "Next" ? "Previous" : "Next"))))?.closest("section");
  if (top) top.tabIndex = -1;
  (top || same || main).focus({ preventScroll: true });
  if (top) top.scrollIntoView();
}

async function download() {
  const href = URL.createObjectURL(new Blob([JSON.stringify(await call("export"))], { type: "application/json" }));
  h("a", { href, download: "wdma-export.json" }).click();
  URL.revokeObjectURL(href);
}

users.addEventListener("change", () => (location.hash = addressOf({ view: place().view, user: users.value })));
document.querySelector("#export").addEventListener("click", guarded(download));
addEventListener("hashchange", guarded(() => show()));
addEventListener("changed", guarded(() => show({ afresh: true })));
guarded(show)();
