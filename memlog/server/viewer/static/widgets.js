// The small parts that views are made of.

import { to } from "./address.js";
import { fill, h } from "./dom.js";
import { label, prose, words } from "./format.js";

const TOAST_MILLISECONDS = 15_000;
const pile = document.querySelector("#toasts");

export const OBSERVATION_TYPES = [
  "feature",
  "bugfix",
  "change",
  "refactor",
  "decision",
  "discovery",
];

export const heading = (title, lead, ...actions) =>
  h("header.heading", h("div", h("h1", title), h(".lead", lead)), h(".actions", actions));

export const panel = (title, note, ...content) =>
  h("section.panel", h("header", h("h2", title), h("span.muted", note)), content);

/** A figure for each name. */
export const tiles = (figures) =>
  h(
    ".tiles",
    Object.entries(figures).map(([name, value]) =>
      h(".panel", h("span.muted", label(name)), h("p.figure", value)),
    ),
  );

export const empty = (title, advice, ...more) =>
  h(".empty", h("h2", title), h("p", prose(advice)), more);

export const whereForgotten = () => h("a", { href: to("forgotten") }, "See what can be restored.");

export const failure = ({ title, status, message }) =>
  empty(
    title ?? (status === 404 ? "This is forgotten, or never was" : "This can't be shown"),
    message,
    status === 404 && h("p", whereForgotten()),
  );

export const nothingYet = () =>
  empty(
    "Nothing is recorded yet",
    "Run `memlog install` and start a session: it shows up here as it happens. `memlog import` brings in your earlier ones.",
  );

export const notice = (text) => text && h("p.notice", prose(text));

export const badge = (type) => h("span.badge", { "data-type": type }, words(type));

/** A line of small facts. Blanks are left out. */
export const meta = (...facts) =>
  h(
    ".meta",
    facts.flat().map((fact) => (fact && typeof fact === "string" ? h("span", fact) : fact)),
  );

export const bullets = (texts) =>
  texts.length > 0 &&
  h(
    "ul",
    texts.map((text) => h("li", prose(text))),
  );

/** A handler that ignores a double click's second half, and any click while it is at work. */
export function once(act) {
  let isBusy = false;
  return async (event) => {
    if (isBusy || event.detail > 1) return event.preventDefault();
    isBusy = true;
    try {
      await act(event);
    } finally {
      isBusy = false;
    }
  };
}

export const button = (text, act, style = "plain") =>
  h(`button.${style}`, { type: "button", onclick: once(act) }, text);

export const copyButton = (text, copied) =>
  button(text, () => navigator.clipboard.writeText(copied).then(() => toast("Copied.")));

export const field = (text, control) => h("label.field", h("span", text), control);

/** `choices` are [value, text] pairs. */
export function select(properties, choices, chosen) {
  const option = ([value, text]) => h("option", { value, selected: value === chosen }, text);
  return h("select", properties, choices.map(option));
}

export function meter(name, value, most) {
  const properties = { max: most || 1, value: Math.min(value, most), "aria-label": name };
  return h("progress", properties);
}

/** Makes a function that runs each task once those before it are over, and counts the `waiting`. */
export function queue() {
  let last = Promise.resolve();

  function add(task) {
    add.waiting++;
    const done = last.then(task).finally(() => add.waiting--);
    last = done.catch(() => {});
    return done;
  }

  return Object.assign(add, { waiting: 0 });
}

/** For edits that keys make faster than the worker answers. */
export const inTurn = queue();

/** Toasts pile up, so that each keeps its `undo`. One replaces another `about` the same thing. */
export function toast(message, { undo, about = undo ? crypto.randomUUID() : "" } = {}) {
  async function takeBack() {
    await undo().catch((error) => {
      if (!error.isUnreachable) element.remove(); // it would be refused again
      throw error;
    });
    element.remove();
  }

  const action = undo && button("Undo", () => inTurn(takeBack));
  const element = h(".toast", { "data-about": about }, h("span", prose(message)), action);
  element.takeBack = undo && takeBack;
  element.firstChild.onclick = () => element.remove();
  setTimeout(() => element.remove(), TOAST_MILLISECONDS);
  [...pile.children].find((old) => old.dataset.about === about)?.remove();
  pile.append(element);
}

export const undoLast = () =>
  inTurn(() => [...pile.children].findLast((each) => each.takeBack)?.takeBack());

/** A modal form. It stays open, with the reason, for as long as `submit` fails. */
export function dialog({ title, content, verb, style = "primary", submit }) {
  if (document.querySelector("dialog[open]")) return;
  const problem = h("p.problem", { role: "alert" });
  const actions = h(
    ".actions",
    button(verb ? "Cancel" : "Close", () => element.close()),
    verb && h(`button.${style}`, verb),
  );
  const form = h("form", h("h2", title), content, problem, actions);
  const element = h("dialog", { "aria-label": title, onclose: () => element.remove() }, form);
  form.oninput = () => element.classList.add("edited"); // which then outlasts its view
  form.onsubmit = once(async (event) => {
    event.preventDefault();
    try {
      await submit(Object.fromEntries(new FormData(form)), form);
      element.close();
    } catch (error) {
      fill(problem, prose(error.message));
    }
  });
  document.body.append(element);
  element.showModal();
}

/** Text to take elsewhere. */
export const textDialog = (title, text) =>
  dialog({ title, content: [h("pre.text", { tabIndex: 0 }, text), copyButton("Copy", text)] });
