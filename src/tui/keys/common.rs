//! The keys that several screens share.

use super::action::actions;

actions! {
    pub enum Everywhere "Every screen" {
        NextScreen     "next-screen" "tab"       "screen" 2 "next screen";
        PreviousScreen "last-screen" "shift-tab" ""       0 "previous screen";
        Open           "open"        "o"         "open"   8 "open the source at its line, in $EDITOR";
        Undo           "undo"        "u"         "undo"   5 "undo the last change";
        Warnings       "warnings"    "w"         ""       0 "list what could not be read";
        Reload         "reload"      "ctrl-l"    ""       0 "read everything again, and redraw the screen";
        Clear          "clear"       "esc"       "clear"  1 "clear the filter, then the marks";
        Help           "help"        "?"         "help"   0 "this help";
        Quit           "quit"        "q"         "quit"   4 "quit; Ctrl-C quits from anywhere, and drafts are kept";
    }
}

actions! {
    pub enum Moving "Lists and reading panes" {
        Down            "down"         "j down" ""       0 "next row";
        Up              "up"           "k up"   ""       0 "previous row";
        First           "first"        "g home" ""       0 "first row";
        Last            "last"         "G end"  ""       0 "last row";
        NextGroup       "next-group"   "}"      ""       0 "the first row under the next subheading";
        PreviousGroup   "last-group"   "{"      ""       0 "the first row under the previous subheading";
        ScrollDown      "scroll-down"  "J"      "scroll" 5 "scroll the reading pane down";
        ScrollUp        "scroll-up"    "K"      "scroll" 5 "scroll the reading pane up";
        PageDown        "page-down"    "pgdn"   ""       0 "a page down";
        PageUp          "page-up"      "pgup"   ""       0 "a page up";
        NextSection     "next-section" "]"      ""       0 "next heading";
        PreviousSection "last-section" "["      ""       0 "previous heading";
        Filter          "filter"       "/"      "filter" 7 "filter the list by words";
    }
}

actions! {
    pub enum Dialog "Dialogs" {
        Accept "accept" "enter y ctrl-s" "choose" 0 "choose, or agree";
        Close  "close"  "esc q n"        "close"  0 "close";
    }
}

actions! {
    pub enum Form "Forms" {
        NextField     "next-field"    "tab"       "next"       2 "next field, then the buttons";
        PreviousField "last-field"    "shift-tab" ""           0 "previous field";
        Save          "save"          "ctrl-s"    "save"       0 "save; Enter on the Save button does the same";
        Editor        "editor"        "ctrl-o"    "editor"     3 "edit the field in $EDITOR";
        EvidenceDown  "evidence-down" "pgdn"      "evidence"   4 "scroll the evidence down";
        EvidenceUp    "evidence-up"   "pgup"      ""           0 "scroll the evidence up";
        KeepDraft     "keep-draft"    "esc"       "keep draft" 0 "close, and keep the draft";
    }
}
