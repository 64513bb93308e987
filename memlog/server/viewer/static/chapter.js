// A piece of work in a session's outline. It unfolds to what was learned, and to its records.

import { get } from "./api.js";
import { fileLink } from "./detail.js";
import { arrange, fill, h } from "./dom.js";
import { entryRow, section } from "./entry.js";
import { fold } from "./folds.js";
import { counted, day, period, prose } from "./format.js";
import { liveList, oldestFirst } from "./list.js";
import { bullets, meta } from "./widgets.js";

/** A session's records from one time to another. Each day after that of `began` gets a heading. */
export const recordsOf = (session, { since = 0, until = null, began = 0 }, signal) =>
  liveList({
    name: `${since} ${until}`,
    load: (last) =>
      get("session/entries", { session, at: last?.at ?? since, key: last?.key, until }, signal),
    admits: ({ session_id: its, kind, at }) =>
      its === session && kind !== "summary" && at >= since && at < (until ?? Infinity),
    order: oldestFirst,
    group: ({ at }) => day(at) !== day(began) && day(at),
    render: entryRow,
    signal,
  });

/** Returns an element, whose `showing(chapter)` brings all but its records up to date. */
export function chapter(
  { work: { id, session_id: session, first_at: began }, ...span },
  open,
  signal,
) {
  const [gist, account] = [h(".gist"), h(".sections")];
  const load = async () => [account, await recordsOf(session, { ...span, began }, signal)];
  const element = fold("chapter", { key: `work ${id}`, open }, gist, load);
  let drawn;

  function showing({ work, lessons }) {
    const state = JSON.stringify([work, lessons]);
    if (state !== drawn) {
      fill(gist, summary(work));
      arrange(account, details(work, lessons));
    }
    drawn = state;
    return element;
  }

  return Object.assign(element, { showing });
}

const summary = ({
  title,
  outcome,
  files_changed: files = [],
  commits = [],
  first_at: at,
  first_prompt: first,
  last_prompt: last,
  ...work
}) => [
  h("strong", prose(title || "Before the first prompt")),
  outcome && h("p", prose(outcome)),
  meta(
    period(at, work.last_at),
    last > first && counted(last - Math.max(first, 1) + 1, "turn"),
    work.branch && h("code", work.branch),
    files.length > 0 && `${counted(files.length, "file")} changed`,
    commits.length > 0 && counted(commits.length, "commit"),
    work.check && h(`span.${work.check.passed ? "ok" : "error"}`, work.check.text),
  ),
];

const details = ({ why, failures = [], files_changed: files = [] }, lessons) => [
  section("Why", why && h("p", prose(why))),
  section("Learned", bullets(lessons.map(({ text }) => text))),
  section("Failed first", bullets(failures)),
  section("Changed", files.length > 0 && h(".files", files.map(fileLink))),
];
