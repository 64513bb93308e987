import { get, post } from "../api.js";
import { fill, h } from "../dom.js";
import { counted, label, number, prose } from "../format.js";
import { button, heading, meter, panel } from "../widgets.js";

// The indexes advance without the stream's knowledge, so this view asks while it is looked at.
const WATCH_MILLISECONDS = 1000;

export async function show({ signal }) {
  const tiles = h(".tiles");
  const standings = h("div");
  const notices = h("div", { role: "status" });
  const findings = h(
    "div",
    h("p.muted", "It fires the hooks, and checks the settings, disk, log and indexes."),
  );
  const rebuildButton = button("Rebuild all", () => post("rebuild").then(refresh), "primary");
  const doctorButton = button("Run the doctor", examine);

  async function refresh() {
    const { status, rebuild } = await get("health", {}, signal);
    rebuildButton.disabled = Boolean(rebuild?.running);
    fill(tiles, figures(status));
    fill(
      standings,
      Object.keys(status.projections).map((name) => standing(name, status, rebuild)),
    );
    const texts = remarks(status, rebuild);
    if (notices.dataset.texts === texts.join()) return;
    notices.dataset.texts = texts.join();
    fill(
      notices,
      texts.map((text) => h("p.notice", prose(text))),
    );
  }

  async function examine() {
    doctorButton.disabled = true;
    const found = await post("doctor").finally(() => (doctorButton.disabled = false));
    fill(
      findings,
      found.map(({ check, level, message }) => row(check, level, h("span", prose(message)))),
    );
  }

  async function watch() {
    if (signal.aborted) return;
    if (!document.hidden) await refresh().catch(() => {}); // the connection's light tells of that
    setTimeout(watch, WATCH_MILLISECONDS);
  }

  await refresh();
  setTimeout(watch, WATCH_MILLISECONDS);
  return [
    heading(
      "Health",
      "Everything but the log can be rebuilt, and keeps answering meanwhile.",
      rebuildButton,
    ),
    notices,
    tiles,
    panel("Projections", "how far each has followed the log", standings),
    panel("Doctor", doctorButton, findings),
  ];
}

function figures({ events, spooled, worker, version }) {
  const all = {
    Events: number(events),
    "Waiting in the spool": number(spooled),
    Port: worker?.port,
    Version: version,
  };
  return Object.entries(all).map(([name, value]) =>
    h(".panel", h("span.muted", name), h("p.figure", value)),
  );
}

function remarks({ paused, problems, projections }, rebuild) {
  return [
    paused && "Recording is paused. Run `memlog resume`.",
    ...Object.entries(problems).map(([topic, text]) => !(topic in projections) && text),
    rebuild?.error && `The rebuild stopped. ${rebuild.error}`,
    rebuild && !rebuild.running && !rebuild.error && "The rebuild is done.",
  ].filter(Boolean);
}

function standing(name, { head, projections }, rebuild) {
  const { position, lag, problem } = projections[name];
  const rebuilding = rebuild?.running && rebuild.names.includes(name);
  const reached = rebuilding ? (rebuild.reached[name] ?? 0) : position;
  const settled = lag ? `${counted(lag, "event")} behind` : "Up to date";
  const state = rebuilding ? `Rebuilding: ${number(reached)} of ${number(head)}` : settled;
  const level = problem ? "error" : lag || rebuilding ? "warning" : "ok";
  return row(
    name,
    level,
    h(
      ".standing",
      meter(name, reached, head),
      h("span", state),
      problem && h("p.muted", prose(problem)),
    ),
  );
}

const row = (name, level, content) =>
  h(".check", h(`strong.${level}`, { title: level }, label(name)), content);
