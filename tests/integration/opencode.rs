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
