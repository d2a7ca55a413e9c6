use crate::measure::{TRUE, median, run, run_true};
use crate::support::{PM, Sandbox};
use crate::table::{Table, Target};

pub fn small(table: &mut Table) {
    let sandbox = time_new(table, 2_000, "2,000", 15, 1.3);
    let merge = |round| {
        sandbox
            .sh(
                &format!("app-pm/f{round}"),
                &format!("echo {round} > new{round}.txt && git add . && git commit -qm work"),
            )
            .ok();
        run(sandbox.command("app", PM).args(["feat", "merge", &format!("f{round}")]))
    };
    table.time("`pm feat merge`, 2,000 files", median(15, merge, run_true), TRUE, Target::Millis(75.0));
}

pub fn large(table: &mut Table) {
    time_new(table, 50_000, "50,000", 3, 0.2);
}

fn time_new(table: &mut Table, files: usize, label: &str, rounds: usize, times: f64) -> Sandbox {
    let sandbox = Sandbox::project();
    (0..files).for_each(|n| {
        sandbox.write(&format!("app/src/{}/{n}.rs", n / 40), &format!("// Line of file {n}.\n").repeat(40))
    });
    sandbox.sh("app", "git add . && git -c gc.auto=0 commit -qm fill && git gc -q").ok();
    let new = |round| run(sandbox.command("app", PM).args(["feat", "new", &format!("f{round}")]));
    let plain = |round| run(sandbox.command("app", "git").args(["worktree", "add", "-q", &format!("../plain{round}")]));
    table.time(
        &format!("`pm feat new`, no agents, {label} files"),
        median(rounds, new, plain),
        "`git worktree add`",
        Target::Times(times),
    );
    sandbox
}
