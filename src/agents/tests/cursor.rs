use serde_json::json;

use super::story::{Folder, Story, agent, fixture};

#[test]
fn a_whole_conversation() {
    let story = Story::of_file("cursor", &fixture("cursor.jsonl"));
    assert_eq!(
        story.told(),
        [
            "turn: Add a tide table to the harbour page",
            "Said: Here is a plan.",
            "Prompt: Tide table\n\nImplement the plan as specified, it is attached for your reference.",
            "Other Unknown",
            "Edit Unknown: /work/harbour/src/tides.rs",
            "Other Unknown",
            "Interruption",
            "interruption: No, keep two decimals",
            "Run Unknown: make",
            "Said: It is in.",
        ]
    );
    let times = [0, 2, 7].map(|at| story.turns[at].time.unwrap().to_string());
    assert_eq!(times, ["2026-03-04T09:01:00Z", "2026-03-04T09:02:00Z", "2026-03-04T09:03:00Z"]);
    assert_eq!(story.todos(), ["Label the spring tides"]);
}

#[test]
fn the_old_form_is_plain_text_dated_by_its_file() {
    let story = Story::of_file("cursor", &fixture("cursor.txt"));
    assert_eq!(
        story.told(),
        ["turn: Why does the log say\nassistant:\ntwice?", "Run Unknown: make", "Said: It is printed twice."]
    );
    assert!(story.turns.iter().all(|turn| turn.time.is_some()));
}

#[test]
fn a_project_is_a_root_or_a_subfolder_that_exists() {
    let home = Folder::new();
    let roots = [home.path("ws")];
    home.write("ws/web app/index.html", "");
    let slug = roots[0].to_str().unwrap().split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    let slug = slug.collect::<Vec<_>>().join("-");
    for (project, file) in
        [("", "a/a.jsonl"), ("", "a.txt"), ("", "a/subagents/b.jsonl"), ("-old", "c.txt"), ("-web-app", "d.jsonl")]
    {
        home.write(&format!(".cursor/projects/{slug}{project}/agent-transcripts/{file}"), "");
    }
    let folders: Vec<_> =
        home.found_by("cursor").iter().map(|found| agent("cursor").origin(found, &roots).folder).collect();
    assert_eq!(folders, [Some(home.path("ws")), Some(home.path("ws")), None, Some(home.path("ws/web app"))]);

    home.write(&format!(".cursor/projects/{slug}/.workspace-trusted"), r#"{ "workspacePath": "/work/other" }"#);
    let subagent = agent("cursor").origin(&home.found_by("cursor")[1], &roots);
    assert_eq!((subagent.folder, subagent.is_subagent), (Some("/work/other".into()), true));
}

#[test]
fn an_undated_turn_is_read_alike_in_one_go_and_in_two() {
    let quiet = format!(r#"{{"type":"metadata","metadata":{{"overview":"{}"}}}}"#, "Tides ".repeat(20));
    let answer = r#"{"role":"assistant","message":{"content":[{"type":"text","text":"It is in."}]}}"#;
    crate::invariants::transcripts(format!("{quiet}\n{answer}\n").as_bytes());
}

#[test]
fn the_answer_after_the_thinking_and_the_subject_of_any_call_are_kept() {
    let home = Folder::new();
    let old = home.write("a.txt", "assistant:\n[Thinking] Easy.\nIt is in.\n[Tool call] Fetch\n  address: charts\n");
    assert_eq!(Story::of_file("cursor", &old).told(), ["Said: It is in.", "Other Unknown: charts"]);
    let call =
        |input| json!({ "role": "assistant", "message": { "content": [{ "type": "tool_use", "input": input }] } });
    let calls = [json!({ "target_directory": "/", "glob_pattern": "*.rs" }), json!({ "depth": 1, "port": "Dover" })];
    assert_eq!(Story::of("cursor", calls.map(call)).told(), ["Other Unknown: *.rs", "Other Unknown: Dover"]);
}
