//! An agent's to-do list, replayed from its tool calls.

use crate::files::json::Json;
use crate::files::place::Place;

#[derive(Clone, Debug, PartialEq)]
pub struct Todo {
    pub id: Option<String>,
    pub subject: Option<String>,
    pub status: Option<String>,
    pub place: Place,
}

impl Todo {
    pub fn read(item: Json, place: Place) -> Self {
        let item = item.object();
        Self {
            id: item.first(&["taskId", "id", "task_id"]).safe(),
            subject: item.first(&["subject", "content", "step"]).safe_line(),
            status: item.get("status").safe(),
            place,
        }
    }

    pub fn list(items: Json, place: &Place) -> Step {
        Step::Replace(items.items().into_iter().map(|item| Self::read(item, place.clone())).collect())
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Step {
    Create(Todo),
    Update(Todo),
    Replace(Vec<Todo>),
}

/// Steps with the ids of their calls, since only a call's result says that it failed.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Todos(Vec<(String, Step)>);

impl Todos {
    pub fn push(&mut self, call: &str, step: Step) {
        // One earlier list is kept, to fall back on should this call fail.
        if let (Step::Replace(_), Some(earlier)) =
            (&step, self.0.iter().rposition(|(_, step)| matches!(step, Step::Replace(_))))
        {
            self.0.drain(..earlier);
        }
        self.0.push((call.to_owned(), step));
    }

    pub fn fail(&mut self, failed: &str) {
        self.0.retain(|(call, _)| call.is_empty() || call != failed);
    }

    /// A result names the task that its call was about.
    pub fn name(&mut self, answered: &str, id: String) {
        if let Some((_, Step::Create(todo) | Step::Update(todo))) =
            self.0.iter_mut().rfind(|(call, _)| call == answered)
        {
            todo.id = Some(id);
        }
    }

    pub fn open(&self) -> Vec<Todo> {
        let mut list: Vec<Todo> = Vec::new();
        for (_, step) in &self.0 {
            match step {
                Step::Create(todo) => list.push(todo.clone()),
                Step::Replace(all) => list.clone_from(all),
                Step::Update(update) => {
                    for todo in list.iter_mut().filter(|todo| todo.id.is_some() && todo.id == update.id) {
                        todo.subject = update.subject.clone().or(todo.subject.take());
                        todo.status = update.status.clone().or(todo.status.take());
                    }
                }
            }
        }
        list.retain(|todo| {
            todo.subject.is_some() && matches!(todo.status.as_deref(), None | Some("pending" | "in_progress"))
        });
        list
    }
}
