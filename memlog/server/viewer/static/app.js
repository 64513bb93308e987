// The shell: navigation, the project picker, the theme, and showing the view that the address names.

import { current, to } from "./address.js";
import { get } from "./api.js";
import { fill, h, icon } from "./dom.js";
import { label } from "./format.js";
import { connect, onChange } from "./live.js";
import { empty, toast } from "./widgets.js";

const LISTED = [
  "feed",
  "search",
  "sessions",
  "context",
  "memories",
  "statistics",
  "health",
  "settings",
];
const VIEWS = [...LISTED, "records", "events"];

const main = document.querySelector("main");
const nav = document.querySelector("nav");
const picker = document.querySelector("#project");
const connection = document.querySelector("#connection");
const theme = document.querySelector("#theme");

let projects = [];
let showing = new AbortController();

/** A view is a module whose `show(page)` gives its content. `page.signal` aborts when it is left. */
async function showView() {
  showing.abort();
  const { signal } = (showing = new AbortController());
  const { name, argument, query } = current();
  drawNavigation();
  main.ariaBusy = true;
  let content;
  try {
    if (!VIEWS.includes(name)) throw new Error("There is no such view. Choose one from the menu.");
    const view = await import(`./views/${name}.js`);
    const page = { argument: decodeURIComponent(argument), query, projects, signal };
    content = await view.show({ ...page, project: query.project ?? "" });
  } catch (error) {
    content = empty("This can't be shown", error.message);
  }
  if (signal.aborted) return;
  document.title = `${label(name)} · memlog`;
  fill(main, content).ariaBusy = false;
  scrollTo(0, 0);
  if (document.activeElement !== picker)
    (main.querySelector(".first") ?? main).focus({ preventScroll: true });
  main.querySelector(".anchor")?.scrollIntoView({ block: "center" });
}

function drawNavigation() {
  const { name, query } = current();
  const link = (view) =>
    h("a", { href: to(view), "aria-current": view === name && "page" }, icon(view), label(view));
  fill(nav, LISTED.map(link));
  const isShared = (project) =>
    projects.some((other) => other !== project && other.name === project.name);
  const option = (project) =>
    h("option", { value: project.id }, (isShared(project) && project.path) || project.name);
  fill(picker, h("option", { value: "" }, "All projects"), projects.map(option));
  picker.value = query.project ?? "";
}

async function noticeProjects({ written, reset }) {
  const isKnown = ({ project_id: id, project: name }) =>
    !id || projects.some((p) => p.id === id && p.name === name);
  if (!reset && written.every(isKnown)) return;
  ({ projects } = await get("overview"));
  drawNavigation();
}

function showConnection(isLive) {
  connection.textContent = isLive ? "Live" : "Reconnecting";
  connection.className = isLive ? "ok" : "warning";
  connection.title = isLive ? "" : "If the worker has stopped, run: memlog open";
}

function switchTheme() {
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  const next = (localStorage.theme || system) === "dark" ? "light" : "dark";
  document.documentElement.dataset.theme = localStorage.theme = next === system ? "" : next;
}

function onKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.target.closest("input, textarea, select, dialog")) return;
  if (event.key === "/") {
    event.preventDefault();
    if (current().name === "search") main.querySelector(".first").focus();
    else location.hash = to("search");
  } else if (event.key === "j" || event.key === "k") {
    const rows = [...main.querySelectorAll(".entry > summary, a.card")];
    rows[rows.indexOf(document.activeElement) + (event.key === "j" ? 1 : -1)]?.focus();
  }
}

document.documentElement.dataset.theme = localStorage.theme ?? "";
fill(theme, icon("theme")).onclick = switchTheme;
document.querySelector("#skip").onclick = () => main.focus();
picker.onchange = () => {
  const { name, query } = current();
  location.hash = to(LISTED.includes(name) ? name : "feed", "", {
    ...query,
    project: picker.value,
  });
};
addEventListener("keydown", onKey);
addEventListener("hashchange", showView);
addEventListener(
  "unhandledrejection",
  ({ reason }) => reason.name === "AbortError" || toast(reason.message),
);
onChange(noticeProjects);

// The position is taken before any view reads, so no change falls between the two.
// Health and Settings must show even when the tables can't be read.
const overview = await get("overview").catch(() => ({ projects: [], position: 0 }));
projects = overview.projects;
connect(overview.position, showConnection);
showView();
