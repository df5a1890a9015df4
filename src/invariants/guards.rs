//! The way from a hook's input to its verdict.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use crate::agents;
use crate::agents::event::{Moment, Verdict};
use crate::delivery::Caller;
use crate::files::homes::Homes;
use crate::guard::judge::{Armed, Memory, Setting, Step, judge};
use crate::rules::guard::Spec;

/// Whatever any agent sends, a call that is held goes through when it is tried again, and the reply is JSON.
/// `text` is tried as a whole event, as a command, as a patch, and as a guard's own words.
pub fn hook_verdict(text: &str) {
    let call = |tool: &str| {
        json!({ "hook_event_name": "PreToolUse", "tool_name": tool, "tool_input": { "command": text } }).to_string()
    };
    let first_line = text.lines().next().unwrap_or_default();
    let flags = [
        json!({ "run": ["git commit -a", "rm -rf"], "except": "git commit --dry-run", "on_branch": "main" }),
        json!({ "run": "git push", "unless_ran": "npm test", "containing": "É" }),
        json!({ "edit": ["src/**", "!*.md"], "containing": "todo" }),
        json!({ "stop": true }),
        json!({ "run": first_line }),
        json!({ "edit": first_line }),
    ];
    let specs: Vec<Spec> = flags.iter().filter_map(Spec::drafted).chain([crate::guard::propose(text)]).collect();
    let ids = ["a", "b", "c", "d", "e", "f", "g"];
    let guards: Vec<Armed> = specs.iter().zip(ids).filter_map(|(spec, id)| Armed::new(id, spec).ok()).collect();
    let whole = serde_json::from_str::<Value>(text).is_ok().then(|| text.to_owned());
    let named = agents::ALL.get(text.len() % (agents::ALL.len() + 1)).copied();
    for (input, agent) in
        whole.map(|event| (event, named)).into_iter().chain(["Bash", "Edit"].map(|tool| (call(tool), None)))
    {
        let caller = Caller::read(input, agent, None, &Homes::default());
        let step = match caller.event.moment.clone() {
            Moment::Call { action, .. } => Step::of(action, Path::new("/shop"), &[PathBuf::from("/shop")]),
            Moment::Stop { .. } => Step::Stop { answer: String::new() },
            _ => Step::Message,
        };
        let setting = Setting { subagent: "", branch_in: &|_| Some("main".to_owned()) };
        let ruling = judge(&guards, &Memory::default(), &step, &setting);
        assert_eq!(ruling.stops, !ruling.firings.is_empty());
        assert!(!judge(&guards, &ruling.if_stopped, &step, &setting).stops, "a retry was held: {step:?}");
        for firing in ruling.firings {
            let reply = caller.reply(Verdict::Refuse(firing.finding)).unwrap_or("{}".to_owned());
            assert!(serde_json::from_str::<Value>(&reply).is_ok_and(|reply| reply.is_object()), "{reply}");
        }
    }
}
