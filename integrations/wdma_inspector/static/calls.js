// Calls to the server, each for the user whom the address names.

import { place } from "./address.js";

const STOPPED = "The inspector is not answering. Run `wdma inspect` again, and open the link that it prints.";
const newest = {};

export const timezone = Intl.DateTimeFormat().resolvedOptions().timeZone;
export class Overtaken extends Error {}

export async function send(name, body = {}) {
  const headers = { Authorization: `Bearer ${localStorage.token}` };
  const response = await fetch(`api/${name}`, { method: "POST", headers, body: JSON.stringify(body) }).catch(() => {
    throw new Error(STOPPED);
  });
  if (response.headers.get("Content-Type") !== "application/json") {
    throw new Error("The inspector failed. The terminal in which it runs says why.");
  }
  const answer = await response.json();
  if (!response.ok) throw Object.assign(new Error(answer.error), { status: response.status });
  return answer;
}

// Answers arrive in any order. None may show under another user, nor replace what a newer question put on the page.
export async function call(name, body = {}, slot = undefined) {
  const { user } = place();
  const answer = send(name, { user, ...body });
  if (slot) newest[slot] = answer;
  await Promise.allSettled([answer]);
  if (place().user !== user || (slot && newest[slot] !== answer)) throw new Overtaken();
  return answer;
}

export const read = (name, body) => call(name, body, "view");
export const abandon = (slot) => delete newest[slot];
