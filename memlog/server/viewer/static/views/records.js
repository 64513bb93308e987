import { to } from "../address.js";
import { get } from "../api.js";
import { h, reusing } from "../dom.js";
import { entryRow } from "../entry.js";
import { reveal } from "../folds.js";
import { day } from "../format.js";
import { live } from "../live.js";
import { settled } from "../place.js";
import { heading } from "../widgets.js";

export async function show({ argument, query: { mark = "" }, signal }) {
  const rows = reusing(({ entry, isAnchor }) => {
    const row = entryRow(entry, { open: isAnchor });
    row.classList.toggle("anchor", isAnchor);
    return row;
  });

  function content({ anchor, entries }) {
    const { id, project, session_id: session, at } = entries.find(({ id }) => id === anchor);
    const days = entries.map((entry) => day(entry.at));
    return [
      heading(
        `Around #${id}`,
        `What came before and after it${project && ` in ${project}`}, on ${day(at)}.`,
        session && h("a.plain", { href: to("sessions", session, { at }) }, "Whole session"),
      ),
      rows(entries.map((entry) => ({ entry, isAnchor: entry.id === anchor }))).map((row, index) => [
        days[index] !== days[index - 1] && new Set(days).size > 1 && h("h2.group", days[index]),
        row,
      ]),
    ];
  }

  const path = `records/${encodeURIComponent(argument)}/timeline`;
  const view = await live(".list", (signal) => get(path, {}, signal), content, signal);
  await settled();
  const anchor = view.querySelector(".anchor");
  if (anchor && mark.trim()) reveal(anchor, mark.trim().split(/\s+/));
  return view;
}
