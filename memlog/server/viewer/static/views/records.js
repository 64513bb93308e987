import { to } from "../address.js";
import { get } from "../api.js";
import { h } from "../dom.js";
import { entryRow } from "../entry.js";
import { liveList, oldestFirst } from "../list.js";
import { empty, heading } from "../widgets.js";

export async function show({ argument, signal }) {
  const path = `records/${encodeURIComponent(argument)}`;
  const anchor = await get(path, {}, signal);
  const shown = new Set();

  async function load() {
    const entries = await get(`${path}/timeline`, {}, signal);
    entries.forEach((entry) => shown.add(entry.id));
    return { entries, more: false };
  }

  function render(entry) {
    const row = entryRow(entry, { open: entry.id === anchor.id });
    row.classList.toggle("anchor", entry.id === anchor.id);
    return row;
  }

  const session =
    anchor.session_id && h("a.plain", { href: to("sessions", anchor.session_id) }, "Whole session");
  return [
    heading(
      `Around #${anchor.id}`,
      `What came before and after it${anchor.project && ` in ${anchor.project}`}.`,
      session,
    ),
    await liveList({
      load,
      admits: (entry) => shown.has(entry.id),
      order: oldestFirst,
      render,
      whenEmpty: empty("This is forgotten", "`memlog restore` brings it back."),
      signal,
    }),
  ];
}
