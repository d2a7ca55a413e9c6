use serde_json::{Value, json};

use crate::support::{Ran, Sandbox, until};

#[test]
fn a_feature_gets_a_branch_a_worktree_a_session_and_a_briefed_team() {
    let sandbox = Sandbox::project();
    let mut new = sandbox.command("app", "pm");
    Ran::of(
        new.args(["feat", "new", "fix/login", "--workflow", "implement-and-review", "--context", "-"]),
        b"Do it.\n\n- well\n",
    )
    .ok();

    let listed = &sandbox.pm("feat list --json").json()[0];
    let expected = json!({ "name": "fix-login", "branch": "fix/login", "base": "main", "worktree": sandbox.path("app-pm/fix-login") });
    expected.as_object().unwrap().iter().for_each(|(field, value)| assert_eq!(&listed[field], value));
    assert_eq!(sandbox.sh("app-pm/fix-login", "git branch --show-current").ok(), "fix/login");
    assert_eq!(sandbox.sessions(), ["app/fix-login", "app/main"]);
    assert_eq!(sandbox.agent("reviewer@fix-login")["unread"], 0);
    assert_eq!(
        sandbox.pm_as("implementer@fix-login", "msg read --json").json()["message"]["body"],
        "Do it.\n\n- well\n"
    );
    assert!(sandbox.pm_as("reviewer@fix-login", "workflow show").ok().contains("Team: implementer, reviewer"));
}

#[test]
fn status_has_the_shape_that_scripts_rely_on() {
    let sandbox = Sandbox::project();
    sandbox.pm("feat new login --context hello").ok();
    let status = sandbox.pm_in("app-pm/login", "feat status --json").json();
    let (project, scope) = (&status["projects"][0], &status["projects"][0]["scopes"][0]);
    let pick = |value: &Value, fields: &str| {
        fields.split(' ').map(|field| value.get(field).expect(field).clone()).collect::<Value>()
    };
    assert_eq!(status["version"], 1);
    assert_eq!(pick(project, "name root"), json!(["app", sandbox.path("app-pm")]));
    assert_eq!(pick(scope, "name status attention reason conflicts"), json!(["login", "wip", null, null, []]));
    assert_eq!(
        pick(&scope["agents"][0], "name harness state unread last_line"),
        json!(["plain", "stand-in", "idle", 1, null])
    );
    assert!(sandbox.pane("plain@login").starts_with('%'));
    assert_eq!(sandbox.pm("--json").json(), sandbox.pm("feat status --json").json());
}

#[test]
fn a_failed_new_leaves_nothing_behind() {
    let sandbox = Sandbox::project();
    sandbox.sh("app", "git branch taken && git branch nested/below && mkdir ../app-pm/occupied").ok();
    let everything = || {
        let state = "git branch; git worktree list; ls -A ../app-pm ../app-pm/.pm/scopes; find ../app-pm/.pm/local -path '*login*'";
        (sandbox.sh("app", state).ok(), sandbox.sessions())
    };
    let before = everything();
    for (line, cause) in [
        ("ready", "cannot name a feature"),
        ("../up", "not a valid feature name"),
        ("a..b", "git does not allow"),
        ("taken", "branch `taken` already exists"),
        ("nested", "nested/below"),
        ("occupied", "already exists"),
        ("login --workflow nope", "no workflow `nope`"),
        ("login --base nope", "no commit on a branch `nope`"),
        ("login --context ' '", "empty"),
    ] {
        sandbox.pm(&format!("feat new {line}")).refused(cause);
    }

    sandbox.write("app/.git/hooks/post-checkout", "#!/bin/sh\necho hook says no >&2; exit 1");
    sandbox.pm("feat new login").refused("hook says no");
    sandbox.sh("app", "rm .git/hooks/post-checkout").ok();

    sandbox.write("broken/claude", "#!/bin/sh\necho 'cannot log in'; exit 3");
    sandbox.install(&sandbox.path("broken/claude"));
    sandbox.write("app-pm/.pm/config.toml", "agents.harness.reviewer = 'claude-code'");
    sandbox
        .pm("feat new login --workflow implement-and-review --context go")
        .refused("exited with code 3\ncannot log in");
    sandbox.write("app-pm/.pm/config.toml", "agents.harness.reviewer = 'emacs'");
    sandbox.pm("feat new login --workflow implement-and-review").refused("unknown harness `emacs`");
    assert_eq!(everything(), before);
}

#[test]
fn a_repository_with_no_commit_says_so() {
    let sandbox = Sandbox::new();
    sandbox.sh("", "git init -q empty && pm register empty --no-main").ok();
    sandbox.pm_in("empty", "feat new login").refused("first commit");
}

#[test]
fn status_moves_between_wip_blocked_and_ready() {
    let sandbox = Sandbox::project();
    sandbox.sh("app", "pm agent spawn main && pm feat new login --context go").ok();
    sandbox.pm_as("plain@login", "feat status blocked").refused("needs its question");
    sandbox.pm_as("plain@login", "feat status blocked 'RS256 or EdDSA?'").ok();
    let scope = sandbox.scope("login");
    assert_eq!((&scope["attention"], &scope["reason"]), (&json!("blocked"), &json!("RS256 or EdDSA?")));

    sandbox.pm("agent reply plain@login EdDSA").ok();
    assert_eq!(sandbox.scope("login")["status"], "wip");

    sandbox.pm("feat status ready").refused("never ready");
    sandbox.pm_as("plain@login", "feat status ready").refused("has no summary");
    sandbox
        .sh(
            "app-pm/login",
            "echo 'It works.' > \"$(pm feat summary path)\"; pm feat status ready; pm feat status ready",
        )
        .ok();
    assert_eq!(sandbox.scope("login")["attention"], "ready");
    assert_eq!(sandbox.pm("feat summary show login").ok(), "It works.");
    assert_eq!(sandbox.agent("main@main")["unread"], 1, "main is told once");

    let journal = sandbox.sh("app-pm/.pm/journal", "cat *").ok();
    let entries = journal.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
    let changes: Vec<_> =
        entries.filter(|e| e["change"] == "status_set").map(|e| json!([e["by"], e["from"], e["to"]])).collect();
    assert_eq!(changes[..2], [json!(["plain@login", "wip", "blocked"]), json!(["person", "blocked", "wip"])]);
}

#[test]
fn main_hears_of_a_ready_feature_once_its_team_is_quiet_even_if_the_driver_was_killed() {
    let sandbox = Sandbox::project();
    sandbox.sh("app", "pm agent spawn main && pm feat new login --context go").ok();
    for line in ["agent report working finishing", "feat summary write Done.", "feat status ready"] {
        sandbox.pm_as("plain@login", line).ok();
    }
    assert!(sandbox.scope("login")["attention"].is_null());
    assert_eq!(sandbox.agent("main@main")["unread"], 0);

    let drivers = || sandbox.sh("", "pgrep -f \"^[^ ]*pm driver $TMPDIR\" || true").ok();
    let driver = crate::support::eventually(|| {
        Some(drivers()).filter(|pids| pids.lines().count() == 1).ok_or("no single driver".into())
    });
    sandbox.sh("", &format!("kill -9 {driver}")).ok();
    until("the driver to die", || drivers().is_empty());
    sandbox.pm_as("plain@login", "agent report done finished").ok();
    sandbox.await_agent("main@main", |main| main["unread"] == 1);
    sandbox.pm("close").ok();
    until("the driver to leave", || drivers().is_empty());
}

#[test]
fn a_feature_whose_worktree_or_branch_vanished_asks_for_cleanup() {
    let sandbox = Sandbox::project();
    sandbox.sh("app", "pm feat new a && pm feat new b && pm feat new c && git pack-refs --all").ok();
    sandbox.sh("app", "rm -r ../app-pm/a && git update-ref -d refs/heads/b").ok();
    assert_eq!(
        ["a", "b", "c"].map(|name| sandbox.scope(name)["reason"].take()),
        [json!("its worktree is gone"), json!("its branch is gone"), Value::Null]
    );
    sandbox.sh("app", "pm feat delete a && pm feat delete b --force").ok();
    assert_eq!(sandbox.pm("feat list --json").json().as_array().unwrap().len(), 1);
}

#[test]
fn awkward_paths_and_names_reach_tmux_as_text() {
    let sandbox = Sandbox::new();
    let dir = "it's #{pane_id} #[x] #(touch owned) $HOME;";
    sandbox.write(
        ".tmux.conf",
        "set -g base-index 7\nset -g destroy-unattached on\nset -s exit-unattached on\nset -g default-shell /bin/false\nset -g remain-on-exit on",
    );
    sandbox.script_agents("pwd > \"$HOME/where\"; pm msg wait; pm feat delete --force; exec cat");
    sandbox.repository(dir);
    sandbox
        .sh(dir, "pm register --no-main && pm feat new v1.2 && pm feat new v1_2 && pm feat new v1 --workflow solo")
        .ok();
    until("the agent to run", || sandbox.path("where").exists() && sandbox.read("where").ends_with("-pm/v1\n"));
    assert_eq!(sandbox.sessions().len(), 4);

    sandbox.pm_in(dir, "msg send plain@v1 go").ok();
    until("only its own session to go", || sandbox.sessions().len() == 3);
    assert_eq!(sandbox.sh("", "find . -name owned").ok(), "");
}

#[test]
fn every_workflow_starts_and_a_project_can_override_one() {
    let sandbox = Sandbox::project();
    let workflows = sandbox.pm_in("", "workflow list --json").json();
    assert_eq!(workflows.as_array().unwrap().len(), 11);
    for name in workflows.as_array().unwrap().iter().map(|workflow| workflow["name"].as_str().unwrap()) {
        if name != "orchestrator" {
            let created = sandbox.pm(&format!("feat new {name} --workflow {name} --context go --json")).json();
            let routing = sandbox.pm(&format!("workflow show --scope {name}")).ok();
            assert!(routing.contains("pm feat status ready") && created["agents"][0]["outcome"] == "fresh", "{name}");
        }
    }
    sandbox.write("app-pm/.pm/workflows/solo/config.toml", "\u{feff}agents = ['qa']\r\nsummary = 'me'\r\n");
    sandbox.pm("workflow show solo").refused("config.toml:2: `summary` names `me`");
    sandbox.write("app-pm/.pm/workflows/solo/config.toml", "\u{feff}agents = ['qa']\r\n");
    assert_eq!(sandbox.pm("feat new own --context go --json").json()["agents"][0]["name"], "qa");
}
