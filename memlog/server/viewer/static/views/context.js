import { chosenProject } from "../address.js";
import { get, post } from "../api.js";
import { stepRow } from "../curation.js";
import { h, reusing } from "../dom.js";
import { watch } from "../filters.js";
import { counted, moment, number } from "../format.js";
import { live } from "../live.js";
import { copyButton, empty, field, heading, meter, notice, panel, select } from "../widgets.js";

export async function show(page) {
  const { query, signal } = page;
  const { id: project, name } = chosenProject(page);
  const { branch: known } = await get("choices", { project }, signal);
  const branches = [...new Set([...known, query.branch].filter(Boolean))];
  const choices = [["", "The folder's branch"], ...branches.map((each) => [each, each])];
  const prompt = {
    name: "prompt",
    value: query.prompt ?? "",
    placeholder: "What would you ask next?",
  };
  const form = h(
    "form.trial",
    { autocomplete: "off" },
    field("Branch", select({ name: "branch" }, choices, query.branch)),
    field("Try a prompt", h("input", prompt)),
  );
  const stepRows = reusing((step) =>
    stepRow(step, moment(step.at), step.branch && h("code", step.branch)),
  );

  async function load(signal) {
    const { branch, prompt } = Object.fromEntries(new FormData(form));
    const [start, briefing] = await Promise.all([
      get("context", { project, branch }, signal),
      prompt.trim() && post("briefing", { project, branch: branch || null, prompt }),
    ]);
    return { ...start, briefing };
  }

  const content = ({ steps, briefing, ...start }) => [
    h("div", notice(start.warning), briefing && atPrompt(briefing), atStart(start)),
    h(
      "div",
      size(start),
      panel(
        "Next steps",
        "tick off what is done",
        steps.length ? stepRows(steps) : h("p.muted", "None are open."),
      ),
    ),
  ];

  const view = await live(".context", load, content, signal);
  watch(form, view.refresh, signal);
  const lead = `Exactly what the next session ${name ? `in ${name} ` : ""}is given.`;
  return [heading("Context", lead), project && form, view];
}

function atStart({ text, budget }) {
  if (text) return panel("At its start", copyButton("Copy", text), asRead(text));
  const advice = budget
    ? "It fills as sessions are recorded."
    : "Raise the context tokens in Settings.";
  return empty("The next session is given nothing", advice);
}

function atPrompt({ text, tokens, on }) {
  const silence = on
    ? "Nothing. No earlier work bears on it surely enough."
    : "Nothing. The briefing is off in Settings.";
  const note = text && counted(tokens, "token");
  return panel("At that prompt", note, text ? asRead(text) : h("p.muted", silence));
}

const asRead = (text) =>
  h(
    "pre",
    text.split(/^(## .*)$/m).map((part, index) => (index % 2 ? h("strong", part) : part)),
  );

const size = ({ tokens, budget }) =>
  panel(
    "Size at the start",
    "estimated",
    h("p.figure", number(tokens), h("small", ` of ${number(budget)} tokens`)),
    meter("Tokens", tokens, budget),
  );
