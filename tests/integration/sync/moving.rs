//! Projects and features that go from one machine to another.

use super::{Remotes, add_task, carry, empty_machine, pair, status_of};
use crate::support::{LOGIN, Sandbox};

#[test]
fn a_project_with_two_live_features_moves_to_another_machine_and_work_goes_on() {
    let (laptop, remotes) = (Sandbox::new(), Remotes::new());
    laptop.pm("register").ok();
    remotes.connect(&laptop);
    laptop.commit("app", "unpushed.txt", "Not on origin");
    let task = add_task(&laptop, "Let people log in");
    laptop.pm("decide 'Use cookies' --reasoning 'No tokens to leak'").ok();
    laptop.feature("login", &format!("--task {task}"), "echo form > login.txt");
    laptop.feature("search", "--base login --context 'Search by title'", "echo box > search.txt");
    laptop.write("app-pm/search/draft.txt", "half done");
    let pushed = laptop.pm("state push").ok();
    assert!(pushed.contains("Left behind:\n  search: uncommitted changes to draft.txt"), "{pushed}");
    assert_eq!(laptop.sh("app", "git ls-remote --heads origin | wc -l").ok().trim(), "1");
    laptop.pm(&format!("state init --global --remote {}", remotes.make(&laptop, "global"))).ok();
    laptop.sh("app", "pm state push --global; pm close").ok();

    let desktop = empty_machine();
    desktop.pm_in("", &format!("state init --global --remote {}", remotes.url("global"))).ok();
    desktop.pm_in("", "open app").refused("pm restore app");
    let restored = desktop.pm_in("", "restore");
    assert!(restored.stderr.contains("draft.txt") && restored.succeeded, "{restored:?}");
    assert_eq!(desktop.path("app-pm/main").canonicalize().unwrap(), desktop.path("app"));
    assert_eq!(desktop.checkout_state(LOGIN), laptop.checkout_state(LOGIN));
    assert_eq!(desktop.checkout_state("app"), laptop.checkout_state("app"));
    for agent in ["main@main", "plain@login", "plain@search"] {
        desktop.await_state(agent, "idle");
    }
    let mail = desktop.mail("plain@search");
    assert!(["Search by title", "on top of `login`: search", "draft.txt"].iter().all(|it| mail.contains(it)), "{mail}");
    assert!(desktop.pm("why cookies").ok().contains("Use cookies"));
    let doctor = desktop.pm("doctor --json").json();
    assert!(doctor.as_array().unwrap().iter().all(|finding| finding["level"] == "ok"), "{doctor:#}");

    desktop.commit(LOGIN, "logout.txt", "Log out");
    desktop.commit("app-pm/search", "results.txt", "Show results");
    desktop.pm("feat merge login").ok();
    assert_eq!(status_of(&desktop, &task), "done");

    laptop.sh("app-pm/search", "rm draft.txt").ok();
    let said = carry(&desktop, &laptop);
    assert!(said.contains("login has ended on another machine") && !said.contains("warning"), "{said}");
    assert_eq!((laptop.read("app/logout.txt"), status_of(&laptop, &task)), ("Log out\n".into(), "done".into()));
    assert_eq!(laptop.checkout_state("app-pm/search"), desktop.checkout_state("app-pm/search"));
    assert_eq!(laptop.scope("search")["base"], "main");
    assert!(!laptop.path(LOGIN).exists() && laptop.undoable().len() == 1);
    assert!(laptop.mail("plain@search").contains("got these commits: Show results"));
    assert!(!carry(&laptop, &desktop).contains("login"));
}

#[test]
fn a_feature_from_another_machine_is_not_taken_for_abandoned() {
    let (first, second, _remotes) = pair(|_| {});
    let (held, claimed) = (add_task(&first, "Held"), add_task(&first, "Claimed"));
    first.feature("login", &format!("--task {held}"), "echo form > login.txt");
    first.pm_as("plain@login", &format!("task start {claimed}")).ok();
    assert!(carry(&first, &second).contains("until `pm restore app`:\n  login"));

    assert!(second.scope("login")["attention"].is_null() && second.agent("plain@login")["state"] == "stopped");
    second.sh("app", "pm doctor --fix; pm open; pm task sweep").ok();
    assert!(!second.pm("doctor").ok().contains("gone") && !second.path(LOGIN).exists());
    assert_eq!([status_of(&second, &held), status_of(&second, &claimed)], ["doing", "doing"]);
    for line in ["feat delete login", "feat merge login", "agent spawn plain@login"] {
        second.pm(line).refused("pm restore app");
    }
    second.pm("restore app").ok();
    second.await_state("plain@login", "idle");
    second.pm_as("plain@login", &format!("task done {claimed}")).ok();
    second.sh("app", "git merge -q --no-ff --no-edit login; pm task list").ok();
    assert_eq!(status_of(&second, &held), "done");
}

#[test]
fn a_feature_that_ended_elsewhere_stays_if_it_has_work_here() {
    let (first, second, _remotes) = pair(|first| first.feature("login", "", "echo form > login.txt"));
    second.commit(LOGIN, "more.txt", "More");
    first.pm("feat merge login").ok();
    let said = carry(&first, &second);
    assert!(said.contains("it is kept here") && said.contains("commits that are not in `main`"), "{said}");
    second.pm("feat merge login").ok();
    carry(&second, &first);
    assert!(first.path("app/more.txt").exists() && first.scope("login").is_null());
}

#[test]
fn a_feature_that_was_discarded_elsewhere_keeps_its_unsaved_work_and_its_task() {
    let mut task = String::new();
    let (first, second, _remotes) = pair(|first| {
        task = add_task(first, "Log in");
        first.pm(&format!("feat new login --task {task}")).ok();
    });
    second.write("app-pm/login/draft.txt", "half done");
    first.pm("feat delete login").ok();
    assert!(carry(&first, &second).contains("uncommitted changes: draft.txt"));
    assert!(second.path("app-pm/login/draft.txt").exists() && status_of(&second, &task) == "doing");
}

#[test]
fn an_answer_and_the_delete_of_an_agent_reach_the_team_on_the_other_machine() {
    let (first, second, _remotes) = pair(|first| {
        first.feature("login", "", "echo form > login.txt");
        first.pm("agent spawn helper@login --agent plain").ok();
        first.pm_as("plain@login", "ask 'Which colour?' --option red --option blue").ok();
    });
    assert!(second.mail("plain@login").contains("answer to: Which colour?"));
    let (ask, pane) = (second.scope("login")["asks"][0]["id"].take(), first.pane("helper@login"));
    second.sh("app", &format!("pm answer {ask} blue; pm agent delete helper@login")).ok();
    carry(&second, &first);
    assert_eq!(first.mail("plain@login").matches("blue").count(), 1);
    assert!(!first.tmux(&["list-panes", "-a", "-F", "#{pane_id}"]).ok().lines().any(|open| open == pane));
}

#[test]
fn a_lost_worktree_and_a_lost_project_come_back_on_their_own_machine() {
    let (sandbox, remotes) = (Sandbox::with_commit(), Remotes::new());
    remotes.connect(&sandbox);
    sandbox.sh("app", "echo .env > .gitignore; echo .env > .worktreeinclude; echo x > .env; pm state push").ok();
    sandbox.sh("app", "pm close; rm -r ../app-pm/login; pm restore --no-open").ok();
    assert!(sandbox.path("app-pm/login/.env").exists());
    sandbox.sh("", "pm close app; rm -rf app app-pm; pm restore app").ok();
    assert_eq!(sandbox.read("app-pm/login/login.txt"), "Log in\n");
    sandbox.await_state("plain@login", "idle");
}

#[test]
fn branches_that_have_gone_apart_are_both_kept() {
    let (first, second, _remotes) = pair(|first| first.feature("login", "", "echo form > login.txt"));
    first.commit(LOGIN, "one.txt", "One");
    second.commit(LOGIN, "two.txt", "Two");
    assert!(carry(&first, &second).contains("the other side is the branch login-from-"));
    assert!(second.pm("doctor").ok().contains("the branch login-from-"));
    second.sh(LOGIN, "git merge -q --no-edit $(git branch --list --format='%(refname)' 'login-from-*')").ok();
    assert!(!carry(&second, &first).contains("Conflicts"));
    assert_eq!(first.checkout_state(LOGIN), second.checkout_state(LOGIN));
    assert_eq!(second.pm("state status --json").json()["conflicts"], serde_json::json!([]));
}

#[test]
fn a_pull_never_overwrites_uncommitted_work_and_tries_again() {
    let (first, second, _remotes) = pair(|first| first.feature("login", "", "echo form > login.txt"));
    first.commit(LOGIN, "login.txt", "Theirs");
    second.write("app-pm/login/login.txt", "mine");
    assert!(carry(&first, &second).contains("`login` is behind another machine"));
    assert_eq!(second.read("app-pm/login/login.txt"), "mine");
    second.sh(LOGIN, "git checkout -q .; pm state pull").ok();
    assert_eq!(second.read("app-pm/login/login.txt"), "Theirs\n");
}

#[test]
fn a_rename_follows_and_two_features_of_one_name_both_survive() {
    let (first, second, _remotes) = pair(|first| first.feature("login", "", "echo form > login.txt"));
    first.pm("feat rename login signin").ok();
    first.feature("fix", "", "echo first > fix.txt");
    second.feature("fix", "", "echo second > fix.txt");
    let said = carry(&first, &second);
    assert!(said.contains("another machine's `fix` is called `fix-") && said.contains("login is now signin"), "{said}");
    assert!(second.path("app-pm/signin/login.txt").exists() && second.scope("login").is_null());
    carry(&second, &first);
    for machine in [&first, &second] {
        machine.pm("restore app").ok();
        assert_eq!(machine.sh("app-pm", "cat fix/fix.txt fix-*/fix.txt").ok(), "second\nfirst");
    }
}

#[test]
fn a_rename_that_git_refuses_waits_and_is_not_sent_back_reversed() {
    let (first, second, _remotes) = pair(|first| first.feature("login", "", "echo form > login.txt"));
    first.sh(LOGIN, "pm feat summary write Half").ok();
    carry(&first, &second);
    first.pm("feat rename login signin").ok();
    second.write("app/.git/refs/heads/login.lock", "");
    let said = carry(&first, &second);
    assert!(said.contains("login.lock") && said.contains("the next pull tries again"), "{said}");
    carry(&second, &first);
    first.pm("feat rename signin entry").ok();
    second.sh("app", "rm .git/refs/heads/login.lock").ok();
    let said = carry(&first, &second);
    assert!(said.contains("login is now entry") && !said.contains("onflict"), "{said}");
    assert!(second.pm("feat summary show entry").ok().contains("Half"));

    first.pm("feat rename entry door").ok();
    second.write("app/.git/refs/heads/entry.lock", "");
    carry(&first, &second);
    second.sh("app", "rm .git/refs/heads/entry.lock; pm feat rename entry gate").ok();
    assert!(carry(&second, &first).contains("door is now gate"));
}

#[test]
fn with_no_code_remote_the_commits_travel_with_the_state() {
    let (first, second, remotes) = (Sandbox::new(), empty_machine(), Remotes::new());
    let url = remotes.make(&first, "state");
    first.sh("", &format!("pm init shop --no-main; cd shop/main; pm state init --remote {url}; pm feat new x")).ok();
    first.commit("shop/x", "x.txt", "X");
    assert!(first.pm_in("shop", "state push").ok().contains(&format!("main, x are on {url}")));
    second.write("shop/mine.txt", "mine");
    second.pm_in("", &format!("restore shop --remote {url}")).refused("is not empty");
    second.pm_in("", &format!("restore --project shop --remote {url} --into work/shop --no-open")).ok();
    assert!(second.read("work/shop/x/x.txt") == "X\n" && second.sessions().is_empty());
}

#[test]
fn commits_that_cannot_be_sent_are_named_and_the_rest_is_restored() {
    let (first, second, remotes) = (Sandbox::with_commit(), empty_machine(), Remotes::new());
    remotes.connect(&first);
    first.write("app/.git/hooks/pre-push", "#!/bin/sh\necho no secrets please >&2; exit 1\n");
    let pushed = first.pm("state push");
    assert!(!pushed.succeeded && pushed.stdout.contains("no secrets please"), "{pushed:?}");
    assert!(pushed.stdout.contains("login: its latest commits"), "{pushed:?}");
    let restored = second.pm_in("", &format!("restore app --remote {}", remotes.url("state")));
    assert!(!restored.succeeded && restored.stdout.contains("`login` are on no remote"), "{restored:?}");

    first.sh("app", "git push -q --no-verify origin login").ok();
    second.pm("restore app").ok();
    assert!(second.path("app-pm/login/login.txt").exists());
}

#[test]
fn a_restore_that_is_killed_at_any_step_is_finished_by_the_next() {
    let (first, remotes) = (Sandbox::with_commit(), Remotes::new());
    remotes.connect(&first);
    first.pm("state push").ok();
    let line = format!("pm restore app --no-open --remote {}", remotes.url("state"));
    for step in (1..).step_by(5) {
        let second = empty_machine();
        let was_through = second.sh("", &format!("PM_TEST_KILL_AT={step} {line}")).succeeded;
        second.sh("", &line).ok();
        assert_eq!(second.checkout_state(LOGIN), first.checkout_state(LOGIN), "at step {step}");
        assert!(second.mail("plain@login").contains("another machine"), "at step {step}");
        if was_through {
            return assert!(step > 20);
        }
    }
}
