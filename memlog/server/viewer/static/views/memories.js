import { get, post } from "../api.js";
import { correct, forget } from "../curation.js";
import { fill, h } from "../dom.js";
import { counted, label, moment, prose } from "../format.js";
import { keepFresh } from "../live.js";
import { badge, button, dialog, empty, field, heading, select } from "../widgets.js";

const CATEGORIES = ["fact", "preference", "project_context", "conversation_summary"];

export async function show(page) {
  const list = h("div");
  const advice = "Add what every session should know, such as a convention or a preference.";
  let drawn;

  async function refresh() {
    const memories = await get("memories", { project: page.project }, page.signal);
    if (drawn === JSON.stringify(memories)) return;
    drawn = JSON.stringify(memories);
    fill(list, memories.length ? memories.map(card) : empty("No memories yet", advice));
  }

  await keepFresh(refresh, page.signal);
  const lead = "Facts and preferences that you or an agent asked to keep.";
  return [
    heading(
      "Memories",
      lead,
      button("Add a memory", () => add(page), "primary"),
    ),
    list,
  ];
}

function card({ id, key, value, category, tags, project, author, at, access_count: recalls }) {
  const facts = [
    project || "All projects",
    `by ${author}`,
    moment(at),
    counted(recalls, "recall"),
    ...JSON.parse(tags),
  ];
  return h(
    "article.card.memory",
    h("strong", key),
    h(
      ".actions",
      button("Edit", () => correct(id, value, `Edit ${key}`)),
      button("Forget", () => forget({ id })),
    ),
    h("p.prose", prose(value)),
    h(
      ".meta",
      badge(category),
      facts.map((fact) => h("span", fact)),
    ),
  );
}

function add({ project, projects }) {
  const scopes = [["", "All projects"], ...projects.map(({ id, name }) => [id, name])];
  dialog({
    title: "Add a memory",
    content: [
      field(
        "Name",
        h("input", {
          name: "key",
          required: true,
          placeholder: "test-command",
          autocomplete: "off",
        }),
      ),
      field("What to remember", h("textarea", { name: "value", required: true, rows: 4 })),
      field(
        "Category",
        select(
          { name: "category" },
          CATEGORIES.map((name) => [name, label(name)]),
        ),
      ),
      field("Applies to", select({ name: "project" }, scopes, project)),
      field("Tags, with commas between", h("input", { name: "tags" })),
    ],
    verb: "Remember",
    submit: ({ tags, ...memory }) =>
      post("remember", {
        ...memory,
        tags: tags
          .split(",")
          .map((tag) => tag.trim())
          .filter(Boolean),
      }),
  });
}
