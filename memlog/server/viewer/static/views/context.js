import { get, post } from "../api.js";
import { fill, h } from "../dom.js";
import { moment, number, prose } from "../format.js";
import { keepFresh } from "../live.js";
import { button, empty, heading, meter, nothingYet, panel, toast } from "../widgets.js";

export async function show({ project, projects, signal }) {
  const chosen = projects.find(({ id }) => id === project) ?? projects[0];
  if (!chosen) return [heading("Context", "Exactly what the next session is given."), nothingYet()];
  const view = h(".context");
  const refresh = async () =>
    fill(view, content(await get("context", { project: chosen.id }, signal)));
  await keepFresh(refresh, signal);
  const which = chosen.id === project ? chosen.name : `${chosen.name}, your latest project,`;
  return [heading("Context", `Exactly what the next session in ${which} is given.`), view];
}

function content({ text, tokens, budget, steps }) {
  const copy = () => navigator.clipboard.writeText(text).then(() => toast("Copied."));
  const lines = text
    .split(/^(## .*)$/m)
    .map((part, index) => (index % 2 ? h("strong", part) : part));
  const advice = budget
    ? "It fills as sessions are recorded."
    : "Raise the context tokens in Settings.";
  return [
    text
      ? panel("As the agent reads it", button("Copy", copy), h("pre", lines))
      : empty("The next session is given nothing", advice),
    h(
      "div",
      panel(
        "Size",
        "estimated",
        h("p.figure", number(tokens), h("small", ` of ${number(budget)} tokens`)),
        meter("Tokens", tokens, budget),
      ),
      panel(
        "Next steps",
        "tick off what is done",
        steps.length ? steps.map(step) : h("p.muted", "None are open."),
      ),
    ),
  ];
}

function step({ id, text, at }) {
  async function close({ target: box }) {
    box.disabled = true;
    await post("close-step", { id }).catch((error) => {
      box.disabled = box.checked = false;
      throw error;
    });
  }

  return h(
    "label.step",
    h("input", { type: "checkbox", onchange: close }),
    h("span", prose(text), h("small", moment(at))),
  );
}
