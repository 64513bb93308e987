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
  toast,
} from "../widgets.js";

const DONE = { kept: "Kept.", reworded: "Reworded.", dismissed: "Dismissed." };

export async function show(page) {
  const { id: project, name } = chosenProject(page);
  if (!project)
    return [heading("Instructions", "What you keep having to say is said for you."), nothingYet()];
  const cards = reusing(card);
  const content = ({ lessons }) => [
    heading("Instructions", `What agents have learned in ${name}.`),
    lessons.length ? cards(lessons) : empty("No lessons yet", "Agents write them as they work."),
  ];
  return live("div", (signal) => get("lessons", { project }, signal), content, page.signal);
}

function card(instruction) {
  const { id, text, said, status, sessions, at, record: source } = instruction;
  return h(
    "article.card.item",
    { "data-key": id, tabIndex: -1 },
    h("p.prose", prose(text)),
    h(
      ".actions",
      !["kept", "reworded"].includes(status) && button("Keep", () => judge(id, "kept")),
      button("Reword", () => reword(instruction)),
      status !== "dismissed" && button("Dismiss", () => judge(id, "dismissed")),
    ),
    meta(
      badge(status),
      `in ${counted(sessions, "session")}, last on ${shortDay(at)}`,
      h(
        "a",
        { href: to("records", source) },
        text === said ? "Where it was learned" : `It said: ${said}`,
      ),
    ),
  );
}

async function judge(id, verdict, text = "") {
  const { judged_by: edit } = await post("judge", { id, verdict, text });
  toast(DONE[verdict], { undo: () => post("judge", { id, verdict: "undo", edit }), about: id });
}

const reword = ({ id, text }) =>
  dialog({
    title: "Reword the instruction",
    content: field("New wording", h("textarea", { name: "text", value: text, required: true })),
    verb: "Save",
    submit: ({ text }) => judge(id, "reworded", text),
  });
