use crate::sandbox::{Sandbox, TRAIL, agent, column, correction, files_under, user};

#[test]
fn a_confirmed_message_outlives_its_transcript_with_its_secret_masked() {
    let sandbox = Sandbox::new();
    let transcript = sandbox.conversation(
        "one",
        &sandbox.root,
        [user("Deploy it"), agent("Done."), user("staging wants API_TOKEN=Vx93kd7Qa1")],
    );
    let id = sandbox.id_of("staging");
    sandbox.ok(&format!("corrections confirm {}", &id[..5]));
    std::fs::remove_file(transcript).unwrap();
    assert!(sandbox.ok("start").contains("- staging wants API_TOKEN=[masked] (claude, 2026-03-03, source gone)"));
    assert!(
        files_under(&sandbox.home)
            .iter()
            .all(|path| !String::from_utf8_lossy(&std::fs::read(path).unwrap()).contains("Vx93"))
    );
    sandbox.ok(&format!("corrections reword {id} 'Staging needs a token'"));
    assert_eq!(sandbox.id_of("Staging needs"), id);
    sandbox.refuses("corrections add 'staging wants API_TOKEN=Vx93kd7Qa1'", "which now says “Staging needs a token”");
    sandbox.refuses(&format!("corrections retire {id} ffffffff"), "no correction or message has the id ffffffff");
    assert_eq!(column(&sandbox.json("corrections"), "status"), ["confirmed"]);
}

#[test]
fn a_retired_correction_is_handed_over_nowhere_until_it_is_said_again() {
    let echo = "{\"tool\":\"Bash\",\"summary\":\"echo Deploy from the main branch >> pending\"}\n";
    let sandbox = Sandbox::with_trail(correction("Deploy from the main branch") + echo + &correction("Newer"));
    sandbox
        .write(".claude/runs/daily/20260301_daily.md", "## Feedback\n| What |\n|-|\n| Deploy from the main branch |\n");
    sandbox.ok(&format!("corrections pin {}", sandbox.id_of("Deploy")));
    assert_eq!(column(&sandbox.json("corrections"), "text")[0], "Deploy from the main branch");
    sandbox.ok(&format!("corrections retire {}", sandbox.id_of("Deploy")));
    let everything = sandbox.ok("recover 4") + &sandbox.ok("hook run") + &sandbox.ok("corrections");
    assert!(!everything.contains("main branch") && everything.contains("1 retired"), "{everything}");
    sandbox.append(TRAIL, correction("Deploy from the main branch"));
    assert!(sandbox.ok("start").contains("said again after retiring"));
}

#[test]
fn promoting_writes_where_agents_read() {
    type Files = &'static [(&'static str, &'static str)];
    let cases: [(Files, [bool; 2]); 5] = [
        (&[], [true, false]),
        (&[("CLAUDE.md", "Ours")], [false, true]),
        (&[("AGENTS.md", "Ours\r\n"), ("CLAUDE.md", "Not `@AGENTS.md`\n")], [true, true]),
        (&[("AGENTS.md", "Ours\n"), ("CLAUDE.md", "@AGENTS.md\n")], [true, false]),
        (
            &[("AGENTS.md", "See [the rules](CLAUDE.md).\n"), ("CLAUDE.md", "~~~\n<!-- dwp-tui:begin -->\n~~~\n")],
            [false, true],
        ),
    ];
    for (files, written) in cases {
        let sandbox = Sandbox::new();
        files.iter().for_each(|(name, content)| _ = sandbox.write(name, content));
        let id = sandbox.ok("corrections add 'Use `Vec<T>`, not <list> or @mine\n## here'");
        let holds = || {
            ["AGENTS.md", "CLAUDE.md"].map(|name| {
                std::fs::read_to_string(sandbox.path(name))
                    .is_ok_and(|text| text.contains(r"- Use `Vec<T>`, not \<list> or \@mine ## here"))
            })
        };
        assert!(sandbox.ok(&format!("corrections promote {id} --dry-run")).contains("+ - Use"));
        assert_eq!(holds(), [false; 2]);
        sandbox.ok(&format!("corrections promote {id}"));
        assert_eq!(holds(), written);
        assert!(sandbox.ok(&format!("corrections promote {id}")).starts_with("Already"));
        assert!(files.iter().all(|(name, content)| sandbox.read(name).starts_with(content)));
    }
}

#[test]
fn a_change_that_fails_halfway_is_taken_back() {
    let sandbox = Sandbox::new();
    sandbox.write("AGENTS.md", "Ours\n");
    sandbox.write("CLAUDE.md", "<!-- dwp-tui:begin -->\n");
    let id = sandbox.ok("corrections add 'Use pnpm'");
    sandbox.refuses(&format!("corrections promote {id}"), "no end marker");
    assert_eq!(sandbox.read("AGENTS.md"), "Ours\n");
}

#[test]
fn a_retired_opening_message_is_not_the_task() {
    let sandbox = Sandbox::new();
    sandbox.conversation("one", &sandbox.root, [user("Always deploy\n\nfrom the main branch"), agent("Done.")]);
    sandbox.ok(&format!("corrections retire {}", sandbox.id_of("Always")));
    let report = sandbox.ok("recover 4");
    assert!(!report.contains("main branch") && report.contains("(a retired correction)"), "{report}");
}

#[test]
fn the_block_is_shared_with_team_mates() {
    let sandbox = Sandbox::new();
    let block = "<!-- dwp-tui:begin -->\n- Theirs <!-- id:0123456789ab -->\n1. Never deploy\n   unless CI is green\n<!-- dwp-tui:end -->\nAfter\n";
    sandbox.write("AGENTS.md", block);
    let id = sandbox.ok("corrections add 'Use pnpm'");
    sandbox.ok(&format!("corrections promote {id}"));
    sandbox.write("AGENTS.md", sandbox.read("AGENTS.md").replace("Use pnpm", "Use pnpm, except in legacy"));
    assert_eq!(
        column(&sandbox.json("corrections"), "text"),
        ["Use pnpm, except in legacy", "Never deploy unless CI is green", "Theirs"]
    );
    sandbox.ok(&format!("corrections reword {id} 'Use bun'"));
    sandbox.ok(&format!("corrections promote {id}"));
    assert!(sandbox.read("AGENTS.md").contains("- Use bun <!--"));
    sandbox.ok(&format!("corrections retire {id}"));
    assert_eq!(sandbox.read("AGENTS.md"), block);
    sandbox.write("AGENTS.md", block.replace("dwp-tui:end", "x"));
    sandbox.ok(&format!("corrections confirm {id}"));
    sandbox.refuses(&format!("corrections promote {id}"), "AGENTS.md:1: the dwp-tui block has no end marker");
}

#[cfg(unix)]
#[test]
fn resume_runs_the_configured_command_without_a_shell() {
    let sandbox = Sandbox::with_trail(correction("Carried over"));
    sandbox.write(
        crate::sandbox::CONFIG,
        "[claude]\nstart = 'cat {report}'\nresume = ['echo', '{session}', '$HOME; x']\n",
    );
    assert_eq!(sandbox.ok("resume 3"), sandbox.ok("recover 3"));
    sandbox.refuses("resume --conversation", "no such conversation");
    sandbox.conversation("talk-1", &sandbox.root, [user("Hello")]);
    sandbox.conversation("--help", &sandbox.root, [user("An id that is an option")]);
    assert_eq!(sandbox.ok("resume --conversation --session=--help"), "talk-1 $HOME; x\n");
}
