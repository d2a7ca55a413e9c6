//! Random histories against real git, in which nothing that was ever written may get beyond reach.

use std::collections::BTreeSet;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::faults::is_killed_at;
use crate::support::Sandbox;

#[derive(Clone, Debug)]
enum Move {
    /// Writes a file that no other move writes: untracked, ignored, or staged and then changed.
    Edit(&'static str, &'static str),
    Commit(&'static str),
    /// A pm command, which may refuse, and the step at which it is killed.
    Run(String, Option<u32>),
}

fn moves() -> impl Strategy<Value = Vec<Move>> {
    let feature = || prop::sample::select(&["a", "b"][..]);
    let with = |lines: &'static [&str]| {
        (prop::sample::select(lines), feature(), prop::option::weighted(0.4, 1..45_u32))
            .prop_map(|(line, name, step)| Move::Run(line.replace("{}", name), step))
    };
    let any_move = prop_oneof![
        3 => (feature(), prop::sample::select(&["txt", "ignored", "staged"][..])).prop_map(|(name, kind)| Move::Edit(name, kind)),
        4 => feature().prop_map(Move::Commit),
        3 => with(&["feat new {}", "feat new {} --base a"]),
        3 => with(&["feat merge {}", "feat merge {} --squash", "feat merge {} --rebase"]),
        2 => with(&["feat delete {}", "feat delete {} --force"]),
        3 => with(&["undo", "undo", "undo --revert", "undo --feature-only"]),
    ];
    prop::collection::vec(any_move, 30)
}

#[derive(Default)]
struct Work {
    contents: BTreeSet<String>,
    commits: BTreeSet<String>,
}

impl Work {
    fn make(&mut self, sandbox: &Sandbox, number: usize, next: &Move) {
        let dir = |name| (!sandbox.scope(name).is_null()).then(|| format!("app-pm/{name}"));
        match next {
            Move::Run(line, Some(step)) => drop(is_killed_at(sandbox, line, *step)),
            Move::Run(line, None) => drop(sandbox.pm(line)),
            Move::Edit(name, kind) => {
                let (Some(dir), file) = (dir(name), format!("{number}.{kind}")) else { return };
                if *kind == "staged" {
                    sandbox.sh(&dir, &format!("echo work-{number}-staged > {file}; git add {file}")).ok();
                    self.contents.insert(format!("work-{number}-staged"));
                }
                sandbox.write(&format!("{dir}/{file}"), &format!("work-{number}\n"));
                self.contents.insert(format!("work-{number}"));
            }
            Move::Commit(name) => {
                let Some(dir) = dir(name) else { return };
                let script = format!(
                    "git commit -q --allow-empty -m staged; echo work-{number} > {number}.txt
                    git add -A; git commit -qm {number}; git rev-parse HEAD"
                );
                self.commits.insert(sandbox.sh(&dir, &script).ok());
                self.contents.insert(format!("work-{number}"));
            }
        }
    }

    /// Strikes off what a person could find now, without looking into the trash.
    fn strike_off_visible(&mut self, sandbox: &Sandbox) {
        let script = "git rev-list --branches; git log --branches -p | sed -n 's/^+//p'
            for dir in ../app-pm/*/; do (cd $dir; git grep -h --cached work-; cat [0-9]*) 2>&- || true; done";
        for line in sandbox.sh("app", script).ok().lines() {
            self.contents.remove(line);
            self.commits.remove(line);
        }
    }
}

fn assert_all_is_within_reach(sandbox: &Sandbox, mut work: Work) {
    sandbox.pm("status").ok();
    sandbox.collect_git_garbage();
    work.strike_off_visible(sandbox);
    let in_trash = sandbox.undoable();
    for name in ["a", "b"].into_iter().filter(|name| !sandbox.scope(name).is_null()) {
        sandbox.pm(&format!("feat delete {name} --force")).ok();
    }
    for id in in_trash {
        sandbox.pm(&format!("undo {id} --feature-only")).ok();
        work.strike_off_visible(sandbox);
        let name = sandbox.pm("feat list --json").json()[0]["name"].take();
        sandbox.pm(&format!("feat delete {} --force", name.as_str().unwrap())).ok();
    }
    assert!(work.contents.is_empty() && work.commits.is_empty(), "lost {:?} {:?}", work.contents, work.commits);
    sandbox.sh("app", "git fsck --no-dangling").ok();
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 24,
        rng_seed: RngSeed::Fixed(4),
        max_shrink_iters: 0,
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn nothing_that_existed_gets_beyond_reach(moves in moves()) {
        let (sandbox, mut work) = (Sandbox::project(), Work::default());
        sandbox.sh("app", "echo '*.ignored' >> .git/info/exclude; pm feat new a; pm feat new b").ok();
        moves.iter().enumerate().for_each(|(number, next)| work.make(&sandbox, number, next));
        assert_all_is_within_reach(&sandbox, work);
    }
}
