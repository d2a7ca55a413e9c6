//! Undo and the trash.

use crate::support::{LOGIN, Sandbox, Terminal};

#[test]
fn a_forced_delete_comes_back_whole_after_a_git_gc() {
    let sandbox = Sandbox::with_commit();
    sandbox.leave_unsaved_work();
    sandbox.sh(LOGIN, "pm msg send plain unread && pm feat summary write Half").ok();
    let before = sandbox.checkout_state(LOGIN);
    sandbox.sh("app", "pm feat delete login --force && pm feat summary clear login").ok();
    sandbox.collect_git_garbage();

    assert_eq!(sandbox.pm("undo").ok(), "Undid the delete of app/login.");
    assert_eq!(sandbox.checkout_state(LOGIN), before);
    assert_eq!(sandbox.await_state("plain@login", "idle")["unread"], 1);
    assert!(sandbox.pm("feat summary show login").ok().contains("Half"));
    assert_eq!(sandbox.sh("app", "git for-each-ref refs/pm/trash").ok(), "");
    sandbox.pm("undo").refused("nothing to undo");
}

#[test]
fn a_rebase_in_progress_and_a_detached_commit_come_back_too() {
    let sandbox = Sandbox::with_commit();
    sandbox.sh(LOGIN, "GIT_SEQUENCE_EDITOR='echo break >' git rebase -qi HEAD").ok();
    sandbox.commit(LOGIN, "aside.txt", "Aside");
    sandbox.pm("feat delete login --force").ok();
    sandbox.collect_git_garbage();
    sandbox.pm("undo").ok();
    sandbox.sh(LOGIN, "git rebase --continue").ok();
    assert_eq!(sandbox.subjects("login"), "Aside, Log in, start");
}

#[test]
fn every_style_of_merge_is_taken_off_the_base_and_can_be_made_again() {
    let sandbox = Sandbox::with_commit();
    sandbox.commit("app", "other.txt", "Other");
    sandbox.write("app/README.md", "the person's edit\n");
    let state = || (sandbox.checkout_state("app"), sandbox.checkout_state(LOGIN));
    let before = state();
    for style in ["--commit", "--squash", "--rebase"] {
        sandbox.pm(&format!("feat merge login {style}")).ok();
        assert!(sandbox.path("app/login.txt").exists());
        sandbox.pm("undo").ok();
        assert_eq!(state(), before, "{style}");
    }
}

#[test]
fn a_base_that_was_pushed_or_built_on_is_reverted_and_never_moved_back() {
    let sandbox = Sandbox::with_commit();
    sandbox.add_remote();
    sandbox.sh("app", "pm feat merge login && git push -q").ok();
    sandbox.pm("undo").refused("the merge was pushed (origin/main)");
    sandbox.commit("app", "later.txt", "Later");
    sandbox.pm("undo").refused("it has changed since the merge");

    sandbox.pm("undo --revert").ok();
    assert_eq!(sandbox.sh("app", "ls; git status --porcelain").ok(), "README.md\nlater.txt");
    assert!(sandbox.subjects("main").starts_with("Revert \"Merge branch 'login'\", Later"));
    sandbox.pm("feat merge login").ok();
    assert_eq!(sandbox.read("app/login.txt"), "Log in\n");
}

#[test]
fn the_feature_alone_comes_back_where_a_revert_would_conflict() {
    let sandbox = Sandbox::with_commit();
    sandbox.pm("feat merge login").ok();
    sandbox.commit("app", "login.txt", "Changed");
    let base = sandbox.checkout_state("app");
    sandbox.pm("undo --revert").refused("conflict with a revert in login.txt");
    sandbox.pm("undo --feature-only").ok();
    assert_eq!((sandbox.checkout_state("app"), sandbox.read("app-pm/login/login.txt")), (base, "Log in\n".into()));
}

#[test]
fn an_undo_that_would_overwrite_anything_changes_nothing() {
    let sandbox = Sandbox::with_commit();
    sandbox.pm("feat merge login").ok();
    sandbox.write("app/login.txt", "edited since\n");
    sandbox.pm("undo").refused("login.txt");
    assert_eq!(sandbox.read("app/login.txt"), "edited since\n");

    sandbox.sh("app", "git checkout -q . && pm feat new login").ok();
    sandbox.pm("undo --feature-only").refused("is in the way");
    sandbox.pm("feat delete login").ok();
    sandbox.pm(&format!("undo {}", &sandbox.undoable()[1][..6])).ok();
    assert_eq!((sandbox.subjects("main"), sandbox.subjects("login")), ("start".into(), "Log in, start".into()));
    sandbox.pm("undo nope").refused("nothing in the trash has the id");
}

#[test]
fn an_undo_whose_branch_git_cannot_move_leaves_the_files_and_can_be_tried_again() {
    let sandbox = Sandbox::with_commit();
    sandbox.sh("app", "echo edited > README.md; pm feat merge login; touch .git/refs/heads/main.lock").ok();
    let before = sandbox.checkout_state("app");
    sandbox.pm("undo").refused("main.lock");
    assert_eq!(sandbox.checkout_state("app"), before);
    assert_eq!(
        sandbox.sh("app", "rm .git/refs/heads/main.lock; pm undo >&2; git status --short").ok().trim(),
        "M README.md"
    );
}

#[test]
fn another_checkout_of_the_features_branch_is_named() {
    let sandbox = Sandbox::with_commit();
    sandbox.sh("app", "git worktree add -qf ../else login; pm feat merge login").ok();
    sandbox.pm("undo").refused("/else is in the way");
    sandbox.sh("else", "git switch -q --detach; pm undo").ok();
    assert_eq!(sandbox.sh(LOGIN, "git branch --show-current").ok(), "login");
}

#[test]
fn a_stacked_feature_goes_back_on_its_parent_under_a_new_name() {
    let sandbox = Sandbox::with_commit();
    sandbox.sh("app", "pm feat new child --base login; pm feat merge login; pm feat rename child heir; pm undo").ok();
    assert_eq!(sandbox.scope("heir")["base"], "login");
}

#[test]
fn a_deleted_agent_comes_back_with_its_mail() {
    let sandbox = Sandbox::with_commit();
    sandbox.sh(LOGIN, "pm msg send plain kept && pm agent delete plain && pm undo").ok();
    sandbox.await_state("plain@login", "idle");
    assert!(sandbox.pm_as("plain@login", "msg read").ok().contains("kept"));
}

#[test]
fn an_entry_follows_its_feature_and_not_the_name() {
    let sandbox = Sandbox::with_commit();
    sandbox.sh("app", "pm agent delete plain@login; pm feat rename login auth; pm feat new login; pm undo").ok();
    assert!(sandbox.agent("plain@login").is_null());
    sandbox.await_state("plain@auth", "idle");

    sandbox.sh("app", "pm agent delete plain@auth; pm feat delete auth --force; pm feat new auth").ok();
    sandbox.pm(&format!("undo {}", sandbox.undoable()[1])).refused("has been removed since");
}

#[test]
fn a_merge_that_kept_its_feature_is_reverted_too() {
    let sandbox = Sandbox::with_commit();
    sandbox.write("app-pm/.pm/hooks/pre-delete.sh", "test -e ~/stopped");
    sandbox.pm("feat merge login").refused("kept the feature");
    sandbox.pm("undo --revert").ok();
    assert!(!sandbox.path("app/login.txt").exists());
    sandbox.sh("app", "touch ~/stopped; pm feat merge login; test -e login.txt").ok();
}

#[test]
fn a_deleted_project_comes_back_with_or_without_its_worktrees_having_gone() {
    let sandbox = Sandbox::with_commit();
    sandbox.leave_unsaved_work();
    let before = (sandbox.checkout_state("app"), sandbox.checkout_state(LOGIN));
    for (flags, stays) in [("", true), ("--force", false)] {
        sandbox.pm(&format!("delete {flags}")).ok();
        assert_eq!(sandbox.pm_in("", "list --json").json(), serde_json::json!([]));
        assert_eq!((sandbox.path(LOGIN).exists(), sandbox.sessions().len()), (stays, 0));
        sandbox.collect_git_garbage();
        sandbox.pm_in("", "undo").ok();
        assert_eq!((sandbox.checkout_state("app"), sandbox.checkout_state(LOGIN)), before);
        sandbox.await_state("plain@login", "idle");
    }
    sandbox.sh("", "pm delete app --force && pm gc --empty-trash --yes").ok();
    assert_eq!(sandbox.checkout_state("app"), before.0);
    assert_eq!(sandbox.sh("app", "git worktree list | wc -l; git for-each-ref refs/pm").ok().trim(), "1");
}

#[test]
fn the_checkpoints_of_a_deleted_project_go_with_its_trash() {
    let sandbox = Sandbox::with_commit();
    let id = sandbox.scope("login")["id"].take();
    sandbox.sh("app", &format!("git update-ref refs/pm/checkpoints/{}/1 HEAD", id.as_str().unwrap())).ok();
    let kept = || sandbox.sh("app", "git for-each-ref refs/pm/checkpoints").ok();
    sandbox.pm("delete").ok();
    assert_ne!(kept(), "");
    sandbox.pm_in("", "gc --empty-trash --yes").ok();
    assert_eq!(kept(), "");
}

#[test]
fn on_a_terminal_it_names_its_target_and_asks() {
    let sandbox = Sandbox::with_commit();
    sandbox.pm("feat merge login").ok();
    let terminal = Terminal::run(&sandbox, "app", "pm undo; echo first over; pm undo");
    terminal.await_text("Undo the merge of app/login into main?").press("n Enter").await_text("first over");
    assert!(sandbox.scope("login").is_null());
    terminal.await_screen("the second question", |screen| screen.matches("Undo the").count() == 2);
    terminal.press("y Enter").await_text("Undid the merge");
}

#[test]
fn the_dashboard_undoes_and_offers_a_revert() {
    let sandbox = Sandbox::with_commit();
    sandbox.pm("feat merge login").ok();
    sandbox.commit("app", "later.txt", "Later");
    let terminal = Terminal::run(&sandbox, "app", "pm");
    terminal.await_text("main").press("u").await_text("add a revert commit").press("r").await_text("Undid the merge");
    assert!(!sandbox.path("app/login.txt").exists() && sandbox.path("app-pm/login/login.txt").exists());
}

#[test]
fn gc_erases_only_what_has_expired_and_emptying_must_be_confirmed() {
    let sandbox = Sandbox::with_commit();
    sandbox.sh("app", "pm feat delete login --force && pm feat new young && pm feat delete young").ok();
    let [young, old] = sandbox.undoable().try_into().unwrap();
    let path = format!("app-pm/.pm/local/trash/{old}/entry.json");
    let mut entry: serde_json::Value = serde_json::from_str(&sandbox.read(&path)).unwrap();
    entry["at"] = "2020-01-01T00:00:00Z".into();
    sandbox.write(&path, &entry.to_string());

    assert!(sandbox.pm("doctor").ok().contains("trash"));
    assert!(sandbox.pm("gc --dry-run").ok().contains("Would erase what was kept of the delete of app/login"));
    assert_eq!(sandbox.undoable().len(), 2);
    sandbox.pm("gc").ok();
    assert_eq!(sandbox.undoable(), [young]);
    sandbox.pm("gc --empty-trash").refused("cannot be undone");
    sandbox.pm("gc --empty-trash --yes").ok();
    let left = "git worktree list | wc -l; git for-each-ref refs/pm; ls ../app-pm/.pm/local/trash";
    assert_eq!(sandbox.sh("app", left).ok().trim(), "1");
}

#[test]
fn a_worktree_inside_the_feature_and_a_read_only_directory_go_along() {
    let sandbox = Sandbox::with_commit();
    sandbox.sh(LOGIN, "echo .wt >> ../main/.git/info/exclude; git worktree add -q .wt/in -b inner").ok();
    sandbox.sh("app-pm/login/.wt/in", "echo staged > a; git add a; rm a; mkdir c; touch c/d; chmod a-w c").ok();
    sandbox.pm("feat merge login").refused("uncommitted changes: .wt/in/a");
    sandbox.commit("app", "other.txt", "Other");
    assert_eq!(sandbox.pm("feat update login").ok(), "Merged main into login.");
    sandbox.pm("feat delete login --force").ok();
    sandbox.collect_git_garbage();
    sandbox.pm("undo").ok();
    assert_eq!(sandbox.sh("app-pm/login/.wt/in", "git show :a; git add -A; git commit -qm Inner").ok(), "staged");
    assert_eq!(sandbox.sh("app", "pm feat merge login; pm gc --empty-trash --yes").stderr, "");
    assert_eq!(sandbox.sh("app", "git worktree list | wc -l; ls ../app-pm/.pm/local/trash").ok().trim(), "1");
}

#[test]
fn a_deleted_project_is_not_restored_by_accident_or_without_its_repository() {
    let sandbox = Sandbox::project();
    sandbox.sh("", "pm init shop --no-main; pm delete shop; mv shop moved").ok();
    sandbox.pm("undo").refused("nothing to undo");
    sandbox.pm("undo --project shop").refused("its repository is no longer at");
    sandbox.sh("app", "mv ~/moved ~/shop; pm undo --project shop; pm feat new login --project shop").ok();
}

#[test]
fn one_projects_bad_config_keeps_no_other_from_emptying_its_trash() {
    let sandbox = Sandbox::with_commit();
    sandbox.sh("app", "pm feat merge login; cd; pm init aaa --no-main; echo 'bogus = 1' > aaa/.pm/config.toml").ok();
    assert!(sandbox.pm("gc --empty-trash --yes").stderr.contains("bogus") && sandbox.undoable().is_empty());
    sandbox.pm("cost --all").ok();
}
