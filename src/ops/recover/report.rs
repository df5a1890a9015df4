//! Building the report.

use crate::ops::context::Context;
use crate::ops::library::{self, Loaded};
use crate::ops::output::Reply;
use crate::report::{Report, Request};
use crate::text;
use crate::text::problem::Result;

/// `max_tokens` is a hard cap.
pub fn report(
    context: &Context,
    loaded: &Loaded,
    request: &Request,
    max_tokens: Option<usize>,
) -> Result<Reply<Report>> {
    let report = library::report(context, loaded, request)?;
    let report = match max_tokens {
        Some(cap) => report.capped(cap, text::tokens)?,
        None => report,
    };
    Ok(Reply::new(context, report))
}
