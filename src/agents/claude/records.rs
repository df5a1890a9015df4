//! The fields of Claude Code's records that we read. All others are passed over without being decoded.

use serde::Deserialize;

use crate::agents::reading::Nested;
use crate::files::json::Json;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
pub struct Record<'a> {
    #[serde(rename = "type")]
    pub kind: Json<'a>,
    pub subtype: Json<'a>,
    pub uuid: Json<'a>,
    pub parent_uuid: Json<'a>,
    pub timestamp: Json<'a>,
    pub session_id: Json<'a>,
    pub cwd: Json<'a>,
    pub git_branch: Json<'a>,
    pub version: Json<'a>,
    pub forked_from: Json<'a>,

    pub message: Nested<Message<'a>>,
    pub attachment: Nested<Attachment<'a>>,
    pub tool_use_result: Json<'a>,
    pub user_feedback: Json<'a>,
    pub tool_denial_kind: Json<'a>,

    // These say who wrote a message.
    pub entrypoint: Json<'a>,
    pub origin: Json<'a>,
    pub turn_origin: Json<'a>,
    pub prompt_source: Json<'a>,
    pub plan_content: Json<'a>,
    pub is_meta: Json<'a>,
    pub is_sidechain: Json<'a>,
    pub is_compact_summary: Json<'a>,
    pub is_api_error_message: Json<'a>,

    // These belong to bookkeeping records.
    pub content: Json<'a>,
    pub operation: Json<'a>,
    pub reason: Json<'a>,
    pub custom_title: Json<'a>,
    pub ai_title: Json<'a>,
    pub summary: Json<'a>,
    pub leaf_uuid: Json<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub struct Message<'a> {
    pub model: Json<'a>,
    pub stop_reason: Json<'a>,
    pub content: Nested<Block<'a>>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub struct Block<'a> {
    #[serde(rename = "type")]
    pub kind: Json<'a>,
    pub text: Json<'a>,

    pub id: Json<'a>,
    pub name: Json<'a>,
    pub input: Json<'a>,

    pub tool_use_id: Json<'a>,
    pub content: Json<'a>,
    pub is_error: Json<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub struct Attachment<'a> {
    #[serde(rename = "type")]
    pub kind: Json<'a>,
    pub prompt: Json<'a>,
    #[serde(rename = "commandMode")]
    pub command_mode: Json<'a>,
    pub origin: Json<'a>,
    #[serde(rename = "isMeta")]
    pub is_meta: Json<'a>,
    pub source_uuid: Json<'a>,
    pub content: Json<'a>,
    pub condition: Json<'a>,
    pub met: Json<'a>,
}

/// The `toolUseResult` of the tools for to-dos and questions.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
pub struct ResultDetails<'a> {
    pub task: Json<'a>,
    pub task_id: Json<'a>,
    pub tasks: Json<'a>,
    pub questions: Json<'a>,
    pub answers: Json<'a>,
    pub annotations: Json<'a>,
}

impl<'a> Record<'a> {
    pub fn blocks(&self) -> &[Block<'a>] {
        self.message.object().map_or(&[], |message| &message.content.objects)
    }

    /// The message's string, or its text blocks.
    pub fn text(&self) -> String {
        match self.message.object() {
            Some(message) => {
                message.content.text(|block| matches!(block.kind.name(), "text" | "").then_some(block.text))
            }
            None => self.message.text(|_| None),
        }
    }
}
