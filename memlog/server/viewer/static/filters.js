// A form of filters that lives in the address, and the growing list of what it finds.

import { amend } from "./address.js";
import { get } from "./api.js";
import { fill, h } from "./dom.js";
import { label } from "./format.js";
import { step } from "./keyboard.js";
import { live } from "./live.js";
import { reached } from "./place.js";
import { button, field, select } from "./widgets.js";

const PAGE = 30;
const MOST = 1000;
const PAUSE_MILLISECONDS = 150;

/** Makers of fields, which start as the address has them and offer what the project holds. */
export async function filterFields({ project, query, signal }) {
  const known = await get("choices", { project }, signal);
  const input = (name, properties) => h("input", { name, value: query[name] ?? "", ...properties });
  const choice = (text, name, choices) => field(text, select({ name }, choices, query[name]));
  const text = (title, name) => field(title, input(name, { placeholder: "Any" }));

  function among(name) {
    const values = new Set([...known[name], query[name]].filter(Boolean));
    return choice(label(name), name, [["", "Any"], ...[...values].map((value) => [value, value])]);
  }

  function file() {
    const element = text("File", "file");
    const list = h("datalist", { id: "files" });
    element.control.setAttribute("list", list.id);
    element.control.onfocus = async () => {
      const paths = await get("files", { project }, signal);
      fill(
        list,
        paths.map((value) => h("option", { value })),
      );
    };
    return [element, list];
  }

  const dates = () => [
    field("From", input("since", { type: "date" })),
    field("To", input("until", { type: "date" })),
  ];
  return { choice, text, among, file, dates };
}

/** On a narrow screen they start folded, so that what they filter is in view. */
export function filterPanel(...fields) {
  const open = matchMedia("(min-width: 1151px)").matches;
  const summary = h("summary");
  const panel = h("details.filters", { open, oninput: count }, summary, h("div", fields));

  function count() {
    const set = [...panel.querySelectorAll("[name]")].filter(({ value }) => value).length;
    fill(summary, "Filters", set > 0 && ` (${set})`);
  }

  count();
  return panel;
}

export const searchBox = ({ q = "" }, placeholder) =>
  h("input", {
    type: "search",
    name: "q",
    value: q,
    placeholder,
    "aria-label": "Search",
    onkeydown(event) {
      if (event.key !== "ArrowDown") return;
      event.preventDefault();
      step(1);
    },
  });

/** What the form holds. Dates become instants, as the worker's time zone may not be ours. */
export function asked(form) {
  const values = Object.fromEntries(new FormData(form));
  const instant = (date, time) => date && new Date(`${date}T${time}`).toJSON();
  return {
    ...values,
    since: instant(values.since, "00:00"),
    until: instant(values.until, "23:59:59.999"),
  };
}

/** Keep the address as the form is, and call `act` whenever the typing pauses. */
export function watch(form, act, signal) {
  let timer;
  form.oninput = form.onsubmit = (event) => {
    if (event.type === "submit") event.preventDefault();
    clearTimeout(timer);
    timer = setTimeout(() => signal.aborted || act(), PAUSE_MILLISECONDS);
    amend(Object.fromEntries(new FormData(form)));
  };
}

/** `load(filters, signal)` answers with `results` among other things, and `render` shows that. */
export async function findings(form, load, render, signal) {
  const extents = reached();
  const more = button("Show more", () => ask(extents.results + PAGE, shown), "more");
  let shown = []; // the ids
  let leading = []; // those that stay ahead, even if the ranking has changed since they were shown
  extents.results ??= PAGE;

  async function ask(limit, ahead = []) {
    [extents.results, leading] = [limit, ahead];
    element.ariaBusy = true;
    await element.refresh();
    element.ariaBusy = false;
    leading = [];
  }

  async function loadAll(signal) {
    const limit = extents.results;
    const answer = await load({ ...asked(form), limit }, signal);
    const rank = ({ id }) => (leading.includes(id) ? leading.indexOf(id) : leading.length);
    shown = answer.results?.sort((a, b) => rank(a) - rank(b)).map(({ id }) => id);
    return { ...answer, hasMore: answer.results?.length === limit && limit + PAGE <= MOST };
  }

  const element = await live(
    ".results",
    loadAll,
    (all) => [render(all), all.hasMore && more],
    signal,
  );
  watch(form, () => ask(PAGE), signal);
  return element;
}
