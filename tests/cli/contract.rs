//! What other programs and later releases rely on: JSON, stored state and the config.

use boon::{Compiler, Schemas};
use serde_json::{Value, json};

use crate::sandbox::{CONFIG, Sandbox, correction, files_under};

/// Makes the schema refuse keys that it does not describe, so that it cannot fall behind.
fn close(schema: &mut Value) {
    if schema.get("properties").is_some_and(|keys| keys.get("type").is_none_or(Value::is_object))
        && schema["type"] == "object"
    {
        schema["additionalProperties"] = json!(false);
    }
    schema.as_object_mut().into_iter().flat_map(|object| object.values_mut()).for_each(close);
}

#[test]
fn all_json_output_fits_its_schema() {
    let mut schema: Value = serde_json::from_str(
        &std::fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/schema/output.v1.json")).unwrap(),
    )
    .unwrap();
    close(&mut schema);
    let (mut schemas, mut compiler, sandbox) = (Schemas::new(), Compiler::new(), Sandbox::new());
    compiler.add_resource("file:///output.json", schema).unwrap();
    let show = format!("corrections show {}", sandbox.json("--demo corrections")[0]["id"].as_str().unwrap());
    let read = format!("show {}", sandbox.json("--demo search ferry")[0]["session"].as_str().unwrap());
    let commands = [
        ("recover 0", "report"),
        ("start", "report"),
        ("recover 4", "report"),
        ("sessions", "sessions"),
        ("corrections --all", "corrections"),
        (&show, "context"),
        ("rules", "rules"),
        ("suggest --all", "suggestions"),
        ("suggest --agent claude --dry-run", "drafting"),
        ("guard", "guards"),
        ("guard try --stop", "guard_try"),
        ("guard log", "guard_log"),
        ("messages", "messages"),
        ("search ferry", "search"),
        (&read, "show"),
        ("friction --all", "friction"),
        ("friction show 9 --plan 12", "evidence"),
        ("learn list", "learnings"),
        ("learn show LRN-002 --plan 11", "shown_learning"),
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
    assert_eq!(files_under(sandbox.root.parent().unwrap()), [sandbox.path(".git/HEAD")], "the demo is thrown away");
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
        ("[codex]\nstart = \"a 'b\"", "2: a command is"),
    ];
    for (config, because) in mistakes {
        sandbox.write(CONFIG, config);
        sandbox.refuses("start", &format!("config.toml:{because}"));
    }
    assert!(sandbox.run_with("doctor", "").out.contains("Where it looked"));
    sandbox.write(CONFIG, "[keys]\nfly = 7");
    assert!(sandbox.ok("start").contains("From the trail"), "only the app reads the keys");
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
