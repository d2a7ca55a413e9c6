//! The hook payloads that pm subscribes to.

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::Value;

pub const PID_VARIABLE: &str = "CLAUDE_PID";
pub const SOCKET_VARIABLE: &str = "CLAUDE_CODE_MESSAGING_SOCKET";

pub const EVENTS: [&str; 9] = [
    "SessionStart",
    "UserPromptSubmit",
    "PermissionRequest",
    "PermissionDenied",
    "PostToolUse",
    "PostToolUseFailure",
    "PostToolBatch",
    "Stop",
    "StopFailure",
];

#[derive(Debug, Deserialize)]
#[serde(tag = "hook_event_name")]
pub enum Event {
    SessionStart {
        session_id: String,
        transcript_path: std::path::PathBuf,
    },
    UserPromptSubmit {
        prompt: String,
    },
    PermissionRequest(ToolCall),
    PermissionDenied(ToolCall),
    #[serde(alias = "PostToolUseFailure")]
    PostToolUse(ToolCall),
    PostToolBatch {
        /// Present for a subagent's tools.
        agent_id: Option<String>,
    },
    Stop {
        last_assistant_message: Option<String>,
        #[serde(default)]
        background_tasks: Vec<IgnoredAny>,
    },
    StopFailure {
        error: String,
        last_assistant_message: Option<String>,
    },
}

#[derive(Debug, PartialEq, Deserialize)]
pub struct ToolCall {
    #[serde(alias = "name")]
    pub tool_name: String,
    #[serde(alias = "input", default)]
    pub tool_input: Value,
}

impl ToolCall {
    /// The tool and what it is aimed at, such as `Read src/main.rs`.
    pub fn headline(&self) -> String {
        const SUBJECTS: [&str; 8] =
            ["command", "file_path", "notebook_path", "pattern", "url", "query", "skill", "description"];
        let subject = SUBJECTS.iter().find_map(|key| self.tool_input[key].as_str());
        let subject = subject.or_else(|| self.tool_input["questions"][0]["question"].as_str());
        format!("{} {}", self.tool_name, subject.unwrap_or_default()).trim_end().into()
    }
}
