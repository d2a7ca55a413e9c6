//! Repositories, shells and tmux set up in other ways than the default.

use crate::support::{LOGIN, Ran, Sandbox};

/// Makes a feature in the repository `odd`, merges it, and takes that back.
fn goes_through_its_life(sandbox: &Sandbox) {
    let script = "pm register --no-main; pm feat new f; cd ../odd-pm/f; echo x > new.txt; git add .; git commit -qm New
        cd ../../odd; pm feat merge f; test -e new.txt; pm undo; test ! -e new.txt; test -e ../odd-pm/f/new.txt
        git status --porcelain";
    assert!(sandbox.sh("odd", script).ok().ends_with("Undid the merge of odd/f into main."));
}

#[test]
fn a_shallow_clone_works() {
    let sandbox = Sandbox::new();
    sandbox.commit("app", "second.txt", "Second");
    sandbox.sh("", "git clone -q --depth 1 \"file://$PWD/app\" odd").ok();
    goes_through_its_life(&sandbox);
}

#[test]
fn a_sparse_checkout_works_and_stays_sparse() {
    let sandbox = Sandbox::new();
    sandbox.commit("app", "far/away.txt", "Far");
    sandbox.sh("", "git clone -q --sparse app odd").ok();
    goes_through_its_life(&sandbox);
    assert!(!sandbox.path("odd/far").exists() && !sandbox.path("odd-pm/f/far").exists());
}

/// git has had reftables since 2.45, and takes one writer of them at a time.
#[test]
fn a_repository_with_a_reftable_works() {
    let sandbox = Sandbox::new();
    sandbox.sh("", "git clone -q --ref-format=reftable app odd").ok();
    goes_through_its_life(&sandbox);
    sandbox.sh("odd", "pm feat delete f --force").ok();
    assert_eq!(
        sandbox.sh("odd", "git branch --list f; git for-each-ref --format='%(subject)' refs/pm/trash").ok(),
        "New"
    );
}

#[test]
fn a_git_directory_apart_from_the_checkout_works() {
    let ways = [
        "git clone -q --separate-git-dir apart.git app odd",
        "mkdir store; git clone -q --separate-git-dir store/.git app odd",
        "git init -q; git -c protocol.file.allow=always submodule add -q \"$PWD/app\" odd",
    ];
    for way in ways {
        let sandbox = Sandbox::new();
        sandbox.sh("", way).ok();
        sandbox.pm_in("odd", "register --move").refused("without --move");
        goes_through_its_life(&sandbox);
    }
}

/// As `worktree.useRelativePaths` makes it, from git 2.48 on.
#[test]
fn a_worktree_with_a_relative_link_goes_into_the_trash_and_comes_back() {
    let sandbox = Sandbox::with_commit();
    sandbox.sh(LOGIN, "echo 'gitdir: ../../app/.git/worktrees/login' > .git").ok();
    assert_eq!(sandbox.sh("app", "pm feat merge login; test -z \"$(git branch --list login)\"; pm undo").stderr, "");
    assert_eq!(sandbox.sh(LOGIN, "git status --short --branch").ok(), "## login");
}

/// Git LFS is such a filter.
#[test]
fn a_required_filter_is_applied_and_one_that_fails_leaves_nothing_behind() {
    let sandbox = Sandbox::new();
    sandbox.repository("odd");
    let filter = "git config filter.big.clean 'tr a-z A-Z'; git config filter.big.smudge 'tr A-Z a-z'; git config filter.big.required true";
    sandbox.sh("odd", filter).ok();
    sandbox.commit("odd", ".gitattributes", "*.txt filter=big");
    sandbox.commit("odd", "big.txt", "payload");
    goes_through_its_life(&sandbox);
    assert_eq!(sandbox.read("odd-pm/f/big.txt"), "payload\n");

    sandbox.sh("odd", "git config filter.big.smudge false").ok();
    sandbox.pm_in("odd", "feat new g").refused("smudge");
    assert_eq!(sandbox.sh("odd", "git branch --list g; ls ../odd-pm").ok(), "f\nmain");
}

#[test]
fn unusual_git_settings_and_a_tag_named_like_the_branch_change_nothing() {
    let sandbox = Sandbox::new();
    sandbox.repository("odd");
    let settings =
        "git config color.ui always; git config merge.autoStash true; git config branch.main.mergeOptions --squash
        git config branch.autoSetupMerge always; git config log.showSignature true; git tag f; git tag main";
    sandbox.sh("odd", settings).ok();
    goes_through_its_life(&sandbox);
}

#[test]
fn changes_that_git_status_hides_come_back_with_an_undo() {
    let sandbox = Sandbox::with_commit();
    sandbox.sh(LOGIN, "git update-index --assume-unchanged README.md; echo hidden > README.md").ok();
    sandbox.sh(LOGIN, "echo nested >> ../main/.git/info/exclude; git init -q nested; echo own > nested/file").ok();
    sandbox.sh("app", "pm feat merge login && pm undo").ok();
    assert_eq!(sandbox.sh(LOGIN, "cat README.md nested/file").ok(), "hidden\nown");
}

#[test]
fn a_commit_that_is_only_in_the_features_submodule_keeps_it_from_merging() {
    let sandbox = Sandbox::with_commit();
    sandbox.repository("library");
    sandbox.sh(LOGIN, "git -c protocol.file.allow=always submodule -q add ~/library").ok();
    sandbox.commit("app-pm/login/library", "own.txt", "Own");
    sandbox.sh(LOGIN, "git add . && git commit -qm Library").ok();
    sandbox.pm("feat merge login").refused("the submodule library has commits that are only in this feature");
    sandbox.sh("app", "pm feat delete login --force && pm undo").ok();
    assert_eq!(sandbox.sh("app-pm/login/library", "git log -1 --format=%s").ok(), "Own");
}

#[test]
fn a_vanished_upstream_does_not_count_as_merged() {
    let sandbox = Sandbox::with_commit();
    sandbox.add_remote();
    sandbox.sh(LOGIN, "git push -qu origin login; git push -q origin :login").ok();
    sandbox.pm("feat delete login").refused("commits that are not in `main`");
}

#[test]
fn looking_at_a_feature_never_writes_its_index() {
    let sandbox = Sandbox::with_commit();
    let index = || std::fs::read(sandbox.path("app/.git/worktrees/login/index")).unwrap();
    // A plain `git status` would now refresh it.
    sandbox.sh(LOGIN, "touch -t 202001010000 login.txt").ok();
    let before = index();
    sandbox.sh("app", "pm status; pm feat info login; pm doctor; ! pm feat delete login").ok();
    assert_eq!(index(), before);
}

#[test]
fn a_foreign_shell_and_tmux_config_do_not_matter_and_long_text_arrives() {
    let mut sandbox = Sandbox::new();
    sandbox.write("shell", "#!/bin/sh\n[ \"$1\" != -c ] || echo \"$2\" >> ~/given-to-the-shell\nexec cat");
    sandbox.env.insert("SHELL".into(), sandbox.path("shell").display().to_string());
    let settings = "set -g base-index 5\nsetw -g pane-base-index 3\nset -g renumber-windows on\nset -g allow-rename on\n\
        set -g default-command 'exec cat'\nset -g remain-on-exit off\nset -g prefix C-a\n";
    sandbox.write(".tmux.conf", settings);
    sandbox.write("app/.agents/agents/long.md", &"A long role. ".repeat(10_000));
    sandbox.pm("register --no-main").ok();

    let brief = "A long brief. ".repeat(10_000);
    Ran::of(sandbox.command("app", "pm").args(["feat", "new", "login", "--context", "-"]), brief.as_bytes()).ok();
    sandbox.sh(LOGIN, "pm agent spawn long; pm agent restart plain").ok();
    sandbox.await_state("long@login", "idle");
    assert_eq!(sandbox.pm_as("plain@login", "msg read --json").json()["message"]["body"], brief);
    sandbox.pm("feat delete login").ok();
    assert_eq!(sandbox.sessions(), ["app/main"]);
    assert!(sandbox.read("given-to-the-shell").lines().all(|line| line == "exec cat"));
}

#[test]
fn a_worktree_made_from_the_spare_is_like_any_other() {
    let sandbox = Sandbox::project();
    // Long names make the index large with few files.
    let name = "n".repeat(240);
    (0..1_400).for_each(|n| sandbox.write(&format!("app/{name}/{name}/{n}{name}"), "text\n"));
    sandbox.sh("app", "echo old > gone; ln -s README.md link; git add .; git commit -qm Large").ok();
    sandbox.write("app/.git/hooks/post-checkout", "#!/bin/sh\necho \"${PWD##*/} $*\" >> ~/checkouts");
    let inode = |dir: &str| sandbox.sh(dir, &format!("ls -di {name}")).ok();
    let comes_from_the_spare = |feature: &str| {
        sandbox.await_spare();
        let spare = inode("app-pm/.pm/local/spare/files");
        sandbox.pm(&format!("feat new {feature}")).ok();
        sandbox.sh("app", "git worktree add -q --detach ../plain").ok();
        sandbox.sh("", &format!("diff -r -x .git plain app-pm/{feature}; git -C app worktree remove ../plain")).ok();
        assert_eq!(sandbox.sh(&format!("app-pm/{feature}"), "git status --porcelain").ok(), "");
        inode(&format!("app-pm/{feature}")) == spare
    };
    sandbox.pm("feat new first").ok();
    sandbox.await_spare();
    sandbox.sh("app", "git rm -q gone; echo more >> README.md; git commit -qam Since").ok();
    assert!(comes_from_the_spare("second"));
    let head = sandbox.sh("app", "git rev-parse HEAD").ok();
    assert!(sandbox.read("checkouts").contains(&format!("second {} {head} 1\n", "0".repeat(head.len()))));

    sandbox.await_spare();
    sandbox.commit("app", ".gitattributes", "*.md text eol=crlf");
    sandbox.pm("config set project.spare_checkout false").ok();
    assert!(!comes_from_the_spare("third") && !sandbox.path("app-pm/.pm/local/spare").exists());
}
