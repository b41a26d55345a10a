// What each figure means, shown where it appears.

import { facts, h } from "./parts.js";

export const MEANINGS = {
  influence: "How much a memory may affect this answer, from 0 to 1: its relevance, weakened by the other factors.",
  relevance: "The chance that it helps with this request.",
  confidence: "How far it is believed, from 0 to 1. It starts at its source's trust, and outcomes move it.",
  consistency: "1 unless another statement disputes it.",
  validity: "1 while it holds, and 0 once it is replaced, expired or held back.",
  evidence: "Below 1 for what was said with doubt, or came from a tool or the assistant.",
  reliability: "The policy's trust in its source.",
  scope: "Below 1 for what another agent or project wrote.",
  provenance: "The share of the memories behind it that still stand.",
  heat: "How fresh it is, from 0 to 1. It fades with time and rises with use. A cold memory needs a closer match.",
  tier: "How far it has settled: sensory (just said), working (in focus), short term, episodic (a summary), long term.",
  jolt: "A surprising experience, which is studied in more depth. It has no bearing on whether a memory can be found.",
  salience: "How surprising, new and weighty it was. Above a threshold it is a jolt, and surprise is by how much.",
  promoted: "Whether its utility (relevance, novelty, correction and verification) earned it a slower fading.",
  seen: "How many recoveries from a failed call taught the lesson.",
  helped: "How often a call worked first time with the lesson in the prompt.",
  "Brier score": "The mean squared gap between confidence and outcome. 0 is perfect, and always saying 0.5 scores 0.25.",
  ECE: "Expected calibration error: how far confidence is, on average, from the share that held. 0 is perfect.",
  calibrated: "Confidence after it is adjusted by how memories of the same source fared before. Raw is without that.",
};

export const glossary = (...terms) =>
  h("details", { class: "glossary" }, h("summary", {}, "What these figures mean"), facts(terms.map((term) => [term, MEANINGS[term]])));
