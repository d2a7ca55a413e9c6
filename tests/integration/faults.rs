//! Kills, full disks and damage in the middle of an operation. Only a debug build can be told to fail.

use std::os::unix::process::ExitStatusExt;

use crate::support::{LOGIN, PM, Ran, Sandbox, until};

const KILLS_GIT_AND_PM: &str = "#!/bin/sh\nkill -9 $(ps -o ppid= -p $PPID) $PPID";

/// Runs `line`, killed before its step of that number. False if it had fewer steps.
pub fn is_killed_at(sandbox: &Sandbox, line: &str, step: u32) -> bool {
    let mut pm = sandbox.command("app", PM);
    let ended = pm.args(line.split(' ')).env("PM_TEST_KILL_AT", step.to_string()).output().unwrap().status;
    // Nobody recovers while a git that another thread started still runs.
    let mut search = sandbox.command("", "pgrep");
    search.args(["-f", &format!("^git -C {}/", sandbox.home.display())]);
    until("its git to end", || !search.output().unwrap().status.success());
    ended.signal() == Some(9)
}

#[derive(Clone, Copy, PartialEq)]
enum Fault {
    Kill,
    FullDisk,
}

impl Fault {
    /// False if `line` was through before the fault came.
    fn strikes(self, sandbox: &Sandbox, line: &str, step: u32) -> bool {
        let Self::FullDisk = self else { return is_killed_at(sandbox, line, step) };
        let mut pm = sandbox.command("app", PM);
        let ran = Ran::of(pm.args(line.split(' ')).env("PM_TEST_DISK_FULL_AT", step.to_string()), b"");
        assert!(ran.succeeded || (ran.stderr.contains("storage") && ran.stderr.contains("hint: ")), "{ran:?}");
        !ran.succeeded || ran.stderr.contains("storage")
    }
}

/// All that tells one outcome from another, once the next command has settled what was left.
fn world(sandbox: &Sandbox) -> String {
    // The driver may be the one that settles it, and this waits for that.
    sandbox.pm("gc --dry-run").ok();
    let (features, undoable) = (sandbox.pm("feat list --json").json(), sandbox.undoable().len());
    let feature =
        features.get(0).map(|_| (sandbox.checkout_state(LOGIN), sandbox.agent("plain@login")["unread"].take()));
    let script = "git branch --format='%(refname)'; git log --format=%T; git status --porcelain; ls . ../app-pm
        git worktree list | wc -l; git for-each-ref refs/pm/trash | wc -l; ls .git/MERGE_HEAD .git/*.lock 2>&- || true";
    format!("{feature:?}\n{undoable} to undo\n{}", sandbox.sh("app", script).ok())
}

/// At whichever step `line` fails, it ends up done whole or not at all. `back` is its opposite.
fn is_all_or_nothing(sandbox: &Sandbox, line: &str, back: &str) {
    let before = world(sandbox);
    sandbox.pm(line).ok();
    let after = world(sandbox);
    sandbox.sh("app", back).ok();
    for fault in [Fault::Kill, Fault::FullDisk] {
        let mut outcomes = Vec::new();
        for step in 1.. {
            let has_struck = fault.strikes(sandbox, line, step);
            let now = world(sandbox);
            assert!(now == before || now == after, "at step {step}:\n{now}\n\nis neither\n{before}\n\nnor\n{after}");
            if now == after {
                sandbox.sh("app", back).ok();
            }
            if !has_struck {
                break;
            }
            outcomes.push(now == after);
        }
        assert!(outcomes.contains(&false) && (outcomes.contains(&true) || fault == Fault::FullDisk), "{outcomes:?}");
    }
}

fn with_mail() -> Sandbox {
    let sandbox = Sandbox::with_commit();
    sandbox.commit("app", "other.txt", "Other");
    sandbox.sh(LOGIN, "pm msg send plain unread; echo edited >> ../main/README.md").ok();
    sandbox
}

#[test]
fn new_is_all_or_nothing() {
    let back = "pm feat delete login && pm gc --empty-trash --yes";
    is_all_or_nothing(&Sandbox::project(), "feat new login --context go", back);
}

#[test]
fn merge_is_all_or_nothing() {
    is_all_or_nothing(&with_mail(), "feat merge login", "pm undo");
}

#[test]
fn a_squash_is_all_or_nothing() {
    is_all_or_nothing(&with_mail(), "feat merge login --squash", "pm undo");
}

#[test]
fn a_rebase_is_all_or_nothing() {
    is_all_or_nothing(&with_mail(), "feat merge login --rebase", "pm undo");
}

#[test]
fn delete_is_all_or_nothing() {
    let sandbox = with_mail();
    sandbox.leave_unsaved_work();
    is_all_or_nothing(&sandbox, "feat delete login --force", "pm undo");
}

#[test]
fn undoing_a_delete_is_all_or_nothing() {
    let sandbox = with_mail();
    sandbox.leave_unsaved_work();
    sandbox.pm("feat delete login --force").ok();
    is_all_or_nothing(&sandbox, "undo", "pm feat delete login --force");
}

#[test]
fn undoing_a_merge_is_all_or_nothing() {
    let sandbox = with_mail();
    sandbox.pm("feat merge login").ok();
    is_all_or_nothing(&sandbox, "undo", "pm feat merge login");
}

#[test]
fn a_merge_killed_inside_a_git_hook_is_taken_back() {
    let sandbox = with_mail();
    let before = world(&sandbox);
    sandbox.write("app/.git/hooks/pre-merge-commit", KILLS_GIT_AND_PM);
    assert!(!sandbox.pm("feat merge login").succeeded);
    crate::support::until("the merge to be taken back", || world(&sandbox) == before);
}

#[test]
fn a_merge_killed_after_its_commit_is_finished_and_a_delete_killed_in_its_hook_is_off() {
    let sandbox = with_mail();
    let before = world(&sandbox);
    sandbox.write("app/.git/hooks/post-merge", KILLS_GIT_AND_PM);
    assert!(!sandbox.pm("feat merge login").succeeded);
    sandbox.pm("gc").ok();
    sandbox.pm("undo").ok();
    assert_eq!(world(&sandbox), before);

    sandbox.write("app-pm/.pm/hooks/pre-delete.sh", "kill -TERM $(cat ~/pid)");
    assert!(!sandbox.sh("app", "echo $$ > ~/pid; exec pm feat delete login --force").succeeded);
    assert_eq!(world(&sandbox), before);
}

#[test]
fn merges_at_once_take_turns() {
    let sandbox = Sandbox::project();
    let names = ["a", "b", "c", "d"];
    for name in names {
        sandbox.pm(&format!("feat new {name}")).ok();
        sandbox.commit(&format!("app-pm/{name}"), name, name);
    }
    let sandbox = &sandbox;
    let merges = std::thread::scope(|threads| {
        ["a", "b", "c", "d", "a"]
            .map(|name| threads.spawn(move || sandbox.pm(&format!("feat merge {name}")).succeeded))
            .map(|thread| thread.join().unwrap())
    });
    assert_eq!(merges.iter().filter(|&&succeeded| succeeded).count(), names.len());
    assert_eq!(sandbox.sh("app", "ls; git status --porcelain").ok(), "README.md\na\nb\nc\nd");
}

#[test]
fn a_trash_that_cannot_be_written_or_a_damaged_record_is_named_and_loses_nothing() {
    let sandbox = with_mail();
    sandbox.leave_unsaved_work();
    let before = sandbox.checkout_state(LOGIN);
    // Unlike a mode, a file in its place stops root too.
    sandbox.write("app-pm/.pm/local/trash", "");
    sandbox.pm("feat delete login --force").refused("local/trash");
    assert_eq!(sandbox.checkout_state(LOGIN), before);
    sandbox.sh("app", "rm ../app-pm/.pm/local/trash && pm undo").ok();

    sandbox.write("app-pm/.pm/local/intent.json", "{ \"intent\": \"mer");
    sandbox.pm("feat delete login --force").refused("intent.json:1");
    assert!(!sandbox.pm("doctor").succeeded && sandbox.scope("login")["status"] == "wip");
    assert_eq!(sandbox.checkout_state(LOGIN), before);
}

#[test]
fn a_rename_that_git_leaves_half_done_is_finished() {
    let sandbox = Sandbox::with_commit();
    sandbox.write("app/.git/worktrees/login/HEAD.lock", "");
    sandbox.pm("feat rename login entry").refused("any pm command finishes it");
    sandbox.sh("app", "rm .git/worktrees/login/HEAD.lock").ok();
    assert_eq!(sandbox.scope("entry")["branch"], "entry");
    assert_eq!(sandbox.sh("app-pm/entry", "git status --short --branch").ok(), "## entry");
}

#[test]
fn a_driver_whose_directory_was_removed_gives_way_to_the_next() {
    let sandbox = Sandbox::with_commit();
    until("a driver", || !sandbox.driver().is_empty());
    let first = sandbox.driver();
    sandbox
        .sh("app", "rm -r \"$XDG_RUNTIME_DIR/pm/drivers\"; pm feat new other; pm feat status blocked Why --scope other")
        .ok();
    until("the first driver to leave", || !sandbox.is_alive(&first));
    assert!(sandbox.driver().parse::<u32>().is_ok());
}
