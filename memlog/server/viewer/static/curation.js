// Correcting and forgetting. The stream brings the result to whichever view shows it.

import { post } from "./api.js";
import { h } from "./dom.js";
import { counted, prose } from "./format.js";
import { button, dialog, field, toast } from "./widgets.js";

export function correct(id, wording, title = `Correct #${id}`) {
  dialog({
    title,
    content: [
      field(
        "New wording",
        h("textarea", { name: "text", value: wording, rows: 6, required: true }),
      ),
      h("p.muted", "Search and later sessions get the new wording. The log keeps the old one."),
    ],
    verb: "Save",
    submit: ({ text }) => post("correct", { id, text }),
  });
}

/** `selection` is `{ id }` or `{ session }`. */
export async function forget(selection) {
  const { events, titles } = await post("forget/plan", selection);
  dialog({
    title: selection.session ? "Forget this session?" : `Forget #${selection.id}?`,
    content: [
      h(
        "ul.preview",
        titles.map((title) => h("li", title)),
      ),
      h(
        "p.muted",
        prose(
          `This hides ${counted(events, "event")}. You can undo it until \`memlog purge\` erases them from disk.`,
        ),
      ),
    ],
    verb: "Forget",
    style: "danger",
    async submit() {
      const tombstone = await post("forget", selection);
      toast(
        "Forgotten.",
        button("Undo", () => post("restore", tombstone)),
      );
    },
  });
}
