//! `pm agent restart --all` and its rules.

use serde_json::Value;

use crate::support::{Ran, Sandbox, until};

fn team() -> Sandbox {
    let sandbox = Sandbox::project();
    sandbox.pm("feat new login --workflow research-implement-qa-review").ok();
    sandbox
}

fn results(ran: Ran) -> Vec<String> {
    let all: Value = serde_json::from_str(&ran.stdout).unwrap_or_else(|_| panic!("{ran:?}"));
    all.as_array()
        .unwrap()
        .iter()
        .map(|one| format!("{} {}", one["agent"].as_str().unwrap(), one["result"].as_str().unwrap()))
        .collect()
}

fn runner(sandbox: &Sandbox, agent: &str) -> String {
    sandbox.tmux(&["list-panes", "-a", "-f", &format!("#{{==:#{{window_name}},{agent}}}"), "-F", "#{pane_pid}"]).ok()
}

#[test]
fn idle_and_dead_agents_restart_and_busy_ones_only_by_force() {
    let sandbox = team();
    sandbox.sh("app", &format!("pm agent stop researcher@login; kill -9 {}", runner(&sandbox, "qa"))).ok();
    sandbox.pm_as("implementer@login", "agent report working hard").ok();
    sandbox.await_state("qa@login", "dead");
    let busy = runner(&sandbox, "implementer");

    let restart = |flags: &str| results(sandbox.pm(&format!("agent restart --all --scope login --json {flags}")));
    assert_eq!(restart(""), ["implementer@login skipped", "qa@login restarted", "reviewer@login restarted"]);
    assert_eq!(runner(&sandbox, "implementer"), busy);
    assert_eq!(restart("--force")[0], "implementer@login restarted");
    assert!(sandbox.pm_as("implementer@login", "msg read").ok().contains("Go on with it"));
    assert_eq!(sandbox.agent("qa@login")["unread"], 0);
}

#[test]
fn global_covers_every_project_leaves_closed_sessions_and_takes_the_caller_last() {
    let sandbox = Sandbox::project();
    sandbox.sh("app", "pm agent spawn main; pm feat new shut --workflow solo; pm init ../tools").ok();
    sandbox.tmux(&["kill-session", "-t", "=app/shut"]).ok();
    sandbox.await_state("plain@shut", "dead");
    let before = runner(&sandbox, "main");
    let restarted = results(sandbox.pm_as("main@main", "agent restart --all --global --json"));
    assert_eq!(restarted, ["plain@shut@app skipped", "main@main@tools restarted", "main@main@app deferred"]);
    until("both to have new runners", || {
        runner(&sandbox, "main").lines().filter(|pid| !before.lines().any(|old| old == *pid)).count() == 2
    });
    assert_eq!(sandbox.sessions(), ["app/main", "tools/main"]);
}

#[test]
fn stale_agents_restart_now_or_at_their_next_idle() {
    let sandbox = team();
    sandbox.pm_as("implementer@login", "agent report working hard").ok();
    let stale = || results(sandbox.pm("agent restart --all --stale --scope login --json"));
    assert_eq!(stale(), [""; 0]);

    ["implementer", "qa"]
        .iter()
        .for_each(|name| sandbox.write(&format!("app/.agents/agents/{name}.md"), "Do it differently."));
    sandbox
        .sh("app", "pm config set harness.custom.other.command cat; pm config set agents.harness.reviewer other")
        .ok();
    assert_eq!(sandbox.pm("doctor").ok().matches("stale:").count(), 3);
    let busy = runner(&sandbox, "implementer");
    assert_eq!(stale(), ["implementer@login deferred", "qa@login restarted", "reviewer@login skipped"]);
    assert_eq!(runner(&sandbox, "implementer"), busy);

    sandbox.pm_as("implementer@login", "agent report done finished").ok();
    until("the restart", || runner(&sandbox, "implementer") != busy);
    sandbox.await_state("implementer@login", "idle");
    assert_eq!(stale(), ["reviewer@login skipped"]);
}

#[test]
fn once_one_fails_to_come_up_the_rest_of_its_harness_keep_running() {
    let sandbox = Sandbox::project();
    let comes_up = r#"printf '───\n❯\n───\n'; echo '{"hook_event_name":"SessionStart","session_id":"1","transcript_path":"none"}' | pm hook; exec cat"#;
    sandbox.write("../bin/claude", &format!("#!/bin/sh\n[ ! -e ~/broken ] || exit 1\n{comes_up}"));
    sandbox.sh("app", "for agent in implementer qa; do pm config set agents.harness.$agent claude-code; done").ok();
    sandbox.sh("app", "pm feat new login --workflow implement-qa-review; touch ~/broken").ok();

    let ran = sandbox.pm("agent restart --all --scope login");
    assert!(!ran.succeeded && ran.stdout.ends_with("1 restarted, 0 to follow, 1 skipped, 1 failed.\n"), "{ran:?}");
    assert!(ran.stdout.contains("Skipped qa@login: implementer@login did not come up"));
    assert_eq!(sandbox.agent("qa@login")["state"], "idle");
}
