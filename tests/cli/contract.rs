//! What other programs and later releases rely on: JSON, stored state and the config.

use boon::{Compiler, Schemas};
use serde_json::{Value, json};

use crate::sandbox::{CONFIG, Sandbox, column, correction, files_under, user};

/// Makes the schema refuse keys that it does not describe, so that it cannot fall behind.
fn close(schema: &mut Value) {
    if schema.get("required").is_some()
        && schema["properties"].get("details").is_none()
        && schema["properties"].get("last_active").is_none()
    {
        schema["additionalProperties"] = json!(false);
    }
    schema.as_object_mut().into_iter().flat_map(|object| object.values_mut()).for_each(close);
}

#[test]
fn all_json_output_fits_its_schema() {
    let mut schema: Value = serde_json::from_str(include_str!("../../schema/output.v1.json")).unwrap();
    close(&mut schema);
    let (mut schemas, mut compiler, sandbox) = (Schemas::new(), Compiler::new(), Sandbox::new());
    compiler.add_resource("file:///output.json", schema).unwrap();
    let show = format!("corrections show {}", sandbox.json("--demo corrections")[0]["id"].as_str().unwrap());
    let commands = [
        ("recover 0", "report"),
        ("start", "report"),
        ("recover 4", "report"),
        ("sessions", "sessions"),
        ("corrections --all", "corrections"),
        (&show, "context"),
        ("messages", "messages"),
        ("friction --all", "friction"),
        ("friction show 9 --plan 12", "evidence"),
        ("learn list", "learnings"),
        ("learn digest", "digest"),
        ("check", "check"),
        ("doctor", "doctor"),
        ("corrections add x", "change"),
        ("learn sync", "change"),
        ("hook install", "change"),
        ("resume --dry-run", "change"),
    ];
    for (command, shape) in commands {
        let index = compiler.compile(&format!("file:///output.json#/$defs/{shape}"), &mut schemas).unwrap();
        let output = sandbox.json(&format!("--demo {command}"));
        assert_ne!(output, json!([]));
        schemas.validate(&output, index).unwrap_or_else(|error| panic!("{command}: {error:#}"));
    }
    assert!(files_under(sandbox.root.parent().unwrap()).is_empty(), "the demo is thrown away");
}

/// `tests/state-v1` is what the first release stores. It must open in every later one.
#[test]
fn state_of_version_1_opens_and_newer_state_is_never_overwritten() {
    let sandbox = Sandbox::with_trail(correction("Retired rule") + &correction("Recorded rule"));
    sandbox.add_plan().ok("friction dismiss 2");
    sandbox.ok("corrections add placeholder");
    let stored = |name: &str| files_under(&sandbox.home).into_iter().find(|path| path.ends_with(name)).unwrap();
    let (marks, decisions) = (stored("marks.json"), stored("corrections.json"));
    assert!(marks.parent().unwrap().ends_with("plans/d5675e9df9319adf"), "{marks:?}");
    std::fs::write(&marks, include_str!("../state-v1/marks.json")).unwrap();
    std::fs::write(marks.with_file_name("drafts.json"), include_str!("../state-v1/plan-drafts.json")).unwrap();
    std::fs::write(&decisions, include_str!("../state-v1/corrections.json")).unwrap();
    std::fs::write(decisions.with_file_name("drafts.json"), include_str!("../state-v1/wording-drafts.json")).unwrap();
    sandbox.conversation("old", "/former/shop".as_ref(), [user("Start"), user("No, stop that")]);
    let all = sandbox.json("corrections --all");
    assert_eq!(column(&all, "text"), ["Reworded rule", "Kept message", "No, stop that", "Retired rule"]);
    assert_eq!(column(&all, "status"), ["recorded", "confirmed", "dismissed", "retired"]);
    assert_eq!(column(&sandbox.json("friction"), "status"), ["new", "dismissed"]);
    assert_eq!(sandbox.ok("learn add --category spec-gap --seq 2 --finding f --proposal p"), "LRN-006\n");
    assert_eq!(sandbox.json("doctor")["warnings"], json!([]));

    std::fs::write(&decisions, r#"{"version":2}"#).unwrap();
    sandbox.refuses("corrections add more", "newer dwp-tui");
    assert!(sandbox.ok("start").contains("some of these may be retired"));
    assert_eq!(std::fs::read_to_string(decisions).unwrap(), r#"{"version":2}"#);
}

#[test]
fn the_config_is_followed_and_a_mistake_is_named_by_line() {
    let sandbox = Sandbox::with_trail(correction("From the trail"));
    sandbox
        .add_plan()
        .write(CONFIG, "\u{feff}level = 'full'\r\nsources = ['plan']\r\n[keys]\r\nquit = ['Q', 'alt-Q']\r\n");
    let report = sandbox.json("");
    assert_eq!(
        [&report["level"], &report["corrections"], &report["current"]["source"]],
        [&json!(3), &json!([]), &json!("plan")]
    );
    let mistakes = [
        ("\nlevle = 1", "2: unknown field `levle`"),
        ("[claude]\nstart = 'x {promt}'", "2: the placeholders"),
        ("level = 5", "1: a level is"),
        ("sources = [\n'mail']", "2: a source is"),
        ("[keys]\nfly = 'f'", "2: `fly` is not an action"),
        ("[keys]\nquit = 'hyper-q'", "2: `hyper-q` is not a key"),
        ("[keys]\n\nquit = 'x'", "3: x is also the key of `set-aside`"),
        ("[keys]\nsave = 's'", "2: s types text"),
        ("[keys]\nclose = []", "2: `close` needs a key"),
        ("[codex]\nstart = \"a 'b\"", "2: a command is"),
    ];
    for (config, because) in mistakes {
        sandbox.write(CONFIG, config);
        sandbox.refuses("start", &format!("config.toml:{because}"));
    }
    assert!(sandbox.run_with("doctor", "").out.contains("Where it looked"));
}

#[test]
fn completions_the_manual_and_the_version_are_printed() {
    let sandbox = Sandbox::new();
    for command in ["completions bash", "completions zsh", "completions fish"] {
        assert!(sandbox.ok(command).contains("max-tokens"), "{command}");
    }
    let manual = sandbox.ok("man");
    assert!(manual.contains(".TH dwp-tui 1") && manual.contains("dwp-tui learn digest") && manual.contains(".SH KEYS"));
    assert_eq!(sandbox.ok("--version"), format!("dwp-tui {}\n", env!("CARGO_PKG_VERSION")));
}
