// The address holds the whole place: #view?user=…&search=…&page=…&memory=…

export function place() {
  const [view, ...query] = location.hash.slice(1).split("?");
  return { ...Object.fromEntries(new URLSearchParams(query.join("?"))), view };
}

export function addressOf({ view, ...settings }) {
  const query = String(new URLSearchParams(Object.entries(settings).filter(([, value]) => value)));
  return `#${view}${query && `?${query}`}`;
}

export const here = (changes) => addressOf({ ...place(), ...changes });
export const elsewhere = (view, settings) => addressOf({ view, user: place().user, ...settings });
export const refresh = () => dispatchEvent(new Event("changed"));

export function go(changes) {
  if (here(changes) === here({})) refresh();
  else location.hash = here(changes);
}

// Addresses count pages from 1, and calls from 0.
export const pageNumber = (text) => (/^[1-9]\d{0,6}$/.test(text) ? text - 1 : 0);

// Only what the address changed is written, so that loading never undoes what is being typed.
export function fill(form, settings) {
  for (const control of form.querySelectorAll("[name]")) {
    const value = settings[control.name] ?? control.getAttribute("value") ?? "";
    if (control.dataset.shown !== value) control.value = control.dataset.shown = value;
  }
}
