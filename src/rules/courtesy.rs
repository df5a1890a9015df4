//! The words around a request that belong to its moment: "ok, can you also … please?"

const OPENINGS: &str = "let's go,|go ahead and|go ahead,|ok|okay|yes|yeah|yep|no,|hmm|oh|so|and|also|now|then|just|actually|maybe|please|let's|lets|\
    can you|could you|can we|could we|would you";
const ENDINGS: [&str; 4] = [" please", " too", " as well", " now"];

/// "okay, can you also open a PR please?" as "Open a PR". A message with none of this stays as it is.
pub fn without(message: &str) -> String {
    let mut rest = message;
    let opens_with = |rest: &str, opening: &str| {
        let (start, after) = rest.split_at_checked(opening.len())?;
        let is_whole = opening.ends_with(',') || after.starts_with([' ', ',']) || after.starts_with(". ");
        (start.eq_ignore_ascii_case(opening) && is_whole)
            .then(|| rest.len() - after.trim_start_matches([' ', ',']).trim_start_matches(". ").len())
    };
    while let Some(length) = OPENINGS.split('|').find_map(|opening| opens_with(rest, opening)) {
        rest = &rest[length..];
    }
    let opening = message[..message.len() - rest.len()].to_lowercase();
    if opening.contains(" you") || opening.contains(" we") {
        rest = rest.trim_end_matches(['?', ' ']);
    }
    let rest = ENDINGS.iter().find_map(|ending| rest.strip_suffix(ending)).unwrap_or(rest).trim_end_matches(',');
    match rest.chars().next() {
        Some(first) if rest.len() < message.len() => first.to_uppercase().chain(rest.chars().skip(1)).collect(),
        _ => message.to_owned(),
    }
}

#[test]
fn only_the_courtesy_goes() {
    for (typed, rule) in [
        ("okay, can you also open a PR please?", "Open a PR"),
        ("ok, is it linted?", "Is it linted?"),
        ("add tests please", "Add tests"),
        ("No, never round heights", "Never round heights"),
        ("no emojis in commits", "no emojis in commits"),
        ("nowhere else is it used?", "nowhere else is it used?"),
        ("ok, ", "ok, "),
        ("请先运行测试", "请先运行测试"),
    ] {
        assert_eq!(without(typed), rule);
    }
}
