use proptest::prelude::*;

use super::change::FileChange;
use super::document::{Damage, Document, Items};
use super::edit::{FileEdit, Line, LineEdit};
use crate::files::homes::Homes;
use crate::files::workspace::Workspace;
use crate::model::id::RuleId;

const ID: &str = "<!-- id:0123456789ab -->";

fn block(inside: &str) -> String {
    format!("<!-- dwp-tui:begin -->\n## Standing corrections\n\n{inside}<!-- dwp-tui:end -->\n")
}

fn words(items: &Items) -> Vec<&str> {
    items.all.iter().map(|item| item.words.as_str()).collect()
}

fn adding(words: &str) -> FileEdit {
    let id = RuleId::of(words);
    let lines = vec![LineEdit { id, old: None, new: Some(Line::new(id, words)) }];
    FileEdit { file: "rules.md".into(), lines, room: usize::MAX, is_linked: false }
}

fn removing_first(source: &str) -> FileEdit {
    let document = Document::read(source);
    let id = document.rules.all[0].id;
    FileEdit { lines: vec![LineEdit { id, old: Line::of(&document, id), new: None }], ..adding("") }
}

#[test]
fn a_rule_is_one_rule_however_it_is_wrapped() {
    for item in [
        format!("- Never, ever, deploy {ID}\n"),
        format!("- Never, ever,\ndeploy {ID}\n"),
        format!("* Never,\n  ever, deploy\n  {ID}\n"),
        format!("- Never, ever, deploy\n{ID}\n"),
        format!("1. Never, ever, deploy {}\n", ID.replace("<!-- ", "<!--\n   ")),
        format!("- Never, ever,\n\n  deploy {ID}\n\n"),
        format!("Never, ever,\ndeploy {ID}\n"),
    ] {
        for newline in ["\n", "\r\n"] {
            let source = format!("Ours\n\n{}", block(&item)).replace('\n', newline);
            let rules = Document::read(&source).rules;
            assert_eq!(words(&rules), ["Never, ever, deploy"], "{source}");
            assert_eq!(rules.all[0].id.to_string(), "0123456789ab");
            assert_eq!(removing_first(&source).apply(Some(&source)).unwrap().unwrap(), format!("Ours{newline}"));
        }
    }
}

#[test]
fn what_is_commented_out_or_quoted_as_code_is_no_rule() {
    for source in [
        block(&format!("<!-- - Deploy {ID} -->\n")),
        block("<!--\n- Deploy\n-->\n"),
        block(&format!("- <!-- Deploy {ID} -->\n")),
        format!("````\n```\n{}````\n", block("- Deploy\n")),
        format!("Text\n\n    {}", block("- Deploy\n").replace('\n', "\n    ")),
        format!("- A line ends in `{ID}`\n"),
    ] {
        let document = Document::read(&source);
        assert!(document.rules.all.is_empty() && document.damage.is_none(), "{source}");
    }
}

#[test]
fn a_rule_indented_under_another_goes_alone() {
    let source = block(&format!("- First\n  - Second {ID}\n"));
    assert_eq!(words(&Document::read(&source).rules), ["First", "Second"]);
    assert!(removing_first(&source).apply(Some(&source)).unwrap().unwrap().contains("- Second"));
}

#[test]
fn a_damaged_block_takes_no_rule_and_a_conflict_gives_none() {
    let whole = block(&format!("- Deploy {ID}\n"));
    let conflict = block(&format!("<<<<<<< ours\n- Deploy {ID}\n=======\n- Wait {ID}\n>>>>>>> theirs\n"));
    for (source, damage, rules) in [
        (whole.replace("<!-- dwp-tui:end -->\n", ""), (Damage::NoEndMarker, 1), 1),
        (whole.replace("<!-- dwp-tui:begin -->\n", ""), (Damage::StrayMarker, 4), 1),
        (whole.repeat(2), (Damage::StrayMarker, 6), 2),
        (conflict, (Damage::Conflict, 4), 0),
        ("Text\n\n```sh\nmake\n".to_owned(), (Damage::Unclosed, 3), 0),
        ("<!-- later\n".to_owned(), (Damage::Unclosed, 1), 0),
    ] {
        let document = Document::read(&source);
        assert_eq!((document.damage, document.rules.all.len()), (Some(damage), rules), "{source}");
        assert!(adding("Use pnpm").apply(Some(&source)).unwrap_err().cause.contains(damage.0.describe()));
    }
}

#[test]
fn words_that_would_read_back_changed_are_refused() {
    assert!(adding("Write <\\!-- as it is").apply(Some("")).unwrap_err().cause.contains("would not read as it should"));
}

#[test]
fn a_file_that_ends_in_half_a_line_end_is_restored() {
    assert!(adding("Use pnpm").apply(Some("Ours\r")).is_ok());
    crate::invariants::instruction_block("Ours\r", "Use pnpm");
}

#[test]
fn a_conflict_is_refused_after_any_line_end() {
    for line_end in ["\n", "\r\n", "\r"] {
        let source = format!("# Ours{line_end}<<<<<<< HEAD{line_end}");
        assert!(adding("Use pnpm").apply(Some(&source)).unwrap_err().cause.contains("merge-conflict"), "{source:?}");
    }
}

#[test]
fn a_rule_after_a_conflict_still_counts_whatever_the_line_ends() {
    for line_end in ["\n", "\r\n", "\r"] {
        let lines = ["<<<<<<< HEAD", "a", "=======", "b", ">>>>>>> main", "", "- Use pnpm <!-- id:0123456789ab -->"];
        assert_eq!(Document::read(&lines.join(line_end)).rules.all.len(), 1, "{line_end:?}");
    }
}

#[test]
fn only_a_real_import_counts() {
    for (source, imports) in [
        ("@a.md", true),
        ("See @a.md, then go.", true),
        ("- **@a.md**\n", true),
        ("# Read @a.md.\n", true),
        ("@a.md#part\n", true),
        ("(@a.md) \\@a.md me@a.md `@a.md` [rules](a.md) [@a.md](a.md)", false),
        ("~~~\n@a.md\n~~~\n\n    @a.md\n\n<!-- @a.md -->\n", false),
        ("---\nsee: @a.md\n---\n", false),
    ] {
        assert_eq!(Document::read(source).outline.imports, ["a.md"][..usize::from(imports)], "{source}");
    }
}

#[test]
fn hand_written_items_keep_their_meaning() {
    let source = "---\npaths:\n  - src\n---\n- Use `a_b`,\nnot \\*c\n- Testing:\n  - Run them all\n- Never:\n  - push to main\n\
                  - [Contents](#contents)\n- @docs/style.md\n\n> - Quoted\n\n```\n- Code\n```\n\n## Do not\n\n1. Edit the lock file\n";
    assert_eq!(
        words(Document::read(&format!("{source}\n{}", block("- Ours\n"))).hand_written()),
        ["Use `a_b`, not *c", "Run them all", "Never: push to main", "Do not: Edit the lock file"]
    );
}

#[test]
fn a_generated_file_is_known_by_its_opening() {
    for (source, is_generated) in [
        ("<!-- Generated by a tool -->\n\n# Rules\n", true),
        ("# Rules\n\n> This file is built from docs/. Do not edit it.\n", true),
        ("<!--\nDO NOT EDIT\n-->\n", true),
        ("# Rules\n\n- Do not edit generated files\n", false),
        ("# Rules\n\nThis file guides agents. Do not edit the generated client.\n", false),
        ("# Rules\n\nThe client in api/ is generated from the schema.\n", false),
    ] {
        assert_eq!(Document::read(source).is_generated(), is_generated, "{source}");
    }
}

#[test]
fn a_new_block_is_laid_out_as_formatters_want_it() {
    let first = adding("Use pnpm").apply(Some("# Ours\n")).unwrap();
    let second = adding("Keep __init__.py empty").apply(first.as_deref()).unwrap().unwrap();
    let [pnpm, init] = ["Use pnpm", "Keep __init__.py empty"].map(|words| Line::new(RuleId::of(words), words).markdown);
    assert_eq!(
        second,
        format!(
            "# Ours\n\n<!-- dwp-tui:begin -->\n\n## Standing corrections\n\n<!-- prettier-ignore -->\n\n\
             {pnpm}\n{init}\n\n<!-- dwp-tui:end -->\n"
        )
    );
}

#[test]
fn undo_restores_the_bytes_and_keeps_what_was_written_since() {
    let folder = tempfile::tempdir().unwrap();
    let homes = Homes { state: folder.path().join("state"), ..Homes::default() };
    let workspace = Workspace::find(folder.path(), homes, |_, _| true).unwrap();
    let file = workspace.root.join("rules.md");
    let rule = "- Test as [the guide](guide.md) says:\n  ```sh\n  make test\n  ```\n";
    let source = format!("# Mine\n\n{}\nMore of mine.\n", block(rule));
    let retire = || {
        std::fs::write(&file, &source).unwrap();
        FileChange::Lines(FileEdit { file: file.clone(), ..removing_first(&source) }).apply(&workspace).unwrap()
    };
    let read = || std::fs::read_to_string(&file).unwrap();

    let undo = retire();
    assert_eq!(read(), "# Mine\n\nMore of mine.\n");
    undo.apply(&workspace).unwrap();
    assert_eq!(read(), source);

    let undo = retire();
    std::fs::write(&file, read() + "Theirs.\n").unwrap();
    undo.apply(&workspace).unwrap();
    assert!(read().contains("Theirs.") && read().contains(rule), "{}", read());
}

fn pieces(all: &'static [&'static str]) -> impl Strategy<Value = String> {
    prop::collection::vec(prop::sample::select(all), 0..24).prop_map(|pieces| pieces.concat())
}

proptest! {
    #![proptest_config(crate::seeded::cases(1500))]

    #[test]
    fn promoting_and_retiring_leave_no_trace(
        source in pieces(&["\n", "\n", "\n\n", "\r\n", "- ", "  ", "# ", "> ", "1. ", "```", "---", "<div>", "\\", "é", "a rather long stretch of words", "<!-- dwp-tui:begin -->\n", "<!-- dwp-tui:end -->\n"]),
        words in pieces(&["a", "é", " ", "`", "\\", "*", "_", "<", "<!--", "-->", "[", "](", ")", "#", "-", "1.", "@", "&amp;", "|", "!"]),
    ) {
        crate::invariants::instruction_block(&source, &words);
    }
}
