//! An agent's to-do list, replayed from its tool calls.

use serde::{Deserialize, Serialize};

use super::recent::Key;
use crate::agents::transcript::Todo;
use crate::files::json::Json;

/// A step whose result has not come after this many others is taken to have worked.
const MOST_UNSETTLED: usize = 16;
/// Closed items are kept, since a call can open one again, until the list is this long.
const MOST_WITH_CLOSED: usize = 100;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
enum Status {
    Pending,
    UnderWay,
    Closed,
}

/// What is `None` in an update stays as it was.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TodoItem {
    id: Option<String>,
    subject: Option<String>,
    status: Option<Status>,
    line: u64,
}

/// Each agent has its own words for the same three things.
#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct Written<'a> {
    id: Json<'a>,
    #[serde(rename = "taskId", alias = "task_id")]
    task_id: Json<'a>,
    subject: Json<'a>,
    content: Json<'a>,
    step: Json<'a>,
    description: Json<'a>,
    status: Json<'a>,
}

impl TodoItem {
    pub fn new(subject: Option<String>, status: &str, line: u64) -> Self {
        let status = match status {
            "" => None,
            "pending" | "blocked" => Some(Status::Pending),
            "in_progress" => Some(Status::UnderWay),
            _ => Some(Status::Closed),
        };
        Self { id: None, subject, status, line }
    }

    pub fn read(item: Json, line: u64) -> Self {
        let item: Written = item.decode();
        let subject = item.subject.or(item.content).or(item.step).safe_line();
        Self { id: item.task_id.or(item.id).id(), ..Self::new(subject, item.status.name(), line) }
    }

    /// In a whole list, an item with no subject goes by its description.
    pub fn read_all(items: Json, line: u64) -> Vec<Self> {
        let read = |item: Json| {
            let read = Self::read(item, line);
            Self { subject: read.subject.or_else(|| item.decode::<Written>().description.safe_line()), ..read }
        };
        items.items().into_iter().map(read).collect()
    }

    pub fn open(self) -> Option<Todo> {
        let (is_open, is_under_way) = (self.is_open(), self.status == Some(Status::UnderWay));
        self.subject.filter(|_| is_open).map(|subject| Todo { subject, is_under_way, line: self.line })
    }

    fn is_open(&self) -> bool {
        self.status != Some(Status::Closed)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum TodoStep {
    /// Changes the items that have these ids, and adds the others.
    Merge(Vec<TodoItem>),
    Replace(Vec<TodoItem>),
}

impl TodoStep {
    fn apply(self, list: &mut Vec<TodoItem>) {
        match self {
            Self::Replace(items) => *list = items,
            Self::Merge(items) => {
                for item in items {
                    match list.iter_mut().find(|known| known.id.is_some() && known.id == item.id) {
                        Some(known) => {
                            known.subject = item.subject.or(known.subject.take());
                            known.status = item.status.or(known.status);
                        }
                        None => list.extend(item.subject.is_some().then_some(item)),
                    }
                }
            }
        }
        if list.len() > MOST_WITH_CLOSED {
            list.retain(TodoItem::is_open);
        }
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Todos {
    list: Vec<TodoItem>,
    /// Steps with their calls, since only a call's result says whether it worked.
    unsettled: Vec<(Key, TodoStep)>,
}

impl Todos {
    /// A step that is known to have happened, and so have all before it.
    pub fn apply(&mut self, step: TodoStep) {
        for step in self.unsettled.drain(..).map(|(_, step)| step).chain([step]) {
            step.apply(&mut self.list);
        }
    }

    pub fn attempt(&mut self, call: &str, step: TodoStep) {
        self.unsettled.push((Key::of(call), step));
        if self.unsettled.len() > MOST_UNSETTLED {
            self.unsettled.remove(0).1.apply(&mut self.list);
        }
    }

    /// A call's result names the item that the call was about.
    pub fn name(&mut self, call: &str, id: String) {
        let call = Key::of(call);
        if let Some((_, TodoStep::Merge(items))) = self.unsettled.iter_mut().rfind(|(key, _)| *key == call)
            && let [item] = &mut items[..]
        {
            item.id = Some(id);
        }
    }

    pub fn settle(&mut self, call: Key, has_worked: bool) {
        let Some(at) = self.unsettled.iter().rposition(|(key, _)| *key == call) else { return };
        let (_, step) = self.unsettled.remove(at);
        if has_worked {
            // An older step that was never answered must not come after a newer list.
            if matches!(step, TodoStep::Replace(_)) {
                self.unsettled.drain(..at);
            }
            step.apply(&mut self.list);
        }
    }

    pub fn open(&self) -> Vec<Todo> {
        let mut list = self.list.clone();
        self.unsettled.iter().for_each(|(_, step)| step.clone().apply(&mut list));
        list.into_iter().filter_map(TodoItem::open).collect()
    }
}
