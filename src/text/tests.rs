use jiff::tz::{TimeZone, offset};

use super::mask::mask;
use super::{markdown, outline};
use crate::files::time::{self, Unreadable};
use crate::text;

const SECRET: &str = "Vx93kd7Qa1Lm55zz";

#[test]
fn secrets_are_masked_however_they_are_written() {
    let forms = [
        "API_TOKEN=§",
        "export API_TOKEN=\"§\"",
        "API_TOKEN=`§`",
        "`API_TOKEN`=§",
        "API_TOKEN=“§”",
        "**API_TOKEN**: §",
        "API_TOKEN：§",
        "API_TOKEN=\n§",
        "the token:\n  §",
        "Authorization: Bearer\n§",
        "API_KEY_PROD=§",
        "{\"password\": \"§\"}",
        "os.environ[\"API_TOKEN\"] = \"§\"",
        "\"password\" => \"§\"",
        "token := \"§\"",
        "<password>§</password>",
        "Uid=sa;Pwd=§;",
        "PASSWORD=\"a\\\"§\"",
        "postgres://app:§@db/x",
        "postgres://app:p/§@db/x",
        "https://§§@host/r.git",
        "curl -s -u admin:§ host",
        "mysql -h db -p§",
        "--token §",
        "the password is §",
        "Authorization: Bearer §",
        "AWS_SECRET_ACCESS_KEY §",
        "Cookie: session=§",
        "密码：§",
        "ghp_§§",
        "first\\nghp_§§",
        "sk-ant-§",
        "key=\"token=§\"",
        "-----BEGIN RSA PRIVATE KEY-----\n§\n-----END RSA PRIVATE KEY-----",
        "-----BEGIN PRIVATE KEY-----\n§\n§",
    ];
    for form in forms {
        let masked = text::safe(&format!("use {} now", form.replace('§', SECRET)));
        assert!(
            !masked.contains(&SECRET[..6]) && masked.starts_with("use ") && masked.ends_with(" now"),
            "{form} gave {masked}"
        );
        assert_eq!(mask(&masked), masked);
    }
    assert_eq!(mask("数据库 password=hunter2不要提交"), "数据库 password=[masked]不要提交");
}

#[test]
fn what_becomes_a_secret_only_when_it_is_reshaped_is_masked_too() {
    assert_eq!(text::safe_line("PASSWORD=\n\nhunter2"), "PASSWORD= [masked]");
    assert_eq!(outline::prose(&format!("Set API_TOKEN\\={SECRET}")), "Set API_TOKEN=[masked]");
    assert_eq!(outline::prose(&format!("|a|\n|-|\n|ghp\\_{SECRET}{SECRET}|")), "a; [masked];");
}

#[test]
fn harmless_text_stays_readable() {
    let harmless = [
        "max_tokens=4096",
        "commit 0f3c9a7be41d22c08a5f6e1b9d4c7a3e8f2b6d10",
        "contract_id=9c1d7e5a9c1d7e5a9c1d7e5a9c1d7e5a",
        "the token: expired",
        "API_TOKEN=$TOKEN",
        "API_TOKEN=<value>",
        "password=os.environ[\"PW\"]",
        "api_key=settings.API_KEY",
        "credentials: \"same-origin\"",
        "first_pass=strict",
        "sort key=name",
        "API_TOKEN=\nPORT_V6=8080",
        "secrets:\n  oauth2_client:",
        "token = lexer.next()",
        "TOKEN_FILE=ci/token1",
        "http://localhost:3000?email=a@b.example",
        "never print -----BEGIN PRIVATE KEY----- blocks; use pnpm",
        "the task-queue-worker-configuration",
        "Vec<Token>::new()",
    ];
    for words in harmless {
        assert_eq!(mask(words), words);
    }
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
fn tokens_follow_the_kind_of_text() {
    assert_eq!(
        [&"a".repeat(84), &"界".repeat(20), &format!("{{\"{}", "a".repeat(62))].map(|words| text::tokens(words)),
        [20, 20, 20]
    );
}

#[test]
fn markdown_is_escaped_only_where_it_would_act() {
    assert_eq!(markdown::escape("__init__.py has `Vec<T>` for *.rs"), "__init__.py has `Vec<T>` for *.rs");
    assert_eq!(markdown::escape("## [a](b) <img> @file"), r"\## [a]\(b) \<img> \@file");
}

#[test]
fn one_instant_in_many_spellings() {
    let spellings = [
        "2026-03-14T01:30:00Z",
        "2026-03-14t01:30:00.000z",
        "2026-03-13T17:30:00-08:00",
        "2026-03-14 09:30:00+0800",
        "2026-03-14 01:30:00 UTC",
        "2026-03-14T09:30",
        "2026/3/14 09:30",
        "20260314T013000Z",
        "14.03.2026 09:30",
        "3/14/2026 9:30 AM",
        "14/03/2026 09:30:00",
        "March 14, 2026 09:30",
        "14 Mar 2026 09:30",
        "Sat, 14 Mar 2026 01:30:00 GMT",
        "Sat Mar 14 01:30:00 UTC 2026",
        "2026年3月14日 09:30",
        "1773451800",
        "1773451800000",
        " 1773451800.0 ",
    ];
    let zone = TimeZone::fixed(offset(8));
    for spelling in spellings {
        assert_eq!(
            time::parse(spelling, &zone).map(|time| time.to_string()).as_deref(),
            Ok("2026-03-14T01:30:00Z"),
            "{spelling}"
        );
    }
    assert_eq!(time::parse("03/04/2026 09:30", &zone), Err(Unreadable::DayOrMonthFirst));
    assert_eq!(time::parse("after lunch", &zone), Err(Unreadable::UnknownSpelling));
}
