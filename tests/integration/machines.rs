//! Two machines, with a real sshd between them.

use serde_json::{Value, json};

use crate::conformance::Case;
use crate::support::Step::{Risky, Say};
use crate::support::{Harness, LOGIN, Line, Phone, Ran, Sandbox, Server, Sshd, Terminal, until};

/// Lets the greeting through, and ends the session when the next answer would come.
const LOSES_ANSWERS: &str = "#!/bin/sh\n\"$@\" | { read -r _; read -r hello; echo \"$hello\"; read -r _; kill 0; }\n";

/// This machine, with `far` added as `box`.
fn joined(far: &Sandbox) -> (Sandbox, Sshd) {
    let near = Sandbox::project();
    let sshd = Sshd::between(&near, "there", far);
    assert_eq!(near.pm("machine add box there").ok(), "Added box. Its projects: box:app.");
    (near, sshd)
}

#[test]
#[ignore = "needs sshd and the harness; run tests/run"]
fn the_dashboard_answers_an_agent_on_another_machine_through_a_cut() {
    let case = Case::new(Harness::Claude);
    case.model.on("migrate the data", [Risky("touch migrated".into()), Say("Migrated.")]);
    let (near, sshd) = joined(&case.spawn().sandbox);
    near.pm("feat new own").ok();
    near.pm_in("app-pm/own", "feat status blocked 'Here too?'").ok();
    let dashboard = Terminal::run(&near, "app", "pm");
    case.reply("migrate the data");
    dashboard
        .await_line(&["asking", "box:app/login", "touch migrated"])
        .await_line(&["blocked", "app/own"])
        .await_text("2 need you");

    sshd.set(Line::Cut);
    dashboard
        .await_text("box:app · stale since")
        .await_line(&["asking", "box:app/login", "stale"])
        .await_text("cannot reach box");
    dashboard.press("g s").await_text("box does not answer");
    sshd.set(Line::Silent);
    dashboard.press("j").await_text("app/own ─");
    sshd.set(Line::Up);
    dashboard
        .await_gone("stale")
        .press("g")
        .await_text("migrate the data")
        .press("s")
        .await_text("Always here")
        .press("1");
    case.await_said("Migrated.");
    assert!(case.sandbox.path(&format!("{LOGIN}/migrated")).exists());

    dashboard
        .await_line(&["stalled", "box:app/login"])
        .press("G")
        .await_text("box:app/login · reviewer")
        .press("s")
        .type_text("say hello")
        .press("Enter");
    dashboard
        .await_text("Sent to")
        .press("G")
        .await_text("│ Hello there.")
        .press("Enter")
        .await_text("for agents")
        .press("C-b a")
        .await_text("Needs you");
}

#[test]
#[ignore = "needs sshd; run tests/run"]
fn a_feature_is_dispatched_and_merged_on_another_machine_from_the_dashboard() {
    let far = Sandbox::project();
    let (near, _sshd) = joined(&far);
    let dashboard = Terminal::run(&near, "app", "pm");
    dashboard
        .await_text("box:app")
        .await_gone("stale")
        .press("G")
        .await_text("box:app/main")
        .press("n")
        .await_text("New feature in box:app");
    dashboard.type_text("Login").press("C-s").await_text("Started login in box:app.");
    assert!(far.mail("implementer@login").contains("Login") && near.each("name", "feat list").is_empty());

    far.commit(LOGIN, "login.txt", "Log in");
    far.pm_as("reviewer@login", "feat summary write 'All of it works'").ok();
    far.pm_as("reviewer@login", "feat status ready").ok();
    dashboard
        .await_line(&["ready", "box:app/login"])
        .press("g")
        .await_text("All of it works")
        .press("t")
        .await_text("not done on box from here");
    dashboard.press("m").await_text("Merge box:app/login into main?").press("y").await_text("Merged box:app/login");
    assert!(far.path("app/login.txt").exists() && !near.path("app/login.txt").exists());
    dashboard.press("u").await_text("Undo the merge of app/login into main, on box?").press("y").await_text("Undid");
    assert!(!far.path("app/login.txt").exists());
    dashboard
        .await_text("box:app/login")
        .press("G")
        .await_text("box:app/login ·")
        .press("!")
        .type_text("feat diff")
        .press("Enter");
    dashboard.await_text("+Log in").escape_from("+Log in");
    until("what was seen to be noted", || near.read(".local/state/pm/machines/seen/box.json").contains("reviewer"));
    near.pm("machine remove box").ok();
    dashboard.await_gone("box:app/main");
    until("its pm to end", || {
        far.sh("", "grep -ls \"HOME=$HOME\" $(pgrep -f '^pm remote' | sed 's|.*|/proc/&/environ|') /dev/null")
            .stdout
            .is_empty()
    });
}

#[test]
#[ignore = "needs sshd; run tests/run"]
fn commands_run_there_with_their_text_whole_and_a_lost_machine_is_stale() {
    let far = Sandbox::with_commit();
    far.write(".profile", &format!("{}\n[ ! -e ~/noisy ] || printf 'Welcome {{'", far.read(".profile")));
    let (near, sshd) = joined(&far);
    let title = r#"It's $(touch x) `y` \' "é""#;
    near.pm(&format!("task add {} --project box:app", shell_words::quote(title))).ok();
    assert_eq!((far.titles("task list"), near.titles("task list")), (vec![title.into()], vec![]));
    Ran::of(near.command("", "pm").args(["agent", "reply", "plain@login", "--project=box:app"]), b"Piped").ok();
    assert!(far.mail("plain@login").contains("Piped"));
    near.pm("feat merge nothing --project box:app").refused("has no feature `nothing`");
    assert!(near.pm("feat rename login login2 --project box:app").stderr.contains("names --project box:app"));
    far.pm("feat rename login2 login").ok();
    near.pm("init other --name box:app").refused("a project of the machine box");
    near.pm("agent stop plain@login@box:app").refused("is on the machine box");
    near.pm_as("main@main", "feat new more --project box:app").refused("is on the machine box");

    far.write("noisy", "");
    let theirs = || near.pm("status --all --json").json()["projects"][1].take();
    let live = theirs();
    assert_eq!(
        [&live["name"], &live["machine"], &live["stale_since"]],
        [&json!("box:app"), &json!("box"), &Value::Null]
    );
    for line in [Line::Cut, Line::Silent] {
        sshd.set(line);
        let stale = theirs();
        assert!(stale["stale_since"].is_string() && stale["scopes"] == live["scopes"]);
    }
    sshd.set(Line::Cut);
    let status = near.pm("status --all");
    assert!(status.stderr.contains("cannot reach box") && status.ok().contains("(stale)"));
    near.pm("feat merge login --project box:app").refused("box was not reached");
    assert!(
        near.pm("machine list").ok().contains("stale since") && near.pm("doctor").ok().contains("cannot reach box")
    );

    sshd.set(Line::Up);
    near.pm("machine add twin there").refused("there is a machine `box` already");
    near.pm("machine add lost there --pm /nowhere/pm").refused("install pm there");
    near.pm("machine add bad -- -oProxyCommand=x").refused("not a target for ssh");
    assert_eq!(near.each("name", "machine list"), ["box"]);
}

#[test]
#[ignore = "needs sshd; run tests/run"]
fn a_message_is_delivered_once_or_refused_and_can_be_answered() {
    let far = Sandbox::with_commit();
    let (near, sshd) = joined(&far);
    near.pm("feat new cart --workflow solo").ok();
    let send = |text: &str| near.pm_as("plain@cart", &format!("msg send plain {text} --scope login --project box:app"));
    assert!(send("Unanswerable").stderr.contains("cannot reply"));
    let _back = Sshd::between(&far, "desk", &near);
    far.pm("machine add desk desk").ok();
    assert!(send("Hello").ok().starts_with("Sent to plain@login@box:app."));
    assert_eq!(far.mail("plain@login"), "Unanswerable\nHello\n");
    assert!(far.pm_as("plain@login", "msg list").ok().contains("plain@cart@desk:app"));
    far.sh("", "pm machine remove desk; pm machine add office desk").ok();
    far.pm_as("plain@login", "msg reply Welcome").ok();
    assert_eq!(near.mail("plain@cart"), "Welcome\n");

    sshd.set(Line::Cut);
    send("Never").refused("nothing was sent");
    sshd.set(Line::Up);
    far.write("door", LOSES_ANSWERS);
    assert!(send("Once").ok().contains("Do not send it again"));
    near.pm("machine remove box").refused("has yet to confirm it");
    far.sh("", "rm door").ok();
    send("After").ok();
    assert_eq!(far.mail("plain@login"), "Once\nAfter\n");

    let server = Server::start(&near);
    until("its connection", || {
        server.ask("GET /v1/snapshot", Value::Null).ok()["projects"][1]["stale_since"].is_null()
    });
    far.write("door", LOSES_ANSWERS);
    near.pm("msg send plain@login@app Kept --project box:app").ok();
    far.sh("", "rm door").ok();
    until("the outbox to empty", || {
        near.sh("", "find .local/state/pm/machines -path '*outbox*' -type f").ok().is_empty()
    });
    assert_eq!(far.mail("plain@login"), "Kept\n");
    drop(server);

    far.pm("agent stop plain@login").ok();
    send("Stopped").refused("is stopped");
    far.write("door", LOSES_ANSWERS);
    send("Late").ok();
    far.sh("", "rm door").ok();
    assert!(near.pm("status --all").stderr.contains("box refused a message for plain@login"));
    assert!(near.mail("plain@cart").contains("Not delivered") && far.mail("plain@login").is_empty());
}

#[test]
#[ignore = "needs sshd and Chromium; run tests/run"]
fn the_phone_shows_and_answers_another_machine() {
    let far = Sandbox::with_commit();
    let (near, sshd) = joined(&far);
    let server = Server::start(&near);
    let mut phone = Phone::paired(&near, &server);
    far.pm_as("plain@login", "ask 'Which hash?' --option Argon2 --option Scrypt").ok();
    phone.see("Which hash?");
    sshd.set(Line::Cut);
    phone.see("stale, last seen").look("needs-stale").tap("box:app/login").see("Its machine does not answer");
    sshd.set(Line::Up);
    phone.await_value("document.querySelector('.offline').textContent", "").tap("Argon2");
    until("the answer", || far.mail("plain@login").contains("Argon2"));
}
