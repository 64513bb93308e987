import { get, post } from "../api.js";
import { fill, h } from "../dom.js";
import { label, prose } from "../format.js";
import { button, heading, once, panel, select, toast } from "../widgets.js";

// A setting that no group names goes in the last one.
const GROUPS = {
  Recall: ["CONTEXT_TOKENS", "LESSONS", "BRIEFING", "EMBEDDING_MODEL"],
  Privacy: ["EXCLUDED_PROJECTS", "SKIP_TOOLS", "REDACT_PATTERNS"],
  Distiller: ["COMPRESSOR", "MODEL", "API_KEY", "CLAUDE_PATH", "DAILY_TOKEN_BUDGET"],
  Sync: ["SYNC_URL", "SYNC_PROJECTS"],
  Advanced: [],
};
const NOTES = {
  COMPRESSOR:
    "A worker that started under Rules gets your `ANTHROPIC_…` variables only when it next starts.",
  WORKER_PORT: "It takes effect when the worker next starts.",
};

const groupOf = ({ key }) =>
  Object.keys(GROUPS).find((name) => GROUPS[name].includes(key)) ?? "Advanced";
const nameOf = (key) => label(key).replace(/\b(api|url)\b/i, (word) => word.toUpperCase());

const WATCH_MILLISECONDS = 1000;

let unsaved; // the form, while it has edits. They outlast a visit to another view.
addEventListener("beforeunload", (event) => unsaved && event.preventDefault());

export async function show({ signal }) {
  const { path, settings } = await get("settings", {}, signal);
  const channel = settings.find(({ key }) => key === "CHANNEL");
  const choice = channelSwitch(channel);
  return [
    heading("Settings", `Saved in ${path}`),
    h("section.panel", row(channel, [choice, betaWarning(choice, signal)])),
    unsaved ?? drawForm(h("form.settings"), settings),
  ];
}

/** The reranker loads in the background, so it may fail at any time. */
function betaWarning(choice, signal) {
  const warning = h("p.caution", { role: "status" });

  async function watch() {
    const isAsked = choice.elements.channel.value === "beta" && !document.hidden;
    const { beta: why = "" } = isAsked ? await get("settings", {}, signal).catch(() => ({})) : {};
    if (warning.why !== why) Object.assign(fill(warning, why && prose(why)), { why });
    if (!signal.aborted) setTimeout(watch, WATCH_MILLISECONDS);
  }

  watch();
  return warning;
}

function channelSwitch(channel) {
  const choice = (value) => {
    const properties = { value, checked: value === channel.value, disabled: channel.overridden };
    return h("label", h("input", { type: "radio", name: "channel", ...properties }), label(value));
  };
  const form = h(
    "form.switch",
    { role: "radiogroup", "aria-label": "Channel" },
    channel.schema.enum.map(choice),
  );
  let saved = channel.value;
  form.onchange = async ({ target: { value } }) => {
    try {
      await post("settings", { changes: { CHANNEL: value } });
      saved = value;
      toast(`You are on ${value} now.`);
    } finally {
      form.elements.channel.value = saved;
    }
  };
  return form;
}

function drawForm(form, settings) {
  const changes = {};
  const seen = {}; // the value that each change is meant to replace
  const discard = button("Discard", async () => redraw(await get("settings")));
  const save = h("button.primary", { ariaDisabled: true }, "Save changes");
  const rows = new Map();
  for (const setting of settings.filter(({ key }) => key !== "CHANNEL")) {
    const change = (value) => {
      changes[setting.key] = value;
      seen[setting.key] ??= setting.value;
      save.ariaDisabled = false;
      unsaved = form;
    };
    rows.set(setting.key, row(setting, control(setting, change)));
  }
  const group = (name) =>
    panel(
      name,
      "",
      settings.filter((s) => groupOf(s) === name).map(({ key }) => rows.get(key)),
    );
  fill(
    form,
    Object.keys(GROUPS).map(group),
    h(".actions", h("span.caution", "Not saved yet"), discard, save),
  );

  function redraw({ settings }) {
    unsaved = undefined;
    drawForm(form, settings);
  }

  form.onsubmit = once(async (event) => {
    event.preventDefault();
    if (save.ariaDisabled === "true") return;
    fill(save, "Checking…");
    try {
      form.inert = true; // what was typed during a slow check would be lost in the redraw
      redraw(await post("settings", { changes, seen }).finally(() => (form.inert = false)));
      toast("Saved.");
    } catch (error) {
      if (!error.issues) throw error;
      for (const [key, element] of rows) {
        fill(
          element.querySelector(".problem"),
          error.issues.find(({ path }) => path[0] === key)?.message,
        );
      }
      const isRefused = ({ key }) =>
        error.issues.some(({ path, code }) => path[0] === key && code === "changed");
      for (const { key, value } of (await get("settings")).settings.filter(isRefused))
        seen[key] = value;
      const first = form.elements[error.issues[0].path[0]];
      if (!first) throw error;
      first.focus();
    } finally {
      fill(save, "Save changes");
    }
  });
  return form;
}

function row({ key, schema, problem, overridden, read_only: readOnly }, input) {
  const lock = overridden
    ? `\`MEMLOG_${key}\` in the environment overrides this.`
    : readOnly && "Change it in `settings.json`.";
  return h(
    ".setting",
    { "data-key": key },
    h(
      "div",
      h("label", { htmlFor: key }, nameOf(key)),
      h("p.muted", schema.description, " ", prose(NOTES[key] ?? "")),
      lock && h("p.lock", prose(lock)),
    ),
    h(
      "div",
      input,
      key === "EXCLUDED_PROJECTS" && exclusions(input),
      h("p.problem", { role: "alert" }, problem),
    ),
  );
}

/** Which of the known projects each glob matches, as it is typed. */
function exclusions(input) {
  const list = h("ul.matches", { "aria-label": "Matches" });
  const line = ([glob, names]) =>
    h(
      "li",
      h("code", glob),
      names.length ? ` matches ${names.join(", ")}` : " matches no known project",
    );

  async function refresh() {
    const { value } = input;
    const matches = await post("settings/matches", { value }).catch(() => []); // saving says why
    if (value === input.value) fill(list, matches.map(line));
  }

  input.addEventListener("input", refresh);
  refresh();
  return list;
}

/** The worker reads what was typed as it reads the file. An emptied field returns to its default. */
function control({ key, schema, value, secret, overridden, read_only: readOnly }, change) {
  const common = { id: key, name: key, disabled: overridden || readOnly, spellcheck: false };
  const typed = { ...common, oninput: ({ target }) => change(target.value) };
  if (secret) return secretControl(common, value, change);
  if (schema.enum)
    return select(
      typed,
      schema.enum.map((name) => [name, nameOf(name)]),
      value,
    );
  if (schema.type === "boolean") {
    return h("input", {
      ...common,
      type: "checkbox",
      checked: value,
      oninput: ({ target }) => change(target.checked),
    });
  }
  if (schema.type === "array")
    return h("textarea", { ...typed, value, placeholder: "One on each line" });
  const inputMode = schema.type === "string" ? "text" : "decimal";
  return h("input", { ...typed, value, placeholder: schema.default, inputMode });
}

/** Only the button removes a secret, since its field is empty from the start. */
function secretControl(common, isSet, change) {
  const placeholder = isSet ? "Set, and never shown" : "Not set";
  const input = h("input", {
    ...common,
    type: "password",
    autocomplete: "new-password",
    placeholder,
  });
  input.oninput = () => change(input.value.trim() || undefined);
  const remove = () => {
    Object.assign(input, { value: "", placeholder: "Removed when you save" });
    change(null);
  };
  return h(".secret", input, isSet && !common.disabled && button("Remove", remove));
}
