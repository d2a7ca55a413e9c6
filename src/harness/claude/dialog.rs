//! Permission prompts, plans and questions. All three come as a `PermissionRequest` hook, which
//! may answer while the pane shows the same dialog.

use serde_json::{Map, Value, json};

use super::hook::ToolCall;
use crate::harness::json::{questions, text};
use crate::model::dialog::{Answer, Dialog, Kind};

pub fn from_request(id: String, call: &ToolCall) -> Dialog {
    let input = &call.tool_input;
    let permission = |title: &str, detail| Dialog::permission(id.clone(), title.into(), detail);
    let marked =
        |mark: &str, key: &str| text(&input[key]).lines().map(|line| format!("\n{mark} {line}")).collect::<String>();
    match call.tool_name.as_str() {
        "AskUserQuestion" => Dialog::questions(id, questions(&input["questions"])),
        "ExitPlanMode" => Dialog::plan(id, text(&input["plan"])),
        "Bash" => Dialog::command(id, text(&input["command"])),
        "Edit" => {
            permission("Allow this edit?", call.headline() + &marked("-", "old_string") + &marked("+", "new_string"))
        }
        "Write" => permission("Allow writing this file?", call.headline() + &marked("+", "content")),
        name => permission(&format!("Allow {name}?"), format!("{}\n{input:#}", call.headline())),
    }
}

/// What the hook prints to give `answers`.
pub fn decision(call: &ToolCall, dialog: &Dialog, answers: &[Answer]) -> Value {
    let decision = match (dialog.kind, dialog.verdict(answers).refusal()) {
        (Kind::Question, _) => {
            let answers: Map<_, _> =
                dialog.pair(answers).map(|(asked, words)| (asked.title.clone(), words.join(", ").into())).collect();
            json!({ "behavior": "allow", "updatedInput": { "questions": call.tool_input["questions"], "answers": answers } })
        }
        (_, Some(message)) => json!({ "behavior": "deny", "message": message }),
        // Claude Code ignores a bare allow of a plan.
        (Kind::Plan, None) => json!({ "behavior": "allow", "updatedInput": {} }),
        (Kind::Permission, None) => json!({ "behavior": "allow" }),
    };
    json!({ "hookSpecificOutput": { "hookEventName": "PermissionRequest", "decision": decision } })
}
