//! The fields of Claude Code's records that we read. All others are passed over without being decoded.

use serde::Deserialize;

use crate::agents::reading::{Field, Nested};

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
pub struct Record<'a> {
    #[serde(rename = "type")]
    pub kind: Field<'a>,
    pub subtype: Field<'a>,
    pub uuid: Field<'a>,
    pub parent_uuid: Field<'a>,
    pub timestamp: Field<'a>,
    pub session_id: Field<'a>,
    pub cwd: Field<'a>,
    pub git_branch: Field<'a>,
    pub version: Field<'a>,
    pub forked_from: Field<'a>,

    pub message: Nested<Message<'a>>,
    pub attachment: Nested<Attachment<'a>>,
    pub tool_use_result: Field<'a>,
    pub user_feedback: Field<'a>,

    // These say who wrote a message.
    pub entrypoint: Field<'a>,
    pub origin: Field<'a>,
    pub turn_origin: Field<'a>,
    pub prompt_source: Field<'a>,
    pub plan_content: Field<'a>,
    pub is_meta: Field<'a>,
    pub is_sidechain: Field<'a>,
    pub is_compact_summary: Field<'a>,
    pub is_api_error_message: Field<'a>,

    // These belong to bookkeeping records.
    pub content: Field<'a>,
    pub operation: Field<'a>,
    pub reason: Field<'a>,
    pub custom_title: Field<'a>,
    pub ai_title: Field<'a>,
    pub summary: Field<'a>,
    pub leaf_uuid: Field<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub struct Message<'a> {
    pub model: Field<'a>,
    pub stop_reason: Field<'a>,
    pub content: Nested<Block<'a>>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub struct Block<'a> {
    #[serde(rename = "type")]
    pub kind: Field<'a>,
    pub text: Field<'a>,

    pub id: Field<'a>,
    pub name: Field<'a>,
    pub input: Field<'a>,

    pub tool_use_id: Field<'a>,
    pub content: Field<'a>,
    pub is_error: Field<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub struct Attachment<'a> {
    #[serde(rename = "type")]
    pub kind: Field<'a>,
    pub prompt: Field<'a>,
    #[serde(rename = "commandMode")]
    pub command_mode: Field<'a>,
    pub origin: Field<'a>,
    #[serde(rename = "isMeta")]
    pub is_meta: Field<'a>,
    pub source_uuid: Field<'a>,
    pub content: Field<'a>,
    pub condition: Field<'a>,
    pub met: Field<'a>,
}

/// The `toolUseResult` of the tools for to-dos and questions.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
pub struct ResultDetails<'a> {
    pub task: Field<'a>,
    pub task_id: Field<'a>,
    pub tasks: Field<'a>,
    pub questions: Field<'a>,
    pub answers: Field<'a>,
    pub annotations: Field<'a>,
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
