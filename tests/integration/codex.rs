//! What is particular to codex.

use serde_json::json;

use crate::conformance::{AGENT, Case};
use crate::support::Step::{Say, Tool};
use crate::support::{Harness, Step};

#[test]
#[ignore = "needs codex; run tests/run"]
fn a_read_only_agent_takes_part_and_its_mode_can_be_switched() {
    let case = Case::new(Harness::Codex);
    let Case { sandbox, model, .. } = &case;
    model.on(
        "try to write",
        [Step::shell("touch written"), Step::shell("pm agent report done Tried."), Say("Tried it.")],
    );
    sandbox.pm("config set agents.permissions.reviewer read-only").ok();
    case.spawn().send("try to write");
    assert_eq!(case.await_said("Tried it.")["report"]["text"], "Tried.");
    assert!(!sandbox.path("app-pm/login/written").exists());

    assert_eq!(sandbox.pm(&format!("agent mode {AGENT}")).ok(), "read-only");
    sandbox.pm(&format!("agent mode {AGENT} yolo")).refused("workspace-write");
    assert_eq!(sandbox.pm(&format!("agent mode {AGENT} workspace-write")).ok(), "workspace-write");
    case.send("try to write");
    crate::support::until("the write", || sandbox.path("app-pm/login/written").exists());
}

#[test]
#[ignore = "needs codex; run tests/run"]
fn its_sandbox_reaches_neither_pms_state_nor_an_orchestrators_commands() {
    let case = Case::new(Harness::Codex);
    let Case { sandbox, model, .. } = &case;
    let touch = "touch ../.pm/config.toml ../.pm/local/allowed.toml ../main/.git/hooks/post-merge";
    model.on("reach out", [Step::shell(touch), Step::shell("PM_SCOPE=main pm feat new extra"), Say("No luck.")]);
    case.spawn().send("reach out");
    case.await_said("No luck.");
    assert_eq!(model.await_news("Read-only file system").news.matches("Read-only file system").count(), 3);
    model.await_news("pm does not run that for a sandbox");
    assert!(sandbox.scope("extra").is_null());
}

#[test]
#[ignore = "needs codex; run tests/run"]
fn a_question_that_does_not_stop_the_turn_is_still_asked() {
    let case = Case::new(Harness::Codex);
    let ask = Tool(
        "request_user_input_async",
        json!({ "questions": [{ "title": "Which db?", "options": ["pg", "sqlite"] }] }),
    );
    case.sandbox.pm("config set agents.models.reviewer gpt-6.2-astra").ok();
    case.model.on("ask in passing", [ask, Say("Going on.")]);
    case.spawn().send("ask in passing");
    case.await_asking_for(AGENT, "Which db?");
    case.sandbox.pm(&format!("agent answer {AGENT} sqlite")).ok();
    assert!(case.model.await_news("Which db? sqlite").body.contains("gpt-6.2-astra"));
    assert!(case.sandbox.await_state(AGENT, "idle")["dialog"].is_null());
}

#[test]
#[ignore = "needs codex; run tests/run"]
fn without_an_app_server_it_falls_back_to_hooks_and_the_queue() {
    let case = Case::new(Harness::Codex);
    let sandbox = &case.sandbox;
    sandbox.sh("", "rm ../bin/codex").ok();
    sandbox.write(
        "../bin/codex",
        &format!("#!/bin/sh\n[ \"$1\" != app-server ] || exit 2\nexec '{}' \"$@\"", Harness::Codex.program().display()),
    );
    case.spawn().send("say hello");
    case.await_said("Hello there.");
    assert!(sandbox.pm("doctor").ok().contains("`codex queue` (the fallback)"));
}

#[test]
#[ignore = "needs codex; run tests/run"]
fn it_comes_back_from_parking_in_the_mode_that_it_was_switched_to() {
    let case = Case::new(Harness::Codex);
    let sandbox = &case.sandbox;
    case.model.on("try to write", [Step::shell("touch written"), Say("Tried it.")]);
    sandbox.pm("config set agents.park_after 3s").ok();
    case.spawn().reply("think for ever");
    case.model.await_news("think for ever");
    sandbox.await_state(AGENT, "busy");
    sandbox.sh("app", &format!("pm agent mode {AGENT} read-only; pm agent interrupt {AGENT}")).ok();
    sandbox.await_state(AGENT, "parked");
    case.send("try to write");
    sandbox.await_agent(AGENT, |agent| agent["last_line"] == "Tried it.");
    assert!(!sandbox.path("app-pm/login/written").exists());
}

#[test]
#[ignore = "needs codex; run tests/run"]
fn the_end_of_a_rate_limit_is_known_and_outlasts_a_restart() {
    let case = Case::new(Harness::Codex);
    case.model.on("meet a limit", [Step::Throttle]);
    case.spawn().reply("meet a limit");
    let planned = case.sandbox.await_agent(AGENT, |agent| agent["resumption"]["is_known"] == true)["resumption"].take();
    case.sandbox.pm(&format!("agent restart {AGENT}")).ok();
    assert_eq!(case.sandbox.await_state(AGENT, "limited")["resumption"], planned);

    case.reply("think for ever");
    case.sandbox.await_state(AGENT, "busy");
    assert!(case.sandbox.pm(&format!("agent mode {AGENT} read-only")).stderr.contains("keeps its mode"));
}
