//! What a merge brings onto the base is what git would, and all that the feature has.

use crate::support::{LOGIN, Sandbox};

const CHILD: &str = "app-pm/child";

/// `child` is stacked on `login`, and deletes a file that `login` added.
fn stacked() -> Sandbox {
    let sandbox = Sandbox::with_commit();
    sandbox.commit(LOGIN, "debug.txt", "Debug");
    sandbox.feature("child", "--base login", "git rm -q debug.txt; echo child > child.txt");
    sandbox
}

#[test]
fn a_merge_goes_by_the_attributes_of_its_base() {
    let sandbox = Sandbox::with_commit();
    sandbox.sh("app", "echo '* merge=union' > .gitattributes; git add .; git commit -qm Union").ok();
    sandbox.feature("child", "--base login", "echo child > login.txt");
    sandbox.commit(LOGIN, "login.txt", "Other");
    sandbox.pm("feat merge child").refused("conflicts with `login` in login.txt");

    sandbox.commit(LOGIN, ".gitattributes", "login.txt merge=union");
    sandbox.sh("app", "git rm -q .gitattributes; git commit -qm Plain; pm feat merge child").ok();
    assert_eq!(sandbox.read("app-pm/login/login.txt"), "Other\nchild\n");
}

#[test]
fn what_was_changed_in_a_merge_commit_lands_or_stops_a_rebase() {
    let sandbox = stacked();
    sandbox.commit(LOGIN, "more.txt", "More");
    sandbox.sh(CHILD, "git merge -q --no-commit login 2>&1; echo adapted >> child.txt; git commit -qam Adapt").ok();
    sandbox.pm("feat merge login --squash").ok();
    sandbox.pm("feat merge child --rebase").refused("would lose changes that were made in its merge commits");
    for style in ["--commit", "--squash"] {
        sandbox.pm(&format!("feat merge child {style}")).ok();
        assert_eq!(sandbox.sh("app", "cat child.txt; ls debug.txt || true").ok(), "child\nadapted", "{style}");
        sandbox.pm("undo").ok();
    }
}

#[test]
fn a_child_that_merged_main_earlier_keeps_its_deletion() {
    let sandbox = stacked();
    sandbox.commit(CHILD, "README.md", "Child");
    sandbox.commit("app", "README.md", "Main");
    sandbox.sh(CHILD, "git merge main >/dev/null || true; echo Both > README.md; git commit -qam Resolve").ok();
    assert_eq!(
        sandbox.sh("app", "{ pm feat merge login --squash; pm feat merge child; } >/dev/null; ls").ok(),
        "README.md\nchild.txt\nlogin.txt"
    );
}

#[test]
fn the_queues_advice_keeps_a_childs_deletion() {
    let sandbox = stacked();
    sandbox.commit(CHILD, "README.md", "Child");
    sandbox.pm("feat merge login --squash").ok();
    sandbox.commit("app", "README.md", "Main");
    sandbox.sh("app", "pm queue add child; ! pm queue wait").ok();
    let mail = sandbox.mail("plain@child");
    let advice = mail.split('`').rfind(|part| part.starts_with("git merge")).unwrap();
    sandbox.sh(CHILD, &format!("{advice} || true; echo Both > README.md; git commit -qam Resolve")).ok();
    assert_eq!(sandbox.sh("app", "pm feat merge child >/dev/null; ls").ok(), "README.md\nchild.txt\nlogin.txt");
}

#[test]
fn a_reverted_squash_that_a_child_had_taken_in_can_land_again() {
    let sandbox = stacked();
    sandbox.sh("app", "pm feat merge login --squash; pm feat update child; pm undo --revert").ok();
    assert_eq!(
        sandbox.sh("app", "{ pm feat merge child; pm feat merge login; } >/dev/null; ls").ok(),
        "README.md\nchild.txt\nlogin.txt"
    );
}

#[test]
fn a_squash_keeps_an_only_commits_message_and_lists_only_so_many() {
    let sandbox = Sandbox::with_commit();
    sandbox.sh(LOGIN, "git commit -q --amend -m café -m 'Fixes #12'; git config i18n.commitEncoding ISO-8859-1").ok();
    let squashed =
        "pm feat merge login --squash >/dev/null; git log -1 --encoding=UTF-8 --format=%B; pm undo >/dev/null";
    assert_eq!(sandbox.sh("app", squashed).ok(), "café\n\nFixes #12");
    sandbox.sh(LOGIN, "for n in $(seq 201); do git commit -q --allow-empty -m $n; done").ok();
    assert!(sandbox.sh("app", squashed).ok().ends_with("- 199\n- and 2 more"));
}

#[test]
fn once_a_child_has_taken_in_its_parents_squash_the_parents_old_files_count_for_nothing() {
    let sandbox = Sandbox::with_commit();
    sandbox.commit(LOGIN, "x.txt", "Same");
    sandbox.feature("child", "--base login", "echo child > child.txt");
    // With another date, pm's stand-in for the base is another commit than at the merge.
    let update = "GIT_COMMITTER_DATE='2020-01-01 00:00' pm feat update child";
    sandbox.sh("app", &format!("pm feat merge login --squash; git rm -q x.txt; git commit -qm Drop; {update}")).ok();
    for restorer in ["app", CHILD] {
        sandbox.commit(restorer, "x.txt", "Same");
        for style in ["--commit", "--squash", "--rebase"] {
            sandbox.pm(&format!("feat merge child {style}")).ok();
            assert_eq!(sandbox.sh("app", "cat x.txt child.txt").ok(), "Same\nchild", "{restorer} {style}");
            sandbox.pm("undo").ok();
        }
        sandbox.sh(restorer, "git reset -q --hard HEAD^").ok();
    }
}

#[test]
fn a_child_keeps_its_deletion_through_the_squashes_of_two_parents() {
    let sandbox = stacked();
    sandbox.feature("third", "--base child", "git rm -q child.txt; echo third > third.txt");
    sandbox.sh("app", "for name in child login third; do pm feat merge $name --squash; done").ok();
    assert_eq!(sandbox.sh("app", "ls").ok(), "README.md\nlogin.txt\nthird.txt");
}

#[test]
fn the_commit_that_joins_a_child_to_its_base_is_the_persons_and_is_signed() {
    let sandbox = stacked();
    sandbox.commit(LOGIN, "more.txt", "More");
    sandbox.sh(CHILD, "git merge -q --no-commit login 2>&1; echo adapted >> child.txt; git commit -qam Adapt").ok();
    sandbox.write("signer", "#!/bin/sh\ncat >/dev/null; printf '\\n[GNUPG:] SIG_CREATED \\n' >&2; echo signed");
    sandbox.sh("app", "git config commit.gpgSign true; git config gpg.program ~/signer").ok();
    sandbox.sh("app", "pm feat merge login --squash; pm feat merge child").ok();
    let joint = sandbox.sh("app", "git cat-file -p main^2").ok();
    assert!(joint.contains("gpgsig signed") && !joint.contains("pm@localhost"), "{joint}");
}

#[test]
fn a_child_keeps_its_work_after_its_parents_squash_was_amended() {
    let sandbox = Sandbox::with_commit();
    sandbox.pm("feat new child --base login").ok();
    sandbox
        .sh(
            "app",
            "pm feat merge login --squash; git commit -q --amend -m Better; git rm -q login.txt; git commit -qm Drop",
        )
        .ok();
    sandbox.sh("app", "GIT_COMMITTER_DATE='2020-01-01 00:00' pm feat update child").ok();
    sandbox.commit(CHILD, "login.txt", "Log in");
    sandbox.pm("feat merge child --squash").ok();
    assert_eq!(sandbox.read("app/login.txt"), "Log in\n");
}

#[test]
fn what_a_parent_took_back_does_not_return_with_its_child() {
    let sandbox = Sandbox::with_commit();
    sandbox.feature("child", "--base login", "echo child > child.txt");
    sandbox.sh(LOGIN, "git rm -q login.txt; git commit -qm Drop; pm feat merge --squash").ok();
    sandbox.commit("app", "other.txt", "Other");
    sandbox.sh("app", "pm feat update child; pm feat merge child").ok();
    assert_eq!(sandbox.sh("app", "ls").ok(), "README.md\nchild.txt\nother.txt");
}
