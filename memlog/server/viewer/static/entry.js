// A record as a row of a list. It unfolds to its detail, which is fetched only then.

import { get } from "./api.js";
import { detail, isMessage } from "./detail.js";
import { fill, h } from "./dom.js";
import { clock, label, moment, prose } from "./format.js";
import { badge } from "./widgets.js";

const SECTIONS = ["completed", "learned", "next_steps", "investigated"];
const BRIEF_ITEMS = 3;

export function entryRow(entry, { project = false, open = false } = {}) {
  const wording = h(".wording", prose(isMessage(entry) ? entry.text : entry.title));
  const body = h(".detail");
  const summary = h(
    "summary",
    h("time", { title: moment(entry.at) }, clock(entry.at)),
    badge(entry.type),
    h(".gist", wording, entry.digest && h(".brief", sections(entry.digest, BRIEF_ITEMS))),
    h(
      "span.marks",
      entry.corrected && h("em", "corrected"),
      entry.reversed && h("em", "reversed"),
      project && entry.project && h("span.project", entry.project),
      h("span.id", `#${entry.id}`),
    ),
  );
  const properties = { open, "data-id": entry.id, "data-kind": entry.kind };
  const row = h("details.entry", properties, summary, body);
  row.ontoggle = async () => {
    if (!row.open) return;
    const record = await get(`records/${entry.id}`);
    if (isMessage(entry) && entry.cut) fill(wording, prose(record.text));
    fill(body, entry.digest && sections(entry.digest), detail(record));
  };
  return row;
}

/** A summary's lists. With `most`, only the outcome: what was done last, and what is left. */
export function sections(digest, most) {
  const names = most ? ["completed", "next_steps"] : SECTIONS;
  const lists = names
    .filter((name) => digest.sections[name]?.length)
    .map((name) => {
      const all = digest.sections[name];
      const items = most && name === "completed" ? all.slice(-most) : all.slice(0, most);
      return h(
        "div",
        h("h3", label(name)),
        h(
          "ul",
          items.map((text) => h("li", prose(text))),
        ),
      );
    });
  return lists.length > 0 && h(".sections", lists);
}
