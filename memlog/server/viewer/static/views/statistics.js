import { to } from "../address.js";
import { get } from "../api.js";
import { h } from "../dom.js";
import { bytes, counted, label, microseconds, number, shortDay } from "../format.js";
import { heading, meter, nothingYet, panel } from "../widgets.js";

const percent = (value, most) => `${(100 * value) / (most || 1)}%`;

export async function show({ project, signal }) {
  const { activity, home } = await get("statistics", { project }, signal);
  const title = heading("Statistics", "What memlog holds, and what it costs.");
  if (!home.events) return [title, nothingYet()];
  const tile = ([name, count]) =>
    h(".panel", h("span.muted", label(name)), h("p.figure", number(count)));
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
    title,
    h(".tiles", Object.entries(activity.totals).map(tile)),
    days(activity.days),
    h(
      ".pair",
      panel("Observations by type", "", bars(types)),
      panel("Most-touched files", "changes and reads", bars(files)),
    ),
    h("h2.group", "Across all projects"),
    h(
      ".trio",
      compression(home.compression),
      tokens(home.distiller),
      panel("Disk", bytes(disk.reduce((sum, { value }) => sum + value, 0)), bars(disk, bytes)),
    ),
  ];
}

function bars(rows, format = number) {
  if (!rows.length) return h("p.muted", "This fills as tool calls are recorded.");
  const most = Math.max(...rows.map(({ value }) => value));
  const row = ({ name, title, value, type = "" }) => [
    h("span.name", { title }, name),
    h(".track", h(".bar", { "data-type": type, style: { width: percent(value, most) } })),
    h("span.value", format(value)),
  ];
  return h(".bars", rows.map(row));
}

function days(all) {
  const most = Math.max(...all.map((day) => day.prompts + day.observations));
  const named = ({ date }) => shortDay(microseconds(`${date}T00:00`));
  const column = (day) => {
    const title = `${named(day)}: ${counted(day.prompts, "prompt")}, ${counted(day.observations, "observation")}`;
    const part = (name) => h(`.${name}`, { style: { height: percent(day[name], most) } });
    return h(
      ".column",
      { title, role: "img", "aria-label": title },
      part("prompts"),
      part("observations"),
    );
  };
  return panel(
    "Activity by day",
    h("span.legend", h("i.observations"), "Observations", h("i.prompts"), "Prompts"),
    h(".columns", { "data-most": number(most) }, all.map(column)),
    h(
      ".axis",
      [all[0], all[all.length >> 1], all.at(-1)].map((day) => h("span", named(day))),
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
