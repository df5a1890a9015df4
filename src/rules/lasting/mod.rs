//! Telling how much a message reads like a rule.

/// The score from which a message is suggested.
pub const SUGGESTED_FROM: f32 = 0.5;

/// From 0 to 1.
pub fn score(message: &str) -> f32 {
    let opening = message[..message.floor_char_boundary(600)].to_lowercase();
    let cues = ["always ", "never ", "from now on", "prefer "].iter().filter(|cue| opening.contains(*cue)).count();
    1.0 - 0.4_f32.powi(cues as i32)
}

pub const FINGERPRINT: u64 = crate::text::hash::at_compile_time(&[include_bytes!("mod.rs")]);
