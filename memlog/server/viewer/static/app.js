// Showing the view that the address names.

import { amend, current } from "./address.js";
import { get } from "./api.js";
import { fill } from "./dom.js";
import { label } from "./format.js";
import { catchTyping, handTypingTo, onKey } from "./keyboard.js";
import { connect, keepFresh, onChange } from "./live.js";
import { showAddress, showProjects, showState } from "./navigation.js";
import { move, resume, settled } from "./place.js";
import { VIEWS, WITHOUT_PROJECT, WITH_ONE_PROJECT, load } from "./views.js";
import { empty, failure, inTurn, toast } from "./widgets.js";

const main = document.querySelector("main");

// Health and Settings must show even when the tables can't be read.
let overview = { projects: [], position: 0 };
let isLive = false;
let showing;

/** A view's `show(page)` gives its content. `page.signal` aborts when it is left. */
async function showView() {
  showing?.abort();
  const { signal } = (showing = new AbortController());
  document.querySelector("dialog:not(.edited)")?.close();
  const { name, argument } = current();
  move(argument ? `${name}/one` : name);
  showAddress();
  main.ariaBusy = true;
  const isPicking = document.activeElement.id === "project";
  if (name === "search" && !isPicking) catchTyping();
  let hasFailed = false;
  const content = await contentOf(signal).catch((error) => {
    hasFailed = true;
    onChange(error.needsReload ? () => location.reload() : showView, signal);
    return failure(error);
  });
  await settled();
  if (signal.aborted) return;
  document.title = `${label(name)} · memlog`;
  fill(main, content).ariaBusy = false;
  if (hasFailed) return; // the place is kept for the next try
  const wasVisited = resume();
  if (handTypingTo(main.querySelector(".first")) || wasVisited || isPicking) return;
  const anchor = main.querySelector(".anchor > summary");
  (anchor ?? main.querySelector(".first") ?? main).focus({ preventScroll: true });
  (main.querySelector(".anchor mark") ?? anchor)?.scrollIntoView({ block: "center" });
}

async function contentOf(signal) {
  const { name, argument, query } = current();
  if (!VIEWS.includes(name)) return empty("There is no such view", "Choose one from the menu.");
  const { show } = await load(name);
  let { project = "" } = query;
  if (lacksItsProject() && project) {
    ({ id: project } = await get("project", { project }, signal).catch(explainUnknown));
    amend({ project });
    showAddress();
  }
  return show({ argument, query, project, projects: () => overview.projects, nameOf, signal });
}

/** Of the project of a record, such that it can be told from a namesake. */
const nameOf = ({ project_id: its, project }) =>
  overview.projects.find(({ id }) => id === its)?.label ?? project;

function labelled(project, _, all) {
  const isShared = all.some((other) => other !== project && other.name === project.name);
  const { id, name, path } = project;
  return { ...project, label: isShared ? `${name} (${path || id})` : name };
}

function explainUnknown(error) {
  if (error.status !== 404) throw error;
  const message = `memlog knows no project ${current().query.project}. Choose one in the picker.`;
  throw Object.assign(new Error(message), { title: "Unknown project", status: 404 });
}

function lacksItsProject() {
  const { name, query } = current();
  if (!query.project) return WITH_ONE_PROJECT.includes(name) && overview.projects.length === 0;
  return (
    !WITHOUT_PROJECT.includes(name) && !overview.projects.some(({ id }) => id === query.project)
  );
}

async function refreshOverview() {
  const latest = await get("overview").catch(() => overview);
  const lacked = lacksItsProject();
  overview = { ...latest, projects: latest.projects.map(labelled) };
  showProjects(overview.projects);
  if (!showing) return;
  if (isLive) showState({ isLive, ...overview });
  if (lacksItsProject() !== lacked) showView(); // it was merged or forgotten, or has appeared
}

document.querySelector("#skip").onclick = () => main.focus();
addEventListener("keydown", onKey);
addEventListener("beforeunload", (event) => {
  if (inTurn.waiting || document.querySelector("dialog.edited")) event.preventDefault();
});
addEventListener("unhandledrejection", (event) => {
  const { name, message, status, isUnreachable } = event.reason;
  if (name !== "AbortError") toast(message);
  if (name === "AbortError" || status || isUnreachable) event.preventDefault(); // it is no bug
});

// The position is taken before any view reads, so no change falls between the two.
await keepFresh(refreshOverview);
connect(overview.position, (connected) => showState({ isLive: (isLive = connected), ...overview }));
addEventListener("hashchange", showView);
await showView();
Promise.allSettled(VIEWS.map(load));
