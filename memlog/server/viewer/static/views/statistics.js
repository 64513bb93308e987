import { to } from "../address.js";
import { get } from "../api.js";
import { h } from "../dom.js";
import { bytes, counted, label, microseconds, number, shortDay } from "../format.js";
import { live } from "../live.js";
import { heading, meter, nothingYet, panel, tiles } from "../widgets.js";

const percent = (value, most) => `${(100 * value) / (most || 1)}%`;

export async function show({ project, nameOf, signal }) {
  const load = (signal) => get("statistics", { project }, signal);
  return [
    heading("Statistics", "What memlog holds, and what it costs."),
    await live("div", load, (all) => content(all, nameOf), signal),
  ];
}

function content({ activity, told, home }, nameOf) {
  if (!home.events) return nothingYet();
  const totals = Object.entries(activity.totals).map(([name, count]) => [name, number(count)]);
  const types = Object.entries(activity.types).map(([type, value]) => ({
    name: h("a", { href: to("feed", "", { type }) }, label(type)),
    value,
    type,
  }));
  const files = activity.files.map(({ path, project: owner, modified, read }) => ({
    name: h("a", { href: to("search", "", { file: path }) }, path.split("/").slice(-2).join("/")),
    title: `${owner}: ${path}, ${counted(modified, "change")} and ${counted(read, "read")}`,
    value: modified + read,
  }));
  const disk = Object.entries(home.disk).map(([name, value]) => ({ name: label(name), value }));
  return [
    tiles(Object.fromEntries(totals)),
    chart(activity),
    byProject(activity.projects, nameOf),
    h(
      ".pair",
      panel("Observations by type", "", bars(types)),
      panel("Most-touched files", "changes and reads", bars(files)),
    ),
    tellings(told),
    h("h2.group", "Across all projects"),
    h(
      ".trio",
      compression(home.compression),
      tokens(home.distiller),
      panel("Disk", bytes(disk.reduce((sum, { value }) => sum + value, 0)), bars(disk, bytes)),
    ),
  ];
}

const bar = (value, most, type = "") =>
  h(".bar", { "data-type": type, style: { width: percent(value, most) } });

function bars(rows, format = number) {
  if (!rows.length) return h("p.muted", "This fills as tool calls are recorded.");
  const most = Math.max(...rows.map(({ value }) => value));
  const row = ({ name, title, value, type }) => [
    h("span.name", { title }, name),
    h(".track", bar(value, most, type)),
    h("span.value", format(value)),
  ];
  return h(".bars", rows.map(row));
}

function byProject(projects, nameOf) {
  if (projects.length < 2) return;
  const columns = Object.keys(projects[0].totals);
  const most = Math.max(...projects.map(({ totals }) => totals.observations));
  const row = ({ id, name, totals }) =>
    h(
      "tr",
      h(
        "th",
        h(
          "a",
          { href: to("statistics", "", { project: id }) },
          nameOf({ project_id: id, project: name }),
        ),
      ),
      h("td.track", bar(totals.observations, most)),
      columns.map((column) => h("td", number(totals[column]))),
    );
  const head = h(
    "tr",
    h("td", { colSpan: 2 }),
    columns.map((column) => h("th", label(column))),
  );
  return panel("By project", "", h("table", h("thead", head), h("tbody", projects.map(row))));
}

function tellings({ sessions, tokens, briefings, lessons }) {
  const figure = (value, text) => h("p.figure", number(value), h("small", ` ${text}`));
  return panel(
    "Told to agents",
    "estimated",
    sessions
      ? h(
          ".trio",
          figure(tokens, `tokens in ${counted(sessions, "session")}`),
          figure(briefings, "prompts got a briefing"),
          figure(lessons, "times a lesson was told"),
        )
      : h("p.muted", "This fills as sessions are given their context."),
  );
}

function chart({ unit, periods: all }) {
  const most = Math.max(...all.map((period) => period.prompts + period.observations));
  const named = ({ start }) => shortDay(microseconds(`${start}T00:00`));
  const column = (period) => {
    const title = `${unit === "day" ? "" : `The ${unit} from `}${named(period)}: ${counted(period.prompts, "prompt")}, ${counted(period.observations, "observation")}`;
    const part = (name) => h(`.${name}`, { style: { height: percent(period[name], most) } });
    return h(
      ".column",
      { title, role: "img", "aria-label": title },
      part("prompts"),
      part("observations"),
    );
  };
  return panel(
    `Activity by ${unit}`,
    h("span.legend", h("i.observations"), "Observations", h("i.prompts"), "Prompts"),
    h(".columns", { "data-most": number(most) }, all.map(column)),
    h(
      ".axis",
      [all[0], all[all.length >> 1], all.at(-1)].map((period) => h("span", named(period))),
    ),
  );
}

function compression({ calls, raw, notes, ratio }) {
  const sizes = [
    { name: "Tool text", value: raw },
    { name: "Notes", value: notes },
  ];
  const figure =
    ratio && h("p.figure", `${number(ratio)}×`, h("small", ` over ${counted(calls, "call")}`));
  return panel("Compression", "characters", figure, bars(ratio ? sizes : []));
}

function tokens({
  compressor,
  model,
  daily_budget: budget,
  tokens_today: today,
  tokens_total: total,
  problem,
}) {
  const author =
    compressor === "rules" ? "Rules word the notes, for free." : `${model} words the notes.`;
  return panel(
    "Model tokens",
    "today",
    h("p.figure", number(today), h("small", ` of ${number(budget)}`)),
    meter("Tokens today", today, budget),
    h("p.muted", problem || `${author} Spent in all: ${counted(total, "token")}.`),
  );
}
