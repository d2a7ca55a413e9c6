//! The dashboard in real tmux, by keys.

mod detail;
mod forms;
mod memory;
mod screens;
mod terminal;
mod views;

use crate::support::{Harness, Sandbox, Terminal};

fn with_team() -> Sandbox {
    let sandbox = Sandbox::project();
    sandbox.script_agents("echo \"pane of $PM_AGENT_NAME\"; exec cat");
    sandbox.pm("feat new login --workflow implement-and-review --context go").ok();
    sandbox
}

#[test]
fn saying_no_on_the_first_screen_creates_nothing() {
    let sandbox = Sandbox::new();
    Terminal::run(&sandbox, "app", "pm; echo left $?")
        .await_text("Make app a pm project?")
        .press("n")
        .await_text("left 0");
    assert!(!sandbox.path("app-pm").exists() && sandbox.sessions().is_empty());
}

#[test]
#[ignore = "needs the harness; run tests/run"]
fn a_first_run_takes_the_one_harness_that_is_installed() {
    let (sandbox, _model) = Harness::Codex.sandbox();
    sandbox.sh("", "rm .config/pm/config.toml").ok();
    let terminal = Terminal::run(&sandbox, "app", "pm");
    terminal.await_text("to run on codex").press("y").await_text("to dispatch a feature");
    assert_eq!(sandbox.await_state("main@main", "idle")["harness"], "codex");
}

#[test]
fn changes_show_as_they_happen() {
    let sandbox = Sandbox::new();
    let terminal = Terminal::run(&sandbox, "", "pm");
    terminal.await_text("No projects");
    sandbox.sh("app", "pm register --no-main && pm feat new login --workflow solo").ok();
    terminal.await_line(&["… stalled", "app/login"]);
    sandbox.pm("msg send plain@login hi").ok();
    terminal.await_line(&["plain", "✉ 1"]).await_text("nothing needs you").press("G");
    sandbox.pm_as("plain@login", "agent report working '\x1b]0;owned\x07\x1b[2Jsafe 日本語'").ok();
    terminal.await_line(&["plain", "● busy", "safe 日本語"]).await_text("│ safe 日本語");
    assert_ne!(terminal.show("#{pane_title}"), "owned");

    let runner = sandbox.tmux(&["display-message", "-p", "-t", &sandbox.pane("plain@login"), "#{pane_pid}"]).ok();
    sandbox.sh("", &format!("kill -9 {runner}")).ok();
    terminal.await_line(&["✗ dead", "app/login"]).press("p").await_text("plain is not running");
    terminal.press("r").await_text("Restart plain in app/login?").press("y").await_line(&["plain", "○ idle"]);
    sandbox.sh("app", "pm agent stop plain@login; pm feat status login blocked 'Which?'").ok();
    terminal.await_text("■ stopped").press("g s").await_text("start it and send").type_text("This.").press("Enter");
    terminal.await_text("Sent to plain in app/login.");
    assert_eq!(sandbox.scope("login")["status"], "wip");
}

#[test]
fn delete_asks_again_before_discarding_work() {
    let sandbox = with_team();
    sandbox.write("app-pm/login/draft.txt", "unsaved");
    let terminal = Terminal::run(&sandbox, "app", "pm");
    terminal
        .await_text("Needs you")
        .press("m")
        .await_text("Select a feature")
        .press("j d")
        .await_text("Delete app/login?");
    terminal
        .press("y")
        .await_text("Discard the work in app/login?")
        .await_text("draft.txt")
        .press("Enter n")
        .await_gone("Discard");
    assert!(sandbox.path("app-pm/login/draft.txt").exists());
    terminal.press("d y").await_text("Discard").press("y").await_text("Deleted app/login.").await_gone("reviewer");
}

#[test]
fn inside_tmux_attach_switches_the_client_and_the_key_comes_back() {
    let sandbox = with_team();
    let terminal = Terminal::run(&sandbox, "", "tmux -L pm attach -t app/main");
    terminal.await_text("[app/main").type_text("pm; echo left $?").press("Enter").await_text("Needs you");
    terminal.press("G Enter").await_text("[app/login").await_text("pane of reviewer");
    assert_eq!(sandbox.tmux(&["list-clients", "-F", "#{session_name}"]).ok(), "app/login");
    terminal.press("C-b a").await_text("Needs you").press("q").await_text("left 0");

    terminal
        .press("C-b a")
        .await_text("Needs you")
        .press("G k Enter")
        .await_text("pane of implementer")
        .await_gone("Needs you");
}

#[test]
fn a_key_that_the_user_has_bound_stays_theirs() {
    let sandbox = with_team();
    sandbox.tmux(&["bind-key", "a", "last-window"]).ok();
    let terminal = Terminal::run(&sandbox, "app", "pm");
    terminal
        .await_text("Needs you")
        .press("G Enter")
        .await_text("C-b d returns to pm")
        .press("C-b d")
        .await_text("Needs you");
    assert!(sandbox.tmux(&["list-keys", "-T", "prefix", "a"]).ok().ends_with("last-window"));
}

#[test]
fn after_an_answer_the_cursor_goes_to_the_next_need() {
    let sandbox = with_team();
    sandbox.sh("app", "pm feat new cart --workflow solo; pm feat status login blocked 'First?'; pm feat status cart blocked 'Second?'").ok();
    let terminal = Terminal::run(&sandbox, "app", "pm");
    terminal.await_line(&["▸ ! blocked", "login"]).press("s").await_text("To implementer in app/login");
    terminal.type_text("Yes.").press("Enter").await_line(&["▸ ! blocked", "cart"]).await_text("1 needs you");
}

#[test]
fn a_snoozed_need_is_back_in_time_and_another_shows_at_once() {
    let sandbox = with_team();
    sandbox.pm("feat status login blocked 'First?'").ok();
    let terminal = Terminal::run(&sandbox, "app", "pm");
    terminal.await_text("1 needs you").press("b").await_text("Snooze app/login").press("Enter");
    terminal.await_text("nothing needs you").await_line(&["login", "z snoozed"]);
    assert!(sandbox.scope("login")["attention"].is_null() && sandbox.scope("login")["snoozed_until"].is_string());
    sandbox.pm("feat status login blocked 'Second?'").ok();
    terminal.await_text("1 needs you");
    sandbox.pm("feat snooze login --for 2s").ok();
    terminal.await_text("nothing needs you").await_text("1 needs you");
    sandbox.pm("feat snooze main").refused("does not need you");
}

#[test]
fn marked_agents_are_messaged_and_restarted_together() {
    let sandbox = with_team();
    sandbox.pm("feat new cart --workflow solo").ok();
    let terminal = Terminal::run(&sandbox, "app", "pm");
    terminal.await_text("Needs you").press("G k k Space").await_text("clear 2 marked").press("s");
    terminal.await_text("Mail to 2 agents").type_text("All hands.").press("Enter").await_text("Sent to 2 agents.");
    assert_eq!(
        ["implementer@login", "reviewer@login", "plain@cart"].map(|agent| sandbox.agent(agent)["unread"].take()),
        [2, 1, 0]
    );

    let runners = || sandbox.tmux(&["list-panes", "-a", "-f", "#{@pm_agent}", "-F", "#{pane_pid}"]).ok();
    let before = runners();
    terminal.press("/").type_text("er idle").press("Enter").await_gone("plain").press("*").await_text("clear 2 marked");
    terminal.press("r").await_text("Restart 2 agents?").press("y").await_text("Restarted 2 agents.");
    assert_eq!(runners().lines().filter(|pid| before.lines().any(|old| old == *pid)).count(), 1);
    terminal.press("Escape").await_text("plain");
}

#[test]
fn the_palette_finds_actions_scopes_and_every_command_and_says_what_is_unavailable() {
    let sandbox = with_team();
    let terminal = Terminal::run(&sandbox, "app", "pm");
    terminal
        .await_text("Needs you")
        .press(":")
        .type_text("mrg")
        .await_line(&["▸ merge", "Select a feature; main stays."]);
    terminal.press("Enter").escape_from("Commands").command("app/login").await_text("app/login · implementer");
    terminal.command("pm feat rename").await_text("Usage: pm feat rename").type_text("auth").press("Enter");
    terminal.await_text("app/auth").await_text("esc close").escape_from("esc close");
    terminal.press("!").type_text("agent stop nobody").press("Enter").await_text("has no agent `nobody`");
    terminal.escape_from("did not work").press("!").await_text("agent stop nobody");
}

#[test]
fn two_dashboards_show_each_others_changes_and_share_their_drafts() {
    let sandbox = with_team();
    let [one, other] = [(); 2].map(|()| Terminal::run(&sandbox, "app", "pm"));
    one.await_text("Needs you").press("G x").await_text("Stop reviewer in app/login?").press("y");
    other.await_line(&["reviewer", "■ stopped"]).command("theme").type_text("nord").press("Enter");
    crate::support::until("the theme in the other", || one.styled_screen().contains("48;2;46;52;64"));
    one.press("k s").type_text("half a thought").escape_from("To implementer");
    other.press("G k s").await_text("half a thought");
}
