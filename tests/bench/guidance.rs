use std::process::Command;

use serde_json::{Value, json};

use crate::mcp::converse;
use crate::measure::{TRUE, median, run, run_true};
use crate::support::{PM, Sandbox};
use crate::table::{Table, Target};

const AGENT: &str = "plain@login";

pub fn commands(table: &mut Table) {
    for (tasks, decisions, label) in [(400, 1000, "1,000"), (10_000, 10_000, "10,000")] {
        let sandbox = crate::memory::filled(tasks, decisions);
        sandbox.sh("app", "pm feat new login --workflow solo --task t0000001 && pm why storage").ok();
        let finding = Target::Times(10.0 * decisions as f64 / 1000.0);
        let prompt = json!({ "prompt": "Move the storage of session tokens out of the cache, and add a retry" });
        let time = |event, fields| hook(&sandbox, || sandbox.command_as(AGENT, "guide claude-code"), event, fields);
        table.time(&format!("Prompt context, {label} decisions"), time("UserPromptSubmit", prompt), TRUE, finding);

        let edit = json!({ "tool_name": "Edit", "tool_input": { "file_path": sandbox.path("app-pm/login/a.rs") } });
        let work = format!("A hook that allows an edit, {label} decisions");
        table.time(&work, time("PreToolUse", edit.clone()), TRUE, Target::Times(4.0));
        if tasks == 400 {
            table.time("The hook after it", time("PostToolUse", edit), TRUE, Target::Times(4.0));
            table.time("Context at a conversation's start", time("SessionStart", json!({})), TRUE, Target::Times(22.0));
            connected(table, &sandbox);
            mcp(table, &sandbox);
        }
    }
}

fn hook(sandbox: &Sandbox, command: impl Fn() -> Command, event: &str, mut fields: Value) -> crate::measure::Paired {
    (fields["hook_event_name"], fields["session_id"]) = (event.into(), "one".into());
    sandbox.write("payload.json", &fields.to_string());
    let payload = || std::fs::File::open(sandbox.path("payload.json")).unwrap();
    let reply = String::from_utf8(command().stdin(payload()).output().unwrap().stdout).unwrap();
    assert_eq!(reply.is_empty(), event.ends_with("ToolUse"), "{event}: {reply}");
    median(100, |_| run(command().stdin(payload())), run_true)
}

fn connected(table: &mut Table, sandbox: &Sandbox) {
    sandbox.sh("app", "export CLAUDE_CODE_SESSION_ID=one; pm doctrine decisions; pm task add Edit --start").ok();
    let command = || {
        let mut command = sandbox.command("app", PM);
        command.args(["guide", "claude-code", "--checkout"]).arg(sandbox.path("app"));
        command
    };
    let edit = json!({ "tool_name": "Edit", "tool_input": { "file_path": sandbox.path("app/a.rs") } });
    let times = hook(sandbox, command, "PreToolUse", edit);
    table.time("A hook that allows an edit in a connected session", times, TRUE, Target::Times(4.0));
}

fn mcp(table: &mut Table, sandbox: &Sandbox) {
    let start = median(100, |_| converse(sandbox, AGENT, None), run_true);
    table.time("MCP start to `initialize` reply", start, TRUE, Target::Times(10.0));
    let why = json!({ "name": "why", "arguments": { "text": "storage of session tokens" } });
    for (work, request) in
        [("MCP tool list", ("tools/list", &json!({}))), ("MCP `why`, 1,000 decisions", ("tools/call", &why))]
    {
        table.time(work, median(60, |_| converse(sandbox, AGENT, Some(request)), run_true), TRUE, Target::Times(10.0));
    }
}
