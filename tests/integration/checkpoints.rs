//! Checkpoints, and rewinding to them.

use crate::support::{LOGIN, Sandbox, until};

/// `login` with one checkpoint, taken after `script`.
fn with_checkpoint(script: &str) -> Sandbox {
    let sandbox = Sandbox::with_commit();
    sandbox.sh(LOGIN, script).ok();
    sandbox.pm_as("plain@login", "checkpoint").ok();
    sandbox
}

#[test]
fn each_turn_leaves_a_checkpoint_and_a_rewind_is_undone() {
    let sandbox = Sandbox::project();
    sandbox.script_agents(
        "while pm msg wait; do pm agent report working; pm msg read > turn.txt
        pm agent report done Written.; done",
    );
    sandbox.pm("feat new login --workflow solo").ok();
    sandbox.leave_unsaved_work();
    let count = || sandbox.pm("feat checkpoints login --json").json().as_array().unwrap().len();
    sandbox.await_state("plain@login", "idle");
    let (earlier, index) = (count(), sandbox.sh(LOGIN, "git ls-files --stage; git rev-parse HEAD").ok());
    sandbox.pm("msg send plain@login 'turn one'").ok();
    until("the turn's end", || sandbox.agent("plain@login")["last_line"] == "Written." && count() > earlier);
    assert_eq!(sandbox.sh(LOGIN, "git ls-files --stage; git rev-parse HEAD").ok(), index);
    let (first, number) = (sandbox.checkout_state(LOGIN), count());

    sandbox.sh(LOGIN, "rm b turn.txt; git commit -qam Ruin; echo new > c").ok();
    let ruined = sandbox.checkout_state(LOGIN);
    sandbox.collect_git_garbage();
    sandbox.pm(&format!("feat rewind {number} login")).ok();
    assert_eq!(sandbox.checkout_state(LOGIN), first);
    sandbox.collect_git_garbage();
    sandbox.pm("undo").ok();
    assert_eq!(sandbox.checkout_state(LOGIN), ruined);
    sandbox.pm("feat rewind 99 login").refused("no checkpoint 99");
}

#[test]
fn a_nested_repository_is_never_overwritten() {
    let sandbox = with_checkpoint("echo 1 > swap; mkdir lib; echo 1 > lib/w");
    let nest = "git init -q; echo own > w; git add .; git commit -qm Own";
    for (dir, make_room) in [("swap", "rm swap"), ("swap/deep", "true"), ("lib", "true")] {
        sandbox.sh(LOGIN, &format!("{make_room}; mkdir -p {dir}; cd {dir}; {nest}")).ok();
        sandbox.pm("feat rewind 1 login").refused(&format!("would overwrite nested repositories: {dir}"));
        sandbox.sh(LOGIN, &format!("test -e {dir}/w; rm -rf {dir}")).ok();
    }
    assert!(sandbox.undoable().is_empty());
}

#[test]
fn a_file_that_only_one_side_ignores_stays() {
    let sandbox = with_checkpoint("true");
    sandbox.commit(LOGIN, ".gitignore", ".env");
    sandbox.write("app-pm/login/.env", "key\n");
    let before = sandbox.checkout_state(LOGIN);
    sandbox.sh(LOGIN, "pm feat rewind 1; test -e .env; pm undo").ok();
    assert_eq!(sandbox.checkout_state(LOGIN), before);
}

#[test]
#[cfg(debug_assertions)]
fn what_is_written_after_a_rewind_was_killed_is_kept() {
    let sandbox = with_checkpoint("echo first > file");
    for step in 1.. {
        sandbox.write("app-pm/login/file", &format!("before {step}\n"));
        if !crate::faults::is_killed_at(&sandbox, "feat rewind 1 login", step) {
            break;
        }
        sandbox.write("app-pm/login/late", &format!("after {step}\n"));
        let kept =
            sandbox.sh(LOGIN, "pm feat list >&2; cat file late || true; git log --glob=refs/pm/checkpoints -m -p").ok();
        assert!(kept.contains(&format!("before {step}")) && kept.contains(&format!("after {step}")), "{step}");
    }
}

#[test]
fn a_rewind_that_a_lock_refuses_changes_nothing() {
    let sandbox = with_checkpoint("true");
    sandbox.sh(LOGIN, "echo later > login.txt; git commit -qam Later; echo new > new.txt").ok();
    let before = sandbox.checkout_state(LOGIN);
    for lock in ["refs/heads/login.lock", "worktrees/login/index.lock"] {
        sandbox.write(&format!("app/.git/{lock}"), "");
        sandbox.pm("feat rewind 1 login").refused(lock);
        sandbox.sh("app", &format!("rm .git/{lock}")).ok();
        assert_eq!(sandbox.checkout_state(LOGIN), before, "{lock}");
    }
}
