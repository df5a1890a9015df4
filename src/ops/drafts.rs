//! Keeping what is being typed into a form.

use super::change::Done;
use super::context::Context;
use crate::files::state::{Drafts, State, StateFile};
use crate::plans::learning::Draft;
use crate::plans::store;
use crate::text::mask::mask;
use crate::text::problem::Result;

/// Sets or clears the draft of the form that was opened on `origin`.
#[derive(Clone, Debug, PartialEq)]
pub enum Request {
    Learning { plan_key: String, origin: String, draft: Option<Draft> },
    Wording { origin: String, text: Option<String> },
}

pub(super) fn wordings(state: &State) -> StateFile<'_, Drafts<String>> {
    state.workspace_file("drafts.json")
}

pub fn write(context: &Context, request: &Request) -> Result<Done> {
    let state = context.state();
    match request {
        Request::Learning { plan_key, origin, draft } => {
            let mut masked = draft.clone();
            masked.iter_mut().flat_map(Draft::fields).for_each(|field| *field = mask(field).into_owned());
            store::drafts(&state, plan_key).set(origin, masked)?;
        }
        Request::Wording { origin, text } => {
            wordings(&state).set(origin, text.as_deref().map(|text| mask(text).into_owned()))?;
        }
    }
    Ok(Done::default())
}
