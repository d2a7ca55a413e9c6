use std::collections::BTreeSet;

use serde_json::{Value, json};

use crate::support::{Sandbox, until};

fn with_long_file() -> Sandbox {
    let sandbox = Sandbox::project();
    sandbox.sh("app", "seq 30 > list; git add list; git commit -qm list").ok();
    sandbox
}

fn set_line(number: usize, text: &str) -> String {
    format!("sed '{number}s/.*/{text}/' list > new; mv new list")
}

#[test]
fn the_driver_keeps_conflicts_current_and_tells_each_team_once() {
    let sandbox = with_long_file();
    for (name, line) in [("a", 2), ("b", 2), ("far", 25)] {
        sandbox.feature(name, "", &set_line(line, name));
    }
    sandbox.await_scope("a", "conflicts", json!([{ "with": "b", "files": ["list"] }]));
    assert_eq!(sandbox.await_scope("far", "added", 1)["conflicts"], json!([]));
    sandbox.await_agent("plain@b", |agent| agent["unread"] == 1);

    sandbox.commit("app-pm/b", "other", "Go on");
    sandbox.sh("app", &format!("{}; git commit -qam main", set_line(25, "main"))).ok();
    sandbox.await_scope("far", "conflicts", json!([{ "with": "main", "files": ["list"] }]));
    sandbox.await_agent("plain@far", |agent| agent["unread"] == 1);
    assert!(sandbox.mail("plain@far").contains("git merge main"));
    assert_eq!(sandbox.mail("plain@a").matches("the feature `b` conflict in list").count(), 1);
    assert_eq!(sandbox.mail("plain@b").lines().count(), 1);

    sandbox.sh("app-pm/b", "git revert --no-edit HEAD^").ok();
    sandbox.await_scope("a", "conflicts", json!([]));
}

#[test]
fn work_counts_up_to_the_last_checkpoint_and_nothing_is_touched() {
    let sandbox = with_long_file();
    sandbox.feature("a", "", &set_line(2, "a"));
    sandbox.feature("b", "", "touch b");
    sandbox.sh("app-pm/b", &set_line(2, "b")).ok();
    assert_eq!(sandbox.pm("feat conflicts").ok(), "No conflicts.");
    let states = || ["app", "app-pm/a", "app-pm/b"].map(|dir| sandbox.checkout_state(dir));
    let before = states();
    sandbox.pm_as("plain@b", "checkpoint").ok();
    sandbox.await_scope("a", "conflicts", json!([{ "with": "b", "files": ["list"] }]));
    assert_eq!(sandbox.pm_as("plain@b", "feat conflicts").ok(), "b  conflicts with a  in list");
    assert_eq!(states(), before);
}

#[test]
fn only_the_pairs_that_changed_are_merged_again() {
    let sandbox = with_long_file();
    (1..=4).for_each(|n| sandbox.feature(&format!("f{n}"), "", &set_line(6 * n, "changed")));
    sandbox.feature("apart", "", "touch apart");
    sandbox.sh("app", "pm close").ok();
    until("the driver to leave", || sandbox.driver().is_empty());
    sandbox.pm("feat conflicts").ok();
    sandbox.commit("app-pm/f1", "more", "More");
    let merges = || {
        sandbox
            .sh("app", "GIT_TRACE=~/trace pm feat conflicts; cat ~/trace; rm ~/trace")
            .ok()
            .matches("git merge-tree")
            .count()
    };
    assert_eq!([merges(), merges()], [3, 0]);
}

#[test]
fn a_child_of_a_squashed_parent_has_only_its_own_work() {
    let sandbox = with_long_file();
    sandbox.feature("parent", "", &set_line(2, "parent"));
    sandbox.feature("child", "--base parent", &set_line(2, "child"));
    assert_eq!(sandbox.pm("feat conflicts").ok(), "No conflicts.");
    sandbox.commit("app", "other", "Other");
    sandbox.pm("feat merge parent --squash").ok();
    assert_eq!(sandbox.pm("feat conflicts").ok(), "No conflicts.");
    assert!(sandbox.pm("feat diff child").ok().contains("-parent\n+child"));
    assert_eq!(sandbox.pm("feat update child").ok(), "Merged main into child.");
    sandbox.pm("feat merge child").ok();
    assert!(sandbox.read("app/list").starts_with("1\nchild\n3\n"));
}

#[test]
fn an_update_brings_the_base_in_and_leaves_a_conflict_to_the_team() {
    let sandbox = with_long_file();
    sandbox.feature("a", "", &set_line(2, "a"));
    assert_eq!(sandbox.pm("feat update a").ok(), "a already has all of main.");
    sandbox.commit("app", "other", "Other");
    sandbox.write("app-pm/a/unsaved", "");
    sandbox.pm("feat update a").refused("uncommitted changes");
    sandbox.sh("app-pm/a", "rm unsaved; pm feat update; test -e other").ok();

    sandbox.sh("app", &format!("{}; git commit -qam main; pm agent stop plain@a", set_line(2, "main"))).ok();
    sandbox.pm("feat update a").refused("has no agent to resolve that");
    sandbox.pm("agent spawn plain@a").ok();
    sandbox.set_ready("a");
    assert_eq!(sandbox.pm("feat update a --json").json()["conflicts"], json!(["list"]));
    assert!(
        sandbox.read("app-pm/a/list").contains("<<<<<<<")
            && sandbox.mail("plain@a").contains("has been started in your worktree")
    );
    assert_eq!(sandbox.scope("a")["status"], "wip");
}

/// Edits, deletes, renames of files and of directories, mode changes, and files that become directories.
fn random_change(random: &mut fastrand::Rng) -> String {
    let mut step = || {
        let (file, other) =
            (["top", "src/a", "src/b", "src/deep/c"][random.usize(..4)], ["x", "src/x", "lib/x"][random.usize(..3)]);
        let (line, word) = (random.usize(1..=12), random.u8(..2));
        let script = match random.usize(..12) {
            0..=4 => format!("sed '{line}s/.*/new {word}/' {file} > tmp && mv tmp {file}"),
            5 => format!("rm {file}"),
            6 => format!("mkdir -p $(dirname {other}) && mv {file} {other}"),
            7 => format!("mv src {}", ["lib", "moved"][usize::from(word)]),
            8 => format!("mkdir -p {other} && echo {word} > {other}/inner"),
            9 => format!("chmod +x {file}"),
            _ => format!("mkdir -p $(dirname {other}) && echo {word} > {other}"),
        };
        format!("({script}) 2>/dev/null || rm -f tmp; ")
    };
    step() + &step() + "git add -A; git commit -q --allow-empty -m $PWD"
}

#[test]
fn the_forecast_agrees_with_git_merge() {
    let sandbox = Sandbox::project();
    let files = "mkdir -p src/deep; for f in top src/a src/b src/deep/c; do seq -f \"$f %g\" 12 > $f; done";
    sandbox
        .sh(
            "app",
            &format!("{files}; git add .; git commit -qm files; git tag start; git worktree add -q --detach ~/trial"),
        )
        .ok();
    let names = ["a", "b", "c", "d", "e", "f"];
    names.iter().for_each(|name| drop(sandbox.pm(&format!("feat new {name}")).ok()));
    let really = |one: &str, other: &str| -> BTreeSet<String> {
        let merge = format!(
            "git reset -q --hard {one}; git clean -qfd; git merge -q --no-commit {other} >&2 || git diff --name-only --diff-filter=U"
        );
        sandbox.sh("trial", &merge).ok().lines().map(|path| path.split('~').next().unwrap().into()).collect()
    };
    let mut outcomes = [0, 0];
    for seed in 0..8 {
        let mut random = fastrand::Rng::with_seed(seed);
        for dir in names.map(|name| format!("app-pm/{name}")).iter().map(String::as_str).chain(["app"]) {
            sandbox.sh(dir, &format!("git reset -q --hard start; git clean -qfd; {}", random_change(&mut random))).ok();
        }
        let forecast = sandbox.pm("feat conflicts --json").json();
        for (place, one) in names.iter().enumerate() {
            for other in names[..place].iter().chain(&["main"]) {
                let conflict =
                    forecast[place]["conflicts"].as_array().unwrap().iter().find(|conflict| conflict["with"] == *other);
                let files = conflict
                    .into_iter()
                    .flat_map(|conflict| conflict["files"].as_array().unwrap())
                    .flat_map(Value::as_str);
                let foreseen: BTreeSet<_> = files.map(String::from).collect();
                let changes = || sandbox.sh("app", &format!("git show --name-status --format=%D {one} {other}")).ok();
                assert_eq!(foreseen, really(other, one), "seed {seed}:\n{}", changes());
                outcomes[usize::from(foreseen.is_empty())] += 1;
            }
        }
    }
    assert!(outcomes.iter().all(|&count| count > 20), "too few of one kind: {outcomes:?}");
}
