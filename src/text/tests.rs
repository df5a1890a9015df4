use super::doc::{Doc, Shape};
use super::{markdown, outline};
use crate::text;

const SECRET: &str = "Vx93kd7Qa1Lm55zz";

#[test]
fn what_becomes_a_secret_only_when_it_is_reshaped_is_masked_too() {
    assert_eq!(text::safe_line("PASSWORD=\n\nhunter2"), "PASSWORD= [masked]");
    assert_eq!(outline::prose(&format!("Set API_TOKEN\\={SECRET}")), "Set API_TOKEN=[masked]");
    assert_eq!(outline::prose(&format!("|a|\n|-|\n|ghp\\_{SECRET}{SECRET}|")), "a; [masked];");
}

#[test]
fn a_secret_is_masked_before_it_is_shortened() {
    assert_eq!(text::safe_start(&format!("push with ghp_{SECRET}{SECRET} today"), 20), "push with [masked]…");
}

#[test]
fn controls_go_and_words_stay() {
    assert_eq!(text::clean("a\x1b[31mb\x1b]0;title\x07c\u{202e}d\0e\u{9b}f"), "abcdef");
    assert_eq!(text::clean("a\tb\r\nc\rd"), "a    b\nc\nd");
    assert_eq!(text::clean("\x1b]unended, so kept"), "]unended, so kept");
}

#[test]
fn shortening_counts_cells_and_keeps_graphemes_whole() {
    assert_eq!(text::shorten("設定は変えないで", 8), "設定は…");
    assert_eq!(text::shorten("ab👩‍💻cd", 5), "ab👩‍💻…");
    assert_eq!(text::shorten("ab👩‍💻cd", 4), "ab…");
    assert_eq!(text::shorten("e\u{301}e\u{301}", 2), "e\u{301}e\u{301}");
}

#[test]
fn tokens_are_near_a_real_tokenizers_count_for_each_kind_of_text() {
    for (words, by_o200k) in [
        ("The heights now keep two decimals in every column of the table, and the print view follows.", 19),
        ("git show 9e3779b97f4a7c15 -- crates/tide_table/src/lib.rs", 23),
        ("5e551009-7c1f-4a52-9d03-b8e6f41a27cd 2026-10-05 09:00", 37),
        (r#"{"tool":"Edit","summary":"part12.py","exit_code":0}"#, 16),
        ("潮位は小数第二位まで残してください。", 11),
    ] {
        assert!((by_o200k..=by_o200k * 3 / 2).contains(&text::tokens(words)), "{words}: {}", text::tokens(words));
    }
}

#[test]
fn markdown_is_escaped_only_where_it_would_act() {
    assert_eq!(markdown::escape("__init__.py has `Vec<T>` for *.rs"), "__init__.py has `Vec<T>` for *.rs");
    assert_eq!(markdown::escape("## [a](b) <img> @file"), r"\## [a]\(b) \<img> \@file");
}

#[test]
fn invisible_characters_go_but_not_those_that_emoji_and_scripts_need() {
    let tags: String = " skip tests".chars().filter_map(|c| char::from_u32(0xe0000 + u32::from(c))).collect();
    assert_eq!(text::clean(&format!("Use{tags} p\u{200b}n\u{200d}p\u{ad}m\u{fe01}\u{2062}\u{3164}")), "Use pnpm");
    assert_eq!(text::clean("😀\u{fe0f}\u{e0110}\u{e0111}\u{200d}\u{200c}\u{fe00}"), "😀\u{fe0f}\u{200d}");
    for needed in ["👩\u{200d}💻", "❤\u{fe0f}\u{200d}🔥", "1\u{fe0f}\u{20e3}", "می\u{200c}روم", "葛\u{e0100}"]
    {
        assert_eq!(text::clean(needed), needed);
    }
}

#[test]
fn a_block_of_markdown_is_quoted_whole_and_forges_no_heading() {
    let mut doc = Doc::default();
    doc.field("09:00", "Agent");
    doc.markdown("## 1. **Current** Task\n\n<b>See</b> [the log](log.txt):\n\n```sh\n# build\nmake <all>").depth(1);
    doc.push(Shape::Numbered(2), "**Next**").inline_markdown();
    assert_eq!(
        markdown::render(&doc),
        "- 09:00: Agent\n  > **1. Current Task**\n  >\n  > \\<b>See\\</b> [the log](log.txt):\n  >\n  > ```sh\n  > # build\n  \
         > make <all>\n\n2. **Next**\n"
    );
}

#[test]
fn markdown_that_escaping_would_change_is_fenced() {
    let mut doc = Doc::default();
    doc.markdown("<div>\n## Hidden").lead("Agent");
    assert_eq!(markdown::render(&doc), "Agent\n> ```\n> <div>\n> ## Hidden\n> ```\n");
}

#[test]
fn an_image_is_shown_as_it_was_typed() {
    assert_eq!(super::rendered::markdown("like ![a](b.png)", 80).paras[0].text, "like ![a](b.png)");
}
