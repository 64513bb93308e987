import { to } from "../address.js";
import { get } from "../api.js";
import { h } from "../dom.js";
import { entryRow } from "../entry.js";
import { label } from "../format.js";
import { liveList } from "../list.js";
import { OBSERVATION_TYPES, empty, heading, nothingYet } from "../widgets.js";

const KINDS = {
  "": "Everything",
  prompt: "Prompts",
  observation: "Observations",
  summary: "Summaries",
};

export async function show({ project, projects, nameOf, query: { type = "" }, signal }) {
  const chip = ([value, text]) =>
    h(
      "a.chip",
      { href: to("feed", "", { type: value }), "aria-current": value === type, "data-type": value },
      text,
    );
  const types = OBSERVATION_TYPES.map((name) => [name, label(name)]);
  return [
    heading("Feed", "What your agents ask, find and change, as it happens."),
    h(".chips", [...Object.entries(KINDS), ...types].map(chip)),
    await liveList({
      load: (last) => get("feed", { project, type, at: last?.at, id: last?.id }, signal),
      admits: (entry) =>
        ["", entry.project_id].includes(project) && ["", entry.kind, entry.type].includes(type),
      render: (entry) =>
        entryRow(entry, { project: !project && projects().length > 1 && nameOf(entry) }),
      whenEmpty:
        type || project
          ? empty("Nothing of this kind yet", "Choose another type or project.")
          : nothingYet(),
      signal,
    }),
  ];
}
