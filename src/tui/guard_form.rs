//! The form for a rule's guard, with a replay that follows the typing.

use std::sync::{Arc, OnceLock};

use crossterm::event::{KeyCode, KeyEvent};
use ratatui::Frame;
use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout, Rect};
use ratatui::text::Line;
use strum::VariantArray;

use super::effect::Write;
use super::fetch::Fetch;
use super::keys::{Actions, Command, Form, Group, Moving, actions};
use super::reader::Reader;
use super::screen::{Event, Loading, Offer, Parts, Screen, Ui};
use super::widgets::input::Input;
use super::widgets::layout;
use super::widgets::list::{Identity, Item, List, Row};
use super::widgets::paint::{self, Focus};
use super::widgets::theme::{self, span};
use crate::guard::propose;
use crate::guard::replay::{self, Hit, Past, Replay};
use crate::index::Query;
use crate::model::id::RuleId;
use crate::ops::drafts::DraftRequest;
use crate::ops::request::Request;
use crate::ops::rules::guards::GuardRequest;
use crate::rules::guard::{Guard, Spec, Strength};
use crate::text;
use crate::text::doc::Tone;
use crate::text::problem::Result;
use crate::text::rendered::without_marks;

actions! {
    enum Action "The form for a guard" {
        Another "another-guard" "ctrl-n" "another guard" 5 "go to the rule's next guard, and then to a new one";
        Remove  "remove-guard"  "ctrl-r" "remove"        4 "end this guard";
    }
}

pub const KEYS: &[Group] = &[Action::GROUP, Form::GROUP];
/// Between the values of one field.
const OR: &str = " | ";
const LABEL_WIDTH: u16 = 19;
const STRENGTHS: [Strength; 3] = [Strength::Watch, Strength::Hold, Strength::Block];
const MOMENTS: [(Moment, &str); 3] = [(Moment::Run, "a command"), (Moment::Edit, "an edit"), (Moment::Stop, "a stop")];

#[derive(Clone, Copy, PartialEq)]
enum Moment {
    Run,
    Edit,
    Stop,
}

/// What can have the focus, in order.
#[derive(Clone, Copy, PartialEq, VariantArray)]
enum Field {
    Moment,
    Run,
    Edit,
    Containing,
    Except,
    OnBranch,
    AfterEditing,
    UnlessRan,
    UnlessEdited,
    Strength,
    Hits,
    Save,
}

impl Field {
    /// Its values, if it is typed into.
    fn values(self, spec: &mut Spec) -> Option<&mut Vec<String>> {
        Some(match self {
            Self::Run => &mut spec.run,
            Self::Edit => &mut spec.edit,
            Self::Containing => &mut spec.containing,
            Self::Except => &mut spec.except,
            Self::OnBranch => &mut spec.on_branch,
            Self::AfterEditing => &mut spec.after_editing,
            Self::UnlessRan => &mut spec.unless_ran,
            Self::UnlessEdited => &mut spec.unless_edited,
            Self::Moment | Self::Strength | Self::Hits | Self::Save => return None,
        })
    }

    fn applies_to(self, moment: Moment) -> bool {
        match self {
            Self::Run | Self::Except => moment == Moment::Run,
            Self::Edit => moment == Moment::Edit,
            Self::Containing => moment != Moment::Stop,
            _ => true,
        }
    }

    /// Its label, and what it shows while it is empty and has the focus.
    fn words(self) -> (&'static str, &'static str) {
        match self {
            Self::Moment => ("Before", ""),
            Self::Run => ("Command", "git push | git tag"),
            Self::Edit => ("Files", "db/migrations/ | *.lock"),
            Self::Containing => ("Containing", "text, in any letter case"),
            Self::Except => ("Except", "git stash list"),
            Self::OnBranch => ("On branch", "main | master"),
            Self::AfterEditing => ("After editing", "src/**"),
            Self::UnlessRan => ("Unless it ran", "make check"),
            Self::UnlessEdited => ("Unless it edited", "CHANGELOG.md"),
            Self::Strength => ("Strength", ""),
            Self::Hits | Self::Save => ("", ""),
        }
    }
}

/// Replays of one guard after another.
pub struct Trial {
    /// It is read by the first replay, and kept for the others.
    history: Arc<OnceLock<Vec<Past>>>,
    pub replay: Fetch<Tried, Result<Replay>>,
}

#[derive(Clone)]
pub struct Tried(Spec, Arc<OnceLock<Vec<Past>>>);

impl PartialEq for Tried {
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
    }
}

impl Default for Trial {
    fn default() -> Self {
        let replay = Fetch::slow(|_, library, Tried(spec, history)| {
            replay::replay(history.get_or_init(|| library.history_for_guards()), spec)
        });
        Self { history: Arc::default(), replay }
    }
}

impl Trial {
    /// Says whether a replay has arrived. None is made until all the conversations are known.
    pub fn ask(&mut self, ui: &mut Ui, spec: Spec) -> bool {
        ui.loading == Loading::Done && self.replay.ask(ui, Tried(spec, self.history.clone()))
    }
}

impl Item for Hit {
    fn identity(&self) -> Identity {
        Identity::of((&self.session, self.turn))
    }
}

pub struct GuardForm {
    rule: RuleId,
    words: String,
    guards: Vec<Guard>,
    /// Which of `guards` is in the form. Past the last, it is a new one.
    at: usize,
    /// What a new guard starts from.
    proposed: Spec,
    moment: Moment,
    strength: Strength,
    /// By field. A field that does not apply keeps its text, in case the moment comes back.
    inputs: Vec<Input>,
    focus: Field,
    trial: Trial,
    hits: List<Hit>,
}

impl GuardForm {
    /// `drafted` is the guard that the user's agent gave a suggestion.
    pub fn new(rule: RuleId, words: &str, drafted: Option<Spec>, ui: &Ui) -> Self {
        let guards = ui.snapshot.rules.guarded().filter(|(own, _)| own.id == rule).map(|(_, guard)| guard.clone());
        let mut form = Self {
            rule,
            words: text::safe_start(words, 200),
            guards: guards.collect(),
            at: 0,
            proposed: drafted.unwrap_or_else(|| propose(words)),
            moment: Moment::Run,
            strength: Strength::Hold,
            inputs: Vec::new(),
            focus: Field::Moment,
            trial: Trial::default(),
            hits: List::default(),
        };
        form.fill(ui);
        form
    }

    /// Names its draft in the state, so this is a stored format.
    fn origin(&self) -> String {
        format!("guard:{}:{}", self.rule, self.guards.get(self.at).map_or("new", |guard| &guard.id))
    }

    /// What the form holds before anything is typed.
    fn before(&self) -> Spec {
        match self.guards.get(self.at) {
            Some(guard) => guard.spec.clone(),
            None if self.guards.is_empty() => self.proposed.clone(),
            None => Spec::default(),
        }
    }

    fn fill(&mut self, ui: &Ui) {
        let draft = ui.drafts.wording(&self.origin()).and_then(|draft| serde_json::from_str(draft).ok());
        let mut spec: Spec = draft.unwrap_or_else(|| self.before());
        (self.moment, self.focus) = match () {
            () if spec.stop => (Moment::Stop, Field::UnlessRan),
            () if !spec.edit.is_empty() => (Moment::Edit, Field::Edit),
            () => (Moment::Run, Field::Run),
        };
        self.strength = spec.strength;
        let input = |field: &Field| Input::line(&field.values(&mut spec).map(|all| all.join(OR)).unwrap_or_default());
        self.inputs = Field::VARIANTS.iter().map(input).collect();
    }

    fn spec(&self) -> Spec {
        let mut spec = Spec { stop: self.moment == Moment::Stop, strength: self.strength, ..Spec::default() };
        for field in self.fields() {
            if let Some(values) = field.values(&mut spec) {
                let typed = self.inputs[field as usize].text() + " ";
                values.extend(typed.split(OR).map(str::trim).filter(|value| !value.is_empty()).map(str::to_owned));
            }
        }
        spec
    }

    fn fields(&self) -> impl Iterator<Item = Field> + use<> {
        let (moment, has_hits) = (self.moment, !self.hits.items().is_empty());
        Field::VARIANTS
            .iter()
            .copied()
            .filter(move |field| field.applies_to(moment) && (*field != Field::Hits || has_hits))
    }

    fn move_focus(&mut self, by: isize) {
        let fields: Vec<Field> = self.fields().collect();
        let at = fields.iter().position(|field| *field == self.focus).unwrap_or(0);
        self.focus = fields[(at as isize + by).rem_euclid(fields.len() as isize) as usize];
    }

    fn draft(&self) -> DraftRequest {
        let changed = Some(self.spec()).filter(|spec| *spec != self.before());
        DraftRequest::Wording {
            origin: self.origin(),
            text: changed.and_then(|spec| serde_json::to_string(&spec).ok()),
        }
    }

    fn save(&self, ui: &mut Ui) {
        let (spec, replaces) = (Box::new(self.spec()), self.guards.get(self.at).map(|guard| guard.id.clone()));
        let says = format!("Saved: the guard {}", spec.sentence().replace('`', ""));
        let draft = (*spec != self.before()).then(|| self.draft());
        let request = Request::Guards(GuardRequest::Add { rule: self.rule.to_string(), spec, replaces });
        ui.write(Write { draft, ..Write::saying(request, says) });
    }

    fn press(&mut self, key: KeyEvent, ui: &mut Ui) {
        let turned = |at: usize| (at + if key.code == KeyCode::Left { 2 } else { 1 }) % 3;
        match (self.focus, key.code) {
            (Field::Hits, KeyCode::Enter) => self.open_hit(ui),
            (Field::Hits, KeyCode::Down | KeyCode::Char('j')) => _ = self.hits.cursor.step(Moving::Down),
            (Field::Hits, KeyCode::Up | KeyCode::Char('k')) if self.hits.selected_index() > 0 => {
                self.hits.cursor.step(Moving::Up);
            }
            (Field::Save, KeyCode::Enter) => self.save(ui),
            (_, KeyCode::Down | KeyCode::Enter) => self.move_focus(1),
            (_, KeyCode::Up) => self.move_focus(-1),
            (Field::Moment, KeyCode::Left | KeyCode::Right | KeyCode::Char(' ')) => {
                self.moment = MOMENTS[turned(self.moment as usize)].0;
            }
            (Field::Strength, KeyCode::Left | KeyCode::Right | KeyCode::Char(' ')) => {
                self.strength = STRENGTHS[turned(self.strength as usize)];
            }
            (field, _) => self.inputs[field as usize].key(key),
        }
    }

    fn open_hit(&self, ui: &mut Ui) {
        let conversation =
            |hit: &Hit| Some((ui.snapshot.conversations.of(hit.source, &hit.session)?.clone(), hit.turn));
        if let Some((conversation, turn)) = self.hits.selected().and_then(conversation) {
            ui.open(Reader::new(conversation, Query::default(), turn, ui));
        }
    }

    fn draw_field(&self, frame: &mut Frame, row: Rect, field: Field) {
        let ((label, example), is_focused) = (field.words(), self.focus == field);
        let [left, right] = Layout::horizontal([Length(LABEL_WIDTH), Fill(1)]).areas(row);
        let label =
            if is_focused { span(format!("▸{label}"), Tone::Title) } else { span(format!(" {label}"), Tone::Dim) };
        frame.render_widget(label, left);
        let choices = |all: [(String, bool); 3]| -> Line {
            let choice = |(name, is_chosen): (String, bool)| match (is_chosen, is_focused) {
                (true, true) => span(format!("● {name}"), Tone::Plain).style(theme::bar()),
                (true, false) => span(format!("● {name}"), Tone::Strong),
                (false, _) => span(format!("○ {name}"), Tone::Dim),
            };
            all.into_iter().flat_map(|one| [choice(one), "  ".into()]).collect()
        };
        let input = &self.inputs[field as usize];
        match field {
            Field::Moment => {
                frame.render_widget(choices(MOMENTS.map(|(one, name)| (name.to_owned(), one == self.moment))), right);
            }
            Field::Strength => {
                frame.render_widget(choices(STRENGTHS.map(|one| (one.to_string(), one == self.strength))), right);
            }
            _ if is_focused && input.is_empty() => {
                input.draw_focused(frame, right);
                frame.render_widget(span(format!("such as {example}"), Tone::Dim), right);
            }
            _ if is_focused => input.draw_focused(frame, right),
            _ => input.draw(frame, right),
        }
    }

    /// What the guard would do, or why it is no guard yet.
    fn verdict(&self) -> (String, Tone) {
        let spec = self.spec();
        let effect = match spec.strength {
            Strength::Watch => "The agent notices nothing; it is only logged.",
            Strength::Hold => "The agent is stopped once and told the rule, and may try again.",
            Strength::Block => "The agent is refused each time.",
        };
        match spec.check() {
            Err(_) if spec.run.is_empty() && spec.edit.is_empty() && !spec.stop => (
                format!("Name the {} to guard.", if self.moment == Moment::Run { "command" } else { "files" }),
                Tone::Dim,
            ),
            Err(problem) => (format!("✗ {problem}"), Tone::Bad),
            Ok(()) => (effect.to_owned(), Tone::Dim),
        }
    }

    fn draw_replay(&mut self, frame: &mut Frame, area: Rect, ui: &Ui) {
        let is_focused = self.focus == Field::Hits;
        let aside = if self.trial.replay.is_waiting() { "replaying…" } else { "" };
        paint::boxed(frame, area, "In your past conversations", aside, Focus::when(is_focused));
        let summary = match self.trial.replay.latest() {
            Some(Ok(replay)) => replay.sentence(),
            Some(Err(_)) => "Once the guard is whole, this shows where it would have fired.".to_owned(),
            None => "Reading them…".to_owned(),
        };
        let rows = 1 + u16::from(summary.len() > usize::from(layout::inside(area).width));
        let [top, _] = Layout::vertical([Length(rows), Fill(1)]).areas(layout::inside(area));
        let [_, list] = Layout::vertical([Length(rows), Fill(1)]).areas(layout::rows_inside(area));
        paint::wrapped(frame, &summary, Tone::Plain, top);
        self.hits.is_unfocused = !is_focused;
        let moment = self.moment;
        let words = |hit: &Hit| match moment {
            Moment::Run => hit.text.clone(),
            Moment::Stop => without_marks(&hit.text),
            // The same file comes up again and again, so the task tells the hits apart.
            Moment::Edit => {
                let task =
                    ui.snapshot.conversations.of(hit.source, &hit.session).and_then(|one| one.session.task.as_deref());
                text::join([&hit.text, task.unwrap_or_default()], " · ")
            }
        };
        self.hits.draw(frame, list, |hit| Row {
            text: (words(hit), Tone::Plain),
            meta: span(ui.clock.ago(hit.time), Tone::Dim).into(),
            ..Row::default()
        });
        if is_focused {
            paint::on_bottom_border(frame, span(format!(" {} ", self.hits.position()), Tone::Accent).into(), area);
        }
    }
}

impl Screen for GuardForm {
    fn keys(&self) -> &'static [Group] {
        KEYS
    }

    fn offer(&self, command: Command, _: &Ui) -> Offer {
        match (command.of(), command.of()) {
            (Some(Action::Another), _) => Offer::unless(self.guards.is_empty(), "Save this guard first."),
            (Some(Action::Remove), _) => Offer::unless(self.at == self.guards.len(), "This guard has not been saved."),
            (_, Some(Form::Editor | Form::EvidenceDown | Form::EvidenceUp)) => Offer::Absent,
            (_, Some(Form::KeepDraft)) if self.spec() == self.before() => Offer::As("close"),
            _ => Offer::Yes,
        }
    }

    fn act(&mut self, command: Command, ui: &mut Ui) {
        match (command.of(), command.of()) {
            (Some(Action::Another), _) => {
                self.at = (self.at + 1) % (self.guards.len() + 1);
                self.fill(ui);
            }
            (Some(Action::Remove), _) => {
                let request = GuardRequest::Remove { id: self.guards[self.at].id.clone() };
                ui.write(Write::saying(Request::Guards(request), "Removed the guard"));
            }
            (_, Some(Form::NextField)) => self.move_focus(1),
            (_, Some(Form::PreviousField)) => self.move_focus(-1),
            (_, Some(Form::Save)) => self.save(ui),
            _ => {
                ui.close();
                if self.spec() != self.before() {
                    ui.tell_draft_kept(&self.draft());
                }
            }
        }
    }

    fn hear(&mut self, event: &Event, ui: &mut Ui) {
        let before = self.spec();
        match event {
            Event::Key(key) => self.press(*key, ui),
            Event::Paste(pasted) => self.inputs[self.focus as usize].paste(pasted),
            Event::Written(Request::Guards(_), Ok(_)) => {
                if ui.drafts.wording(&self.origin()).is_some() {
                    ui.keep_draft(DraftRequest::Wording { origin: self.origin(), text: None });
                }
                ui.close();
            }
            _ => {}
        }
        if self.spec() != before {
            ui.keep_draft(self.draft());
        }
    }

    fn refresh(&mut self, ui: &mut Ui) {
        if self.trial.ask(ui, self.spec()) {
            let replay = self.trial.replay.latest().and_then(|replay| replay.as_ref().ok());
            self.hits.fill(replay.map(|replay| replay.hits.clone()).unwrap_or_default());
        }
    }

    fn parts(&mut self) -> Parts<'_> {
        let hints: &[_] = match self.focus {
            Field::Moment | Field::Strength => &[("←→", "choose")],
            Field::Hits => &[("↑↓", "move"), ("enter", "read")],
            _ => &[],
        };
        Parts { hints, ..Default::default() }
    }

    fn draw(&mut self, frame: &mut Frame, body: Rect, ui: &Ui) {
        let fields: Vec<Field> = self.fields().filter(|field| !matches!(field, Field::Hits | Field::Save)).collect();
        // It keeps the height of its longest form, so that the replay stays put when the moment changes.
        let height = Field::VARIANTS.len() as u16 + layout::BORDERS;
        let [form, replay] = match body.width >= layout::WIDE {
            true => Layout::horizontal([Length(76), Fill(1)]).areas(body),
            false => Layout::vertical([Length(height), Fill(1)]).areas(body),
        };
        let form = Rect { height: height.min(form.height), ..form };
        let which = match self.guards.len() {
            saved if self.at == saved => "new guard".to_owned(),
            saved => format!("guard {} of {saved}", self.at + 1),
        };
        paint::boxed(frame, form, &self.words, &which, Focus::when(self.focus != Field::Hits));
        let inside = layout::rows_inside(form);
        for (field, row) in fields.iter().zip(inside.rows()) {
            self.draw_field(frame, Rect { width: row.width.saturating_sub(1), ..row }, *field);
        }
        let (words, tone) = self.verdict();
        let gap = u16::from(tone != Tone::Bad);
        let [_, below] = Layout::vertical([Length(fields.len() as u16 + gap), Fill(1)]).areas(layout::inside(form));
        paint::wrapped(frame, &words, tone, below);
        paint::buttons(frame, &[("Save", Focus::when(self.focus == Field::Save))], form);
        if replay.height > layout::BORDERS {
            self.draw_replay(frame, replay, ui);
        }
    }
}
