// A record as a row of a list. It unfolds to its detail, which is fetched only then.

import { get } from "./api.js";
import { detail, isMessage } from "./detail.js";
import { fill, h } from "./dom.js";
import { fold } from "./folds.js";
import { clock, label, moment, prose, wordingOf } from "./format.js";
import { badge, bullets } from "./widgets.js";

const SECTIONS = ["completed", "learned", "next_steps", "investigated"];
const BRIEF_ITEMS = 3;

export function entryRow(entry, { project = "", open = false } = {}) {
  const wording = h(
    ".wording",
    isMessage(entry) ? wordingOf(entry, entry.text) : prose(entry.title),
  );
  const summary = [
    h("time", { title: moment(entry.at) }, clock(entry.at)),
    badge(entry.type),
    h(".gist", wording, entry.digest && h(".brief", outcome(entry.digest))),
    h(
      "span.marks",
      entry.corrected && h("em", "corrected"),
      entry.reversed && h("em", "reversed"),
      entry.subagent &&
        h("span.subagent", { title: entry.subagent }, `subagent ${entry.subagent.slice(-4)}`),
      project && h("span.project", { title: project }, project),
      h("span.id", `#${entry.id}`),
    ),
  ];

  async function load() {
    const record = await get(`records/${entry.id}`);
    if (isMessage(entry) && entry.cut) fill(wording, wordingOf(record, record.text));
    return [entry.digest && sections(entry.digest.sections), detail(record)];
  }

  const properties = { key: entry.id, open, "data-id": entry.id, "data-kind": entry.kind };
  return fold("entry", properties, summary, load);
}

/** What was done last, and what is left. */
const outcome = ({ sections: { completed = [], next_steps: steps = [] } }) =>
  sections({ completed: completed.slice(-BRIEF_ITEMS), next_steps: steps.slice(0, BRIEF_ITEMS) });

/** A summary's lists. */
export function sections(lists) {
  const filled = SECTIONS.filter((name) => lists[name]?.length);
  return (
    filled.length > 0 &&
    h(
      ".sections",
      filled.map((name) => section(label(name), bullets(lists[name]))),
    )
  );
}

export const section = (title, content) => content && h("div", h("h3", title), content);
