// memlog's plugin for OpenCode. It runs memlog's hook as other agents do, and passes the answers on.

import { execFile } from "node:child_process";

const TIMEOUT_MS = 10_000;

export function hooks({ client }, { hook: [python, ...words], server }) {
  const sessions = new Map();
  const created = new Set(); // the ids of the sessions that began in this process
  const speakers = new Set(); // the ids of the messages whose text is the agent's reply
  let queue = Promise.resolve();

  /** Hooks run one after another, so that they are recorded in order. Resolves to the answer. */
  function fire(event, session, fields = {}) {
    const payload = JSON.stringify({ ...session.identity, ...fields });
    queue = queue.then(() => run(event, payload)).catch(() => "");
    return queue;
  }

  async function run(event, payload) {
    const printed = await new Promise((resolve) => {
      const options = { timeout: TIMEOUT_MS, windowsHide: true };
      const child = execFile(python, [...words, event], options, (_, stdout) => resolve(stdout));
      child.stdin.on("error", () => {}).end(payload);
    });
    const { hookSpecificOutput, systemMessage: message } = JSON.parse(printed || "{}");
    if (message) client.tui.showToast({ body: { message, variant: "warning" } }).catch(() => {});
    return hookSpecificOutput?.additionalContext ?? "";
  }

  async function open(id) {
    if (sessions.has(id)) return sessions.get(id);
    const { data: info } = await client.session.get({ path: { id } });
    const identity = info.parentID
      ? { ...(await open(info.parentID)).identity, agent_id: id }
      : { session_id: id, cwd: info.directory, attended: isAttended(info) };
    const session = { identity, isSubagent: Boolean(info.parentID), hints: new Map() };
    sessions.set(id, session);
    // The context is not stored with the messages, so a resumed session has lost it too.
    start(session, created.has(id) ? "startup" : "compact");
    return session;
  }

  function start(session, source) {
    const event = session.isSubagent ? "SubagentStart" : "SessionStart";
    session.context = fire(event, session, { source });
  }

  function onPart(part, session) {
    if (part.type === "tool" && ["completed", "error"].includes(part.state.status)) {
      session.reply = "";
      if (!session.hints.has(part.id)) session.hints.set(part.id, fire("PostToolUse", session, { part }));
    } else if (part.type === "text" && part.time?.end && speakers.has(part.messageID)) {
      session.reply = part.text;
      if (!session.isSubagent) fire("Part", session, { part });
    }
  }

  return harmless({
    config(config) {
      const command = [server.command, ...server.args];
      config.mcp ??= {};
      config.mcp.memlog = { type: "local", command, environment: server.env, ...config.mcp.memlog };
    },

    async "chat.message"({ sessionID }, { message, parts }) {
      const session = await open(sessionID);
      if (session.isSubagent) return;
      const text = await fire("UserPromptSubmit", session, { message_id: message.id, parts });
      if (text) parts.push(partBeside(parts.at(-1), text));
    },

    async "experimental.chat.messages.transform"(_, { messages }) {
      const first = messages.find(({ info }) => info.role === "user");
      const session = sessions.get(first?.info.sessionID);
      const text = await session.context;
      if (text && first.parts[0]?.text !== text) first.parts.unshift(partBeside(first.parts[0], text));
      // The news of the last calls may come later than this.
      for (const part of messages.at(-1).parts) if (part.type === "tool") onPart(part, session);
      for (const part of messages.flatMap(({ parts }) => parts)) {
        const hint = await session.hints.get(part.id);
        const field = part.state?.status === "error" ? "error" : "output";
        if (hint) part.state = { ...part.state, [field]: `${part.state[field]}\n\n${hint}` };
      }
    },

    // A session is known here only once it has had a prompt, so what a fork copies is passed over.
    event({ event: { type, properties } }) {
      const { info, part, sessionID = part?.sessionID ?? info?.sessionID } = properties ?? {};
      const session = sessions.get(sessionID);
      if (type === "session.created") created.add(info.id);
      if (!session) return;
      if (type === "message.updated" && info.role === "assistant" && !info.summary) {
        speakers.add(info.id);
      } else if (type === "message.part.updated") {
        onPart(part, session);
      } else if (type === "session.compacted") {
        start(session, "compact");
      } else if (type === "session.idle" && !session.isSubagent) {
        fire("Stop", session, { last_assistant_message: session.reply });
        session.reply = "";
      }
    },

    async dispose() {
      for (const session of sessions.values()) if (!session.isSubagent) fire("SessionEnd", session);
      await queue;
    },
  });
}

/** `opencode run --attach` reaches the same server, with a session that may ask no questions. */
function isAttended({ permission = [] }) {
  const hasScreen = /tui[/\\]worker/.test(process.argv[1]) || process.env.OPENCODE_CLIENT === "desktop";
  return hasScreen && !permission.some((rule) => rule.permission === "question" && rule.action === "deny");
}

function partBeside({ id, sessionID, messageID }, text) {
  return { id: `${id}m`, sessionID, messageID, type: "text", text, synthetic: true };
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
