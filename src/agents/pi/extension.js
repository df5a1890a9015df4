export default function (pi) {
  const about = (ctx) => ({
    cwd: ctx.cwd,
    session_id: ctx.sessionManager.getSessionId(),
    transcript_path: ctx.sessionManager.getSessionFile(),
  });
  const message = (content) => ({ customType: "dwp-tui", content, display: false });
  // Pi takes an error in a handler for a denial.
  const on = (name, handler) => pi.on(name, (event, ctx) => handler(event, ctx).catch(() => undefined));
  let wasHeld = false;

  async function start(source, ctx) {
    const { additionalContext } = await ask("SessionStart", { ...about(ctx), source });
    if (additionalContext) pi.sendMessage(message(additionalContext));
  }

  on("session_start", async ({ reason }, ctx) => {
    // `pi --session ID` says "startup" too.
    const hasHistory = ctx.sessionManager.getEntries().some((entry) => entry.type === "message");
    if (reason !== "reload") await start(hasHistory ? "resume" : "startup", ctx);
  });
  on("session_compact", (_, ctx) => start("compact", ctx));
  on("before_agent_start", async ({ prompt }, ctx) => {
    wasHeld = false;
    await ask("UserPromptSubmit", { ...about(ctx), prompt });
  });
  on("tool_call", async ({ toolName, toolCallId, input }, ctx) => {
    if (!settings.tools.includes(toolName)) return;
    const call = { tool_name: toolName, tool_use_id: toolCallId, tool_input: input };
    const reason = (await ask("PreToolUse", { ...about(ctx), ...call })).permissionDecisionReason;
    if (reason) return { block: true, reason };
  });
  on("agent_before_settle", async ({ entries, outcome }, ctx) => {
    const { reason } = await ask("Stop", { ...about(ctx), status: outcome, stop_hook_active: wasHeld });
    if (!reason) return;
    wasHeld = true;
    return { entries: [...entries, { type: "custom_message", ...message(reason) }], continue: true };
  });
}
