// Correcting, forgetting and ticking. The stream brings the result to whichever view shows it.

import { get, post } from "./api.js";
import { h } from "./dom.js";
import { counted, label, prose } from "./format.js";
import { bullets, dialog, field, meta, once, toast } from "./widgets.js";

const LABELS = { text: "New wording", title: "Title", body: "Note" };

export async function correct(id) {
  const { kind, parts } = await get(`records/${id}`);
  const part = ([name, value]) =>
    field(
      LABELS[name] ?? `${label(name)}, one on each line`,
      h("textarea", { name, value, required: ["text", "title"].includes(name) }),
    );
  dialog({
    title: kind === "summary" ? "Correct the summary" : `Correct #${id}`,
    content: [
      Object.entries(parts).map(part),
      h("p.muted", "Only what you change is replaced. The log keeps the old wording."),
    ],
    verb: "Save",
    async submit(edited) {
      // A part that changed elsewhere meanwhile must not be put back as it was here.
      const changed = Object.entries(edited).filter(([name, text]) => text !== parts[name]);
      const { edit } = await post("correct", { id, parts: Object.fromEntries(changed) });
      if (edit) offerUndo(`Corrected #${id}.`, id, edit);
    },
  });
}

/** With an `edit`, only if that is still the last one. */
export const uncorrect = (id, edit) => post("uncorrect", { id, edit });

export const offerUndo = (message, id, edit) =>
  toast(message, { undo: () => uncorrect(id, edit), about: `#${id}` });

/** A summary stands for its whole session. */
export async function forget(id) {
  const { events, titles, session } = await post("forget/plan", { id });
  const what = session ? "this session" : `#${id}`;
  dialog({
    title: `Forget ${what}?`,
    content: [
      session &&
        h(
          "p",
          `All of it goes: its summary, its ${counted(session.prompts, "prompt")} with the replies, and ${counted(session.observations, "observation")}. It begins:`,
        ),
      h(".preview", bullets(titles)),
      h(
        "p.muted",
        prose(
          `This hides ${counted(events, "event")}. You can restore it from Forgotten until \`memlog purge\` erases it from disk.`,
        ),
      ),
    ],
    verb: "Forget",
    style: "danger",
    async submit() {
      const tombstone = await post("forget", { id });
      toast(`Forgot ${session ? "the session " : ""}#${id}.`, {
        undo: () => restore("restore", tombstone),
      });
    },
  });
}

/** Says so if it is not back all the same. */
export async function restore(route, what) {
  const { caveat } = await post(route, what);
  if (caveat) dialog({ title: "It is not all back", content: h("p", prose(caveat)) });
  return !caveat;
}

/** Only the box ticks it. */
export function stepRow({ id, text, closed_by: closedBy }, ...facts) {
  const tick = async ({ target }) => {
    const ticked = target.checked;
    await post("tick", { id, ticked }).catch((error) => {
      target.checked = !ticked;
      throw error;
    });
  };
  const box = { type: "checkbox", checked: Boolean(closedBy), "aria-label": text };
  return h(
    ".step",
    { "data-key": `step ${id}` },
    h("input", { ...box, onclick: once(tick) }),
    h("div", h("p", prose(text)), meta(...facts)),
  );
}
