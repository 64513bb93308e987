// Adding and changing a memory. None is replaced unless the user has seen its value.

import { post } from "./api.js";
import { offerUndo } from "./curation.js";
import { fill, h } from "./dom.js";
import { label, number } from "./format.js";
import { dialog, field, select, toast } from "./widgets.js";

const CATEGORIES = ["fact", "preference", "project_context", "conversation_summary"];

const excess = (value, longest) => [...value.trim().replace(/\s+/g, " ")].length - longest;

export const isTooLong = ({ value, longest }) => excess(value, longest) > 0;

function valueField(value, longest) {
  const warning = h("p.caution", { role: "status" });
  const input = h("textarea", { name: "value", value, required: true, oninput: measure });

  function measure() {
    const over = excess(input.value, longest);
    const text = `A session's context gives the first ${number(longest)} characters. This is too long by ${number(over)}.`;
    fill(warning, over > 0 && text);
  }

  measure();
  return [field("What to remember", input), warning];
}

const tagsField = (tags) =>
  field("Tags, one on each line", h("textarea", { name: "tags", value: tags.join("\n") }));

/** Returns the memory that is in the way, if there is one. */
async function remember({ tags, ...memory }, done = "Changed") {
  const answer = await post("remember", { ...memory, tags: tags.split("\n") });
  const { existing, id, redacted, edit } = answer;
  if (redacted) toast("A secret or private text was left out.");
  if (edit) offerUndo(`${done} ${memory.key}.`, id, edit);
  return existing;
}

/** An agent's value becomes the user's own word. */
export async function keepMemory({ event_key: replaces, project_id: project, ...memory }) {
  const newer = await remember(
    { ...memory, tags: memory.tags.join("\n"), project, replaces },
    "Kept",
  );
  if (newer) throw new Error(`${memory.key} changed meanwhile, so it was not kept.`);
}

export function editMemory({
  key,
  value,
  category,
  tags,
  project_id: project,
  longest,
  ...memory
}) {
  let seen = memory.event_key;
  dialog({
    title: `Edit ${key}`,
    content: [valueField(value, longest), tagsField(tags)],
    verb: "Save",
    async submit(edited) {
      const newer = await remember({ ...edited, key, category, project, replaces: seen });
      if (!newer) return;
      seen = newer.event_key;
      throw new Error(`It changed meanwhile. Save again to replace this: ${newer.value}`);
    },
  });
}

export function addMemory({ project, projects }, longest) {
  const scopes = [["", "All projects"], ...projects().map(({ id, label }) => [id, label])];
  const name = { name: "key", required: true, placeholder: "test-command", autocomplete: "off" };
  let seen; // the memory of that name, once the user has been shown it

  async function submit(memory, form) {
    const existing = await remember({ ...memory, replaces: seen?.event_key });
    if (!existing) return;
    seen = existing;
    form.elements.tags.value ||= existing.tags.join("\n");
    fill(form.querySelector(".primary"), "Replace");
    throw new Error(`There is a memory of this name. It says: ${existing.value}`);
  }

  dialog({
    title: "Add a memory",
    content: [
      field("Name", h("input", name)),
      valueField("", longest),
      field(
        "Category",
        select(
          { name: "category" },
          CATEGORIES.map((each) => [each, label(each)]),
        ),
      ),
      field("Applies to", select({ name: "project" }, scopes, project)),
      tagsField([]),
    ],
    verb: "Remember",
    submit,
  });
}
