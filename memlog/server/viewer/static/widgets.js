// The small parts that views are made of.

import { fill, h } from "./dom.js";
import { prose, words } from "./format.js";

const TOAST_MILLISECONDS = 10_000;

export const OBSERVATION_TYPES = [
  "feature",
  "bugfix",
  "change",
  "refactor",
  "decision",
  "discovery",
];

export const heading = (title, lead, ...actions) =>
  h("header.heading", h("div", h("h1", title), h("p", lead)), h(".actions", actions));

export const panel = (title, note, ...content) =>
  h("section.panel", h("header", h("h2", title), h("span.muted", note)), content);

export const empty = (title, advice) => h(".empty", h("h2", title), h("p", prose(advice)));

export const nothingYet = () =>
  empty(
    "Nothing is recorded yet",
    "Run `memlog install` and start a session: it shows up here as it happens. `memlog import` brings in your earlier ones.",
  );

export const badge = (type) => h("span.badge", { "data-type": type }, words(type));

export const button = (text, onclick, style = "plain") =>
  h(`button.${style}`, { type: "button", onclick }, text);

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

export function toast(message, action) {
  const element = h(".toast", h("span", prose(message)), action);
  element.onclick = () => element.remove();
  setTimeout(() => element.remove(), TOAST_MILLISECONDS);
  fill(document.querySelector("#toasts"), element);
}

/** A modal form. It stays open, with the reason, for as long as `submit` fails. */
export function dialog({ title, content, verb, style = "primary", submit }) {
  const problem = h("p.problem", { role: "alert" });
  const confirm = h(`button.${style}`, verb);
  const actions = h(
    ".actions",
    button("Cancel", () => element.close()),
    confirm,
  );
  const form = h("form", h("h2", title), content, problem, actions);
  const element = h("dialog", { "aria-label": title, onclose: () => element.remove() }, form);
  form.onsubmit = async (event) => {
    event.preventDefault();
    confirm.disabled = true;
    try {
      await submit(Object.fromEntries(new FormData(form)));
      element.close();
    } catch (error) {
      fill(problem, prose(error.message));
      confirm.disabled = false;
    }
  };
  document.body.append(element);
  element.showModal();
}
