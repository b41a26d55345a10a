// The gate's verdicts on one request, for a turn and for the playground.

import { MEANINGS, glossary } from "./glossary.js";
import { badge, clipped, counted, faint, h, link, said, statement } from "./parts.js";

const LOW = 0.6;

export function decisions(groups, isStored = () => true) {
  const [any] = groups.flatMap(([, verdicts]) => verdicts);
  if (!any) return faint("Search found nothing that bears on the request.");
  return [
    groups.map(([title, verdicts]) => verdicts.length > 0 &&
      h("div", { role: "group", "aria-label": title },
        h("h3", {}, `${title}: ${counted(verdicts.length, "memory", "memories")}`),
        h("ul", { class: "list" }, verdicts.map((each) => verdict(each, isStored(each)))))),
    glossary("influence", ...Object.keys(any.factors)),
  ];
}

function verdict(each, isStored) {
  const factors = Object.entries(each.factors).map(([name, value]) =>
    h("span", { class: value < LOW ? "low" : "", title: MEANINGS[name] }, `${name} ${value.toFixed(2)}`));
  const text = each.text === null ? said(h("del", {}, "[erased]")) : isStored ? link(each) : said(clipped(statement(each)));
  return h("li", { class: "verdict" },
    h("div", {}, text, faint(badge(each.decision), " ", each.reasons.join(" "))),
    h("details", {}, h("summary", {}, `influence ${each.influence.toFixed(2)}`), h("div", { class: "factors" }, factors)));
}
