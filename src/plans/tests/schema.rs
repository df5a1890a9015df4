//! Our validation against a real validator, on the schema that we ship.

use std::sync::LazyLock;

use boon::{Compiler, SchemaIndex, Schemas};
use proptest::prelude::*;
use proptest::sample::select;
use serde_json::{Value, json};

use crate::plans::entry::{CATEGORIES, Draft};
use crate::plans::schema::{SCHEMA_URL, breaches};
use crate::plans::validate::validate;

fn boon_accepts(record: &Value) -> bool {
    static SCHEMA: LazyLock<(Schemas, SchemaIndex)> = LazyLock::new(|| {
        let (mut schemas, mut compiler) = (Schemas::new(), Compiler::new());
        compiler
            .add_resource(
                SCHEMA_URL,
                serde_json::from_str(include_str!("../../../schema/learnings-record.v1.json")).unwrap(),
            )
            .unwrap();
        let index = compiler.compile(SCHEMA_URL, &mut schemas).unwrap();
        (schemas, index)
    });
    SCHEMA.0.validate(record, SCHEMA.1).is_ok()
}

fn valid_record() -> Value {
    json!({
        "schema": SCHEMA_URL, "plan": "PLAN_001_two_words", "generation": "v6", "contract_id": "a".repeat(64),
        "derived": [{ "seq": 2, "event_type": "refusal", "reason": "no" }],
        "curated": [{ "id": "LRN-001", "category": "docs-gap", "anchor": { "seq": 2, "section": "Goal" }, "finding": "f", "proposal": "p" }],
    })
}

fn section() -> impl Strategy<Value = String> {
    prop_oneof!["[a-c/\\\\ ]{0,4}", "[界é]{62,66}"]
}

/// A place in the record, and what to put there; `None` removes it.
fn mutation() -> impl Strategy<Value = (&'static str, Option<Value>)> {
    let places = vec![
        "/schema",
        "/plan",
        "/generation",
        "/contract_id",
        "/derived",
        "/curated",
        "/extra",
        "/derived/0/seq",
        "/derived/0/event_type",
        "/derived/0/reason",
        "/derived/0/extra",
        "/curated/0/id",
        "/curated/0/category",
        "/curated/0/anchor",
        "/curated/0/anchor/seq",
        "/curated/0/anchor/section",
        "/curated/0/anchor/extra",
        "/curated/0/finding",
        "/curated/0/proposal",
        "/curated/0/extra",
    ];
    let oddities =
        json!([null, true, 0, 1, -1, 2.5, "", " ", "v7", "v8", "gate_run", "spec-gap", [], [1], {}, { "seq": 1 }]);
    let text = |strings: BoxedStrategy<String>| strings.prop_map(|words| Some(Value::from(words)));
    prop_oneof![
        3 => (select(places), proptest::option::weighted(0.8, select(oddities.as_array().unwrap().clone()))),
        1 => (Just("/plan"), text("PLAN_([0-9]{2,4}_)?([a1]{1,2}_){0,5}[a1B]{0,2}".boxed())),
        1 => (Just("/contract_id"), text("[0-9a-f]{63}[aG]{0,2}".boxed())),
        1 => (Just("/curated/0/id"), text("LRN-[09٣+]{2,4}".boxed())),
        1 => (Just("/curated/0/anchor/section"), text(section().boxed())),
    ]
}

proptest! {
    #![proptest_config(crate::seeded::cases(3000))]

    #[test]
    fn a_record_is_judged_as_boon_judges_it(mutations in proptest::collection::vec(mutation(), 0..3)) {
        let mut record = valid_record();
        for (place, value) in mutations {
            let (parent, key) = place.rsplit_once('/').unwrap();
            if let Some(object) = record.pointer_mut(parent).and_then(Value::as_object_mut) {
                match value {
                    Some(value) => object.insert(key.to_owned(), value),
                    None => object.remove(key),
                };
            }
        }
        prop_assert_eq!(breaches(&record).is_empty(), boon_accepts(&record), "{}", record);
    }

    #[test]
    fn a_draft_is_accepted_exactly_when_its_entry_is_valid(category in 0..8usize, seq in "(|0|7)", section in section(), finding in "[ a]{0,2}") {
        let category = CATEGORIES.get(category).map_or("other", |category| category.name()).to_owned();
        let draft = Draft { category, seq, section, finding, proposal: "p".to_owned(), base: None };
        let members = [("seq", draft.seq.parse::<u64>().ok().map(Value::from)), ("section", Some(draft.section.trim()).filter(|name| !name.is_empty()).map(Value::from))];
        let anchor: Value = members.into_iter().filter_map(|(key, value)| Some((key, value?))).collect();
        let mut record = valid_record();
        record["curated"][0] = json!({ "id": "LRN-001", "category": draft.category, "anchor": (anchor != json!({})).then_some(anchor), "finding": draft.finding.trim(), "proposal": "p" });
        prop_assert_eq!(validate(&draft, None, &[]).is_ok(), boon_accepts(&record), "{}", record);
    }
}
