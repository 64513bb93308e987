import { to } from "../address.js";
import { get } from "../api.js";
import { fill, h } from "../dom.js";
import { counted, label, microseconds, moment, prose } from "../format.js";
import { onChange } from "../live.js";
import { OBSERVATION_TYPES, badge, button, empty, field, heading, select } from "../widgets.js";

const PAGE = 30;
const MOST_RESULTS = 1000;
const PAUSE_MILLISECONDS = 150;
const TYPES = ["prompt", "reply", "observation", "summary", "memory", ...OBSERVATION_TYPES];

export function show({ project, query, signal }) {
  const form = searchForm(query);
  const results = h(".results", { "aria-live": "polite" });
  let asking = new AbortController();
  let timer;
  let hits = [];

  function present(...content) {
    fill(results, content).ariaBusy = false;
  }

  async function search(limit = PAGE) {
    asking.abort();
    asking = new AbortController();
    const asked = Object.fromEntries(new FormData(form));
    history.replaceState(null, "", to("search", "", asked));
    if (!["q", "type", "file", "since", "until", "agent"].some((name) => asked[name].trim())) {
      return present(
        empty("Search every session", "Type words, an error message, a command or a question."),
      );
    }
    results.ariaBusy = true;
    try {
      const answer = await get(
        "/api/search",
        { ...asked, ...localBounds(asked), project, limit },
        asking.signal,
      );
      hits = answer.results;
      const hasMore = hits.length === limit && limit + PAGE <= MOST_RESULTS;
      present(
        listing(answer, hasMore),
        hasMore && button("Show more", () => search(limit + PAGE), "more"),
      );
    } catch (error) {
      if (error.name !== "AbortError") present(empty("This search failed", error.message));
    }
  }

  form.oninput = form.onsubmit = (event) => {
    if (event.type === "submit") event.preventDefault();
    clearTimeout(timer);
    timer = setTimeout(() => signal.aborted || search(), PAUSE_MILLISECONDS);
  };
  onChange(
    ({ removed, reset }) => (reset || hits.some((hit) => removed.includes(hit.id))) && search(),
    signal,
  );
  signal.addEventListener("abort", () => asking.abort());
  if (!signal.aborted) search();
  return [
    heading("Search", "By keyword and by meaning, down to the raw output of each tool call."),
    form,
    results,
  ];
}

/** The worker's time zone may not be the browser's. */
function localBounds({ since, until }) {
  const instant = (date, time) => date && new Date(`${date}T${time}`).toJSON();
  return { since: instant(since, "00:00"), until: instant(until, "23:59:59.999") };
}

function searchForm(query) {
  const input = (name, properties) => h("input", { name, value: query[name] ?? "", ...properties });
  const choice = (name, first, others) =>
    select({ name }, [["", first], ...others.map((value) => [value, label(value)])], query[name]);
  const words = input("q", {
    type: "search",
    className: "first",
    placeholder: "Search your memory",
    "aria-label": "Search",
  });
  return h(
    "form.search",
    { role: "search", autocomplete: "off" },
    words,
    h(
      ".filters",
      field("Mode", choice("mode", "Hybrid", ["keyword", "semantic"])),
      field("Type", choice("type", "Any", TYPES)),
      field("Order", choice("order", "Relevance", ["newest", "oldest"])),
      field(
        "Show",
        select(
          { name: "by_session" },
          [
            ["", "Records"],
            ["true", "Sessions"],
          ],
          query.by_session,
        ),
      ),
      field("File", input("file", { placeholder: "Any" })),
      field("Agent", input("agent", { placeholder: "Any" })),
      field("From", input("since", { type: "date" })),
      field("To", input("until", { type: "date" })),
    ),
  );
}

function listing({ results, notice }, hasMore) {
  return [
    notice && h("p.notice", prose(notice)),
    results.length
      ? [
          h("h2.group", hasMore && "The first ", counted(results.length, "result")),
          results.map(card),
        ]
      : empty("Nothing matches", "Try other words, fewer filters, or all projects."),
  ];
}

function card(hit) {
  // The title of a prompt or a reply is only the start of the text that the snippet quotes.
  const repeats = hit.snippet.startsWith(hit.title.replace(/…$/, ""));
  const facts = [
    hit.project,
    moment(microseconds(hit.created_at)),
    hit.reversed && "reversed",
    `#${hit.id}`,
  ];
  return h(
    "a.card",
    { href: to("records", hit.id) },
    h("strong", repeats ? highlighted(hit) : prose(hit.title)),
    !repeats && hit.snippet && h("p", highlighted(hit)),
    h(
      ".meta",
      badge(hit.type),
      facts.map((fact) => fact && h("span", fact)),
    ),
  );
}

function highlighted({ snippet, highlights }) {
  const characters = [...snippet]; // the worker counts code points, and JavaScript doesn't
  const cuts = [0, ...highlights.flat(), characters.length];
  return cuts.slice(1).map((end, index) => {
    const text = characters.slice(cuts[index], end).join("");
    return index % 2 ? h("mark", text) : text;
  });
}
