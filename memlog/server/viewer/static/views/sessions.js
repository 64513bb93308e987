import { to } from "../address.js";
import { get } from "../api.js";
import { correct, forget } from "../curation.js";
import { fill, h } from "../dom.js";
import { entryRow, sections } from "../entry.js";
import { clock, counted, moment, prose } from "../format.js";
import { liveList, oldestFirst } from "../list.js";
import { keepFresh } from "../live.js";
import { button, empty, heading, nothingYet } from "../widgets.js";

export const show = (page) => (page.argument ? showOne(page) : showAll(page));

async function showAll({ project, signal }) {
  return [
    heading("Sessions", "What each session was asked, and what came of it."),
    await liveList({
      load: (last) => get("feed", { project, type: "summary", at: last?.at, id: last?.id }, signal),
      admits: (entry) => entry.kind === "summary" && ["", entry.project_id].includes(project),
      render: card,
      whenEmpty: nothingYet(),
      signal,
    }),
  ];
}

function card(summary) {
  const outcome = summary.digest.sections.completed?.at(-1);
  return h(
    "a.card",
    { href: to("sessions", summary.session_id) },
    h("strong", prose(titleOf(summary))),
    outcome && h("p", prose(outcome)),
    h(
      ".meta",
      h("span", clock(summary.at)),
      facts(summary).map((fact) => h("span", fact)),
    ),
  );
}

const titleOf = (summary) => summary.title || "A session without a prompt";

const facts = ({ project, agent, digest }) =>
  [
    project,
    agent,
    counted(digest.prompts, "prompt"),
    counted(digest.observations, "observation"),
  ].filter(Boolean);

async function showOne({ argument: session, signal }) {
  const head = h(".session");
  const refresh = () =>
    get("session", { session }, signal).then(
      (summary) => fill(head, overview(summary)),
      (error) => fill(head, empty("No summary", error.message)),
    );
  const [turns] = await Promise.all([
    liveList({
      load: (last) => get("session/entries", { session, at: last?.at, key: last?.key }, signal),
      admits: (entry) => entry.session_id === session && entry.kind !== "summary",
      order: oldestFirst,
      group: (entry) =>
        entry.prompt_number ? `Turn ${entry.prompt_number}` : "Before the first prompt",
      render: entryRow,
      whenEmpty: h("div"),
      signal,
    }),
    keepFresh(refresh, signal),
  ]);
  return [h("a.back", { href: to("sessions") }, "← Sessions"), head, turns];
}

function overview(summary) {
  const lists = sections(summary.digest);
  return [
    heading(
      prose(titleOf(summary)),
      [moment(summary.at), ...facts(summary)].join(" · "),
      button("Correct", () => correct(summary.id, summary.title)),
      button("Forget session", () => forget({ session: summary.session_id })),
    ),
    lists && h("section.panel", { "aria-label": "Summary" }, lists),
  ];
}
