//! `pm onboard`, the home project and the supervisor.

use serde_json::{Value, json};

use crate::support::Step::Say;
use crate::support::{Harness, Model, PM, Ran, Sandbox, Step, Terminal, eventually};

const HOME: &str = ".local/share/pm/home";

fn as_supervisor(sandbox: &Sandbox, line: &str) -> Ran {
    let mut pm = sandbox.command("", PM);
    pm.env("PM_AGENT_NAME", "supervisor").env("PM_AGENT_WORKTREE", sandbox.path(HOME).join("main"));
    Ran::of(pm.args(shell_words::split(line).unwrap()), b"")
}

fn harness(onboarded: &Value, name: &str) -> Value {
    onboarded["harnesses"].as_array().unwrap().iter().find(|found| found["name"] == name).unwrap().clone()
}

#[test]
fn with_no_terminal_it_asks_nothing_and_a_second_run_only_opens_home() {
    let sandbox = Sandbox::new();
    sandbox.pm_in("", "onboard --harness nothing").refused("unknown harness");
    sandbox.pm_in("", "onboard --harness codex").refused("codex is not installed");
    assert!(!sandbox.path(HOME).exists());

    sandbox.write(".gitconfig", "[commit]\ngpgSign = true\n[gpg]\nprogram = false\n");
    let said = sandbox.pm_in("", "onboard").ok();
    assert!(said.contains("not installed") && said.contains("Started supervisor@main on stand-in"), "{said}");
    assert!(said.contains("run-shell 'pm tmux init'") && !sandbox.path(".tmux.conf").exists(), "{said}");
    let config: toml::Table = sandbox.read(".config/pm/config.toml").parse().unwrap();
    assert_eq!([&config["home"], &config["agents"]["harness"]["supervisor"]], [&"home".into(), &"stand-in".into()]);
    assert!(as_supervisor(&sandbox, "msg read").ok().contains("Onboard them"));

    sandbox.pm_in("", "close home").ok();
    assert!(!sandbox.pm_in("", "onboard").ok().contains("not installed"));
    assert_eq!(sandbox.await_state("supervisor@main", "idle")["unread"], 0);
    assert_eq!(sandbox.sessions(), ["home/main"]);

    sandbox.sh("", "pm delete home; pm onboard").ok();
    sandbox.await_state("supervisor@main", "idle");
}

#[test]
fn at_a_terminal_it_asks_adds_the_tmux_line_once_and_ends_in_the_session() {
    let sandbox = Sandbox::new();
    sandbox.configure("harness.custom.other.command", "sh -c 'echo at your service; cat'");
    sandbox.write("dotfiles/tmux.conf", "set -g mouse on");
    sandbox.sh("", "ln -s dotfiles/tmux.conf .tmux.conf").ok();
    let terminal = Terminal::run(&sandbox, "", "pm onboard");
    terminal.await_text("stand-in, other? [stand-in]").press("o Enter");
    terminal.await_text("keeping a backup?").press("y Enter").await_text("at your service");
    assert_eq!(sandbox.tmux(&["list-clients", "-F", "#{session_name}"]).ok(), "home/main");

    sandbox.pm_in("", "onboard --tmux-line").ok();
    assert!(sandbox.path(".tmux.conf").is_symlink());
    assert_eq!(sandbox.read("dotfiles/tmux.conf"), "set -g mouse on\n\nrun-shell 'pm tmux init'\n");
    assert_eq!(sandbox.sh("", "cat .local/state/pm/backups/*").ok(), "set -g mouse on");
}

#[test]
fn with_no_harness_it_says_so_and_changes_nothing() {
    let sandbox = Sandbox::new();
    sandbox.sh("", "rm -r .config").ok();
    sandbox.pm_in("", "onboard --tmux-line").refused("no harness is installed");
    assert!([".config", HOME, ".tmux.conf"].iter().all(|path| !sandbox.path(path).exists()));
}

#[test]
fn home_follows_the_data_directory_and_leaves_a_project_of_its_name_alone() {
    for (variable, root) in [("XDG_DATA_HOME", "moved/pm/home"), ("PM_HOME", "moved/data/home")] {
        let mut sandbox = Sandbox::new();
        sandbox.write("moved/config/config.toml", &sandbox.read(".config/pm/config.toml"));
        sandbox.env.insert(variable.into(), sandbox.path("moved").display().to_string());
        sandbox.pm("register --name home --no-main").ok();
        let onboarded = sandbox.pm("onboard --json").json();
        assert_eq!([&onboarded["name"], &onboarded["root"]], [&json!("pm-home"), &json!(sandbox.path(root))]);
        assert!(!sandbox.path("home-pm/.pm/workflows").exists());
    }
}

#[test]
fn the_supervisor_asks_an_orchestrator_for_features_and_keeps_its_skill_to_itself() {
    let sandbox = Sandbox::new();
    sandbox.sh("app", "pm register; pm onboard").ok();
    for flags in ["", "--queue", "--variants 2"] {
        as_supervisor(&sandbox, &format!("feat new x --context go --project app {flags}"))
            .refused("pm msg send main --project app");
    }
    as_supervisor(&sandbox, "msg send main --project app 'start x'").ok();
    assert!(sandbox.mail("main@main").contains("start x"));
    assert!(!sandbox.pm("harness skills install").ok().contains("pm-admin"));
}

#[test]
fn home_moves_to_another_machine_with_its_state() {
    let (first, second) = (Sandbox::new(), Sandbox::new());
    let [state, global] = ["state.git", "global.git"].map(|name| first.path(name).display().to_string());
    let script = format!(
        "git init -q --bare {state}; git init -q --bare {global}; pm onboard; pm task add Remember --project home
        pm state init --project home --remote {state}; pm state push --project home
        pm state init --global --remote {global}; pm state push --global"
    );
    first.sh("", &script).ok();
    second.sh("", &format!("pm state init --global --remote {global}; pm state accept --global --yes")).ok();
    second.pm("onboard").refused("pm restore home");
    second.sh("", "pm restore --project home; pm onboard").ok();
    second.await_state("supervisor@main", "idle");
    assert!(second.pm_in(HOME, "task list").ok().contains("Remember"));
    assert!(second.pm("config get --global home").ok().contains("home"));
}

#[test]
#[ignore = "needs the harnesses; run tests/run"]
fn logins_are_read_from_the_harnesses_themselves() {
    let (mut sandbox, model) = (Sandbox::new(), Model::start());
    [Harness::Claude, Harness::Codex, Harness::Opencode].iter().for_each(|one| one.set_up(&mut sandbox, &model));
    let survey = |sandbox: &Sandbox| {
        let onboarded = sandbox.pm("onboard --harness stand-in --json").json();
        sandbox.pm("config unset --global home").ok();
        ["claude-code", "codex", "opencode"].map(|name| harness(&onboarded, name)["logged_in"].take())
    };
    assert_eq!(survey(&sandbox), [json!(true), json!(true), Value::Null]);

    sandbox.env.remove("ANTHROPIC_AUTH_TOKEN");
    // opencode knows a vendor's variable from its own list of models.
    sandbox.env.remove("OPENCODE_MODELS_PATH");
    sandbox.env.insert("OPENAI_API_KEY".into(), "dummy".into());
    let codex = Harness::Codex.config_file();
    sandbox.write(codex, &sandbox.read(codex).replace("env_key = 'MOCK_KEY'", "requires_openai_auth = true"));
    assert_eq!(survey(&sandbox), [json!(false), json!(false), json!(true)]);
}

#[test]
#[ignore = "needs Claude Code; run tests/run"]
fn the_supervisor_works_on_claude_code_within_its_limits() {
    let (sandbox, model) = Harness::Claude.sandbox();
    let trust = json!({ "hasTrustDialogAccepted": true });
    let [app, home] = ["app", &format!("{HOME}/main")].map(|dir| sandbox.path(dir).display().to_string());
    let state = json!({ "hasCompletedOnboarding": true, "projects": { app: trust, home: trust } });
    sandbox.write(".claude.json", &state.to_string());
    let steps = [
        Step::Tool("Skill", json!({ "skill": "pm:pm-admin" })),
        Step::shell("pm feat new x --project app"),
        Step::shell("pm config set --global merge.style squash"),
        Say("Done."),
    ];
    model.on("Onboard them", steps);
    model.on("say hello", [Say("Hello there.")]);
    sandbox.sh("app", "pm register; pm msg send main 'say hello'").ok();
    assert!(!model.await_news("say hello").body.contains("pm-admin"));

    let onboarded = sandbox.pm("onboard --json").json();
    assert_eq!(harness(&onboarded, "claude-code")["trusted"], true);
    assert!(model.await_news("Onboard them").body.contains("Your role: supervisor"));
    model.await_news("Running pm for the whole machine");
    model.await_news("does not start features in other projects");
    eventually(|| {
        let status = sandbox.pm("status --project home --json").json();
        let agent = &status["projects"][0]["scopes"][0]["agents"][0];
        (agent["state"] == "asking").ok_or(format!("no permission was asked for: {agent:#}"))
    });
    assert!(!sandbox.read(".config/pm/config.toml").contains("squash"));
}
