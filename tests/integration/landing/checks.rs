use super::{await_run, gated_checks, runs};
use crate::support::{LOGIN, Sandbox, until};

#[test]
fn a_ready_feature_is_checked_and_the_result_lapses_with_its_commit() {
    let sandbox = Sandbox::with_commit();
    gated_checks(&sandbox);
    sandbox.write("gate", "");
    sandbox.set_ready("login");
    assert!(sandbox.await_scope("login", "checks", "running")["attention"].is_null());
    sandbox.pm("feat merge login").refused("are running");
    sandbox.sh("", "rm gate").ok();
    assert_eq!(sandbox.await_scope("login", "checks", "passed")["attention"], "ready");
    sandbox.set_ready("login");
    assert_eq!((runs(&sandbox), sandbox.scope("login")["checks"].as_str()), (1, Some("passed")));

    sandbox.pm("feat status login wip").ok();
    sandbox.commit(LOGIN, "more", "More");
    assert!(sandbox.scope("login")["checks"].is_null());
    assert!(!sandbox.read("runs").contains(LOGIN));
}

#[test]
fn a_failure_goes_back_to_the_team_for_some_rounds_and_then_to_the_person() {
    let sandbox = Sandbox::with_commit();
    gated_checks(&sandbox);
    sandbox.pm("config set checks.rounds 2").ok();
    for round in 1..=2 {
        sandbox.commit(LOGIN, "bad", &format!("Try {round}"));
        sandbox.set_ready("login");
        let scope = sandbox.await_scope("login", "checks", "failed");
        assert_eq!((scope["status"].as_str(), scope["attention"].as_str()), (Some("wip"), None));
        let told = sandbox.mail("plain@login");
        assert!(
            told.contains(&format!("round {round} of 2"))
                && told.contains("code 3")
                && told.contains("````\nit is ```bad\n````"),
            "{told}"
        );
    }
    sandbox.commit(LOGIN, "bad", "Try 3");
    sandbox.set_ready("login");
    assert_eq!(sandbox.await_scope("login", "checks", "failed")["attention"], "failing");
    assert_eq!((sandbox.mail("plain@login"), runs(&sandbox)), (String::new(), 6));
    assert_eq!(sandbox.pm("feat check-log login").ok(), "it is ```bad");
    sandbox.pm("feat merge login").refused("the checks of `login` failed");
    sandbox.pm("feat merge login --force").ok();
}

#[test]
fn a_team_is_not_blamed_for_its_base() {
    let sandbox = Sandbox::project();
    sandbox.commit("app", "bad", "Break it");
    sandbox.feature("login", "", "touch login");
    gated_checks(&sandbox);
    sandbox.set_ready("login");
    let scope = sandbox.await_scope("login", "checks", "base_fails");
    assert_eq!((scope["status"].as_str(), scope["attention"].as_str()), (Some("ready"), Some("failing")));
    assert_eq!(sandbox.mail("plain@login"), "");
    sandbox.pm("config unset checks.command").ok();
    sandbox.await_scope("login", "attention", "ready");
}

#[test]
fn the_checkout_is_warm_furnished_and_holds_only_the_commit() {
    let sandbox = Sandbox::project();
    sandbox.sh("app", "printf '.env\\nbuild\\n' > .gitignore; echo .env > .worktreeinclude; touch Cargo.toml; git add .; git commit -qm more").ok();
    sandbox.feature("login", "", "touch login");
    sandbox.pm("feat check login").refused("pm config set checks.command 'cargo test'");
    sandbox.pm("config set checks.setup 'echo set up >> build'").ok();
    sandbox.pm("config set checks.command 'cat build .env README.md; ls; echo spoilt > README.md; touch litter'").ok();
    sandbox.write("app-pm/login/unsaved", "");
    for secret in ["one", "two"] {
        sandbox.write("app/.env", &format!("{secret}\n"));
        assert!(sandbox.pm("feat check login").stderr.contains("not checked: unsaved"));
    }
    assert_eq!(
        sandbox.pm("feat check-log login").ok(),
        "set up\nset up\ntwo\nhello\nCargo.toml\nREADME.md\nbuild\nlogin"
    );

    let before = sandbox.checkout_state("app");
    for damage in ["rm .git", "echo junk > .git", "rm -rf ../0", "touch \"$(git rev-parse --git-path index.lock)\""] {
        sandbox.sh("app-pm/.pm/local/checks/0", damage).ok();
        assert_eq!(sandbox.pm("feat check login --json").json()["verdict"], "passed", "{damage}");
    }
    assert_eq!(sandbox.checkout_state("app"), before);
}

#[test]
fn a_run_that_takes_too_long_or_prints_without_end_is_stopped_with_all_it_started() {
    let sandbox = Sandbox::with_commit();
    sandbox
        .pm("config set checks.command '[ -e login.txt ] || exit 0; timeout 600 sleep 600 & echo $! > ~/child; yes'")
        .ok();
    sandbox.pm("config set checks.timeout 2s").ok();
    let ran = sandbox.pm("feat check login");
    assert!(!ran.succeeded && ran.stdout.contains("was stopped after 2s") && ran.stdout.len() < 1000, "{ran:?}");
    assert!(sandbox.pm("feat check-log login").ok().len() <= 1 << 20);
    until("its child to end", || !sandbox.is_alive(&sandbox.read("child")));
}

#[test]
fn no_more_run_at_once_than_is_allowed_and_a_killed_driver_leaves_none_behind() {
    let sandbox = Sandbox::project();
    gated_checks(&sandbox);
    sandbox.pm("config set checks.parallel 2").ok();
    sandbox.write("gate", "");
    for name in ["a", "b", "c"] {
        sandbox.feature(name, "", &format!("touch {name}"));
        sandbox.set_ready(name);
        sandbox.await_scope(name, "checks", "running");
    }
    let second = await_run(&sandbox, 2);
    assert_eq!(runs(&sandbox), 2);
    sandbox.sh("", &format!("kill -9 {}", sandbox.driver())).ok();
    until("the run to end with its driver", || !sandbox.is_alive(&second));
    sandbox.pm("feat merge a").refused("were cut short");
    sandbox.sh("", "rm gate").ok();
    ["a", "b", "c"].iter().for_each(|name| drop(sandbox.await_scope(name, "checks", "passed")));
    assert!(!sandbox.path("app-pm/.pm/local/checks/2").exists());
}

#[test]
fn what_one_run_leaves_behind_gets_no_other_blamed() {
    let sandbox = Sandbox::with_commit();
    sandbox
        .sh(
            "app",
            "echo litter >> .git/info/exclude; pm config set checks.command 'test ! -e litter'; pm feat check login",
        )
        .ok();
    sandbox.write("app-pm/.pm/local/checks/0/litter", "");
    assert_eq!(sandbox.pm("feat check login --json").json()["verdict"], "passed");
}

#[test]
fn a_run_stops_when_its_commit_its_command_or_its_feature_is_left_behind() {
    let sandbox = Sandbox::with_commit();
    gated_checks(&sandbox);
    sandbox.write("gate", "");
    sandbox.set_ready("login");
    for (number, script) in
        (1..).zip(["git commit -q --allow-empty -m again", "pm config set checks.setup true", "pm feat delete --force"])
    {
        let run = await_run(&sandbox, number);
        sandbox.sh(LOGIN, script).ok();
        until("the run to stop", || !sandbox.is_alive(&run));
    }
}
