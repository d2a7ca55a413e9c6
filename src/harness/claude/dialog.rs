//! Permission prompts, plans and questions. All three come as a `PermissionRequest` hook, which
//! may answer while the pane shows the same dialog.

use serde_json::{Map, Value, json};

use super::hook::ToolCall;
use crate::model::dialog::{Answer, Choice, Dialog, Kind, Question, Verdict};

pub fn from_request(id: String, call: &ToolCall) -> Dialog {
    let input = &call.tool_input;
    let permission = |title: &str, detail| Dialog::permission(id.clone(), title.into(), detail);
    let marked =
        |mark: &str, key: &str| text(&input[key]).lines().map(|line| format!("\n{mark} {line}")).collect::<String>();
    match call.tool_name.as_str() {
        "AskUserQuestion" => {
            Dialog { id, kind: Kind::Question, questions: items(&input["questions"]).map(question).collect() }
        }
        "ExitPlanMode" => Dialog::plan(id, text(&input["plan"])),
        "Bash" => permission("Allow this command?", text(&input["command"])),
        "Edit" => {
            permission("Allow this edit?", call.headline() + &marked("-", "old_string") + &marked("+", "new_string"))
        }
        "Write" => permission("Allow writing this file?", call.headline() + &marked("+", "content")),
        name => permission(&format!("Allow {name}?"), format!("{}\n{input:#}", call.headline())),
    }
}

fn question(asked: &Value) -> Question {
    let choice = |option: &Value| Choice { label: text(&option["label"]), description: text(&option["description"]) };
    Question {
        title: text(&asked["question"]),
        detail: String::new(),
        options: items(&asked["options"]).map(choice).collect(),
        multiple: asked["multiSelect"] == true,
    }
}

/// What the hook prints to give `answers`.
pub fn decision(call: &ToolCall, dialog: &Dialog, answers: &[Answer]) -> Value {
    let decision = match (dialog.kind, dialog.verdict(answers)) {
        (Kind::Question, _) => {
            let pair =
                |(question, answer): (&Question, _)| (question.title.clone(), question.words(answer).join(", ").into());
            let answers: Map<_, _> = dialog.questions.iter().zip(answers).map(pair).collect();
            json!({ "behavior": "allow", "updatedInput": { "questions": call.tool_input["questions"], "answers": answers } })
        }
        // Claude Code ignores a bare allow of a plan.
        (Kind::Plan, Verdict::Yes) => json!({ "behavior": "allow", "updatedInput": {} }),
        (_, Verdict::Yes) => json!({ "behavior": "allow" }),
        (_, Verdict::No { why }) => {
            let message = why.map_or_else(|| "The user said no.".into(), |why| format!("The user said no: {why}"));
            json!({ "behavior": "deny", "message": message })
        }
    };
    json!({ "hookSpecificOutput": { "hookEventName": "PermissionRequest", "decision": decision } })
}

fn text(value: &Value) -> String {
    value.as_str().unwrap_or_default().into()
}

fn items(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().into_iter().flatten()
}
