//! Corrections, rules and suggestions.

mod ask;
pub mod corrections;
mod decide;
pub mod drafting;
mod line_dates;
pub mod listing;
mod lookup;
mod review;

pub use self::decide::{Promotion, Request, preview, promote_words, rehearse_promotion, write};
pub use self::listing::BEST;
pub use self::review::{Review, Reviewer};

#[cfg(test)]
pub(super) fn define(definitions: &mut super::output::Definitions) {
    definitions.add::<Vec<corrections::CorrectionOutput>>("corrections", "corrections");
    definitions.add::<corrections::InContext>("context", "corrections show");
    definitions.add::<Vec<listing::RuleOutput>>("rules", "rules");
    definitions.add::<Vec<listing::SuggestionOutput>>("suggestions", "suggest");
    definitions.add::<drafting::Drafting>("drafting", "suggest --agent A --dry-run");
}
