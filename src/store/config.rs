//! Reading `config.toml`.

use std::collections::BTreeMap;
use std::path::Path;

use serde::Deserialize;
use toml::{Spanned, Value};

use super::{encoding, save};
use crate::domain::config::{Config, HINT, Rebinding};
use crate::domain::problem::{Problem, Result};

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Written {
    level: Option<Spanned<Value>>,
    sources: Option<Vec<Spanned<String>>>,
    keys: BTreeMap<String, Spanned<Value>>,
    claude: Commands,
    codex: Commands,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Commands {
    start: Option<Spanned<Value>>,
    resume: Option<Spanned<Value>>,
}

pub fn load(path: &Path) -> Result<Config> {
    let bytes = save::read_if_present(path).map_err(|error| {
        Problem::new(format!("{} cannot be read: {error}", path.display()), "Mend or remove it; it is optional.")
    })?;
    bytes.map_or_else(|| Ok(Config::default()), |bytes| parse(&encoding::decode(&bytes), path))
}

fn parse(source: &str, path: &Path) -> Result<Config> {
    let at = |offset: usize| format!("{}:{}", path.display(), encoding::line_at(source, offset));
    let mistake = |offset: usize, what: &str| Problem::new(format!("{}: {what}", at(offset)), HINT);
    let written: Written = toml::from_str(source)
        .map_err(|error| mistake(error.span().map_or(0, |span| span.start), error.message().trim()))?;
    let mut config = Config::default();
    if let Some(level) = written.level {
        let spelling = level
            .get_ref()
            .as_str()
            .map(str::to_owned)
            .or(level.get_ref().as_integer().map(|number| number.to_string()));
        config.level = spelling.unwrap_or_default().parse().map_err(|why| mistake(level.span().start, why))?;
    }
    if let Some(names) = written.sources {
        let named =
            |name: &Spanned<String>| config.sources.iter().copied().find(|source| source.name() == name.get_ref());
        config.sources = names
            .iter()
            .map(|name| {
                named(name).ok_or_else(|| mistake(name.span().start, "a source is audit, plan, claude or codex"))
            })
            .collect::<Result<_>>()?;
    }
    for (action, keys) in written.keys {
        let names = words(keys.get_ref(), |key| Some(vec![key.to_owned()]))
            .ok_or_else(|| mistake(keys.span().start, "give a key, or a list of keys, in quotes"))?;
        config.keys.push(Rebinding { action, keys: names, at: at(keys.span().start) });
    }
    for (own, commands) in [(&mut config.claude, written.claude), (&mut config.codex, written.codex)] {
        for (own, command) in [(&mut own.start, commands.start), (&mut own.resume, commands.resume)] {
            let Some(command) = command else { continue };
            let split =
                words(command.get_ref(), |line| shell_words::split(line).ok()).filter(|words| !words.is_empty());
            *own = split.ok_or_else(|| {
                mistake(command.span().start, "a command is a line with its quotes closed, or a list of words")
            })?;
            if own.iter().any(|word| has_unknown_placeholder(word)) {
                return Err(mistake(command.span().start, "the placeholders are {prompt}, {report} and {session}"));
            }
        }
    }
    Ok(config)
}

/// `${name}` is left to a shell that the command itself may start.
fn has_unknown_placeholder(word: &str) -> bool {
    let mut names = word
        .match_indices('{')
        .filter(|(at, _)| !word[..*at].ends_with('$'))
        .filter_map(|(at, _)| Some(word[at + 1..].split_once('}')?.0));
    names.any(|name| {
        !name.is_empty() && name.chars().all(char::is_alphabetic) && !["prompt", "report", "session"].contains(&name)
    })
}

/// A list of strings, or one string as `split` divides it.
fn words(value: &Value, split: impl Fn(&str) -> Option<Vec<String>>) -> Option<Vec<String>> {
    match value {
        Value::String(one) => split(one),
        Value::Array(several) => several.iter().map(|word| word.as_str().map(str::to_owned)).collect(),
        _ => None,
    }
}
