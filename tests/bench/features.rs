use std::time::Duration;

use crate::measure::{TRUE, median, run, run_true};
use crate::support::{PM, Sandbox};
use crate::table::{Table, Target};

const PLAIN: &str = "`git worktree add`";

pub fn small(table: &mut Table) {
    let sandbox = filled(2_000);
    let times = median(15, |round| new(&sandbox, round), |round| plain(&sandbox, round));
    table.time("`pm feat new`, no agents, 2,000 files", times, PLAIN, Target::Times(1.3));
    let merge = |round| {
        sandbox
            .sh(
                &format!("app-pm/f{round}"),
                &format!("echo {round} > new{round}.txt && git add . && git commit -qm work"),
            )
            .ok();
        run(sandbox.command("app", PM).args(["feat", "merge", &format!("f{round}")]))
    };
    table.time("`pm feat merge`, 2,000 files", median(15, merge, run_true), TRUE, Target::Either(75.0, 80.0));
    let undo = |_| run(sandbox.command("app", PM).arg("undo"));
    table.time("`pm undo` of that merge", median(15, undo, run_true), TRUE, Target::Millis(75.0));
    let delete = |round| run(sandbox.command("app", PM).args(["feat", "delete", "--force", &format!("f{round}")]));
    table.time("`pm feat delete`, 2,000 files", median(15, delete, run_true), TRUE, Target::Millis(75.0));
}

/// The first feature has no spare checkout to take, and nor has one that follows another at once.
pub fn large(table: &mut Table) {
    let sandbox = filled(50_000);
    sandbox.pm("config set project.spare_checkout false").ok();
    let times = median(3, |round| new(&sandbox, round), |round| plain(&sandbox, round));
    table.time("`pm feat new`, no agents, 50,000 files, no spare ready", times, PLAIN, Target::Times(1.3));

    sandbox.sh("app", "pm config unset project.spare_checkout; pm feat new first").ok();
    sandbox.await_spare();
    let from_spare = |round| {
        sandbox.commit("app", "README.md", &format!("Change {round}"));
        (new(&sandbox, 3 + round), sandbox.await_spare()).0
    };
    let times = median(5, from_spare, |round| plain(&sandbox, 3 + round));
    table.time("`pm feat new`, no agents, 50,000 files", times, PLAIN, Target::Times(0.2));
}

pub fn filled(files: usize) -> Sandbox {
    let sandbox = Sandbox::project();
    (0..files).for_each(|n| {
        sandbox.write(&format!("app/src/{}/{n}.rs", n / 40), &format!("// Line of file {n}.\n").repeat(40))
    });
    sandbox.sh("app", "git add . && git -c gc.auto=0 commit -qm fill && git gc -q").ok();
    sandbox
}

fn new(sandbox: &Sandbox, round: usize) -> Duration {
    run(sandbox.command("app", PM).args(["feat", "new", &format!("f{round}")]))
}

fn plain(sandbox: &Sandbox, round: usize) -> Duration {
    run(sandbox.command("app", "git").args(["worktree", "add", "-q", &format!("../plain{round}")]))
}
