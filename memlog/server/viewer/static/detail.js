// A record in full: its note, the call behind it, the events it came from, and what can be done.

import { to } from "./address.js";
import { correct, forget, uncorrect } from "./curation.js";
import { h } from "./dom.js";
import { textFold } from "./folds.js";
import { counted, moment, wordingOf } from "./format.js";
import { bullets, button } from "./widgets.js";

const DIFF_LINES = { "+": "added", "-": "removed", "@": "hunk" };

export const isMessage = (record) => ["prompt", "reply"].includes(record.kind);

export function detail(record) {
  const noted = !isMessage(record) && record.kind !== "summary";
  const files = [...new Set([...record.files_modified, ...record.files_read])];
  return [
    noted && record.text && h("p.prose", wordingOf(record, record.text)),
    bullets(record.facts),
    files.length > 0 && h(".files", files.map(fileLink)),
    record.call && call(record.id, record.call),
    record.history.map(({ text, until }) =>
      textFold(`${record.id} ${until}`, `Until ${moment(until)}`, "earlier wording", text),
    ),
    footer(record),
  ];
}

export const fileLink = (file) => h("a", { href: to("search", "", { file }) }, h("code", file));

function call(id, { tool, input = {}, output, edits = [], todos = [], outcome }) {
  const lines = Object.entries(input).map(
    ([name, value]) => `${name}: ${typeof value === "string" ? value : JSON.stringify(value)}`,
  );
  lines.push(...todos.map((todo) => `${todo.status ?? "changed"}: ${todo.text ?? todo.id}`));
  return [
    lines.length > 0 && textFold(`${id} input`, "Input", tool, lines.join("\n")),
    edits.map((edit, index) => textFold(`${id} diff ${index}`, "Diff", edit.path, diff(edit.diff))),
    output &&
      textFold(
        `${id} output`,
        "Output",
        outcome ?? counted(output.split("\n").length, "line"),
        output,
      ),
  ];
}

const diff = (text) =>
  text.split("\n").map((line) => h(`.${DIFF_LINES[line[0]] ?? "same"}`, line || " "));

function footer(record) {
  const { id, kind, session_id: session, at, events } = record;
  return h(
    "footer",
    h("a", { href: to("records", id) }, "Timeline"),
    session && h("a", { href: to("sessions", session, { at }) }, "Session"),
    events.map((seq) => h("a", { href: to("events", seq) }, `Event ${seq}`)),
    h("span.muted", `by ${record.author}`),
    h(
      ".actions",
      record.history.length > 0 && button("Undo correction", () => uncorrect(id)),
      button("Correct", () => correct(id)),
      button(kind === "summary" ? "Forget session" : "Forget", () => forget(id)),
    ),
  );
}
