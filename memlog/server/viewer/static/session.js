// One session: its summary, the outline of its pieces of work, and what it was told.

import { to } from "./address.js";
import { get } from "./api.js";
import { chapter, recordsOf } from "./chapter.js";
import { correct, forget, stepRow } from "./curation.js";
import { h, reusing } from "./dom.js";
import { section, sections } from "./entry.js";
import { fold, textFold } from "./folds.js";
import { counted, label, microseconds, moment, period, prose } from "./format.js";
import { live } from "./live.js";
import { cameFrom } from "./place.js";
import {
  bullets,
  button,
  copyButton,
  heading,
  meta,
  textDialog,
  whereForgotten,
} from "./widgets.js";

const MOMENTS = {
  start: "At its start",
  prompt: "At a prompt",
  subagent: "To a subagent",
  call: "After a call",
  failure: "After a failed command",
};

const noSummary = () => h("p.notice", "This session has no summary. ", whereForgotten());

export const titleOf = ({ title }) => title || "A session without a prompt";

export const whereabouts = ({ project, agent, branch, pull_requests: requests, tickets }) => [
  project,
  agent,
  branch && h("code", branch),
  ...requests.map((number) => `PR ${number}`),
  ...tickets,
];

/** `query.at` is a time, whose piece of work is unfolded. */
export async function showSession({ argument: session, query, signal }) {
  const made = new Map(); // each chapter keeps its list of records while its heading changes
  const heads = reusing((about) => (about.summary ? head(about) : noSummary()));
  const bare = reusing((id) =>
    fold("chapter", { key: "records", open: true }, "Its records", () => recordsOf(id, {}, signal)),
  );

  function outline(found, _, all) {
    const { work, since, until } = found;
    const key = `${work.id} ${since} ${until}`;
    const isMeant = query.at >= since && query.at < (until ?? Infinity);
    if (!made.has(key)) made.set(key, chapter(found, isMeant || all.length === 1, signal));
    made.get(key).classList.toggle("anchor", isMeant);
    return made.get(key).showing(found);
  }

  const content = ({ chapters, told, ...about }) => [
    heads([{ ...about, steps: chapters.flatMap(stepsOf) }]),
    chapters.length
      ? [h("h2.group", `${counted(chapters.length, "piece")} of work`), chapters.map(outline)]
      : bare([about.session]),
    tellings(told),
  ];
  const load = (signal) => get("session", { session }, signal);
  return [
    h("a.back", { href: to("sessions"), onclick: goBack }, "← Sessions"),
    await live(".session", load, content, signal),
  ];
}

/** Those that are open, and the ticked ones, so that a tick can be taken back. */
const stepsOf = ({ work: { steps = [] }, open_steps: open }) =>
  steps.filter((step) => step.closed_by || open.some(({ id }) => id === step.id));

/** To the list as it was left, if that is where we came from. */
function goBack(event) {
  if (cameFrom() !== "sessions" || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  history.back();
}

function head({ summary, listed, account, continues, steps }) {
  const { id, session_id: session, digest } = summary;
  const handOver = async () =>
    textDialog("Handover", (await get("session/handover", { session })).text);
  // The rules' lists repeat the outline, so they start folded.
  const lists = sections({ ...digest.sections, next_steps: [] });
  const open = summary.corrected || account.author !== "rules";
  const parts = [
    section("Outcome", account.outcome && h("p", prose(account.outcome))),
    section(
      "Next steps",
      steps.length > 0 &&
        h(
          "div",
          steps.map((step) => stepRow(step)),
        ),
    ),
    section("Commits", bullets(account.commits.map(commitLine))),
    section("Pull requests", bullets(account.pull_requests.map(requestLine))),
    section("Resume", listed.resume && resumption(listed)),
  ];
  return h(
    "div",
    heading(
      prose(titleOf(summary)),
      meta(
        period(microseconds(listed.created_at), summary.at),
        whereabouts(listed),
        counted(digest.prompts, "prompt"),
        counted(digest.observations, "observation"),
        continues && h("a", { href: to("sessions", continues) }, "carries on another session"),
        summary.corrected && h("em", "corrected"),
      ),
      button("Hand over", handOver),
      button("Correct", () => correct(id)),
      button("Forget session", () => forget(id)),
    ),
    h(
      "section.panel",
      { "aria-label": "Summary" },
      h(".sections", parts),
      lists && fold("whole", { key: "summary", open }, "The whole summary", lists),
    ),
  );
}

const commitLine = ({ hash, subject }) => (hash ? `\`${hash.slice(0, 9)}\` ${subject}` : subject);

const requestLine = ({ action, number, title }) =>
  [label(action), number && `#${number}`, title].filter(Boolean).join(" ");

const resumption = ({ resume, folder }) =>
  h(".resume", h("code", resume), copyButton("Copy", resume), meta(folder && `in ${folder}`));

function tellings(told) {
  const total = told.reduce((sum, { tokens }) => sum + tokens, 0);
  const telling = ({ moment: when, at, text, tokens }) =>
    textFold(
      `told ${at}`,
      MOMENTS[when] ?? when,
      `${moment(at)} · ${counted(tokens, "token")}`,
      text,
    );
  return (
    told.length > 0 && [
      h("h2.group", `What memlog told it, in ${counted(total, "token")}`),
      h(".told", told.map(telling)),
    ]
  );
}
