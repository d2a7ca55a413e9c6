//! `pm mcp`, through the official SDK's client.

use serde_json::{Value, json};

use crate::support::{Ran, Sandbox};

/// Each call is a tool, its arguments, and a part of its result. Returns the tools.
#[track_caller]
fn converse(sandbox: &Sandbox, agent: Option<&str>, calls: &[(&str, Value, &str)]) -> Vec<Value> {
    let mut node = sandbox.node("mcp-client.mjs");
    node.arg(json!(calls).to_string());
    match agent {
        Some(name) => node.env("PM_AGENT_NAME", name).env("PM_AGENT_WORKTREE", sandbox.path("app-pm/login")),
        None => node.current_dir(sandbox.path("app")),
    };
    let mut got = Ran::of(&mut node, b"").json();
    for ((tool, _, part), result) in calls.iter().zip(got["results"].as_array().unwrap()) {
        let result = result.as_str().unwrap();
        let is_failure = |text: &str| text.starts_with("error: ") || text.starts_with("refused: ");
        assert!(result.contains(part) && is_failure(result) == is_failure(part), "{tool}: {result}");
    }
    serde_json::from_value(got["tools"].take()).unwrap()
}

#[test]
#[ignore = "needs the SDK; run tests/run"]
fn every_tool_works_for_an_agent_and_none_is_offered_that_needs_asking() {
    let sandbox = Sandbox::with_commit();
    let id = sandbox.make("task add 'Log in'");
    sandbox.pm("msg send plain@login Hello").ok();
    let calls = [
        ("task_add", json!({ "title": "--all", "parent": id, "criteria": ["a, b", "-"], "points": 3 }), "--all"),
        ("task_list", json!({}), "Log in"),
        ("task_update", json!({ "id": id, "status": "doing" }), "doing"),
        ("comment_add", json!({ "id": id, "text": "-" }), ""),
        ("comment_list", json!({ "task": id }), "plain@login"),
        ("report_create", json!({ "id": id, "text": "Half done", "gap": ["No logout"] }), ""),
        ("report_view", json!({ "task": id }), "No logout"),
        ("decide", json!({ "task": id, "what": "Cookies hold sessions", "reasoning": "Simple" }), ""),
        ("why", json!({ "text": "cookie?" }), "Cookies hold sessions"),
        ("task_show", json!({ "id": id }), "Cookies hold sessions"),
        ("recap", json!({}), "Log in"),
        ("agent_report", json!({ "progress": "working", "text": "On it" }), ""),
        ("ask", json!({ "question": "Which?", "options": ["A", "B"], "type": "clarification" }), "Asked"),
        ("msg_read", json!({}), "Hello"),
        ("msg_send", json!({ "to": "plain", "body": "To myself" }), ""),
        ("feat_status", json!({ "status": "blocked", "question": "No key" }), "blocked"),
        ("task_add", json!({}), "error: `title` is missing"),
        ("task_add", json!({ "title": "x", "priority": "soon" }), "error: invalid value 'soon'"),
        ("task_list", json!({ "force": true }), "error: task_list takes no `force`"),
        ("gc", json!({}), "refused: "),
    ];
    let tools = converse(&sandbox, Some("plain"), &calls);
    assert!(tools.iter().all(|tool| calls.iter().any(|(name, ..)| tool["name"] == *name)));
    assert!(tools.iter().all(|tool| tool["annotations"]["destructiveHint"] == false));
    assert!(json!(tools).to_string().len() < 12_000, "every agent pays for the list");

    let child = sandbox.task(&sandbox.each("id", "task list")[1]);
    assert_eq!([&child["criteria"], &child["created"]["by"]], [&json!(["a, b", "-"]), &json!("plain@login")]);
    assert!(sandbox.mail("plain@login").contains("To myself"));
}

#[test]
#[ignore = "needs the SDK; run tests/run"]
fn a_workdir_picks_the_project_and_what_destroys_is_marked() {
    let sandbox = Sandbox::project();
    sandbox.repository("shop");
    sandbox.pm_in("shop", "register --no-main").ok();
    let calls = [
        ("task_add", json!({ "title": "Sell", "workdir": "../shop" }), "Sell"),
        ("recap", json!({ "workdir": sandbox.home }), "error: "),
        ("gc", json!({ "dry_run": true }), ""),
    ];
    let tools = converse(&sandbox, None, &calls);
    assert_eq!(sandbox.titles("task list --project shop"), ["Sell"]);
    assert!(sandbox.titles("task list").is_empty());
    assert!(tools.iter().all(|tool| tool["inputSchema"]["properties"]["workdir"].is_object()));
    let destructive = tools.iter().filter(|tool| tool["annotations"]["destructiveHint"] == true);
    assert_eq!(destructive.map(|tool| &tool["name"]).collect::<Vec<_>>(), ["gc", "delete"]);

    converse(&sandbox, None, &[("delete", json!({ "name": "shop" }), "shop")]);
    assert_eq!(sandbox.each("name", "list"), ["app"]);
}
