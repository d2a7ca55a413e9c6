//! Stacks, merge styles, adopting, renaming, hooks, ports, and opening and closing projects.

use serde_json::json;

use crate::support::{LOGIN, Sandbox, Terminal, eventually, until};

fn await_file(sandbox: &Sandbox, name: &str) -> String {
    let whole = || std::fs::read_to_string(sandbox.path(name)).ok().filter(|text| text.ends_with('\n'));
    eventually(|| whole().ok_or_else(|| name.to_owned())).trim_end().into()
}

#[test]
fn each_style_shapes_the_history_and_runs_the_repositorys_hooks() {
    let sandbox = Sandbox::with_commit();
    sandbox.commit(LOGIN, "more.txt", "More");
    sandbox.commit("app", "other.txt", "Other");
    sandbox.pm("config set merge.style squash").ok();
    for (flag, history) in [
        ("", "Squash branch 'login', Other, start"),
        ("--rebase", "More, Log in, Other, start"),
        ("--commit", "Merge branch 'login', More, Log in, Other, start"),
    ] {
        sandbox.pm(&format!("feat merge login {flag}")).ok();
        assert_eq!(sandbox.subjects("main"), history);
        sandbox.pm("undo").ok();
    }
    let before = sandbox.checkout_state("app");
    for (hook, flag) in [("commit-msg", "--commit"), ("pre-commit", "--squash"), ("pre-rebase", "--rebase")] {
        sandbox.write(&format!("app/.git/hooks/{hook}"), &format!("#!/bin/sh\necho {hook} says no >&2; exit 1"));
        sandbox.pm(&format!("feat merge login {flag}")).refused(&format!("{hook} says no"));
        assert_eq!(sandbox.checkout_state("app"), before);
    }
}

#[test]
fn a_merge_makes_the_same_commit_whether_or_not_a_hook_has_a_say() {
    let sandbox = Sandbox::project();
    sandbox.feature("login", "", "git mv README.md README; echo x > x.txt");
    sandbox.commit(LOGIN, "more.txt", "More");
    sandbox.sh("app", "echo again >> README.md; git commit -qam Again").ok();
    let outcome = |style: &str| {
        sandbox.pm(&format!("feat merge login {style}")).ok();
        let seen =
            sandbox.sh("app", "git log -1 --format='%T %P %an %cn%n%B.'; git status --porcelain; cat README").ok();
        sandbox.pm("undo").ok();
        seen
    };
    let without = ["--commit", "--squash"].map(outcome);
    sandbox.write("hooks/commit-msg", "#!/bin/sh\necho ran >> ~/log");
    sandbox.sh("app", "git config core.hooksPath ~/hooks").ok();
    assert_eq!(["--commit", "--squash"].map(outcome), without);
    assert_eq!(sandbox.read("log"), "ran\nran\n");
}

#[test]
fn a_merge_obeys_the_settings_and_the_shared_hooks_in_any_checkout() {
    let sandbox = Sandbox::with_commit();
    sandbox.sh("app", "git config merge.log true; pm feat merge login; git config --unset merge.log").ok();
    assert!(sandbox.sh("app", "git log -1 --format=%b").ok().contains("Log in"));

    sandbox.sh("app", "pm undo; git switch -qc elsewhere").ok();
    sandbox.write("app/.git/hooks/commit-msg", "#!/bin/sh\necho not today >&2; exit 1");
    sandbox.pm("feat merge login").refused("not today");
}

#[test]
fn each_style_signs_where_git_is_set_to() {
    let sandbox = Sandbox::with_commit();
    sandbox.commit("app", "other.txt", "Other");
    let signer = "#!/bin/sh\ncat >/dev/null; printf '\\n[GNUPG:] SIG_CREATED \\n' >&2; echo signed";
    sandbox.write("signer", signer);
    sandbox.sh("app", "git config commit.gpgSign true; git config gpg.program ~/signer; git config merge.ff only").ok();
    for style in ["--commit", "--squash", "--rebase"] {
        sandbox.pm(&format!("feat merge login {style}")).ok();
        assert!(sandbox.sh("app", "git cat-file -p main").ok().contains("gpgsig signed"), "{style}");
        sandbox.pm("undo").ok();
    }
}

#[test]
fn a_child_follows_a_parent_that_was_squashed_and_goes_back_with_an_undo() {
    let sandbox = Sandbox::with_commit();
    sandbox.commit(LOGIN, "login.txt", "Log in well");
    sandbox.pm("feat new child --base login").ok();
    sandbox.commit("app-pm/child", "login.txt", "Log in better");
    assert_eq!(sandbox.pm("feat info login --json").json()["children"], json!(["child"]));

    sandbox.sh("app", "pm feat merge login --squash && pm undo").ok();
    assert_eq!(sandbox.scope("child")["base"], "login");
    sandbox.sh("app", "pm feat merge login --squash && pm feat merge child --rebase").ok();
    assert_eq!(sandbox.subjects("main"), "Log in better, Squash branch 'login', start");
}

#[test]
fn a_child_whose_parent_was_deleted_is_given_another_base() {
    let sandbox = Sandbox::with_commit();
    sandbox.pm_in(LOGIN, "feat new child").ok();
    assert!(sandbox.pm("feat delete login --force").stderr.contains("have lost their base: child"));
    sandbox.pm("feat merge child").refused("login");
    sandbox.sh("app-pm/child", "pm feat base main && pm feat merge").ok();
    assert!(sandbox.path("app/login.txt").exists());
}

#[test]
fn a_fresh_feature_starts_from_the_remote_and_gets_the_included_files() {
    let sandbox = Sandbox::project();
    sandbox.commit("app", ".worktreeinclude", ".env");
    sandbox.add_remote();
    sandbox.commit("app", "theirs.txt", "Theirs");
    sandbox.sh("app", "git push -q; git reset -q --hard HEAD^; git update-ref -d refs/remotes/origin/main").ok();
    sandbox.sh("app", "printf '.env\nbuild\n' >> .git/info/exclude; echo key > .env; touch build").ok();
    sandbox
        .sh(
            "app",
            "pm feat new a --fresh; pm config set project.fresh_base true; pm feat new b; pm feat new c --no-fresh",
        )
        .ok();
    assert_eq!(
        sandbox.sh("app-pm", "ls */theirs.txt a/build 2>&- || cat a/.env").ok(),
        "a/theirs.txt\nb/theirs.txt\nkey"
    );
    assert_eq!(sandbox.sh("app", "git worktree list --porcelain | grep -c ^locked").ok(), "3");
    sandbox.pm("feat delete a").ok();
    sandbox.commit("app-pm/b", "own.txt", "Own");
    sandbox.pm("feat merge b --squash").refused("commits of the remote that `main` does not have yet");
    sandbox.sh("app", "git pull -q && pm feat merge b --squash").ok();
    assert_eq!(sandbox.subjects("main"), "Own, Theirs, .env, start");
}

#[test]
fn a_branch_is_adopted_described_and_renamed() {
    let sandbox = Sandbox::project();
    sandbox.sh("app", "git switch -qc old/work; git commit -qm Old --allow-empty; git switch -q main").ok();
    sandbox.pm("feat adopt nope").refused("nope");
    sandbox.pm("feat adopt main").refused("main");
    sandbox.pm("feat adopt old/work --name login --context go").ok();
    sandbox.sh(LOGIN, "touch draft; pm feat new child").ok();
    let info = sandbox.pm("feat info login --json").json();
    assert_eq!(json!([info["branch"], info["commits"], info["uncommitted"]]), json!(["old/work", ["Old"], ["draft"]]));

    sandbox.pm("feat rename login child").refused("already exists");
    sandbox.pm("feat rename login auth").ok();
    assert_eq!(sandbox.sh("app-pm/auth", "git branch --show-current; git status --porcelain").ok(), "auth\n?? draft");
    assert_eq!(sandbox.await_state("plain@auth", "idle")["unread"], 1);
    assert_eq!(sandbox.sessions(), ["app/auth", "app/child", "app/main"]);
    assert_eq!(sandbox.scope("child")["base"], "auth");
    assert!(!sandbox.pm("doctor").ok().contains("warn"));
}

#[test]
fn hooks_get_their_variables_and_a_failure_shows_until_it_passes() {
    let sandbox = Sandbox::project();
    let tell = "echo \"$PM_SCOPE,$PM_FEATURE,$PM_SESSION,$PWD,$PM_MAIN_WORKTREE,$PM_MERGED_FEATURE\"";
    sandbox.write("app-pm/.pm/hooks/post-create.sh", &format!("{tell} > ~/created\r\ntest -e ~/mended\r\n"));
    sandbox.write("app-pm/.pm/hooks/post-merge.sh", "#!/bin/sh\necho \"$PM_SCOPE $PM_MERGED_FEATURE\" > ~/merged");
    sandbox.write("app-pm/.pm/hooks/pre-delete.sh", "#!/bin/sh\ntest -e ~/stopped || { echo still up; exit 1; }");
    sandbox.pm("feat new login").ok();
    let home = sandbox.home.display();
    assert_eq!(await_file(&sandbox, "created"), format!("login,login,app/login,{home}/app-pm/login,{home}/app,"));
    let failing = sandbox.await_scope("login", "attention", "failing");
    assert!(failing["reason"].as_str().unwrap().contains("post-create"));
    sandbox.sh(LOGIN, "touch ~/mended; pm feat hook post-create").ok();
    sandbox.await_scope("login", "attention", json!(null));

    sandbox.commit(LOGIN, "login.txt", "Log in");
    sandbox.pm("feat delete login").refused("commits that are not in");
    sandbox.pm("feat merge login").refused("kept the feature: pre-delete.sh failed: still up");
    sandbox.sh("app", "touch ~/stopped; pm feat merge login").ok();
    assert_eq!(await_file(&sandbox, "merged"), "main login");
}

#[test]
fn each_feature_runs_the_project_on_ports_of_its_own() {
    let sandbox = Sandbox::project();
    sandbox.sh("app", "pm feat new a; pm feat new b").ok();
    sandbox.pm("feat run a").refused("no run.command");
    sandbox.pm("config set run.command 'echo $PM_PORT $$ > ~/$PM_FEATURE; exec cat'").ok();
    let [(a, process), (b, _)] = ["a", "b"].map(|name| {
        let port = sandbox.pm(&format!("feat run {name} --json")).json()["port"].as_i64().unwrap();
        (port, await_file(&sandbox, name).strip_prefix(&format!("{port} ")).unwrap().to_owned())
    });
    assert!((a - b).abs() >= 10);
    sandbox.pm("feat delete a").ok();
    until("its program to end", || !sandbox.is_alive(&process));
}

#[test]
fn close_ends_everything_and_open_brings_back_the_active_agents() {
    let sandbox = Sandbox::with_commit();
    sandbox.write("app-pm/.pm/hooks/restore.sh", "echo up > ~/restored-$PM_SCOPE");
    sandbox.sh(LOGIN, "pm agent spawn qa; pm agent stop qa; pm close --all").ok();
    assert!(sandbox.sessions().is_empty() && sandbox.scope("login")["attention"].is_null());
    sandbox.pm("open").ok();
    sandbox.await_state("plain@login", "idle");
    assert_eq!(
        (await_file(&sandbox, "restored-login"), sandbox.agent("qa@login")["state"].take()),
        ("up".into(), "stopped".into())
    );
}

#[test]
fn one_key_brings_the_agents_back_after_a_reboot() {
    let sandbox = Sandbox::with_commit();
    sandbox.tmux(&["kill-server"]).ok();
    sandbox.await_state("plain@login", "dead");
    Terminal::run(&sandbox, "", "pm").await_text("login").press("o").await_text("Brought back 1 agent");
    sandbox.await_state("plain@login", "idle");
}

#[test]
fn a_project_that_is_not_on_this_machine_is_passed_over_and_never_made() {
    let sandbox = Sandbox::project();
    sandbox.sh("", "pm init shop --no-main; pm close --all; rm -r shop; pm open --all; pm status").ok();
    sandbox.pm("feat new x --project shop").refused("is not on this machine");
    assert!(!sandbox.path("shop").exists() && sandbox.sessions() == ["app/main"]);
    sandbox.pm("delete shop").ok();
    assert_eq!(sandbox.pm("list --json").json().as_array().unwrap().len(), 1);
}

#[test]
fn doctor_names_drift_and_mends_what_it_can() {
    let sandbox = Sandbox::with_commit();
    sandbox.sh("app", "pm feat new b; pm feat new c; rm -r ../app-pm/b; git worktree unlock ../app-pm/c").ok();
    sandbox.tmux(&["kill-session", "-t", "=app/login"]).ok();
    sandbox.await_state("plain@login", "dead");
    let found = sandbox.pm("doctor").stdout;
    for drift in ["its worktree is gone", "not locked against pruning", "its tmux session is gone"] {
        assert!(found.contains(drift), "{found}");
    }
    sandbox.pm("doctor --fix").ok();
    let after = sandbox.pm("doctor").ok();
    assert!(!after.contains("warn") && sandbox.path("app-pm/b/README.md").exists(), "{after}");
    sandbox.await_state("plain@login", "idle");
}

#[test]
fn a_hook_that_is_cut_short_shows_as_failing() {
    let sandbox = Sandbox::project();
    sandbox.write("app-pm/.pm/hooks/post-create.sh", "echo begun > ~/log; exec tail -f /dev/null");
    sandbox.pm("feat new login").ok();
    await_file(&sandbox, "log");
    sandbox.sh("app", "pm close; pm open").ok();
    sandbox.await_scope("login", "reason", "post-create.sh was cut short; run `pm feat hook post-create`");
}

#[test]
fn a_child_with_no_commits_still_guards_those_of_its_deleted_parent() {
    let sandbox = Sandbox::with_commit();
    sandbox.sh("app", "pm feat new child --base login; pm feat delete login --force").ok();
    sandbox.pm("feat delete child").refused("the base of `child`, is gone");
}

#[test]
fn what_pm_starts_finds_it_as_pm_whatever_its_file_is_called() {
    let sandbox = Sandbox::project();
    sandbox.write("app-pm/.pm/hooks/post-create.sh", r#"readlink "$(command -v pm)" > ~/log"#);
    sandbox.sh("app", r#"cp "$(command -v pm)" ~/pm-dev; ~/pm-dev feat new login"#).ok();
    assert!(await_file(&sandbox, "log").ends_with("/pm-dev"));
}
