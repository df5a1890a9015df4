use std::path::Path;

use proptest::prelude::*;

use super::command::Then;
use super::parse;
use super::walk::{Fault, MAX_BYTES};
use crate::seeded;

/// The commands, with `·` between words and the operator that follows each.
fn outline(line: &str) -> String {
    let script = parse(line);
    assert_eq!(script.fault, None, "{line}");
    let commands = script.commands.iter().map(|command| {
        let then = match command.then {
            Then::Next => ";",
            Then::And => " &&",
            Then::Or => " ||",
            Then::Pipe => " |",
            Then::Background => " &",
            Then::Substitution => " $",
        };
        command.words.join("·") + then
    });
    commands.collect::<Vec<_>>().join(" ")
}

#[test]
fn commands_come_in_the_order_in_which_they_start() {
    for (line, expected) in [
        ("make && git tag v1 || echo no; ls &", "make && git·tag·v1 || echo·no; ls &"),
        ("a 2>&1 | b && c 2>&1 | tail -5", "a | b && c | tail·-5;"),
        ("echo \"at $(date -u)\" `id` <(ls)", "date·-u $ id $ ls $ echo·at $(date -u)·`id`·<(ls);"),
        ("V=$(git describe) && make", "git·describe $ make;"),
        ("if [ -f $(pwd) ]; then a; else b; fi | c", "pwd $ [; a; b | c;"),
        ("for f in $(ls); do rm $f; done", "ls; rm·$f;"),
        ("case $1 in a) b ;; *) c ;; esac", "b; c;"),
        ("(a; b) && { c; } | d", "a; b && c | d;"),
        ("export A=\"b c\"; ! grep -q x", "export·A=b c; grep·-q·x;"),
        ("used() { a; }; unused() { b; }; used", "a; used;"),
    ] {
        assert_eq!(outline(line), expected, "{line}");
    }
}

#[test]
fn what_the_grammar_groups_wrongly_is_put_right() {
    for (line, expected) in [
        ("python - <<E\nprint(1)\nE", "python·-;"),
        ("git > log tag v1", "git·tag·v1;"),
        ("a | b | c\nX=1 git tag > log\ne", "a | b | c; git·tag; e;"),
        ("ls\n\\git tag", "ls; git·tag;"),
        ("git ta\\\ng \\\n  v1", "git·tag·v1;"),
        ("cat <<E > f; git tag\nx\nE", "cat; git·tag;"),
        ("cd x && cat <<E | git commit -F - && git push\nhi\nE\nls", "cd·x && cat | git·commit·-F·- && git·push; ls;"),
    ] {
        assert_eq!(outline(line), expected, "{line}");
    }
}

#[test]
fn quoted_text_documents_and_comments_run_nothing() {
    assert_eq!(outline("echo 'a; git tag' \"b && \\$(c)\" # it's; git tag"), "echo·a; git tag·b && $(c);");
    assert_eq!(outline("git 'ta'\"g\" v\\ 1 $'a\\nb' 潮{𱡀"), "git·tag·v 1·a\nb·潮{𱡀;");
    let script = parse("cat <<'EOF' > notes\ngit tag v1\nEOF");
    assert_eq!((script.commands.len(), script.commands[0].input.as_deref()), (1, Some("git tag v1\n")));
}

#[test]
fn a_message_written_through_cat_is_the_word() {
    let script = parse("git commit -m \"$(cat <<'EOF'\nDon't \"round\"\n\nWhy.\nEOF\n)\"");
    assert_eq!(script.commands[1].words, ["git", "commit", "-m", "Don't \"round\"\n\nWhy."]);
}

#[test]
fn launchers_are_taken_off() {
    for (line, launchers) in [
        ("X=1 git --no-pager -c a=b tag v1 > log", ""),
        ("sudo -u pat env -u A B=1 timeout -s KILL 5 /usr/bin/git tag v1", "sudo env timeout"),
        ("nice -n 5 bash -euo pipefail -lc 'time git tag v1'", "nice bash time"),
        ("eval \"git tag\" v1", "eval"),
    ] {
        let [command] = &parse(line).commands[..] else { panic!("{line}") };
        assert_eq!((command.program(), command.arguments().join(" ")), ("git", "tag v1".to_owned()), "{line}");
        assert_eq!(command.launchers.join(" "), launchers);
    }
    assert_eq!(outline("command -v git; env; bash run.sh -c x"), "command·-v·git; env; bash·run.sh·-c·x;");
    assert_eq!(parse("cd a && CI=1 go test ./... 2>&1 | tail").commands[1].written, "CI=1 go test ./...");
}

#[test]
fn what_find_runs_is_a_command() {
    for (line, expected) in [
        ("find . -name '*.o' -exec rm -f {} + && ls", "rm·-f·{}; find·.·-name·*.o·-exec·rm·-f·{}·+ && ls;"),
        ("find -ok sudo a \\; -execdir sh -c 'b; c' ';'", "a; b; c; find·-ok·sudo·a·;·-execdir·sh·-c·b; c·;;"),
        ("find . -name rm -exec", "find·.·-name·rm·-exec;"),
        ("echo -exec rm", "echo·-exec·rm;"),
    ] {
        assert_eq!(outline(line), expected, "{line}");
    }
}

#[test]
fn the_folder_follows_cd_for_as_long_as_the_shell_would() {
    for (line, folder) in [
        ("ls", Some("/w/ferry")),
        ("cd web\ncd ../api && ls", Some("/w/ferry/api")),
        ("cd web; git -C /w -C harbour status", Some("/w/harbour")),
        ("cd web && sh -c 'cd src; env --chdir=a ls'", Some("/w/ferry/web/src/a")),
        ("(cd web); x=$(cd api); cd docs | cat; sh -c 'cd db'; git -C ci log; ls", Some("/w/ferry")),
        ("pushd web; popd; ls", Some("/w/ferry")),
        ("cd ~/notes; ls", Some("/home/pat/notes")),
        ("cd $DIR; cd web; ls", None),
        ("cd -; cd /srv; ls", Some("/srv")),
        ("git --git-dir=/x/.git tag", None),
    ] {
        let found = parse(line).commands.last().unwrap().folder_from("/w/ferry".as_ref(), Some("/home/pat".as_ref()));
        assert_eq!(found.as_deref(), folder.map(Path::new), "{line}");
    }
}

#[test]
fn a_line_that_is_cut_short_gives_what_came_before() {
    for line in ["make && echo 'a; git tag", "make && echo \"a; git tag", "make && cat <<E\na; git tag", "make; a $(b"]
    {
        let script = parse(line);
        assert_eq!(script.commands[0].words, ["make"], "{line}");
        assert!(script.commands.iter().all(|command| command.program() != "git"), "{line}");
    }
    assert_eq!(parse("git tag 'v1").fault, Some(Fault::Syntax));
}

#[test]
fn a_line_past_the_limits_is_refused() {
    let nested = format!("{}a{}", "b $(".repeat(5000), ")".repeat(5000));
    let reread = format!("cat <<E\n{}\nE", "$x ".repeat(20_000));
    for line in ["a".repeat(MAX_BYTES + 1), nested, reread, "eval ".repeat(100) + "a", "env ".repeat(100) + "a"] {
        assert_eq!(parse(&line).fault, Some(Fault::TooLarge), "{}", &line[..20]);
    }
    assert_eq!(parse(&("a && ".repeat(5000) + "b")).commands.len(), 5001);
}

proptest! {
    #![proptest_config(seeded::cases(300))]

    #[test]
    fn quoted_commands_come_back_word_for_word(
        commands in prop::collection::vec(
            (
                prop::collection::vec("[a-c ;&|#$()<>'\"\\\\\n`é潮-]{0,6}", 0..4),
                prop::sample::select(vec!["", " > log", " 2>&1"]),
                prop::sample::select(vec!["; ", " && ", " || ", " | ", "\n", " # don't\n"]),
            ),
            1..6,
        ),
        is_wrapped: bool,
    ) {
        let (mut line, mut expected) = (String::new(), Vec::new());
        for (arguments, redirection, operator) in commands {
            let words = [vec!["tool".to_owned()], arguments].concat();
            line.extend([&shell_words::join(&words), redirection, operator]);
            expected.push(words);
        }
        line += "end";
        expected.push(vec!["end".to_owned()]);
        let script = parse(&if is_wrapped { shell_words::join(["bash", "-c", &line]) } else { line });
        prop_assert_eq!(script.fault, None);
        prop_assert_eq!(script.commands.into_iter().map(|command| command.words).collect::<Vec<_>>(), expected);
    }

    #[test]
    fn any_text_gives_commands_that_have_a_program(line in "(cd |sh -c |<<E|\nE\n|\\$\\(|[a ;&|#$(){}<>'\"\\\\\n`=潮𱡀]){0,40}") {
        prop_assert!(parse(&line).commands.iter().all(|command| !command.words.is_empty()));
    }
}
