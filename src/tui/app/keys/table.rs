//! The one table of keys. Dispatch, the footer, the help and the manual are all made from it.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    /// The three screens, and dialogs too.
    Moving,
    Screens,
    Recover,
    Triage,
    Learnings,
    Form,
    /// The form's Category field.
    Category,
    Dialog,
}

impl Scope {
    pub const ALL: [Self; 8] = [
        Self::Recover,
        Self::Triage,
        Self::Learnings,
        Self::Screens,
        Self::Moving,
        Self::Form,
        Self::Category,
        Self::Dialog,
    ];

    pub fn title(self) -> &'static str {
        match self {
            Self::Moving => "Lists and reading panes",
            Self::Screens => "Every screen",
            Self::Recover => "Recover",
            Self::Triage => "Triage",
            Self::Learnings => "Learnings",
            Self::Form => "Forms",
            Self::Category => "The category picker",
            Self::Dialog => "Dialogs",
        }
    }
}

/// The scopes that are in force together. Within each group a key means one thing.
pub const ON_SCREEN: [&[Scope]; 3] = [
    &[Scope::Recover, Scope::Screens, Scope::Moving],
    &[Scope::Triage, Scope::Screens, Scope::Moving],
    &[Scope::Learnings, Scope::Screens, Scope::Moving],
];
pub const IN_DIALOG: &[Scope] = &[Scope::Dialog, Scope::Moving];
pub const ON_CATEGORY: &[Scope] = &[Scope::Category, Scope::Form];

pub struct Binding {
    pub action: Action,
    /// Its name in `config.toml`.
    pub name: &'static str,
    pub scope: Scope,
    pub keys: &'static str,
    /// Its word in the footer. Neighbours with the same word share one hint.
    pub hint: &'static str,
    /// When the footer is short of room, higher numbers go first.
    pub rank: u8,
    pub help: &'static str,
}

macro_rules! bindings {
    ($($scope:ident { $($action:ident $name:literal $keys:literal $hint:literal $rank:literal $help:literal;)* })*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Action {
            $($($action,)*)*
        }

        /// In the order of [`Action`].
        pub const BINDINGS: &[Binding] = &[
            $($(Binding { action: Action::$action, name: $name, scope: Scope::$scope, keys: $keys, hint: $hint, rank: $rank, help: $help },)*)*
        ];
    };
}

bindings! {
    Recover {
        LevelDown     "level-down"     "left h"        "level"    1 "less context";
        LevelUp       "level-up"       "right l"       "level"    1 "more context";
        Level         "level"          "0 1 2 3 4"     ""         0 "go to that level";
        Context       "context"        "enter"         "context"  3 "show the correction in its context";
        Confirm       "confirm"        "c"             "confirm"  2 "confirm a candidate, or restore one that was set aside";
        SetAside      "set-aside"      "x"             "dismiss"  2 "dismiss a candidate, or retire a correction";
        ShowAside     "show-aside"     "v"             ""         0 "show the dismissed and retired too";
        Reword        "reword"         "e"             "reword"   7 "reword the correction";
        NewCorrection "new-correction" "n"             "new"      6 "write a new correction";
        Messages      "messages"       "m"             "messages" 7 "search all that you typed, and mark any as a correction";
        Pin           "pin"            "*"             ""         0 "pin it to the top, or unpin it";
        Promote       "promote"        "P"             "promote"  8 "write it into AGENTS.md or CLAUDE.md, after showing the change";
        Learn         "learn"          "a"             ""         0 "make a learning of it, for a plan that you choose";
        Sessions      "sessions"       "s"             "session"  6 "choose the session to report on";
        CopyReport    "copy-report"    "y"             "copy"     3 "copy the report as shown";
        Resume        "resume"         "R"             "resume"   2 "leave, and start the agent on the report or resume its conversation";
    }
    Triage {
        Curate        "curate"         "a enter"       "curate"   1 "write a learning about the event";
        Dismiss       "dismiss"        "x"             "dismiss"  1 "dismiss or restore the row, or all marked rows";
        Mark          "mark"           "space"         "mark"     4 "mark the row, to dismiss several at once";
        Plans         "plans"          "p"             "plan"     3 "choose the plan";
        AllEvents     "all-events"     "v"             "all"      5 "show every event of the journal, not only friction";
        NewLearning   "new-learning"   "n"             "new"      6 "write a learning with no event: section-only or unanchored";
    }
    Learnings {
        GoToAnchor    "go-to-anchor"   "enter"         "anchor"   3 "go to the event that the entry is anchored to";
        EditEntry     "edit-entry"     "e"             "edit"     1 "edit the entry";
        DeleteEntry   "delete-entry"   "D"             "delete"   3 "delete the entry, after asking";
        Digest        "digest"         "d"             "digest"   1 "show the digest of all plans, or the entry again";
        CopyLearning  "copy-learning"  "y"             "copy"     4 "copy the entry or the digest, as Markdown";
    }
    Screens {
        NextScreen    "next-screen"    "tab"           "screen"   2 "next screen";
        LastScreen    "last-screen"    "shift-tab"     ""         0 "previous screen";
        Open          "open"           "o"             "open"     8 "open the source at its line, in $EDITOR";
        Undo          "undo"           "u"             "undo"     5 "undo the last change";
        Warnings      "warnings"       "w"             ""         0 "list what could not be read";
        Clear         "clear"          "esc"           "clear"    1 "clear the filter, then the marks";
        Help          "help"           "?"             "help"     0 "this help";
        Quit          "quit"           "q"             "quit"     3 "quit; Ctrl-C quits from anywhere, and drafts are kept";
    }
    Dialog {
        Accept        "accept"         "enter y"       "choose"   0 "choose, or agree";
        Close         "close"          "esc q n"       "close"    0 "close";
    }
    Moving {
        Down          "down"           "j down"        ""         0 "next row";
        Up            "up"             "k up"          ""         0 "previous row";
        First         "first"          "g home"        ""         0 "first row";
        Last          "last"           "G end"         ""         0 "last row";
        ScrollDown    "scroll-down"    "J"             "scroll"   5 "scroll the reading pane down";
        ScrollUp      "scroll-up"      "K"             "scroll"   5 "scroll the reading pane up";
        PageDown      "page-down"      "pgdn"          ""         0 "a page down";
        PageUp        "page-up"        "pgup"          ""         0 "a page up";
        NextSection   "next-section"   "]"             ""         0 "next heading";
        LastSection   "last-section"   "["             ""         0 "previous heading";
        Filter        "filter"         "/"             "filter"   7 "filter the list by words";
    }
    Category {
        Category      "category"       "1 2 3 4 5 6 7" "pick"     1 "pick that category";
        NextCategory  "next-category"  "down right"    ""         0 "next category";
        LastCategory  "last-category"  "up left"       ""         0 "previous category";
    }
    Form {
        NextField     "next-field"     "tab"           "next"     1 "next field, then the buttons";
        LastField     "last-field"     "shift-tab"     ""         0 "previous field";
        Save          "save"           "ctrl-s"        "save"     0 "save; Enter on the Save button does the same";
        Editor        "editor"         "ctrl-o"        "editor"   3 "edit the field in $EDITOR";
        EvidenceDown  "evidence-down"  "pgdn"          "evidence" 4 "scroll the evidence down";
        EvidenceUp    "evidence-up"    "pgup"          ""         0 "scroll the evidence up";
        KeepDraft     "keep-draft"     "esc"           "keep draft" 0 "close, and keep the draft";
    }
}
