use super::harness::{Script, demo};
use crate::ops::config::Rebinding;
use crate::tui::effect::Effect;
use crate::tui::keys::Keymap;
use crate::tui::tabs;

/// Every name that the first release's `[keys]` took.
const RELEASED: &str = "level-down level-up level context confirm set-aside show-aside reword new-correction messages \
    pin promote learn sessions copy-report resume curate dismiss mark plans all-events new-learning go-to-anchor \
    edit-entry delete-entry digest copy-learning next-screen last-screen open undo warnings clear help quit accept \
    close down up first last scroll-down scroll-up page-down page-up next-section last-section filter category \
    next-category last-category next-field last-field save editor evidence-down evidence-up keep-draft";

fn rebinding(action: &str, key: &str) -> Rebinding {
    Rebinding { action: action.to_owned(), keys: vec![key.to_owned()], at: String::new() }
}

fn with(rebindings: &[(&str, &str)]) -> Script {
    let mut context = demo();
    context.config.keys = Ok(rebindings.iter().map(|(action, key)| rebinding(action, key)).collect());
    Script::open(context, 100, 40)
}

#[test]
fn the_footer_and_the_help_follow_rebound_keys() {
    let mut script = with(&[("resume", "ctrl-r")]);
    script.shows("ctrl-r resume").keys("R").lacks("start the agent").keys("ctrl-r").shows("start the agent");
    script.keys("esc ?").shows("ctrl-r         leave");
}

#[test]
fn a_key_that_the_user_bound_wins_over_a_default() {
    let mut script = with(&[("quit", "x")]);
    script.lacks("x retire").keys("?").shows("(no key)       dismiss").keys("esc x");
    assert!(matches!(script.outward[..], [Effect::Quit]));
}

#[test]
fn a_default_is_lost_only_on_the_screens_where_it_is_taken() {
    with(&[("show-aside", "j")]).keys("j").shows("listed last").keys("tab").selects("#4").keys("j").selects("#9");
}

#[test]
fn every_released_action_keeps_its_name() {
    let groups = tabs::groups();
    let names: Vec<&str> = groups.iter().flat_map(|group| group.bindings).map(|binding| binding.name).collect();
    let lost: Vec<&str> = RELEASED.split(' ').filter(|name| !names.contains(name)).collect();
    assert!(lost.is_empty(), "{lost:?}");
}

#[test]
fn actions_of_different_screens_can_share_a_key() {
    let shared = ["confirm", "mark", "digest", "accept"].map(|action| rebinding(action, "z"));
    assert!(Keymap::new(tabs::KEYS, &shared).is_ok());
}

#[test]
fn the_help_can_be_filtered_and_still_scrolls() {
    let mut script = Script::demo(80, 24);
    script.keys("? /").write("undo last").shows("Every screen").shows("undo the last change").lacks("next screen");
    script.write(" zebra").shows("Nothing matches").keys("enter esc").shows("Help").lacks("Nothing matches");
    script.lacks(" end ").keys("G").shows(" end ").keys("esc").lacks(" end ");
}
