//! The kinds of learning.

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Category {
    SpecGap,
    InstructionGap,
    ToolingGap,
    DocsGap,
    GateFalsePositive,
    GateFalseNegative,
    ContextMiss,
    /// What a file edited by hand has in place of one. It is shown, and never saved.
    Unknown(String),
}

/// In the schema's order, which the picker's numbers follow.
pub static CATEGORIES: [Category; 7] = [
    Category::SpecGap,
    Category::InstructionGap,
    Category::ToolingGap,
    Category::DocsGap,
    Category::GateFalsePositive,
    Category::GateFalseNegative,
    Category::ContextMiss,
];

impl Category {
    /// As `learnings.json` spells it.
    pub fn name(&self) -> &str {
        match self {
            Self::SpecGap => "spec-gap",
            Self::InstructionGap => "instruction-gap",
            Self::ToolingGap => "tooling-gap",
            Self::DocsGap => "docs-gap",
            Self::GateFalsePositive => "gate-false-positive",
            Self::GateFalseNegative => "gate-false-negative",
            Self::ContextMiss => "context-miss",
            Self::Unknown(name) => name,
        }
    }

    pub fn meaning(&self) -> &'static str {
        match self {
            Self::SpecGap => "the method's spec is silent",
            Self::InstructionGap => "the plan's instructions misled",
            Self::ToolingGap => "a script or template fell short",
            Self::DocsGap => "docs were stale, wrong or missing",
            Self::GateFalsePositive => "a gate failed on correct work",
            Self::GateFalseNegative => "a defect got past validation",
            Self::ContextMiss => "context was not where promised",
            Self::Unknown(_) => "not one of the seven",
        }
    }
}

/// Where the category of this name is in [`CATEGORIES`].
pub fn category_index(name: &str) -> Option<usize> {
    CATEGORIES.iter().position(|category| category.name() == name)
}

impl From<&str> for Category {
    fn from(name: &str) -> Self {
        category_index(name).map_or_else(|| Self::Unknown(name.to_owned()), |at| CATEGORIES[at].clone())
    }
}
