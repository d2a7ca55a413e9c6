//! Merge and delete never lose work.

use crate::support::{LOGIN, Sandbox, Terminal, until};

#[track_caller]
fn assert_untouched(sandbox: &Sandbox) {
    assert_eq!(sandbox.agent("plain@login")["state"], "idle");
    assert!(!sandbox.sh("app", "git log --format=%s main").ok().contains("Log in"));
    assert!(sandbox.path(LOGIN).is_dir());
}

#[test]
fn merge_lands_the_work_cleans_up_and_tells_main() {
    let sandbox = Sandbox::with_commit();
    sandbox.sh("app", "pm feat new login-two && echo edited >> README.md && echo .env >> .git/info/exclude").ok();
    sandbox.sh(LOGIN, "echo secret > .env && pm feat summary write Done.").ok();
    let merged = sandbox.pm_in(LOGIN, "feat merge --json").json();

    assert_eq!(merged["commit"], sandbox.sh("app", "git rev-parse main").ok());
    assert_eq!(sandbox.sh("app", "cat login.txt; git status --porcelain").ok(), "Log in\n M README.md");
    assert_eq!(sandbox.sh("app", "git branch --format='%(refname:short)'").ok(), "login-two\nmain");
    assert_eq!(sandbox.sessions(), ["app/login-two", "app/main"]);
    assert!(!sandbox.path(LOGIN).exists() && sandbox.scope("login").is_null());
    assert_eq!(sandbox.read(&format!("{}/worktree/login/.env", merged["trash"].as_str().unwrap())), "secret\n");
    assert!(sandbox.pm_as("main@main", "msg read").ok().contains("`login` was merged into `main` by person"));

    sandbox.pm("feat new login").refused("has not been triaged");
    sandbox.sh("app", "pm feat summary clear login && pm feat new login --workflow solo").ok();
}

#[test]
fn merge_and_delete_refuse_work_that_is_not_on_the_branch() {
    let sandbox = Sandbox::with_commit();
    sandbox.sh("app", "git config status.showUntrackedFiles no").ok();
    for (mess, cause, tidy) in [
        ("echo x > new.txt", "uncommitted changes: new.txt", "rm new.txt"),
        ("echo x >> README.md && git add .", "uncommitted changes: README.md", "git reset -q --hard"),
        ("git switch -q --detach && git commit -qm aside --allow-empty", "not on its branch", "git switch -q login"),
        ("GIT_SEQUENCE_EDITOR='echo break >' git rebase -qi HEAD", "middle of a rebase", "git rebase --abort"),
    ] {
        sandbox.sh(LOGIN, mess).ok();
        sandbox.pm("feat merge login").refused(cause);
        sandbox.pm("feat delete login").refused(cause);
        sandbox.sh(LOGIN, tidy).ok();
    }
    sandbox.pm("feat delete login").refused("commits that are not in `main`");
    sandbox.pm("feat merge").refused("`main` is not a feature");
    sandbox.pm("feat delete main --force").refused("`main` is not a feature");
    assert_untouched(&sandbox);
}

#[test]
fn a_merge_that_cannot_go_through_leaves_the_base_as_it_was() {
    let sandbox = Sandbox::with_commit();
    sandbox.sh("app", "echo login.txt >> .git/info/exclude && echo precious > login.txt").ok();
    sandbox.pm("feat merge login").refused("would overwrite files");
    assert_eq!(sandbox.read("app/login.txt"), "precious\n");

    sandbox.sh("app", "git add -f login.txt && git commit -qm mine").ok();
    sandbox.pm("feat merge login").refused("conflicts with `main` in login.txt");

    sandbox.sh("app", "git reset -q --hard HEAD^ && echo edited >> README.md").ok();
    sandbox.write("app/.git/hooks/pre-merge-commit", "#!/bin/sh\necho not today >&2; exit 1");
    sandbox.pm("feat merge login").refused("not today");
    assert_eq!(
        sandbox.sh("app", "git status --porcelain --ignored; cat README.md").ok(),
        " M README.md\nhello\nedited"
    );
    assert_untouched(&sandbox);
}

#[test]
fn the_base_is_merged_into_wherever_it_is_checked_out_or_is_not() {
    let sandbox = Sandbox::with_commit();
    sandbox.pm_in(LOGIN, "feat new child").ok();
    sandbox.pm_in(LOGIN, "feat new sibling").ok();
    sandbox.sh("app-pm/child", "touch child.txt && git add . && git commit -qm child && pm feat merge").ok();
    assert_eq!(sandbox.sh(LOGIN, "ls child.txt; git status --porcelain").ok(), "child.txt");

    sandbox.sh("app", "git switch -qc elsewhere && pm feat merge login").ok();
    assert_eq!(
        sandbox.sh("app", "git ls-tree --name-only main; ls").ok(),
        "README.md\nchild.txt\nlogin.txt\nREADME.md"
    );
    assert_eq!(sandbox.scope("sibling")["base"], "main");
}

#[test]
fn work_that_was_squashed_into_the_base_can_be_deleted() {
    let sandbox = Sandbox::with_commit();
    sandbox.sh("app", "git merge -q --squash login && git commit -qm squashed && pm feat delete login").ok();
    assert!(sandbox.pm_as("main@main", "msg read").ok().contains("`login` was deleted"));
}

#[test]
fn a_directory_that_is_not_its_worktree_is_never_removed() {
    let sandbox = Sandbox::project();
    sandbox.sh("app-pm", "pm feat new login && rm -r login && git init -q login && touch login/mine").ok();
    sandbox.pm("feat delete login").refused("no longer a worktree");
    sandbox.pm("feat delete login --force").ok();
    assert!(sandbox.path("app-pm/login/mine").exists());
}

#[test]
fn what_an_agent_writes_as_it_is_stopped_keeps_the_feature() {
    let sandbox = Sandbox::project();
    sandbox.script_agents("trap 'echo late > late.txt; exit' TERM HUP; pm agent report done armed; pm msg wait");
    sandbox.pm("feat new login --workflow solo").ok();
    sandbox.await_agent("plain@login", |agent| agent["last_line"] == "armed");
    sandbox.pm("feat merge login").refused("kept the feature: `login` has uncommitted changes: late.txt");
    assert_eq!(sandbox.read("app-pm/login/late.txt"), "late\n");
    sandbox.await_state("plain@login", "idle");
}

#[test]
fn an_agent_can_merge_its_own_feature() {
    let sandbox = Sandbox::project();
    sandbox.script_agents("touch own.txt; git add .; git commit -qm own; pm feat merge; exec cat");
    sandbox.pm("feat new login --workflow solo").ok();
    until("the session to close", || sandbox.sessions() == ["app/main"]);
    assert!(sandbox.path("app/own.txt").exists() && sandbox.scope("login").is_null());
}

#[test]
fn merging_from_the_features_own_shell_finishes_and_moves_the_person_to_main() {
    let sandbox = Sandbox::with_commit();
    let terminal = Terminal::run(&sandbox, "", "tmux -L pm attach -t app/login");
    terminal.await_text("[app/login").type_text("pm feat merge").press("Enter").await_text("[app/main");
    until("the session to close", || sandbox.sessions() == ["app/main"]);
    assert!(sandbox.scope("login").is_null() && sandbox.path("app/login.txt").exists());
}
