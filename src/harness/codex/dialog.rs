//! The server's requests as dialogs, and the results that answer them.

use serde_json::{Map, Value, json};

use crate::harness::json::{items, questions, text};
use crate::model::dialog::{Answer, Dialog};

const COMMAND: &str = "item/commandExecution/requestApproval";
const EDIT: &str = "item/fileChange/requestApproval";
const PERMISSIONS: &str = "item/permissions/requestApproval";
const QUESTION: &str = "item/tool/requestUserInput";

/// `edit` is the item that a request to change files is about. None for a request that pm does not know.
pub fn from_request(id: String, request: &Value, edit: &Value) -> Option<Dialog> {
    let params = &request["params"];
    Some(match request["method"].as_str()? {
        COMMAND => match params["command"].as_str() {
            Some(command) => {
                Dialog::command(id, script_of(&shell_words::split(command).unwrap_or_else(|_| vec![command.into()])))
                    .because(&text(&params["reason"]))
            }
            None => Dialog::permission(id, "Allow this?".into(), text(&params["reason"])),
        },
        EDIT => {
            let change = |change: &Value| format!("Edit {}\n{}", text(&change["path"]), text(&change["diff"]));
            Dialog::permission(
                id,
                "Allow this edit?".into(),
                items(&edit["changes"]).map(change).collect::<Vec<_>>().join("\n"),
            )
        }
        PERMISSIONS => Dialog::permission(
            id,
            "Grant these permissions?".into(),
            format!("{}\n{:#}", text(&params["reason"]), params["permissions"]),
        ),
        QUESTION => Dialog::questions(id, questions(&params["questions"])),
        _ => return None,
    })
}

pub fn result(request: &Value, dialog: &Dialog, answers: &[Answer]) -> Value {
    let (params, allowed) = (&request["params"], dialog.verdict(answers).refusal().is_none());
    match request["method"].as_str() {
        Some(QUESTION) => {
            let pairs = items(&params["questions"]).zip(dialog.pair(answers));
            json!({ "answers": pairs.map(|(asked, (_, words))| (text(&asked["id"]), json!({ "answers": words }))).collect::<Map<_, _>>() })
        }
        Some(PERMISSIONS) => json!({ "permissions": if allowed { params["permissions"].clone() } else { json!({}) } }),
        _ => json!({ "decision": if allowed { "accept" } else { "decline" } }),
    }
}

/// What the model asked to run, without the shell that codex wraps around it.
pub fn script_of(argv: &[String]) -> String {
    const SHELLS: [&str; 5] = ["sh", "bash", "zsh", "dash", "fish"];
    // Only a shell from the system's own directories is plumbing; any other program is the command.
    let is_shell = |program: &str| {
        ["/bin/", "/usr/bin/", "/usr/local/bin/", "/opt/homebrew/bin/"]
            .iter()
            .any(|dir| program.strip_prefix(dir).is_some_and(|name| SHELLS.contains(&name)))
    };
    match argv {
        [shell, flag, script] if is_shell(shell) && ["-c", "-lc"].contains(&flag.as_str()) => script.clone(),
        _ => shell_words::join(argv),
    }
}
