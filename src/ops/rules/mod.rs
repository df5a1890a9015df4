//! Corrections, rules and suggestions.

mod adopt;
mod ask;
mod decide;
pub mod drafting;
pub mod guards;
mod line_dates;
pub mod listing;
mod lookup;
mod review;
mod watched;

pub use self::adopt::adopt;
pub use self::decide::{Promotion, RuleRequest, preview, promote_words, rehearse_promotion, write};
pub use self::listing::{BEST, CorrectionOutput};
pub use self::lookup::drafted_guard;
pub use self::review::{Review, Reviewer};
pub use self::watched::Watched;

#[cfg(test)]
pub(super) fn define(definitions: &mut super::output::Definitions) {
    definitions.add::<Vec<CorrectionOutput>>("corrections", "corrections");
    definitions.add::<listing::InContext>("context", "corrections show");
    definitions.add::<Vec<listing::RuleOutput>>("rules", "rules");
    definitions.add::<Vec<crate::suggest::Suggestion>>("suggestions", "suggest");
    guards::define(definitions);
    definitions.add::<drafting::Drafting>("drafting", "suggest --agent A --dry-run");
}
