import { get, post } from "../api.js";
import { h, reusing } from "../dom.js";
import { counted, moment, prose } from "../format.js";
import { live } from "../live.js";
import { button, empty, heading, meta, toast } from "../widgets.js";

export async function show({ signal }) {
  const cards = reusing(card);
  const content = (all) =>
    all.length
      ? cards(all)
      : empty("Nothing to restore", "What you forget is listed here until it is purged.");
  return [
    heading(
      "Forgotten",
      prose(
        "Hidden from every search and session, in any project. `memlog purge` makes that final.",
      ),
    ),
    await live("div", (signal) => get("forgotten", {}, signal), content, signal),
  ];
}

function card({ seq, at, how, titles, sessions, between, memory }) {
  async function restore() {
    await (memory ? post("memories/restore", memory) : post("restore", { tombstone: seq }));
    toast("Restored.");
  }

  const span =
    between &&
    `Everything ${between[0] ? `from ${moment(between[0])} ` : ""}to ${moment(between[1])}`;
  const lines = [span, ...titles].filter(Boolean);
  return h(
    "article.card.item",
    { "data-key": seq, tabIndex: -1 },
    h("div", lines.length ? lines.map((line) => h("p", prose(line))) : "Something without words"),
    h(".actions", button("Restore", restore)),
    meta(
      sessions > 0 && counted(sessions, "whole session"),
      memory && "a memory, which a purge leaves",
      `${how} ${moment(at)}`,
    ),
  );
}
