export const DwpTui = async ({ client, directory }) => {
  const loaded = Date.now();
  const sessions = new Map();

  // What is known of a session. A subagent's has the id of the conversation that it works for.
  function session(id) {
    if (!sessions.has(id)) sessions.set(id, lookUp(id));
    return sessions.get(id);
  }

  async function lookUp(id) {
    const info = await client.session.get({ path: { id } }).then(({ data }) => data, () => undefined);
    const about = info?.parentID ? (await session(info.parentID)).about : { cwd: directory, session_id: id };
    return { about, isSubagent: Boolean(info?.parentID), source: info?.time?.created < loaded ? "resume" : "startup" };
  }

  // OpenCode takes an error in a handler for a denial.
  const safely = (handler) => (input, output) => handler(input, output).catch(() => undefined);
  const reasonToRefuse = safely(async ({ tool, sessionID, callID }, { args }) => {
    if (!settings.tools.includes(tool)) return;
    const call = { tool_name: tool, tool_use_id: callID, tool_input: args };
    return (await ask("PreToolUse", { ...(await session(sessionID)).about, ...call })).permissionDecisionReason;
  });

  return {
    // The system prompt is built anew for each request, so the report is kept.
    "experimental.chat.system.transform": safely(async ({ sessionID }, { system }) => {
      if (!sessionID) return;
      const own = await session(sessionID);
      own.report ??= ask(own.isSubagent ? "SubagentStart" : "SessionStart", { ...own.about, source: own.source });
      const { additionalContext } = await own.report;
      if (additionalContext) system.push(additionalContext);
    }),
    "chat.message": safely(async ({ sessionID }, { parts }) => {
      const own = await session(sessionID);
      const typed = parts.filter((part) => part.type === "text" && !part.synthetic);
      if (own.isSubagent || typed.length === 0) return;
      own.wasHeld = false;
      await ask("UserPromptSubmit", { ...own.about, prompt: typed.map((part) => part.text).join("\n") });
    }),
    "tool.execute.before": async (call, output) => {
      const reason = await reasonToRefuse(call, output);
      if (reason) throw new Error(reason);
    },
    event: safely(async ({ event: { type, properties } }) => {
      if (!["session.compacted", "session.error", "session.idle"].includes(type) || !properties.sessionID) return;
      const own = await session(properties.sessionID);
      if (type === "session.compacted") Object.assign(own, { source: "compact", report: undefined });
      // A turn that failed or was interrupted is left as it ended.
      if (type === "session.error") own.wasHeld = true;
      if (type !== "session.idle" || own.isSubagent) return;
      const { reason } = await ask("Stop", { ...own.about, stop_hook_active: Boolean(own.wasHeld) });
      if (!reason) return;
      own.wasHeld = true;
      const parts = [{ type: "text", text: reason, synthetic: true }];
      await client.session.promptAsync({ path: { id: properties.sessionID }, body: { parts } });
    }),
  };
};
