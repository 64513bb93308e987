// One session: its summary, the outline of its pieces of work, and what it was told.

import { to } from "./address.js";
import { get } from "./api.js";
import { chapter } from "./chapter.js";
import { correct, forget, stepRow } from "./curation.js";
import { h, reusing } from "./dom.js";
import { section, sections } from "./entry.js";
import { fold, textFold } from "./folds.js";
import { clock, counted, label, moment, prose } from "./format.js";
import { live } from "./live.js";
import { bullets, button, copyButton, heading, meta, textDialog } from "./widgets.js";

const MOMENTS = {
  start: "At its start",
  prompt: "At a prompt",
  subagent: "To a subagent",
  failure: "After a failed command",
};

export const titleOf = ({ title }) => title || "A session without a prompt";

export const whereabouts = ({ project, agent, branch, pull_requests: requests, tickets }) => [
  project,
  agent,
  branch && h("code", branch),
  ...requests.map((number) => `PR ${number}`),
  ...tickets,
];

export async function showSession({ argument: session, signal }) {
  const chapters = new Map(); // each keeps its list of records while its heading changes
  const heads = reusing(head);

  function outline(found) {
    const { id, session_id: own } = found.work;
    const key = `${id} ${found.since} ${found.until}`;
    if (!chapters.has(key)) chapters.set(key, chapter(own, found, signal));
    return chapters.get(key).showing(found);
  }

  const content = ({ chapters: all, told, ...about }) => [
    heads([about]),
    all.length > 0 && h("h2.group", `${counted(all.length, "piece")} of work`),
    all.map((each) => outline({ ...each, isOnly: all.length === 1 })),
    tellings(told),
  ];
  const load = (signal) => get("session", { session }, signal);
  return [
    h("a.back", { href: to("sessions") }, "← Sessions"),
    await live(".session", load, content, signal),
  ];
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
        moment(summary.at),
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
      `${clock(at)} · ${counted(tokens, "token")}`,
      text,
    );
  return (
    told.length > 0 && [
      h("h2.group", `What memlog told it, in ${counted(total, "token")}`),
      h(".told", told.map(telling)),
    ]
  );
}
