import { to } from "../address.js";
import { get } from "../api.js";
import { h, reusing } from "../dom.js";
import { asked, filterFields, filterPanel, findings } from "../filters.js";
import { clock, day, microseconds, prose } from "../format.js";
import { showSession, titleOf, whereabouts } from "../session.js";
import { button, empty, heading, meta, nothingYet, textDialog } from "../widgets.js";
import { workingNow } from "../working.js";

export const show = (page) => (page.argument ? showSession(page) : showAll(page));

async function showAll(page) {
  const { project, signal } = page;
  const { text, among, file, dates } = await filterFields(page);
  const filters = [
    among("branch"),
    among("agent"),
    text("Pull request", "pr"),
    text("Ticket", "ticket"),
    file(),
    dates(),
  ];
  const form = h("form.filtered", { autocomplete: "off" }, filterPanel(filters));
  const cards = reusing(card);

  const load = async (filters, signal) => ({
    results: await get("sessions", { ...filters, project }, signal),
    isFiltered: Object.values(asked(form)).some(Boolean),
  });

  function listing({ results, isFiltered }) {
    if (!results.length)
      return isFiltered
        ? empty("No session fits", "Try fewer filters, or all projects.")
        : nothingYet();
    const days = results.map(({ last_at: at }) => day(microseconds(at)));
    return cards(results).map((element, index) => [
      days[index] !== days[index - 1] && h("h2.group", days[index]),
      element,
    ]);
  }

  async function recap() {
    textDialog("Recap", (await get("recap", { ...asked(form), project })).text);
  }

  const [working, found] = await Promise.all([
    workingNow(page),
    findings(form, load, listing, signal),
  ]);
  form.append(found);
  const lead = "What each session was asked, and what came of it.";
  return [heading("Sessions", lead, button("Recap", recap)), working, form];
}

const card = (session) =>
  h(
    "a.card",
    { href: to("sessions", session.session_id), "data-key": session.id },
    h("strong", prose(titleOf(session))),
    session.outcome && h("p", prose(session.outcome)),
    meta(clock(microseconds(session.last_at)), whereabouts(session)),
  );
