// A list of entries that loads more as it is scrolled, and follows the stream.

import { arrange, h } from "./dom.js";
import { day } from "./format.js";
import { onChange } from "./live.js";
import { reached, settled } from "./place.js";
import { button, queue } from "./widgets.js";

const MOST_KEPT = 600; // in a list that grows at its top while it is left open

// A summary has the time of its session's last record, and stands above it.
const summariesFirst = (a, b) => (b.kind === "summary") - (a.kind === "summary");

const newestFirst = (a, b) => b.at - a.at || summariesFirst(a, b) || b.id - a.id;
export const oldestFirst = (a, b) =>
  summariesFirst(a, b) || a.at - b.at || (a.key > b.key) - (a.key < b.key);

/**
 * `load(last)` gives the page after an entry, `admits(entry)` says whether a changed record
 * belongs here, and `group(entry)` gives the heading that it stands under. Under its `name`, the
 * place keeps how far it was loaded.
 */
export async function liveList(options) {
  const { name = "list", load, admits, render, whenEmpty, signal } = options;
  const { order = newestFirst, group = (entry) => day(entry.at) } = options;
  const rows = new Map(); // by id: { entry, element }
  const extents = reached();
  const list = h(".list");
  const end = button("Show more", () => inTurn(loadMore), "more");
  let headings = new Map();
  let last; // the entry up to which the list is complete, or nothing once all are loaded
  let isOutdated = false; // until it has been loaded afresh, which may fail

  // One step at a time, so that a slow page can't bring back what a later change removed.
  const enqueue = queue();
  const inTurn = (step) => enqueue(() => step().then(draw));

  function put(entry, isNews) {
    const old = rows.get(entry.id);
    if (JSON.stringify(old?.entry) === JSON.stringify(entry)) return;
    const element = render(entry);
    element.classList.toggle("news", isNews);
    rows.set(entry.id, { entry, element });
  }

  function take({ entries, more }) {
    entries.forEach((entry) => put(entry, false));
    last = more ? entries.at(-1) : undefined;
  }

  async function loadAfresh() {
    const isShort = (entry) => extents[name] && order(entry, extents[name]) < 0;
    let page = await load();
    const entries = [...page.entries];
    while (page.more && isShort(entries.at(-1))) {
      page = await load(entries.at(-1));
      entries.push(...page.entries);
    }
    const ids = new Set(entries.map(({ id }) => id));
    for (const id of rows.keys()) if (!ids.has(id)) rows.delete(id);
    take({ entries, more: page.more });
    isOutdated = false;
  }

  async function loadMore() {
    if (last) take(await load(last));
  }

  async function apply({ written, removed }) {
    removed.forEach((id) => rows.delete(id));
    for (const entry of written) {
      if (admits(entry) && !isUnloaded(entry)) put(entry, true);
      else rows.delete(entry.id);
    }
    if (order === newestFirst && rows.size > MOST_KEPT && scrollY < innerHeight) {
      last = sorted()[MOST_KEPT - 1].entry;
      for (const [id, { entry }] of rows) if (isUnloaded(entry)) rows.delete(id);
    }
    await settled(); // so that an unfolded row doesn't come back empty
  }

  const isUnloaded = (entry) => last && entry.at !== last.at && order(entry, last) > 0;
  const sorted = () => [...rows.values()].sort((a, b) => order(a.entry, b.entry));

  function draw() {
    const drawn = new Map();
    const shown = sorted();
    const { at, id, key, kind } = shown.at(-1)?.entry ?? {};
    extents[name] = at && { at, id, key, kind };
    const children = shown.flatMap(({ entry, element }) => {
      const title = group(entry);
      if (!title || drawn.has(title)) return [element];
      drawn.set(title, headings.get(title) ?? h("h2.group", title));
      return [drawn.get(title), element];
    });
    headings = drawn;
    arrange(list, last ? [...children, end] : rows.size ? children : [whenEmpty]);
  }

  const watcher = new IntersectionObserver(([seen]) => seen.isIntersecting && inTurn(loadMore), {
    rootMargin: "400px",
  });
  watcher.observe(end);
  signal.addEventListener("abort", () => watcher.disconnect());
  onChange((changes) => {
    isOutdated ||= changes.reset;
    inTurn(() => (isOutdated ? loadAfresh() : apply(changes)));
  }, signal);
  await inTurn(loadAfresh);
  return list;
}
