import { chosenProject, to } from "../address.js";
import { get, post } from "../api.js";
import { h, reusing } from "../dom.js";
import { counted, prose, shortDay } from "../format.js";
import { live } from "../live.js";
import {
  badge,
  button,
  dialog,
  empty,
  field,
  heading,
  meta,
  nothingYet,
  textDialog,
  toast,
} from "../widgets.js";

const DONE = { keep: "Kept.", reword: "Reworded.", dismiss: "Dismissed." };

export async function show(page) {
  const { id: project, name } = chosenProject(page);
  if (!project)
    return [heading("Instructions", "What you keep having to say is said for you."), nothingYet()];
  const [givenCards, otherCards] = [reusing(card), reusing(card)];
  const content = ({ given, others, markdown }) => [
    heading(
      "Instructions",
      `What you have told agents in ${name} is told to each new session.`,
      given.length > 0 &&
        button("Print for CLAUDE.md", () => textDialog("For CLAUDE.md or AGENTS.md", markdown)),
    ),
    given.length
      ? givenCards(given)
      : empty(
          "None are given yet",
          "They are learned from your own prompts, such as “In this repo, always use pnpm”.",
        ),
    others.length > 0 &&
      h("h2.group", "Not given: dismissed, taken back, less sure, or in CLAUDE.md already"),
    otherCards(others),
  ];
  return live("div", (signal) => get("instructions", { project }, signal), content, page.signal);
}

function card(instruction) {
  const { id, text, said, status, sessions, last_at: at, prompt_id: source } = instruction;
  return h(
    "article.card.item",
    { "data-key": id, tabIndex: -1 },
    h("p.prose", prose(text)),
    h(
      ".actions",
      !["kept", "reworded"].includes(status) && button("Keep", () => judge(id, "keep")),
      button("Reword", () => reword(instruction)),
      status !== "dismissed" && button("Dismiss", () => judge(id, "dismiss")),
    ),
    meta(
      badge(status),
      `in ${counted(sessions, "session")}, last on ${shortDay(at)}`,
      h(
        "a",
        { href: to("records", source) },
        text === said ? "Where you said it" : `You said: ${said}`,
      ),
    ),
  );
}

async function judge(id, verdict, text = "") {
  await post("judge", { id, verdict, text });
  toast(DONE[verdict], { undo: () => post("judge", { id, verdict: "undo" }), about: id });
}

const reword = ({ id, text }) =>
  dialog({
    title: "Reword the instruction",
    content: field("New wording", h("textarea", { name: "text", value: text, required: true })),
    verb: "Save",
    submit: ({ text }) => judge(id, "reword", text),
  });
