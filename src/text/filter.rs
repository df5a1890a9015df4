//! What is typed to filter a list.

/// Words that must all appear, in any order and case.
pub struct Filter(Vec<String>);

impl Filter {
    pub fn new(typed: &str) -> Self {
        Self(typed.split_whitespace().map(str::to_lowercase).collect())
    }

    pub fn matches(&self, fields: &[&str]) -> bool {
        if self.0.is_empty() {
            return true;
        }
        let haystack = fields.join("\n").to_lowercase();
        self.0.iter().all(|word| haystack.contains(word))
    }
}
