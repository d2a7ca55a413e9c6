//! What is particular to opencode.

use crate::conformance::{AGENT, Case};
use crate::support::{Harness, Step};

#[test]
#[ignore = "needs opencode; run tests/run"]
fn without_import_it_makes_its_session_through_the_api() {
    let case = Case::new(Harness::Opencode);
    let sandbox = &case.sandbox;
    sandbox.sh("", "rm ../bin/opencode && pm config set --project app agents.harness.reviewer opencode").ok();
    sandbox.write(
        "../bin/opencode",
        &format!("#!/bin/sh\n[ \"$1\" != import ] || exit 1\nexec '{}' \"$@\"", Harness::Opencode.program().display()),
    );
    sandbox.pm("config set agents.models.reviewer mock/m2").ok();
    case.spawn().type_text("half a thought");
    case.send("say hello");
    case.await_said("Hello there.");
    sandbox.await_screen(AGENT, "Hello there.");
    assert!(case.model.await_news("say hello").body.contains(r#""model":"m2""#));
    assert!(sandbox.pm("doctor").ok().contains("(the fallback)"));
}

#[test]
#[ignore = "needs opencode; run tests/run"]
fn a_pm_command_that_also_writes_a_file_still_asks() {
    let case = Case::new(Harness::Opencode);
    case.model.on("save the status", [Step::shell("pm status > README.md")]);
    case.spawn().send("save the status");
    case.await_asking_for(AGENT, "pm status > README.md");
}

#[test]
#[ignore = "needs opencode; run tests/run"]
fn a_reply_after_slash_new_is_shown_in_the_pane() {
    let case = Case::new(Harness::Opencode);
    let sandbox = &case.sandbox;
    case.spawn().send("say hello");
    case.await_said("Hello there.");
    sandbox.await_screen(AGENT, "Hello there.");
    case.type_text("/new");
    sandbox.await_screen(AGENT, "/new");
    sandbox.tmux(&["send-keys", "-t", &sandbox.pane(AGENT), "Enter"]).ok();
    sandbox.await_screen(AGENT, "Ask anything");
    case.reply("in plain sight");
    sandbox.await_screen(AGENT, "in plain sight");
}

#[test]
#[ignore = "needs opencode; run tests/run"]
fn while_it_waits_to_retry_it_is_limited_and_still_in_its_turn() {
    let case = Case::new(Harness::Opencode);
    let sandbox = &case.sandbox;
    case.model.on("use it all up", [Step::Throttle]);
    case.spawn().reply("use it all up");
    let agent = sandbox.await_state(AGENT, "limited");
    assert!(agent["retries_at"].is_string() && agent["reason"] == "scripted failure", "{agent:#}");
    assert!(sandbox.scope("login")["attention"].is_null(), "its limit has a known end");
    assert!(sandbox.pm("agent restart --all --scope login").ok().contains("--force interrupts it"));
    sandbox.pm(&format!("agent interrupt {AGENT}")).ok();
    assert!(sandbox.await_state(AGENT, "idle")["last_line"].is_null());
}

#[test]
#[ignore = "needs opencode; run tests/run"]
fn with_only_the_public_client_it_is_woken_and_interrupted_and_asks_in_its_pane() {
    let case = Case::new(Harness::Opencode);
    let sandbox = &case.sandbox;
    // Plugins share one client, so the user's own can take away what another version might lack.
    sandbox.write(
        ".config/opencode/plugins/narrow.js",
        "export const Narrow = async ({ client }) => { delete client._client; return {} }",
    );
    case.model.on("touch a file", [Step::Risky("touch wanted".into()), Step::Say("Touched.")]);
    case.spawn().reply("think for ever");
    case.model.await_news("think for ever");
    sandbox.await_state(AGENT, "busy");
    sandbox.pm(&format!("agent interrupt {AGENT}")).ok();
    sandbox.await_state(AGENT, "idle");

    case.reply("touch a file");
    case.await_asking_for(AGENT, "touch wanted");
    sandbox.pm(&format!("agent answer {AGENT} yes")).refused("use its pane");
    sandbox.await_screen(AGENT, "Allow once");
    case.press(&["Enter"]);
    case.await_said("Touched.");
}

#[test]
#[ignore = "needs opencode; run tests/run"]
fn it_stays_in_its_plan_mode_through_a_restart() {
    let case = Case::new(Harness::Opencode);
    case.spawn().plan_if(true).enter("say hello");
    case.await_said("Hello there.");
    case.sandbox.pm(&format!("agent restart {AGENT}")).ok();
    case.reply("go on");
    assert!(!case.model.await_news("go on").body.contains("no longer in read-only"));
    case.sandbox.await_screen(AGENT, "Plan");
}
