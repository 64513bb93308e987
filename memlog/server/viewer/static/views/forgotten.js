import { get } from "../api.js";
import { restore } from "../curation.js";
import { h, reusing } from "../dom.js";
import { moment, period, prose } from "../format.js";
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

function card({ seq, at, how, titles, projects, span, sessions, memory }) {
  const [route, what] = memory ? ["memories/restore", memory] : ["restore", { tombstone: seq }];
  const line = ([id, title]) => h("p", h("span.muted", `#${id} `), title);
  return h(
    "article.card.item",
    { "data-key": seq, tabIndex: -1 },
    h("div", titles.length ? titles.map(line) : "Something without words"),
    h(
      ".actions",
      button("Restore", async () => (await restore(route, what)) && toast("Restored.")),
    ),
    meta(
      projects.filter(Boolean).join(", ") || "All projects",
      sessions.map((session) => `the whole session ${session.slice(0, 8)}`),
      span && `recorded ${period(...span)}`,
      `${how} ${moment(at)}`,
      memory ? "a memory, which a purge leaves" : h("code", `memlog restore ${seq}`),
    ),
  );
}
