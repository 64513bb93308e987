import { to } from "../address.js";
import { get } from "../api.js";
import { h, reusing } from "../dom.js";
import { filterFields, filterPanel, findings, searchBox } from "../filters.js";
import { counted, label, microseconds, moment, prose } from "../format.js";
import { OBSERVATION_TYPES, badge, empty, heading, meta, notice } from "../widgets.js";

const TYPES = ["prompt", "reply", "observation", "summary", "memory", ...OBSERVATION_TYPES];
const QUESTIONS = ["q", "type", "file", "since", "until", "agent"]; // any one makes a search

export async function show(page) {
  const { project, signal } = page;
  const form = searchForm(await filterFields(page), page.query);
  const cards = reusing(({ hit, session }) =>
    session ? sessionCard(hit, session) : recordCard(hit),
  );

  async function load(filters, signal) {
    if (!QUESTIONS.some((name) => filters[name]?.trim())) return {};
    const answer = await get("search", { ...filters, project }, signal);
    return { ...answer, bySession: Boolean(filters.by_session) };
  }

  function listing({ results, sessions, bySession, hasMore, ...answer }) {
    if (!results)
      return empty(
        "Search every session",
        "Type words, an error message, a command or a question.",
      );
    const sessionOf = ({ session_id: id }) => bySession && id && (sessions[id] || "A session");
    const count = counted(results.length, bySession ? "session" : "result");
    return [
      notice(answer.notice),
      results.length
        ? h("h2.group", { role: "status" }, hasMore && "The first ", count)
        : empty("Nothing matches", "Try other words, fewer filters, or all projects."),
      cards(results.map((hit) => ({ hit, session: sessionOf(hit) }))),
    ];
  }

  form.lastChild.append(await findings(form, load, listing, signal));
  return [
    heading("Search", "By keyword and by meaning, down to the raw output of each tool call."),
    form,
  ];
}

/** The filters come first, so that one Tab leads from the words to the results. */
function searchForm({ choice, among, file, dates }, query) {
  const named = (first, others) => [["", first], ...others.map((value) => [value, label(value)])];
  const words = searchBox(query, "Search your memory");
  words.className = "first";
  return h(
    "form.filtered",
    { role: "search", autocomplete: "off" },
    filterPanel(
      choice("Show", "by_session", [
        ["", "Records"],
        ["true", "Sessions"],
      ]),
      choice("Type", "type", named("Any", TYPES)),
      choice("Mode", "mode", named("Hybrid", ["keyword", "semantic"])),
      choice("Order", "order", named("Relevance", ["newest", "oldest"])),
      among("agent"),
      file(),
      dates(),
    ),
    h("div", words),
  );
}

function recordCard(hit) {
  // The title of a prompt or a reply is only the start of the text that the snippet quotes.
  const repeats = hit.lesson || hit.snippet.startsWith(hit.title.replace(/…$/, ""));
  const mark = [...new Set(pieces(hit).filter((_, index) => index % 2))].join(" ");
  return card(
    hit,
    to("records", hit.id, { mark }),
    h("strong", repeats ? highlighted(hit) : prose(hit.title)),
    !repeats && hit.snippet && h("p", highlighted(hit)),
  );
}

/** A hit's time is cut to the millisecond, so the link names the end of that. */
const sessionCard = (hit, title) =>
  card(
    hit,
    to("sessions", hit.session_id, { at: microseconds(hit.created_at) + 999 }),
    h("strong", prose(title)),
    h("p", hit.snippet ? highlighted(hit) : prose(hit.title)),
  );

const card = (hit, href, ...content) =>
  h(
    "a.card",
    { href, "data-key": hit.id },
    content,
    meta(
      badge(hit.lesson ? "lesson" : hit.type),
      ["failed", "reversed"].map((state) => hit[state] && h("em", state)),
      hit.loose && h("em", "loose match"),
      hit.project,
      hit.agent,
      moment(microseconds(hit.created_at)),
      `#${hit.lesson || hit.id}`,
      hit.kind !== "prompt" && hit.work && h("span.work", `in “${hit.work}”`),
    ),
  );

/** The snippet in pieces, of which every second one matches. */
function pieces({ snippet, highlights }) {
  const characters = [...snippet]; // the worker counts code points, and JavaScript doesn't
  const cuts = [0, ...highlights.flat(), characters.length];
  return cuts.slice(1).map((end, index) => characters.slice(cuts[index], end).join(""));
}

const highlighted = (hit) => pieces(hit).map((text, index) => (index % 2 ? h("mark", text) : text));
