//! The runner and the agent commands, with custom harnesses.

use crate::support::{PM, Sandbox, until};

const AGENT: &str = "plain@login";

fn running(script: &str) -> Sandbox {
    let sandbox = Sandbox::project();
    sandbox.script_agents(script);
    sandbox.pm("feat new login --workflow solo").ok();
    sandbox
}

fn await_file(sandbox: &Sandbox, name: &str) -> String {
    until(name, || sandbox.path(name).exists() && sandbox.read(name).ends_with('\n'));
    sandbox.read(name)
}

#[test]
fn an_agent_gets_the_callers_environment_and_not_the_tmux_servers() {
    let mut sandbox = Sandbox::new();
    sandbox.env.extend([("STALE".into(), "1".into()), ("CLAUDECODE".into(), "1".into())]);
    sandbox.script_agents(
        "{ env; ps -o args= -p $PPID; cat \"$PM_INSTRUCTIONS\"; } > ~/partial; mv ~/partial ~/env; exec cat",
    );
    sandbox.pm("register --no-main").ok();
    sandbox.env.remove("STALE");
    sandbox.env.insert("API_KEY".into(), "s3cret".into());
    sandbox.sh("app", "pm feat new login && pm agent spawn second --agent reviewer --scope login").ok();

    let env = await_file(&sandbox, "env");
    let worktree = format!("PM_AGENT_WORKTREE={}", sandbox.path("app-pm/login").display());
    let path = format!("PATH={}:", std::path::Path::new(PM).parent().unwrap().display());
    for start in [
        "API_KEY=s3cret",
        "PM_AGENT_NAME=second",
        "PM_SCOPE=login",
        "PM_SESSION=app/login",
        "TMUX_PANE=%",
        &worktree,
        &path,
        "# Your role: reviewer",
    ] {
        assert!(env.lines().any(|line| line.starts_with(start)), "{start} in {env}");
    }
    assert!(!env.contains("STALE") && !env.contains("CLAUDECODE"));
    assert_eq!(env.matches("s3cret").count(), 1, "not in the runner's arguments");
    assert_eq!(sandbox.sh("", "grep -rlD skip s3cret app-pm .config .local ../tmp || true").ok(), "");
}

#[test]
fn a_custom_agent_drives_its_state_and_its_conversation() {
    let sandbox = running(
        "while pm msg wait; do pm msg read; read -r go; pm agent report monitoring 'Watching CI' --next merge; read -r go; done",
    );
    sandbox.await_scope("login", "attention", "stalled");
    sandbox.pm("agent reply plain@login 'please begin'").ok();
    sandbox.await_agent(AGENT, |agent| agent["state"] == "busy" && agent["unread"] == 0);
    let go_on = || sandbox.tmux(&["send-keys", "-t", &sandbox.pane(AGENT), "Enter"]).ok();
    go_on();
    let agent = sandbox.await_state(AGENT, "background");
    assert!(agent["last_line"] == "Watching CI" && agent["report"]["next"] == "merge");
    go_on();
    sandbox.await_state(AGENT, "idle");
    let log = sandbox.pm("agent log plain@login").ok();
    assert!(log.starts_with(" note | From person@main: please begin\nagent | Watching CI\n--- its pane ---"), "{log}");
    sandbox.pm("agent report done me").refused("only an agent");
}

#[test]
fn pm_types_only_where_the_config_says_paste_and_never_a_senders_words() {
    let sandbox = running("exec cat >> ~/typed");
    sandbox.pm("msg send plain@login first").ok();
    sandbox.write(
        ".config/pm/config.toml",
        &sandbox.read(".config/pm/config.toml").replace("command =", "wake = 'paste'\ncommand ="),
    );
    sandbox.pm("agent restart plain@login").ok();
    assert_eq!(await_file(&sandbox, "typed"), "pm: 1 unread message, first from person@main. Run pm msg read.\n");
    sandbox.pm("agent reply plain@login 'a\x03b\x1b[201~;'").ok();
    until("the reply", || sandbox.read("typed").ends_with("\nab;\n"));
}

#[test]
fn stop_ends_all_that_the_agent_started_and_keeps_the_persons_split() {
    let sandbox = running(
        "sh -c 'setsid tail -f /dev/null & echo $! > ~/escaped'; trap '' TERM HUP; echo $$ > ~/stubborn; exec cat",
    );
    let pids = ["escaped", "stubborn"].map(|name| await_file(&sandbox, name));
    let own = sandbox.tmux(&["split-window", "-P", "-F", "#{pane_id}", "-t", &sandbox.pane(AGENT)]).ok();
    sandbox.pm("agent stop plain --scope login").ok();

    assert!(pids.iter().all(|pid| !sandbox.is_alive(pid)));
    assert_eq!(
        sandbox.tmux(&["list-panes", "-t", &own, "-F", "#{pane_id} #{window_name}"]).ok(),
        format!("{own} shell")
    );
    assert!(sandbox.agent(AGENT)["state"] == "stopped" && sandbox.scope("login")["attention"].is_null());
    sandbox.script_agents("exec cat");
    sandbox.pm("agent spawn plain@login").ok();
    assert!(sandbox.pm("agent spawn plain@login").ok().contains("running already"));
}

#[test]
fn an_agent_that_exits_is_dead_with_its_last_output_and_restarts_in_its_pane() {
    let sandbox = running("echo my last words; read -r go; exit 7");
    let pane = sandbox.pane(AGENT);
    sandbox.tmux(&["send-keys", "-t", &pane, "Enter"]).ok();
    assert_eq!(sandbox.await_scope("login", "attention", "dead")["reason"], "stand-in exited with code 7");
    assert!(sandbox.pm("agent log plain@login").ok().contains("my last words"));
    sandbox.pm("agent reply plain@login hi").refused("is not running");
    sandbox.pm("agent restart plain@login").ok();
    assert_eq!(sandbox.pane(AGENT), pane);
}

#[test]
fn a_killed_runner_is_dead_and_mail_brings_it_back() {
    let sandbox = running("echo $PPID > ~/runner; exec cat");
    sandbox.sh("", &format!("kill -9 {}", await_file(&sandbox, "runner"))).ok();
    sandbox.await_state(AGENT, "dead");
    assert!(sandbox.pm("msg send plain@login hi").ok().contains("It is dead"));
    sandbox.await_agent(AGENT, |agent| agent["state"] == "idle" && agent["unread"] == 1);
}

#[test]
fn a_session_restored_by_name_after_a_reboot_is_never_touched() {
    let sandbox = running("exec cat");
    sandbox.tmux(&["kill-server"]).ok();
    sandbox.await_state(AGENT, "dead");
    until("a new server", || {
        sandbox
            .tmux(&["new-session", "-d", "-s", "app/login", ";", "new-window", ";", "new-window", "-n", "plain"])
            .succeeded
    });
    let theirs = || sandbox.tmux(&["list-panes", "-s", "-t", "=app/login:", "-F", "#{pane_id} #{pane_pid}"]).ok();
    let before = theirs();
    sandbox.sh("app", "pm agent restart plain@login && pm feat delete login").ok();
    assert_eq!(theirs(), before);
    assert_eq!(sandbox.sessions(), ["app/login"]);
}

#[test]
fn ctrl_c_and_ctrl_z_reach_only_the_harness() {
    let sandbox =
        running("trap 'echo interrupted' INT; echo armed; while :; do read -r line && echo \"got $line\"; done");
    sandbox.await_screen(AGENT, "armed");
    for (keys, shown) in [("C-c", "interrupted"), ("C-z", "^Z"), ("more\n", "got more")] {
        sandbox.tmux(&["send-keys", "-t", &sandbox.pane(AGENT), keys]).ok();
        sandbox.await_screen(AGENT, shown);
    }
}

#[test]
fn an_agent_can_restart_itself() {
    let sandbox = running(
        "if [ -e ~/once ]; then pm agent report done again; else touch ~/once; pm agent restart plain; fi; exec cat",
    );
    sandbox.await_agent(AGENT, |agent| agent["last_line"] == "again");
}

#[test]
fn a_bad_config_is_named_and_leaves_the_agent_running() {
    let sandbox = running("exec cat");
    sandbox.write("app-pm/.pm/config.toml", "[agents.models]\nplain = 5\n");
    sandbox
        .pm("agent restart plain@login")
        .refused("config.toml:2: invalid type: integer `5`, expected a string (in `plain = 5`)");
    assert_eq!(sandbox.agent(AGENT)["state"], "idle");
}

#[test]
fn why_gives_the_evidence_and_delete_frees_the_name() {
    let sandbox = running("exec cat");
    sandbox.pm("msg send plain@login hi").ok();
    sandbox.pm_as(AGENT, "agent report working 'On it.'").ok();
    let why = sandbox.pm("agent why plain@login").ok();
    for part in [
        "plain@login is busy.",
        "holds its lock",
        "last reported working: On it.",
        "its own `pm msg wait`",
        "1 unread message",
    ] {
        assert!(why.contains(part), "{part} in {why}");
    }
    sandbox.pm("agent mode plain@login").refused("cannot show or switch");
    sandbox.pm("agent fork plain@login twin").refused("no conversation to copy");

    let trash = sandbox.pm("agent delete plain@login --json").json()["trash"].take();
    assert!(
        sandbox.read(&format!("{}/agents/plain/inbox/person@main/000001.md", trash.as_str().unwrap())).ends_with("hi")
    );
    assert!(sandbox.agent(AGENT).is_null());
    sandbox.pm("agent spawn plain@login").ok();
    assert!(sandbox.agent(AGENT)["unread"] == 0 && sandbox.agent(AGENT)["last_line"].is_null());
}

#[test]
fn a_harness_that_shows_nothing_in_time_is_named_and_left_running() {
    let mut sandbox = Sandbox::project();
    sandbox.env.insert("PM_TEST_START_SECONDS".into(), "1".into());
    sandbox.write("../bin/claude", "#!/bin/sh\ncase $1 in --help | --version) exit ;; esac\nexec cat\n");
    sandbox.sh("app", "pm config set agents.harness.qa claude-code && pm feat new login").ok();
    sandbox.pm("agent spawn qa@login").refused("qa@login has not come up: claude-code has drawn nothing");
    assert!(sandbox.agent("qa@login")["pane"].is_string());
}
