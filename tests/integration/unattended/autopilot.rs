use crate::support::{Sandbox, Terminal, until};

const AGENT: &str = "plain@login";

/// Its agent runs `turn` for each message.
fn with_agent(turn: &str) -> Sandbox {
    let sandbox = Sandbox::project();
    sandbox.script_agents(&format!("while pm msg wait >/dev/null; do pm msg read >>~/mail; {turn}; done"));
    sandbox.pm("feat new login --workflow solo").ok();
    sandbox.await_state(AGENT, "idle");
    sandbox
}

#[test]
fn turns_that_change_nothing_stall_it_and_leave_the_agent_alive() {
    let sandbox = with_agent("pm agent report working Thinking --next \"Step $(wc -l <~/mail)\"");
    let pane = sandbox.pane(AGENT);
    sandbox.pm(&format!("auto on {AGENT}")).refused("has no goal yet");
    sandbox.pm(&format!("auto on {AGENT} --goal Ship --cadence 4s")).refused("from 5s to 24h");
    sandbox.pm(&format!("auto on {AGENT} --goal 'Build the form' --cadence 5s --directive 'Never touch CI'")).ok();
    let scope = sandbox.await_scope("login", "reason", "3 turns in a row changed nothing");
    assert_eq!(
        [&scope["attention"], &scope["agents"][0]["state"], &scope["agents"][0]["pane"]],
        ["stalled", "idle", &pane]
    );

    let mail = sandbox.read("mail");
    let times = ["Build the form", "Never touch CI", "Your last report (working): Thinking"]
        .map(|part| mail.matches(part).count());
    assert_eq!(times, [3, 3, 2]);
    sandbox.pm(&format!("auto goal {AGENT} 'Build the page'")).ok();
    until("a nudge with the new goal", || sandbox.read("mail").contains("Build the page"));
}

#[test]
fn the_dashboard_switches_it_and_only_the_person_ends_the_goal() {
    let sandbox = with_agent("pm agent report done 'All there'");
    let terminal = Terminal::run(&sandbox, "app", "pm");
    terminal.await_line(&["stalled", "login"]).press("A").await_text("Autopilot of plain").type_text("Build it");
    terminal.press("Tab BSpace BSpace").type_text("5s").press("C-s").await_text("Blocked on autopilot");
    assert_eq!(sandbox.scope("login")["reason"], "it says that the goal is reached: All there");
    until("a withheld nudge", || sandbox.pm("auto log").ok().contains("withheld a nudge from plain: it says"));
    terminal
        .press("H")
        .await_text("nudged plain: Build it")
        .escape_from("Autopilot in")
        .press("A")
        .await_text("is off");
    assert_eq!(sandbox.read("mail").matches("Build it").count(), 1);
}

#[test]
fn no_nudge_comes_while_the_person_types_to_the_agent() {
    let sandbox = with_agent("true");
    let attach = format!("tmux -L pm select-window -t {0} ';' attach -t {0}", sandbox.pane(AGENT));
    Terminal::run(&sandbox, "app", &attach)
        .await_text("plain")
        .type_text("half a thought")
        .await_text("half a thought");
    sandbox.pm(&format!("auto on {AGENT} --goal Ship")).ok();
    until("a withheld nudge", || sandbox.pm("auto log").ok().contains("someone is typing to it"));
    assert!(!sandbox.path("mail").exists());
}

#[test]
fn a_spent_budget_pauses_autopilot_and_dispatch_until_it_is_raised() {
    let sandbox = with_agent("pm agent report monitoring Watching");
    sandbox.configure("cost.budget_tokens", "0");
    sandbox.pm(&format!("auto on {AGENT} --goal Ship")).ok();
    assert!(
        sandbox.await_scope("main", "attention", "paused")["reason"]
            .as_str()
            .unwrap()
            .contains("budget of 0 tokens a day")
    );
    until("a withheld nudge", || sandbox.pm("auto log").ok().contains("is spent"));
    sandbox.pm_as("main@main", "feat new cart").refused("is spent");
    sandbox.pm("feat new cart --queue").ok();
    assert!(!sandbox.path("mail").exists() && sandbox.scope("cart").is_null());

    sandbox.configure("cost.budget_tokens", "1e6");
    until("the nudge and the feature", || sandbox.path("mail").exists() && !sandbox.scope("cart").is_null());
}
