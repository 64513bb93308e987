// What memlog has learned, by kind, for the user to check.

import { to } from "../address.js";
import { get } from "../api.js";
import { arrange, fill, h, reusing } from "../dom.js";
import { searchBox, watch } from "../filters.js";
import { number, prose } from "../format.js";
import { card, itemsOf } from "../known.js";
import { live } from "../live.js";
import { addMemory } from "../memories.js";
import { cameFrom, reached } from "../place.js";
import { novelty } from "../seen.js";
import { button, empty, heading, nothingYet, textDialog } from "../widgets.js";

const GROUPS = {
  memory: "Memories",
  preference: "Preferences",
  decision: "Decisions",
  gotcha: "Gotchas",
  howto: "How-tos",
  open: "Open work",
  past: "No longer told",
};
const GLIMPSE = 6; // of each group, where all are shown
const PAGE = 60;

export async function show(page) {
  const { project, query, signal } = page;
  const { kind = "" } = query;
  const words = searchBox(query, "Search lessons and memories");
  const form = h("form.sought", { role: "search", autocomplete: "off" }, words);
  const [chips, list] = [h(".chips"), h(".knowledge")];
  const extents = reached();
  const news = novelty(cameFrom() !== "knowledge", signal);
  const cards = reusing((item) =>
    news.watch(
      item,
      card(item, page, () => view.refresh()),
    ),
  );
  const titles = reusing((group) => h("h2.group", GROUPS[group]));
  const seeButton = button("Mark all as seen", seeAll);
  let items = [];
  let longest;
  let moments; // by project, as they have been asked for

  function take(answer) {
    [items, longest, moments] = [itemsOf(answer), answer.longest, new Map()];
    draw();
    return [chips, list];
  }

  function draw() {
    const found = items.filter(matching(words.value));
    const chosen = found.filter((item) => isAmong(kind, item));
    const groups = Object.keys(GROUPS).filter((name) => chosen.some(({ group }) => group === name));
    const parts = groups.map((group) => {
      const all = chosen.filter((item) => item.group === group);
      return { group, all, shown: all.slice(0, extents[group] ?? (kind ? PAGE : GLIMPSE)) };
    });
    const shown = parts.flatMap((part) => part.shown);
    const elements = cards(shown);
    shown.forEach((item, index) => showMoment(item, elements[index]));
    const headings = titles(groups);
    const sections = parts.map((part, index) => [
      headings[index],
      elements.splice(0, part.shown.length),
      more(part),
    ]);
    arrange(list, chosen.length ? sections : nothing());
    drawChips(found);
  }

  const isAmong = (name, item) =>
    name === "new" ? news.has(item) : ["", item.group].includes(name);

  function drawChips(found) {
    const chip = ([name, title]) => {
      const count = found.filter((item) => isAmong(name, item)).length;
      const href = to("knowledge", "", { kind: name, q: words.value });
      const properties = { href, "aria-current": name === kind, "data-type": name };
      return (count > 0 || name === kind) && h("a.chip", properties, `${title} ${number(count)}`);
    };
    fill(chips, items.length > 0 && Object.entries({ "": "All", new: "New", ...GROUPS }).map(chip));
    seeButton.hidden = !items.some(news.has);
  }

  function seeAll() {
    news.seeAll(items);
    draw();
  }

  function more({ group, all, shown }) {
    const rest = all.length - shown.length;
    const extend = () => {
      extents[group] = shown.length + PAGE;
      draw();
      list.querySelector(`[data-key="${all[shown.length].id}"]`).focus();
    };
    return rest > 0 && button(`Show ${number(Math.min(rest, PAGE))} more`, extend, "more");
  }

  /** Apart from the list, since it takes a whole context for each project. */
  async function showMoment(item, element) {
    if (item.group === "past") return;
    const owner = project || item.project_id;
    if (!moments.has(owner))
      moments.set(
        owner,
        get("knowledge/moments", { project: owner }, signal).catch(() => null),
      );
    const known = await moments.get(owner);
    if (known) element.showMoment(known[item.id]);
  }

  function nothing() {
    if (items.length) return empty("Nothing matches", "Try other words, or another kind.");
    if (!page.projects().length) return nothingYet();
    return empty(
      "No lessons yet",
      "Agents write them as they work, and `memlog distill --lessons` finds those of past sessions.",
    );
  }

  function print() {
    const preferences = items.filter(({ group }) => group === "preference");
    textDialog("For CLAUDE.md or AGENTS.md", preferences.map(({ text }) => `- ${text}\n`).join(""));
  }

  const view = await live("div", (signal) => get("knowledge", { project }, signal), take, signal);
  watch(form, draw, signal);
  return [
    heading(
      "Knowledge",
      ["What memlog has learned. Is it right?", h("span.keys", prose(" Move with `j` and `k`."))],
      project && kind === "preference" && button("Print for CLAUDE.md", print),
      seeButton,
      button("Add a memory", () => addMemory(page, longest)),
    ),
    form,
    view,
  ];
}

/** An id names one. Otherwise each word must be there, in whole or in part. */
function matching(query) {
  const words = query.toLowerCase().split(/\s+/);
  return ({ id, key = "", text, when = "", tags = [] }) => {
    const whole = [key, text, when, ...tags].join(" ").toLowerCase();
    return query.trim() === `#${id}` || words.every((word) => whole.includes(word));
  };
}
