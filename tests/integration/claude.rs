//! What is particular to Claude Code.

use crate::conformance::{AGENT, Case};
use crate::support::Step::Say;
use crate::support::{Harness, Step, until};

#[test]
#[ignore = "needs Claude Code; run tests/run"]
fn the_trust_screen_shows_as_asking_and_the_brief_waits() {
    let case = Case::new(Harness::Claude);
    let sandbox = &case.sandbox;
    sandbox.write(".claude.json", r#"{ "hasCompletedOnboarding": true }"#);
    let said = sandbox.pm("feat new hello --context 'say hello'").ok();
    assert!(said.contains("whether you trust this folder"), "{said}{}", sandbox.screen_of("plain@hello"));
    assert_eq!(sandbox.scope("hello")["attention"], "asking");
    assert_eq!(sandbox.agent("plain@hello")["unread"], 1);
    sandbox.pm("agent reply plain@hello yes").refused("is asking something");
    assert!(sandbox.pm("agent log plain@hello").ok().contains("Yes, I trust this"));

    let pane = sandbox.pane("plain@hello");
    until("Yes to be selected", || {
        sandbox.screen_of("plain@hello").contains("❯ Yes")
            || !sandbox.tmux(&["send-keys", "-t", &pane, "End"]).succeeded
    });
    sandbox.tmux(&["send-keys", "-t", &pane, "Enter"]).ok();
    sandbox.await_agent("plain@hello", |agent| agent["last_line"] == "Hello there.");
}

#[test]
#[ignore = "needs Claude Code; run tests/run"]
fn a_user_who_refuses_socket_messages_is_woken_by_the_waiting_hook() {
    let case = Case::new(Harness::Claude);
    case.sandbox.write(".claude/settings.json", r#"{ "crossSessionInbound": "refuse" }"#);
    case.model.on("say goodbye", [Say("Goodbye then.")]);
    case.spawn().type_text("half a thought");
    case.send("think for ever");
    case.model.await_news("message 1");
    case.interrupt_in_pane();
    case.sandbox.await_state(AGENT, "idle");

    case.send("say goodbye");
    case.await_said("Goodbye then.");
    case.sandbox.await_screen(AGENT, "half a thought");
    assert!(case.model.asked().iter().all(|asked| !asked.news.contains("<cross-session-message")));
}

#[test]
#[ignore = "needs Claude Code; run tests/run"]
fn a_socket_that_has_gone_falls_back_to_the_waiting_hook() {
    let case = Case::new(Harness::Claude);
    case.spawn().sandbox.sh("", "rm \"$XDG_RUNTIME_DIR\"/cc-socks/*.sock").ok();
    case.send("say hello");
    case.await_said("Hello there.");
}

#[test]
#[ignore = "needs Claude Code; run tests/run"]
fn esc_in_a_dialog_and_ctrl_z_leave_it_idle_and_wakeable() {
    let case = Case::new(Harness::Claude);
    case.model.on("touch a file", [Step::shell("touch ../outside")]);
    case.spawn().send("touch a file");
    case.await_dialog();
    case.sandbox.await_screen(AGENT, "1. Yes");
    case.press(&["Escape"]);
    assert!(case.sandbox.await_state(AGENT, "idle")["dialog"].is_null());

    case.press(&["C-z"]);
    case.send("say hello");
    case.await_said("Hello there.");
}

#[test]
#[ignore = "needs Claude Code; run tests/run"]
fn a_reply_to_a_busy_agent_waits_and_never_answers_the_next_dialog() {
    let case = Case::new(Harness::Claude);
    let Case { sandbox, model, .. } = &case;
    sandbox.sh("app-pm/login", "mkfifo gate").ok();
    model.on("wait, then touch", [Step::shell("cat gate"), Step::shell("touch ../outside")]);
    case.spawn().send("wait, then touch");
    sandbox.await_screen(AGENT, "cat gate");
    case.reply("mind the gap");
    sandbox.sh("app-pm/login", "echo > gate").ok();

    case.await_dialog();
    sandbox.pm(&format!("agent answer {AGENT} no")).ok();
    model.await_news("mind the gap");
    assert!(!sandbox.path("app-pm/outside").exists());
}

#[test]
#[ignore = "needs Claude Code; run tests/run"]
fn wakes_that_never_drain_the_inbox_stop_and_say_so() {
    let case = Case::new(Harness::Claude);
    case.sandbox.write(".claude/settings.json", r#"{ "permissions": { "deny": ["Bash(pm msg read:*)"] } }"#);
    case.spawn().send("say hello");
    let agent = case.sandbox.await_state(AGENT, "unarmed");
    assert!(agent["reason"].as_str().unwrap().contains("left its mail unread"));
    assert_eq!(case.sandbox.scope("login")["attention"], "unarmed");
}

#[test]
#[ignore = "needs Claude Code; run tests/run"]
fn a_flag_that_it_rejects_fails_the_feature_with_its_words() {
    let case = Case::new(Harness::Claude);
    case.sandbox.write("app-pm/.pm/config.toml", "agents.permissions.plain = 'whatever'");
    case.sandbox.pm("feat new hello --context 'say hello'").refused("whatever");
    assert!(case.sandbox.scope("hello").is_null());
}

#[test]
#[ignore = "needs Claude Code; run tests/run"]
fn a_reply_is_refused_while_the_prompt_is_in_shell_mode() {
    let case = Case::new(Harness::Claude);
    case.spawn().type_text("!");
    until("shell mode", || case.sandbox.screen_of(AGENT).lines().any(|line| line.starts_with('!')));
    case.sandbox.pm(&format!("agent reply {AGENT} 'touch ran'")).refused("shell mode");
}

#[test]
#[ignore = "needs Claude Code; run tests/run"]
fn it_is_not_started_with_its_hooks_turned_off() {
    let case = crate::conformance::Case::new(Harness::Claude);
    case.sandbox.write("app-pm/login/.claude/settings.json", r#"{ "disableAllHooks": true }"#);
    case.sandbox.pm("agent spawn reviewer@login").refused("settings.json sets disableAllHooks");
}

#[test]
#[ignore = "needs Claude Code; run tests/run"]
fn with_no_session_record_hooks_alone_tell_its_state() {
    let case = Case::new(Harness::Claude);
    case.sandbox.write(".claude/sessions", "a file, so that no record can be kept below it");
    case.model.on("touch a file", [Step::Risky("touch wanted".into()), Step::Say("Touched.")]);
    case.spawn().send("touch a file");
    case.await_asking_for(AGENT, "touch wanted");
    case.sandbox.pm(&format!("agent answer {AGENT} yes")).ok();
    case.await_said("Touched.");
    case.send("say hello");
    case.await_said("Hello there.");
}

#[test]
#[ignore = "needs Claude Code; run tests/run"]
fn a_reply_goes_as_mail_while_its_transcript_is_shown_and_a_draft_stops_a_rename() {
    let case = Case::new(Harness::Claude);
    case.spawn().reply("begin");
    assert!(!case.model.await_news("begin").news.contains("unread"));
    case.await_said("ok");
    case.type_text("half a thought");
    case.sandbox.pm("feat rename login entry").refused("something may be typed in the pane of reviewer@login");
    case.press(&["C-o"]);
    case.sandbox.await_screen(AGENT, "detailed transcript");
    assert!(case.sandbox.pm(&format!("agent reply {AGENT} 'say hello'")).ok().ends_with("as a message."));
    case.await_said("Hello there.");
}
