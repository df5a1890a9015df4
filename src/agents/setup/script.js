
import { exec } from "node:child_process";
import { realpathSync } from "node:fs";
import { join, sep } from "node:path";

// Runs the command that is listed for an event, and gives its answer. Any trouble is an empty answer.
function ask(name, event) {
  const command = settings.hooks[name]?.[0]?.command;
  return new Promise((resolve) => {
    if (!command || !applies(event.cwd)) return resolve("{}");
    const child = exec(command, { timeout: 10_000 }, (_, printed) => resolve(printed));
    child.stdin.on("error", () => {});
    child.stdin.end(JSON.stringify({ hook_event_name: name, ...event }));
  })
    .then((printed) => JSON.parse(printed))
    .then((answer) => ({ ...answer, ...answer.hookSpecificOutput }))
    .catch(() => ({}));
}

function applies(folder) {
  return !settings.project || (realpathSync(folder) + sep).startsWith(join(settings.project, sep));
}

