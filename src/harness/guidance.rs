//! The hook through which pm guides a conversation.
//!
//! Claude Code and codex send the same events and take the same replies, and pm's plugin makes
//! opencode do so too. They differ only in what they call their tools.

use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::{Value, json};

use super::{claude, json};
use crate::model::moment::{Advice, Moment, Occasion, Start};

pub const START: &str = "SessionStart";
pub const PROMPT: &str = "UserPromptSubmit";
pub const BEFORE_TOOL: &str = "PreToolUse";
pub const AFTER_TOOL: &str = "PostToolUse";
/// A harness goes on without a hook that takes longer.
pub const TIMEOUT_SECONDS: u32 = 10;

#[derive(Deserialize)]
pub struct Payload {
    hook_event_name: String,
    session_id: String,
    #[serde(default)]
    cwd: PathBuf,
    model: Option<String>,
    /// Present for a subagent.
    agent_id: Option<IgnoredAny>,
    #[serde(default)]
    source: String,
    #[serde(default)]
    prompt: String,
    #[serde(default)]
    tool_name: String,
    #[serde(default)]
    tool_input: Value,
}

/// For a shell.
pub fn command(pm: &Path, args: &[impl AsRef<str>]) -> String {
    format!("exec {} {}", shell_words::quote(&pm.to_string_lossy()), shell_words::join(args))
}

impl Payload {
    /// None if pm has nothing to say to it.
    pub fn occasion(&self) -> Option<Occasion> {
        let (edited, is_own) = (Some(self.edited_files()).filter(|files| !files.is_empty()), self.agent_id.is_none());
        let moment = match (self.hook_event_name.as_str(), edited) {
            (START, _) if is_own => Moment::Start(match self.source.as_str() {
                "compact" => Start::Compacted,
                "resume" => Start::Resumed,
                _ => Start::Fresh,
            }),
            (PROMPT, _) if is_own && json::is_from_a_person(&self.prompt) && claude::is_from_a_person(&self.prompt) => {
                Moment::Prompt(self.prompt.clone())
            }
            (BEFORE_TOOL, Some(files)) => Moment::Edit(files),
            (AFTER_TOOL, Some(files)) => Moment::Edited(files),
            (AFTER_TOOL, None) if is_own => Moment::Explored(self.exploration()?),
            _ => return None,
        };
        Some(Occasion { moment, conversation: self.session_id.clone(), model: self.model.clone().filter(|_| is_own) })
    }

    pub fn reply(&self, advice: Advice) -> String {
        let event = &self.hook_event_name;
        let output = match advice {
            Advice::Context(text) => json!({ "hookEventName": event, "additionalContext": text }),
            Advice::Refusal(why) => {
                json!({ "hookEventName": event, "permissionDecision": "deny", "permissionDecisionReason": why })
            }
        };
        json!({ "hookSpecificOutput": output }).to_string()
    }

    fn text(&self, field: &str) -> &str {
        self.tool_input[field].as_str().unwrap_or_default()
    }

    fn edited_files(&self) -> Vec<PathBuf> {
        const HEADERS: [&str; 4] = ["*** Add File:", "*** Update File:", "*** Delete File:", "*** Move to:"];
        let patched = |patch| {
            str::lines(patch).filter_map(|line| HEADERS.iter().find_map(|header| line.trim().strip_prefix(header)))
        };
        let named: Vec<&str> = match self.tool_name.to_lowercase().as_str() {
            "edit" | "multiedit" | "write" | "notebookedit" => {
                ["file_path", "filePath", "notebook_path"].map(|field| self.text(field)).into()
            }
            "apply_patch" => patched(self.text("command")).chain(patched(self.text("patchText"))).collect(),
            // codex applies a patch itself that comes as a shell command.
            "bash" if self.text("command").contains("apply_patch") => patched(self.text("command")).collect(),
            _ => Vec::new(),
        };
        named.into_iter().map(str::trim).filter(|file| !file.is_empty()).map(|file| self.cwd.join(file)).collect()
    }

    /// codex has no tools for these but its shell.
    fn exploration(&self) -> Option<usize> {
        let (tool, command) = (self.tool_name.to_lowercase(), self.text("command"));
        match if tool == "bash" { command.split_whitespace().next()? } else { &tool } {
            "cat" | "head" | "tail" | "nl" if command.contains('>') => None,
            "read" | "cat" | "head" | "tail" | "nl" => Some(1),
            "sed" => command.contains(" -n").then_some(1),
            "grep" | "rg" => Some(2),
            _ => None,
        }
    }
}
