//! The settings of `config.toml`.

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::Path;

use serde::Deserialize;
use toml::de::{DeTable, DeValue, ValueDeserializer};
use toml::{Spanned, Value};

use crate::agents::{self, Agent, Commands};
use crate::files::{encoding, whole};
use crate::model::source::Source;
use crate::report::Level;
use crate::text;
use crate::text::problem::{Problem, Result};

pub const HINT: &str = "Mend or remove that line; every setting is optional.";

#[derive(Clone, Debug, PartialEq)]
pub struct Config {
    pub level: Level,
    pub sources: Vec<Source>,
    /// Only the app reads these, so a mistake in them stops nothing else.
    pub keys: Result<Vec<Rebinding>>,
    /// By the agent's name, where the user has changed any.
    commands: BTreeMap<&'static str, Commands>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Rebinding {
    pub action: String,
    pub keys: Vec<String>,
    /// `file:line`, for naming a mistake.
    pub at: String,
}

impl Default for Config {
    fn default() -> Self {
        Self {
            level: Level::L2,
            sources: [Source::Audit, Source::Plan]
                .into_iter()
                .chain(agents::ALL.iter().map(|agent| agent.source()))
                .collect(),
            keys: Ok(Vec::new()),
            commands: BTreeMap::new(),
        }
    }
}

impl Config {
    pub fn commands(&self, agent: &dyn Agent) -> Commands {
        self.commands.get(agent.name()).cloned().unwrap_or_else(|| agent.commands())
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct WrittenCommands {
    start: Option<Spanned<Value>>,
    resume: Option<Spanned<Value>>,
    ask: Option<Spanned<Value>>,
}

pub fn load(path: &Path) -> Result<Config> {
    let bytes = whole::read_if_present(path).map_err(|error| {
        Problem::new(format!("{} cannot be read: {error}", path.display()), "Mend or remove it; it is optional.")
    })?;
    bytes.map_or_else(|| Ok(Config::default()), |bytes| File { path, source: &encoding::decode(&bytes) }.config())
}

/// The config's text, for naming a mistake by its line.
struct File<'a> {
    path: &'a Path,
    source: &'a str,
}

impl File<'_> {
    fn place(&self, span: Range<usize>) -> String {
        format!("{}:{}", self.path.display(), text::lines::line_at(self.source, span.start))
    }

    fn mistake(&self, span: Range<usize>, what: &str) -> Problem {
        Problem::new(format!("{}: {what}", self.place(span)), HINT)
    }

    fn refusal(&self, error: &toml::de::Error) -> Problem {
        self.mistake(error.span().unwrap_or_default(), error.message().trim())
    }

    fn read<'de, T: Deserialize<'de>>(&self, value: Spanned<DeValue<'de>>) -> Result<T> {
        T::deserialize(ValueDeserializer::from(value)).map_err(|error| self.refusal(&error))
    }

    fn config(&self) -> Result<Config> {
        let mut config = Config::default();
        for (name, value) in DeTable::parse(self.source).map_err(|error| self.refusal(&error))?.into_inner() {
            match (&**name.get_ref(), agents::named(name.get_ref())) {
                ("level", _) => config.level = self.level(&self.read(value)?)?,
                ("sources", _) => config.sources = self.sources(&self.read::<Vec<_>>(value)?)?,
                ("keys", _) => config.keys = self.read(value).and_then(|table| self.keys(table)),
                (_, Some(agent)) => _ = config.commands.insert(agent.name(), self.commands(agent, self.read(value)?)?),
                (unknown, None) => {
                    let known = "the settings are level, sources, [keys] and a table for each agent";
                    return Err(self.mistake(name.span(), &format!("unknown field `{unknown}`; {known}")));
                }
            }
        }
        Ok(config)
    }

    fn level(&self, level: &Spanned<Value>) -> Result<Level> {
        let spelling = level.get_ref().as_str().map(str::to_owned);
        let spelling = spelling.or(level.get_ref().as_integer().map(|number| number.to_string()));
        spelling.unwrap_or_default().parse().map_err(|why| self.mistake(level.span(), why))
    }

    fn sources(&self, names: &[Spanned<String>]) -> Result<Vec<Source>> {
        let known = Config::default().sources;
        let choices = format!("a source is one of {}", text::join(known.iter().map(|source| source.name()), ", "));
        let named = |name: &Spanned<String>| {
            let source = known.iter().copied().find(|source| source.name() == name.get_ref());
            source.ok_or_else(|| self.mistake(name.span(), &choices))
        };
        names.iter().map(named).collect()
    }

    fn keys(&self, table: BTreeMap<String, Spanned<Value>>) -> Result<Vec<Rebinding>> {
        let rebinding = |(action, keys): (String, Spanned<Value>)| {
            let names = words(keys.get_ref(), |key| Some(vec![key.to_owned()]));
            let names = names.ok_or_else(|| self.mistake(keys.span(), "give a key, or a list of keys, in quotes"))?;
            Ok(Rebinding { action, keys: names, at: self.place(keys.span()) })
        };
        table.into_iter().map(rebinding).collect()
    }

    fn commands(&self, agent: &dyn Agent, written: WrittenCommands) -> Result<Commands> {
        let command = |written: Option<Spanned<Value>>, default: Vec<String>| {
            let Some(command) = written else { return Ok(default) };
            match words(command.get_ref(), |line| shell_words::split(line).ok()).filter(|words| !words.is_empty()) {
                None => {
                    Err(self.mistake(command.span(), "a command is a line with its quotes closed, or a list of words"))
                }
                Some(words) if words.iter().any(|word| has_unknown_placeholder(word)) => {
                    Err(self.mistake(command.span(), "the placeholders are {prompt}, {report} and {session}"))
                }
                Some(words) => Ok(words),
            }
        };
        let Commands { start, resume, ask } = agent.commands();
        Ok(Commands {
            start: command(written.start, start)?,
            resume: command(written.resume, resume)?,
            ask: command(written.ask, ask)?,
        })
    }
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
