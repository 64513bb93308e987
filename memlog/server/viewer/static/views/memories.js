import { get, post } from "../api.js";
import { forget, offerUndo } from "../curation.js";
import { fill, h, reusing } from "../dom.js";
import { counted, label, moment, number, prose } from "../format.js";
import { live } from "../live.js";
import { badge, button, dialog, empty, field, heading, meta, select, toast } from "../widgets.js";

const CATEGORIES = ["fact", "preference", "project_context", "conversation_summary"];

export async function show(page) {
  const cards = reusing(card);
  const content = ({ memories, longest }) => [
    heading(
      "Memories",
      "Facts and preferences that you or an agent asked to keep.",
      button("Add a memory", () => add(page, longest), "primary"),
    ),
    memories.length
      ? cards(memories.map((memory) => ({ ...memory, longest })))
      : empty(
          "No memories yet",
          "Add what every session should know, such as a convention or a preference.",
        ),
  ];
  const load = (signal) => get("memories", { project: page.project }, signal);
  return live("div", load, content, page.signal);
}

function card(memory) {
  const { id, key, value, category, tags, project, author, at, longest } = memory;
  return h(
    "article.card.item.memory",
    { "data-key": id, tabIndex: -1 },
    h("strong", key),
    h(
      ".actions",
      button("Edit", () => edit(memory)),
      button("Forget", () => forget(id)),
    ),
    h("p.prose", prose(value)),
    meta(
      badge(category),
      project || "All projects",
      `by ${author}`,
      moment(at),
      counted(memory.access_count, "recall"),
      tags,
      excess(value, longest) > 0 && h("em", "too long for the context"),
    ),
  );
}

const excess = (value, longest) => [...value.trim().replace(/\s+/g, " ")].length - longest;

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
async function remember({ tags, ...memory }) {
  const answer = await post("remember", { ...memory, tags: tags.split("\n") });
  const { existing, id, redacted, replaced } = answer;
  if (redacted) toast("A secret or private text was left out.");
  if (replaced) offerUndo(`Changed ${memory.key}.`, id);
  return existing;
}

function edit({ event_key: seen, key, value, category, tags, project_id: project, longest }) {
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

function add({ project, projects }, longest) {
  const scopes = [["", "All projects"], ...projects().map(({ id, name }) => [id, name])];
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
