//! The event that an agent sends its start hook.

use std::path::PathBuf;

use serde_json::Value;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum StartSource {
    /// A new conversation. An unknown or missing source counts as this.
    #[default]
    Startup,
    Clear,
    Resume,
    Fork,
    Compact,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct StartEvent {
    pub folder: Option<PathBuf>,
    pub session: Option<String>,
    pub transcript: Option<PathBuf>,
    pub source: StartSource,
    pub seconds_since_last_response: Option<f64>,
}

impl StartEvent {
    /// Reads any agent's spelling. A field of the wrong type costs that field alone.
    pub fn read(event: &Value) -> Self {
        let first = |pointers: &[&str]| {
            pointers.iter().find_map(|pointer| event.pointer(pointer)?.as_str().filter(|text| !text.is_empty()))
        };
        Self {
            folder: first(&["/cwd", "/workspace_roots/0"]).map(PathBuf::from),
            session: first(&["/conversation_id", "/session_id", "/sessionId"]).map(str::to_owned),
            transcript: first(&["/transcript_path", "/transcriptPath"]).map(PathBuf::from),
            source: match first(&["/source"]) {
                Some("clear") => StartSource::Clear,
                Some("resume") => StartSource::Resume,
                Some("fork") => StartSource::Fork,
                Some("compact") => StartSource::Compact,
                _ => StartSource::Startup,
            },
            seconds_since_last_response: event["seconds_since_last_response"].as_f64(),
        }
    }
}
