//! Reading an agent's settings.

use std::path::Path;

use jsonc_parser::ParseOptions;
use jsonc_parser::cst::CstRootNode;
use serde::de::IgnoredAny;
use serde_json::Value;

use crate::files::save;
use crate::text;
use crate::text::problem::{Problem, Result};

/// Real settings files hold a few kilobytes, and a tree that keeps the layout takes a hundred times its file's size.
const MOST_BYTES: u64 = 2 * 1024 * 1024;

/// JSON with comments. Anything looser would be a file that the agent itself refuses.
const SYNTAX: ParseOptions = ParseOptions {
    allow_comments: true,
    allow_loose_object_property_names: false,
    allow_trailing_commas: false,
    allow_missing_commas: false,
    allow_single_quoted_strings: false,
    allow_hexadecimal_numbers: false,
    allow_unary_plus_numbers: false,
    allow_bare_decimal_point_numbers: false,
    allow_non_finite_numbers: false,
    allow_extended_string_escapes: false,
};

pub fn check_size(file: &Path) -> Result<()> {
    if file.metadata().is_ok_and(|metadata| metadata.len() > MOST_BYTES) {
        return Err(Problem::new(
            format!("{} is over the limit of 2 MiB for a settings file", file.display()),
            "It was left untouched. Make it smaller, then try again.",
        ));
    }
    Ok(())
}

/// A blank file holds no settings, and nothing to lose.
pub fn or_empty_object(source: &str) -> &str {
    if source.trim().is_empty() { "{}\n" } else { source }
}

/// The JSON in `source`, with its comments and layout.
pub fn tree(file: &Path, source: &str) -> Result<CstRootNode> {
    CstRootNode::parse(source, &SYNTAX).map_err(|error| {
        save::unreadable(file, error.line_display() as u64, &format!("it is not valid JSON ({})", error.kind()))
    })
}

/// For an agent that reads nothing but plain JSON.
pub fn check_no_comments(file: &Path, source: &str) -> Result<()> {
    let refusal = |line: usize| save::unreadable(file, line as u64, "it has a comment, so the agent cannot read it");
    serde_json::from_str::<IgnoredAny>(or_empty_object(source)).map(drop).map_err(|error| refusal(error.line()))
}

/// TOML or JSON, by the file's extension.
pub fn parse(file: &Path, source: &str) -> Result<Value> {
    if file.extension().is_some_and(|extension| extension == "toml") {
        return toml::from_str(source).map_err(|error| {
            let line = text::lines::line_at(source, error.span().map_or(0, |span| span.start));
            save::unreadable(file, line, &format!("it is not valid TOML ({})", error.message()))
        });
    }
    let value = tree(file, or_empty_object(source))?.to_serde_value();
    value.filter(Value::is_object).ok_or_else(|| save::unreadable(file, 1, "it must hold a JSON object, such as {}"))
}
