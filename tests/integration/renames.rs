//! What follows a feature through a rename, although another takes its old name.

use crate::support::{Sandbox, until};

const RENAME: &str = "pm feat rename login entry; pm feat new login";

#[test]
fn the_trash_follows_a_base() {
    let sandbox = Sandbox::with_commit();
    sandbox.feature("merged", "--base login", "echo x > merged.txt");
    sandbox.feature("deleted", "--base login", "echo x > deleted.txt");
    sandbox.sh("app", &format!("pm feat delete deleted --force; pm feat merge merged; {RENAME}")).ok();
    assert_eq!(sandbox.pm("undo").ok(), "Undid the merge of app/merged into entry.");
    sandbox.pm("undo").ok();
    assert!(["merged", "deleted"].iter().all(|child| sandbox.scope(child)["base"] == "entry"));
    assert!(!sandbox.path("app-pm/entry/merged.txt").exists());
}

#[test]
fn a_waiting_feature_follows_its_base_and_keeps_its_name() {
    let sandbox = Sandbox::with_commit();
    sandbox.configure("project.max_features", "1");
    sandbox.pm("feat new later --queue --base login").ok();
    sandbox.pm("feat rename login later").refused("a waiting feature `later`");
    sandbox.pm("feat rename login entry").ok();
    sandbox.configure("project.max_features", "2");
    sandbox.await_scope("later", "base", "entry");
}

#[test]
fn tasks_and_asks_have_the_new_name_and_an_ask_outlasts_the_trash() {
    let sandbox = Sandbox::project();
    let task = sandbox.make("task add 'Log in'");
    sandbox.feature("login", &format!("--task {task}"), "echo x > x.txt");
    let ask = sandbox.pm_as("plain@login", "ask Which? --json").json()["id"].as_str().unwrap().to_owned();
    sandbox.sh("app", RENAME).ok();
    assert!(sandbox.pm("task list").ok().contains("[entry]") && sandbox.pm("asks").ok().contains("from plain@entry"));

    sandbox.pm("feat delete entry --force").ok();
    sandbox.pm(&format!("answer {ask} This")).refused("in the trash");
    assert!(sandbox.sh("app", &format!("pm undo; pm answer {ask} This")).ok().ends_with("Answered plain@entry: This"));
    assert!(sandbox.mail("plain@entry").contains("This"));
}

#[test]
fn the_queue_reports_the_new_name() {
    let sandbox = Sandbox::with_commit();
    sandbox.configure("checks.command", "until [ -e ~/go ]; do sleep 0.1; done");
    sandbox.sh("app", &format!("pm queue add login; {RENAME}; touch ~/go")).ok();
    assert_eq!(sandbox.pm("queue wait --json").json()["finished"][0]["name"], "entry");
}

#[test]
fn a_job_follows_and_a_damaged_schedule_holds_up_no_rename() {
    let sandbox = Sandbox::with_commit();
    sandbox.schedule_job("done");
    sandbox.sh("app", RENAME).ok();
    assert_eq!(sandbox.pm("job list --json").json()[0]["scope"]["name"], "entry");

    sandbox.write("app-pm/.pm/local/landing/schedule.json", "{");
    assert!(sandbox.pm("feat rename entry door").stderr.contains("schedule.json:1"));
    assert!(sandbox.path("app-pm/door").is_dir());
}

#[test]
fn a_running_hook_is_not_cut_short() {
    let sandbox = Sandbox::project();
    sandbox.write("app-pm/.pm/hooks/post-create.sh", "until [ -e ~/go ]; do sleep 0.1; done");
    sandbox.pm("feat new login").ok();
    sandbox.pm("feat rename login entry").refused("a hook of `login` is still running");
    sandbox.write("go", "");
    until("the hook's end", || sandbox.pm("feat rename login entry").succeeded);
}
