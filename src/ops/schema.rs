//! Generates `schema/output.v1.json` from the types of the results.

use schemars::generate::SchemaSettings;
use serde_json::{Map, json};

use super::change::Done;
use super::output::Definitions;
use super::{blame, conversations, delivery, plans, recover, rules};
use crate::generated::assert_is_current;

#[test]
fn the_schema_matches_the_types() {
    let generator = SchemaSettings::draft2020_12().for_serialize().into_generator();
    let mut definitions = Definitions { generator, of_commands: Vec::new() };
    for add in [recover::define, rules::define, conversations::define, blame::define, plans::define, delivery::define] {
        add(&mut definitions);
    }
    definitions.add::<Done>("change", "Every command that changes something, and resume --dry-run");
    let mut all = Map::new();
    for (name, commands, mut schema) in definitions.of_commands {
        schema.insert("description".to_owned(), commands.into());
        all.insert(name.to_owned(), schema.into());
    }
    for (name, part) in definitions.generator.take_definitions(true) {
        assert!(all.insert(name.clone(), part).is_none(), "two definitions are called {name}");
    }
    let schema = json!({
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "description": "What dwp-tui prints with --json. The first definitions name their commands. Later releases \
                        may add keys, and never remove one.",
        "$defs": all,
    });
    assert_is_current("schema/output.v1.json", &format!("{schema:#}\n"));
}
