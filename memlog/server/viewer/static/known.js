// A lesson or a memory as a card, with a key for each thing that can be done with it.

import { to } from "./address.js";
import { post } from "./api.js";
import { restore } from "./curation.js";
import { fill, h } from "./dom.js";
import { counted, prose, shortDay } from "./format.js";
import { step } from "./keyboard.js";
import { editMemory, isTooLong, keepMemory } from "./memories.js";
import { focusOn } from "./place.js";
import { badge, button, dialog, field, inTurn, meta, toast } from "./widgets.js";

const STANDING = ["learned", "kept", "reworded"];
const DONE = { kept: "Kept", reworded: "Reworded", dismissed: "Dismissed" };
const MOMENTS = { start: "given at the start", later: "given when it bears" };
const WITHHELD = "Its files are gone, this branch has replaced it, or the agent has it already.";

/** Lessons and memories in one shape, the latest first. */
export function itemsOf({ lessons, memories, longest }) {
  const stands = ({ status }) => STANDING.includes(status);
  return [
    ...lessons.map(({ key, ...each }) => ({ ...each, group: stands(each) ? each.kind : "past" })),
    ...memories.map((each) => ({ ...each, text: each.value, group: "memory", longest })),
  ].sort((a, b) => b.at - a.at);
}

/** `refresh` draws the list afresh. */
export function card(item, { project, projects, nameOf }, refresh) {
  const offerUndo = (message, undo) =>
    toast(message, {
      undo: () =>
        undo()
          .then(refresh)
          .then(() => focusOn(item.id)),
    });
  const { body, origin, facts, actions } =
    item.group === "memory" ? memory(item, offerUndo) : lesson(item, offerUndo, refresh);
  const moment = h("span.moment");
  const owner = item.project_id
    ? !project && projects().length > 1 && nameOf(item)
    : "All projects";
  const element = h(
    "article.card.known",
    { "data-key": item.id, tabIndex: -1, onkeydown: openSource },
    body,
    meta(origin, owner, shortDay(item.at), `#${item.id}`),
    h("footer", meta(facts, moment), h(".actions", actions)),
  );

  function showMoment(name) {
    const look = { title: name ? "" : WITHHELD, className: `moment ${name ?? ""}` };
    Object.assign(fill(moment, MOMENTS[name] ?? "not given in this checkout"), look);
  }

  return Object.assign(element, { showMoment });
}

function openSource({ key, target, currentTarget: element }) {
  if (key === "Enter" && target === element) element.querySelector("a.source")?.click();
}

function keyed(key, text, act) {
  const element = button([text, h("kbd", { ariaHidden: true }, key)], act);
  return Object.assign(element, { ariaKeyShortcuts: key });
}

const times = (count) => (count === 1 ? "once" : counted(count, "time"));

const next = () => step(1, "center");

/** The focus moves on at once, so that the next key is for the next card. */
const andOn = (edit) => () => {
  next();
  return inTurn(edit);
};

function lesson(item, offerUndo, refresh) {
  const { id, kind, text, said, when, status, branch, record, turn, shared } = item;
  const stands = item.group !== "past";
  const takeBack = (edit) => post("judge", { id, verdict: "undo", edit });

  async function judge(verdict, text = "") {
    const { judged_by: edit } = await post("judge", { id, verdict, text });
    offerUndo(`${DONE[verdict]} #${id}.`, () => takeBack(edit));
  }

  async function tick() {
    await post("tick", { id, ticked: true });
    offerUndo(`Ticked off #${id}.`, () => post("tick", { id, ticked: false }));
  }

  async function share() {
    const { path } = await post("share", { id, shared: !shared });
    const message = shared ? `Unshared #${id}.` : `Wrote #${id} to ${path}, for you to commit.`;
    offerUndo(message, () => post("share", { id, shared }));
    await refresh(); // the stream doesn't tell of a file
  }

  const keep = andOn(() => judge("kept"));
  const dismiss = andOn(() => judge("dismissed"));
  return {
    body: [
      h("p.prose", prose(text)),
      when && h("p.aside", "When: ", prose(when)),
      text !== said && h("p.aside", "It said: ", prose(said)),
    ],
    origin: [
      h("a.source", { href: to("records", record), title: turn }, `From “${turn}”`),
      branch && h("code", branch),
    ],
    facts: [
      badge(kind),
      status !== "learned" && badge(status),
      shared && badge("shared"),
      replacement(item),
      `learned ${times(item.sessions)}`,
      item.told ? `told ${times(item.told)}` : "never told",
    ],
    actions: [
      item.judged_by && button("Undo", () => inTurn(() => takeBack(item.judged_by))),
      kind === "open" && stands && keyed("x", "Done", andOn(tick)),
      !stands && button("Keep", keep), // with no key, or a quick review would bring it back
      status === "learned" ? keyed("y", "Keep", keep) : keyed("y", "Next", next),
      keyed("r", "Reword", () => reword(item, judge)),
      status !== "dismissed" && keyed("d", "Dismiss", dismiss),
      (stands || shared) && keyed("s", shared ? "Unshare" : "Share", () => inTurn(share)),
    ],
  };
}

const replacement = ({ replaced_by: id, replaced_on: branches }) =>
  id &&
  h(
    "a",
    { href: to("knowledge", "", { q: `#${id}` }) },
    `replaced by #${id}`,
    branches.length > 0 && ` on ${branches.join(", ")}`,
  );

const reword = ({ id, text }, judge) =>
  dialog({
    title: `Reword #${id}`,
    content: field(
      "New wording",
      h("textarea", { name: "text", value: text, required: true, onkeydown: submitOnEnter }),
    ),
    verb: "Save",
    submit: ({ text }) => inTurn(() => judge("reworded", text)),
  });

/** A lesson is one line. */
function submitOnEnter(event) {
  if (event.key !== "Enter" || event.isComposing) return;
  event.preventDefault();
  event.target.form.requestSubmit();
}

function memory(item, offerUndo) {
  async function forget() {
    const tombstone = await post("forget", { id: item.id });
    offerUndo(`Forgot ${item.key}.`, () => restore("restore", tombstone));
  }

  const keep = andOn(() => keepMemory(item));
  return {
    body: [h("strong", item.key), h("p.prose", item.value)],
    origin: `By ${item.author}`,
    facts: [
      badge(item.category),
      ...item.tags,
      isTooLong(item) && h("em", "too long for the context"),
      item.access_count > 0 && `recalled ${times(item.access_count)}`,
    ],
    actions: [
      item.author === "user" ? keyed("y", "Next", next) : keyed("y", "Keep", keep),
      keyed("r", "Edit", () => editMemory(item)),
      keyed("d", "Forget", andOn(forget)),
    ],
  };
}
