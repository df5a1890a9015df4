//! A fitted table: on each line a name, a tab and a weight.

use std::collections::HashMap;

pub fn read(table: &str) -> HashMap<String, f32> {
    let rows = table.lines().filter_map(|row| row.split_once('\t'));
    rows.filter_map(|(name, weight)| Some((name.to_owned(), weight.parse().ok()?))).collect()
}
