//! Agents working with each other, on real harnesses.

use crate::support::Step::Say;
use crate::support::{Harness, Step, until};

#[test]
#[ignore = "needs all three harnesses; run tests/run"]
fn a_mixed_team_takes_a_feature_from_brief_to_ready() {
    let (mut sandbox, model) = Harness::Claude.sandbox();
    [Harness::Codex, Harness::Opencode].iter().for_each(|harness| harness.set_up(&mut sandbox, &model));
    let send = |to: &str, text: &str| Step::shell(format!("pm msg send {to} '{text}'"));
    model.on(
        "Build the cart",
        [Step::shell("git commit --allow-empty -qm 'Add the cart'"), send("qa", "Try the cart"), Say("Sent to qa.")],
    );
    model.on(
        "Try the cart",
        [Step::shell("git log -1 --format=%s"), Step::shell("pm msg reply PASSED-it"), Say("It works.")],
    );
    model.on("PASSED-it", [send("reviewer", "Review the cart"), Say("Sent for review.")]);
    model.on(
        "Review the cart",
        [Step::shell("git log main..HEAD --format=%s"), Step::shell("pm msg reply APPROVED-it"), Say("Approved.")],
    );
    model.on(
        "APPROVED-it",
        [Step::shell("pm feat summary write 'A cart.'"), Step::shell("pm feat status ready"), Say("Finished.")],
    );
    sandbox.sh("app", "pm register --no-main; pm config set agents.harness.qa opencode; pm config set agents.harness.reviewer codex").ok();

    let said = sandbox.pm("feat new cart --workflow implement-qa-review --context 'Build the cart'").ok();
    assert!(said.contains("row \"*\" is for claude-code, so codex does not get it"), "{said}");
    sandbox.await_scope("cart", "attention", "ready");
    for (agent, harness, line) in [
        ("implementer", "claude-code", "Finished."),
        ("qa", "opencode", "It works."),
        ("reviewer", "codex", "Approved."),
    ] {
        sandbox
            .await_agent(&format!("{agent}@cart"), |agent| agent["harness"] == harness && agent["last_line"] == line);
        until(&format!("the commit in the log of {agent}"), || {
            sandbox.pm(&format!("agent log {agent}@cart")).ok().contains("Add the cart")
        });
    }

    sandbox.pm("config set agents.harness.reviewer claude-code").ok();
    sandbox.pm("agent fork reviewer@cart twin").refused("its conversation was on codex");
    assert!(sandbox.pm("agent restart reviewer@cart").ok().contains("so it starts a new one"));
}

#[test]
#[ignore = "needs Claude Code; run tests/run"]
fn two_agents_that_answer_each_other_for_ever_are_stopped() {
    let (sandbox, model) = Harness::Claude.sandbox();
    model.on("thanks a lot", [Step::shell("pm msg reply 'thanks a lot'"), Say("Thanked.")]);
    sandbox
        .sh("app", "GIT_COMMITTER_DATE=2020-01-01T00:00:00Z git commit -q --amend --no-edit; pm register --no-main")
        .ok();
    sandbox.pm("feat new chat --workflow implement-and-review").ok();
    sandbox.pm_as("implementer@chat", "msg send reviewer 'thanks a lot'").ok();
    assert!(
        sandbox.await_scope("chat", "attention", "unarmed")["reason"]
            .as_str()
            .unwrap()
            .contains("25 times in a row with no commit")
    );

    sandbox.pm("agent stop implementer@chat").ok();
    sandbox.pm("agent reply reviewer@chat 'carry on'").ok();
    sandbox.await_agent("reviewer@chat", |agent| agent["state"] == "idle" && agent["unread"] == 0);
}
