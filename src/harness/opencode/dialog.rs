//! opencode's permission requests and questions as dialogs, and the calls that answer them.

use std::path::Path;

use serde_json::{Value, json};

use crate::harness::json::{items, text};
use crate::model::dialog::{Answer, Dialog, Kind};
use crate::model::launch::Launch;

pub fn from_permission(asked: &Value) -> Dialog {
    let (id, kind, metadata) = (text(&asked["id"]), text(&asked["permission"]), &asked["metadata"]);
    let patterns = items(&asked["patterns"]).map(text).collect::<Vec<_>>().join("\n");
    match (kind.as_str(), metadata["command"].as_str(), metadata["diff"].as_str()) {
        ("bash", Some(command), _) => Dialog::command(id, command.into()),
        ("edit", _, Some(diff)) => {
            let changes = diff.lines().skip_while(|line| !line.starts_with("@@")).collect::<Vec<_>>().join("\n");
            Dialog::permission(id, "Allow this edit?".into(), format!("Edit {patterns}\n{changes}"))
        }
        (_, command, _) => Dialog::permission(
            id,
            format!("Allow {}?", kind.replace('_', " ")),
            command.map_or(patterns.clone(), |command| format!("{command}\n{patterns}")),
        ),
    }
}

/// Whether a request is for what pm lets every agent do.
///
/// Rules in the config could say so too, but would replace a user's `"bash": "ask"` and so allow all else.
pub fn is_granted(asked: &Value, launch: &Launch) -> bool {
    let is_pm_command = |pattern: &str| {
        // A quoted heredoc is only text, but any other redirection could write a file.
        let command = pattern.split_once(" <<'EOF'\n").map_or(pattern, |(command, _)| command);
        let outside_quotes: String = command.split('\'').step_by(2).collect();
        let words: Vec<_> = command.split(' ').collect();
        !outside_quotes.contains(['>', '<', '"', '\\', '`', '$']) && words[0] == "pm" && launch.allows(&words[1..])
    };
    let is_shared = |pattern: &str| {
        launch.shared_dirs.iter().any(|dir| Path::new(pattern).starts_with(dir) && !pattern.contains(".."))
    };
    let test: &dyn Fn(&str) -> bool = match asked["permission"].as_str() {
        Some("bash") => &is_pm_command,
        Some("external_directory") => &is_shared,
        Some(other) => {
            let is_named = |tool: &str| launch.allowed.iter().any(|command| command.replace(' ', "_") == tool);
            return launch.has_tools && other.strip_prefix("pm_").is_some_and(is_named);
        }
        None => return false,
    };
    items(&asked["patterns"]).next().is_some() && items(&asked["patterns"]).all(|pattern| test(&text(pattern)))
}

/// The route and the body that give `answers`.
pub fn reply(dialog: &Dialog, answers: &[Answer]) -> (String, Value) {
    if dialog.kind == Kind::Question {
        let answers: Vec<_> = dialog.pair(answers).map(|(_, words)| words).collect();
        return (format!("/question/{}/reply", dialog.id), json!({ "answers": answers }));
    }
    // A reject without a message would end the turn.
    let refusal = dialog.verdict(answers).refusal().map(|message| json!({ "reply": "reject", "message": message }));
    (format!("/permission/{}/reply", dialog.id), refusal.unwrap_or_else(|| json!({ "reply": "once" })))
}

/// The route and the body that close a dialog unanswered.
pub fn dismissal(id: &str, kind: Kind) -> (String, Value) {
    match kind {
        Kind::Question => (format!("/question/{id}/reject"), json!({})),
        _ => (format!("/permission/{id}/reply"), json!({ "reply": "reject" })),
    }
}
