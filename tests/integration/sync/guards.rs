//! What must not leave a machine, and what must not take effect on one.

use super::{Remotes, STATE, add_task, carry, empty_machine, pair, status_of};
use crate::support::{Sandbox, Terminal, until};

#[test]
fn hooks_and_checks_that_arrive_wait_for_the_person() {
    let (_first, second, _remotes) = pair(|first| {
        first.feature("login", "", "echo form > login.txt");
        first.write(&format!("{STATE}/hooks/post-create.sh"), "#!/bin/sh\ntouch ~/prepared-$PM_FEATURE\n");
        first.sh("app", "pm config set checks.command 'touch ~/checked'; pm config set merge.style squash").ok();
    });
    assert!(second.pm("config get merge.style").ok().contains("squash"));
    assert!(second.pm("feat new other").stderr.contains("hooks/post-create.sh"));
    for line in ["feat merge login", "queue add login", "feat check login"] {
        second.pm(line).refused("checks.command that you have not accepted");
    }
    assert!(second.pm("doctor").ok().contains("pm state accept --project app"));
    let shown = second.pm("state accept");
    assert!(!shown.succeeded && shown.stdout.contains("+ touch ~/prepared-$PM_FEATURE"), "{shown:?}");
    second.pm_as("plain@login", "state accept --yes").refused("an agent cannot");
    assert!(!second.sh("", "ls").ok().contains("prepared") && !second.path("checked").exists());

    let terminal = Terminal::run(&second, "app", "pm state accept");
    terminal
        .await_text("+ \"touch ~/checked\"")
        .await_text("Accept 2 changes?")
        .press("y Enter")
        .await_text("Accepted");
    second.sh("app", "pm open; pm feat check login; pm feat merge login").ok();
    until("the hook to run in the restored worktree", || second.path("prepared-login").exists());
    assert!(second.path("checked").exists());
}

#[test]
fn what_is_held_is_not_taken_back_by_a_push_and_a_local_edit_needs_no_accepting() {
    let (first, second, _remotes) = pair(|_| {});
    first.sh("app", "pm config set run.command theirs; pm config set checks.command theirs").ok();
    carry(&first, &second);
    second.sh("app", "pm config set checks.command mine; pm config set project.max_features 3").ok();
    assert!(second.pm("config get checks.command").ok().contains("mine"));
    let said = carry(&second, &first);
    assert!(said.ends_with("`pm state accept --project app`:\n  checks.command"), "{said}");
    assert!(first.pm("config get checks.command").ok().contains("theirs"));

    first.pm("state accept --reject --yes").ok();
    assert!(carry(&first, &second).ends_with(":\n  checks.command\n  run.command"));
    second.pm("state accept --yes").ok();
    assert_eq!(second.read(&format!("{STATE}/config.toml")), first.read(&format!("{STATE}/config.toml")));
}

#[test]
fn no_restored_agent_starts_before_its_permissions_are_accepted() {
    let (_first, second, _remotes) = pair(|first| {
        first.feature("login", "", "echo form > login.txt");
        first.pm("config set agents.permissions.plain read-only").ok();
    });
    assert!(second.sessions().is_empty() && second.agent("plain@login")["state"] == "stopped");
    second.sh("app", "pm state accept --yes; pm open").ok();
    second.await_state("plain@login", "idle");
}

#[test]
fn nothing_private_leaves_the_machine() {
    let (first, remotes, key) = (Sandbox::with_commit(), Remotes::new(), format!("ghp_{}", "k".repeat(36)));
    remotes.connect(&first);
    first.sh("app", "pm msg send plain@login private-now; pm msg send --in 1h plain@login private-later").ok();
    first.pm(&format!("config set run.command 'serve --key {key}'")).ok();
    first.sh("app", "pm config set merge.style rebase; pm auto on plain@login --goal finish").ok();
    first.write(&format!("{STATE}/notes.md"), &key);
    first.write(&format!("{STATE}/stray.env"), "private-stray");
    first.sh(STATE, "echo private-linked > ~/key; ln -s ~/key docs/findings.md").ok();
    first.sh("app", "git remote set-url origin https://me:private-word@localhost/code.git").ok();
    let pushed = first.pm("state push --no-code").ok();
    assert!(["run.command", "notes.md", "docs/findings.md"].iter().all(|it| pushed.contains(it)), "{pushed}");
    assert!(first.pm("state status").ok().contains("stray.env"));

    first.pm("state remote https://me:private-word@localhost/state.git").ok();
    first.pm(&format!("state init --global --remote {}", remotes.make(&first, "global"))).ok();
    first.sh("app", "pm config set --global home app; pm state push --global").ok();
    let history = remotes.history(&first, "state") + &remotes.history(&first, "global");
    assert!(history.contains("rebase") && history.contains("https://localhost/state.git"), "{history}");
    for private in ["private-", "ghp_", "/local/", "autopilots", "+home =", first.home.to_str().unwrap()] {
        assert!(!history.contains(private), "{private} in {history}");
    }
}

#[test]
fn a_remote_plants_nothing_outside_the_files_that_sync() {
    let (first, second, remotes) = pair(|first| first.feature("login", "", "echo form > login.txt"));
    let before = second.read(&format!("{STATE}/scopes/login.toml"));
    let task = add_task(&first, "Fine");
    first.pm("state push").ok();
    remotes.tamper(
        &first,
        "mkdir local; echo \"commands = ['rm']\" > local/allowed.toml; ln -s ../../.profile notices.md
        sed 's/^id = .*/id = \"other\"/; s/name = \"plain\"/name = \"..\\/..\\/x\"/' scopes/login.toml > scopes/evil.toml
        printf '[checked]\\ncommit = \"a\"\\nat = \"2020-01-01T00:00:00Z\"\\nrecipe = \"\"\\nverdict = \"passed\"\\n' >> scopes/login.toml",
    );
    let said = second.pm("state pull").stderr;
    for path in ["local/allowed.toml", "notices.md", "scopes/evil.toml"] {
        assert!(said.contains(path) && second.path(STATE).join(path).symlink_metadata().is_err(), "{path}: {said}");
    }
    assert_eq!(
        (second.read(&format!("{STATE}/scopes/login.toml")), status_of(&second, &task)),
        (before, "todo".into())
    );

    remotes.tamper(&first, "sed -i.old 's|^root = .*|root = \"~/.claude/skills\"|' machines/*.toml");
    let third = empty_machine();
    third.pm_in("", &format!("restore app --remote {}", remotes.url("state"))).refused("--into DIR");
    assert!(!third.path(".claude").exists());

    remotes.tamper(&first, "echo 'format = 99' > pm.toml; rm tasks/*");
    second.pm("state pull").refused("format 99");
    assert_eq!(status_of(&second, &task), "todo");
}

#[test]
fn global_sync_leaves_a_dotfiles_repository_alone_and_needs_nothing_of_gits_config() {
    let (first, second, remotes) = (Sandbox::new(), empty_machine(), Remotes::new());
    let init = format!("pm state init --global --remote {}", remotes.make(&first, "global"));
    first.sh("", &format!("git -C {} config core.hooksPath hooks", remotes.url("global"))).ok();
    let dotfiles = "git init -q dotfiles; mv .config/pm dotfiles; ln -s ../dotfiles/pm .config/pm; cd dotfiles
        mv pm/config.toml pm.toml; ln -s ../pm.toml pm/config.toml; git add -A; git commit -qm dotfiles";
    for machine in [&first, &second] {
        machine.sh("", dotfiles).ok();
        for hook in ["pre-commit", "pre-push", "reference-transaction"] {
            machine.write(&format!("hooks/{hook}"), "#!/bin/sh\nexit 1\n");
        }
        let signing = "commit.gpgSign = true\npush.gpgSign = true\ngpg.program = false\nuser.useConfigOnly = true";
        let lines = signing.lines().chain(["core.hooksPath = ~/hooks", "core.autocrlf = true"]);
        let sections = lines.map(|line| format!("[{}\n", line.replacen('.', "]\n", 1)));
        machine.write(".gitconfig", &sections.collect::<String>());
    }
    first.configure("dashboard.theme", "nord");
    first.configure("notify.command", "say hello");
    first.sh("", &format!("{init}; pm state push --global")).ok();
    assert!(second.sh("", &init).ok().contains("`pm state accept --global`:\n  notify.command"));
    let settings = second.read("dotfiles/pm.toml");
    assert!(settings.contains("nord") && !settings.contains("say"), "{settings}");
    assert_eq!(second.sh("dotfiles", "git status --porcelain; git log --all --format=%s").ok(), " M pm.toml\ndotfiles");
}

#[test]
fn a_remote_that_wants_a_password_is_not_waited_for_without_a_terminal() {
    let server = tiny_http::Server::http("127.0.0.1:0").unwrap();
    let (sandbox, url) = (Sandbox::project(), format!("http://{}/state.git", server.server_addr()));
    let challenge: tiny_http::Header = "WWW-Authenticate: Basic realm=\"git\"".parse().unwrap();
    let refuse = move |request: tiny_http::Request| {
        drop(request.respond(tiny_http::Response::empty(401).with_header(challenge.clone())));
    };
    std::thread::spawn(move || server.incoming_requests().for_each(refuse));
    let terminal = Terminal::run(&sandbox, "app", &format!("pm state init --remote {url} </dev/null"));
    terminal.await_text("hint: check the remote's address");
    sandbox.pm("state push").refused("has no remote");
}
