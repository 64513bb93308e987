// memlog's plugin for OpenCode. It runs memlog's hook as other agents do, and passes the answers on.
// They are added to each request to the model, and so are not stored with OpenCode's messages.

import { execFile } from "node:child_process";

const TIMEOUT_MS = 10_000;

/** For OpenCode 1. */
export function hooks({ client }, { hook, server }) {
  const toast = (message) => client.tui.showToast({ body: { message, variant: "warning" } }).catch(() => {});
  const sessions = new Sessions(hook, async (id) => (await client.session.get({ path: { id } })).data, toast);
  const speakers = new Set(); // the ids of the messages whose text is the agent's reply

  function onPart(part, session) {
    if (part.type === "tool" && ["completed", "error"].includes(part.state.status)) {
      session.called(part.id, { part });
    } else if (part.type === "text" && part.time?.end && speakers.has(part.messageID)) {
      session.said(part.text, { part });
    }
  }

  return harmless({
    config(config) {
      config.mcp ??= {};
      config.mcp.memlog = { ...serverEntry(server), ...config.mcp.memlog };
    },

    async "chat.message"({ sessionID }, { message, parts }) {
      await (await sessions.open(sessionID, isAttended)).asked(message.id, parts);
    },

    async "experimental.chat.messages.transform"(_, { messages }) {
      const first = messages.find(({ info }) => info.role === "user");
      const session = sessions.known.get(first.info.sessionID);
      // The news of the last calls may come later than this.
      for (const part of messages.at(-1).parts) if (part.type === "tool") onPart(part, session);
      for (const message of messages) {
        const context = message === first && (await session.context);
        const briefing = await session.hints.get(message.info.id);
        const parts = await Promise.all(message.parts.map((part) => withHint(part, session)));
        message.parts = [...asParts(context, message), ...parts, ...asParts(briefing, message)];
      }
    },

    // A session is known here only once it has had a prompt, so what a fork copies is passed over.
    event({ event: { type, properties } }) {
      const { info, part, sessionID = part?.sessionID ?? info?.sessionID } = properties ?? {};
      const session = sessions.known.get(sessionID);
      if (!session) return;
      if (type === "message.updated" && info.role === "assistant" && !info.summary) speakers.add(info.id);
      if (type === "message.part.updated") onPart(part, session);
      if (type === "message.removed") session.fire("Rewound", { message_id: properties.messageID });
      if (type === "session.updated") session.named(info.title);
      if (type === "session.compacted") session.start("compact");
      if (type === "session.idle") session.stop();
    },

    dispose: () => sessions.end(),
  });
}

/** `opencode run --attach` reaches the same server, with a session that may ask no questions. */
function isAttended({ permission = [] }) {
  const hasScreen = /tui[/\\]worker/.test(process.argv[1]) || process.env.OPENCODE_CLIENT === "desktop";
  return hasScreen && !permission.some((rule) => rule.permission === "question" && rule.action === "deny");
}

function asParts(text, { info: { id, sessionID } }) {
  return text ? [{ id: `${id}m`, sessionID, messageID: id, type: "text", text, synthetic: true }] : [];
}

async function withHint(part, session) {
  const hint = await session.hints.get(part.id);
  const field = part.state?.status === "error" ? "error" : "output";
  return hint ? { ...part, state: { ...part.state, [field]: `${part.state[field]}\n\n${hint}` } } : part;
}

/** For OpenCode 2. Version 1 calls it too, with less to offer. */
export async function setup(opencode, { hook, server }) {
  if (!opencode.session) return;
  const sessions = new Sessions(hook, (sessionID) => opencode.session.get({ sessionID }));
  const seen = new Set(); // the ids of messages

  async function catchUp(sessionID, session) {
    for (const message of await opencode.session.context({ sessionID })) {
      const isOver = message.time.completed || message.status === "completed";
      if (!isOver || message.time.created < session.opened || seen.has(message.id)) continue;
      seen.add(message.id);
      if (message.type === "compaction") session.start("compact");
      if (message.type !== "assistant") continue;
      const only = (content) => ({ message: { id: message.id, content } });
      const texts = message.content.filter(({ type }) => type === "text");
      if (texts.length) session.said(texts.map(({ text }) => text).join("\n"), only(texts));
      for (const call of message.content) if (call.type === "tool") session.called(call.id, only([call]));
    }
  }

  const on = harmless({
    // One service runs all sessions. Only a prompt from an editor lists the agents that it mentions.
    async prompt({ sessionID, messageID, prompt }) {
      const session = await sessions.open(sessionID, () => Array.isArray(prompt.agents));
      await session.asked(messageID, [{ type: "text", text: prompt.text }]);
    },

    async context({ sessionID, system, messages }) {
      const session = sessions.known.get(sessionID);
      await catchUp(sessionID, session);
      const context = await session.context;
      if (context) system.push({ type: "text", text: context });
      for (const [index, message] of [...messages.entries()].reverse()) {
        const ids = message.role === "tool" ? message.content.map(({ id }) => id) : [message.id];
        const text = (await Promise.all(ids.map((id) => session.hints.get(id)))).filter(Boolean).join("\n\n");
        let after = index + 1;
        while (messages[after]?.role === "tool") after++;
        if (text) messages.splice(after, 0, { role: "user", content: [{ type: "text", text }] });
      }
    },

    // Events aren't waited for, and `opencode run` exits as soon as its session is idle.
    async idle({ sessionID }) {
      const session = sessions.known.get(sessionID);
      await catchUp(sessionID, session);
      await session.stop();
    },

    async event({ type, data }) {
      const session = sessions.known.get(data?.sessionID);
      if (!session) return;
      if (type === "session.renamed") session.named(data.title);
      if (type === "session.revert.committed") session.fire("Rewound", { message_id: data.to });
      if (/^session\.execution\.(?!started)/.test(type)) await on.idle(data);
    },
  });

  await opencode.session.hook("prompt", on.prompt);
  await opencode.session.hook("context", on.context);
  await opencode.session.hook("experimental.idle", on.idle);
  await opencode.mcp.transform((servers) => {
    servers.set("memlog", { ...serverEntry(server), codemode: false, ...servers.get("memlog") });
  });
  let handling;
  (async () => {
    for await (const event of opencode.event.subscribe()) await (handling = on.event(event));
  })().catch(() => {});
  return async () => {
    await handling;
    await sessions.end();
  };
}

class Sessions {
  known = new Map();
  #queue = Promise.resolve();

  constructor(hook, infoOf, notify = () => {}) {
    Object.assign(this, { hook, infoOf, notify });
  }

  async open(id, isAttended) {
    const info = await this.infoOf(id);
    const parent = info.parentID && (this.known.get(info.parentID) ?? (await this.open(info.parentID, () => false)));
    const identity = parent
      ? { ...parent.identity, agent_id: id }
      : { session_id: id, cwd: info.directory ?? info.location.directory, attended: isAttended(info) };
    const session = this.known.get(id) ?? new Session(this, info.title);
    const isNews = session.identity?.attended !== identity.attended;
    this.known.set(id, Object.assign(session, { identity }));
    // A resumed session has lost its context, as a compacted one has.
    if (isNews) session.start(info.tokens?.input || info.tokens?.output ? "compact" : "startup");
    return session;
  }

  /** Hooks run one after another, so that they are recorded in order. Resolves to the answer. */
  fire(event, payload) {
    this.#queue = this.#queue.then(() => this.#run(event, JSON.stringify(payload))).catch(() => "");
    return this.#queue;
  }

  async #run(event, payload) {
    const [python, ...words] = this.hook;
    const printed = await new Promise((resolve) => {
      const options = { timeout: TIMEOUT_MS, windowsHide: true };
      const child = execFile(python, [...words, event], options, (_, stdout) => resolve(stdout));
      child.stdin.on("error", () => {}).end(payload);
    });
    const { hookSpecificOutput, systemMessage } = JSON.parse(printed || "{}");
    if (systemMessage) this.notify(systemMessage);
    return hookSpecificOutput?.additionalContext ?? "";
  }

  async end() {
    for (const session of this.known.values()) if (!session.isSubagent) session.fire("SessionEnd");
    await this.#queue;
  }
}

class Session {
  opened = Date.now();
  hints = new Map(); // the answers to come, by the id of the prompt or the call
  reply; // the last text of the turn, while there is one

  constructor(sessions, title) {
    Object.assign(this, { sessions, title });
  }

  get isSubagent() {
    return "agent_id" in this.identity;
  }

  fire(event, fields) {
    return this.sessions.fire(event, { ...this.identity, ...fields });
  }

  start(source) {
    this.context = this.fire(this.isSubagent ? "SubagentStart" : "SessionStart", { source });
  }

  async asked(id, parts) {
    this.reply ??= "";
    this.isPrivate ||= /<private(?![\w-])/i.test(JSON.stringify(parts));
    if (!this.isSubagent) this.hints.set(id, await this.fire("UserPromptSubmit", { message_id: id, parts }));
  }

  called(id, fields) {
    if (this.hints.has(id)) return;
    this.reply = "";
    this.hints.set(id, this.fire("PostToolUse", fields));
  }

  said(text, fields) {
    this.reply = text;
    if (!this.isSubagent) this.fire("Part", fields);
  }

  /** A model's title would retell private text without the tags. */
  named(title) {
    if (title !== this.title && !this.isPrivate && !this.isSubagent) this.fire("Named", { title });
    this.title = title;
  }

  async stop() {
    const reply = this.reply;
    this.reply = undefined;
    if (reply !== undefined && !this.isSubagent) await this.fire("Stop", { last_assistant_message: reply });
  }
}

function serverEntry({ command, args, env }) {
  return { type: "local", command: [command, ...args], environment: env };
}

/** OpenCode ends the turn when a hook throws. */
function harmless(handlers) {
  const guard = (handler) => async (...given) => {
    try {
      await handler(...given);
    } catch {}
  };
  return Object.fromEntries(Object.entries(handlers).map(([name, each]) => [name, guard(each)]));
}
