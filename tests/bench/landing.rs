use std::time::Duration;

use crate::features::filled;
use crate::measure::{TRUE, median, percentile, private_memory, run, run_true, timed};
use crate::pty::Dashboard;
use crate::support::PM;
use crate::table::{Table, Target};

/// Thirty features that all edit one file, each in its own place, so that no pair can be passed over.
pub fn forecast(table: &mut Table) {
    let sandbox = filled(2_000);
    sandbox.sh("app", "seq 400 > list; git add list; git commit -qm list").ok();
    for n in 1..=30 {
        sandbox.feature(&format!("f{n}"), "", &format!("sed -i '{}s/$/ edited/' list", n * 10));
    }
    sandbox.await_scope("f30", "added", 1);
    let outlooks = || sandbox.read("app-pm/.pm/local/landing/outlooks.json");
    let after_commit = |dir: &str, line: usize, round: usize| {
        std::thread::sleep(Duration::from_millis(500));
        let (before, text) = (outlooks(), [format!("{line} clash"), line.to_string()][round % 2].clone());
        sandbox.sh(dir, &format!("sed -i '{line}s/.*/{text}/' list; git commit -qam again")).ok();
        timed(|| {
            while outlooks() == before {
                std::thread::sleep(Duration::from_millis(1));
            }
        })
    };
    let times = median(14, |round| after_commit("app-pm/f1", 20, round), run_true);
    table.time("Forecast after one commit, 30 features in one file", times, TRUE, Target::Millis(200.0));
    let times = median(14, |round| after_commit("app", 30, round), run_true);
    table.time("Forecast after a commit on their base", times, TRUE, Target::Millis(200.0));

    sandbox.pm("config set checks.command true").ok();
    let land = |round: usize| {
        let add = run(sandbox.command("app", PM).args(["queue", "add", &format!("f{}", 10 + round)]));
        add + run(sandbox.command("app", PM).args(["queue", "wait"]))
    };
    table.time(
        "Queue one of them until it has landed, with `true` as its checks",
        median(9, land, run_true),
        TRUE,
        Target::Millis(1000.0),
    );
}

/// One file of Rust in which 25,000 lines have each had a word changed.
pub fn diff(table: &mut Table) {
    let sandbox = filled(2_000);
    sandbox
        .sh("app", "seq -f 'let total = price * %g; // In cents.' 25000 > big.rs; git add .; git commit -qm big")
        .ok();
    sandbox.feature("big", "", "sed -i s/price/cost/ big.rs");
    let (print, plain) = (
        |_| run(sandbox.command("app", PM).args(["feat", "diff", "big"])),
        |_| run(sandbox.command("app-pm/big", "git").args(["diff", "--merge-base", "main"])),
    );
    table.time("`pm feat diff`, 50,000 lines", median(15, print, plain), "`git diff`", Target::Millis(150.0));

    let mut dashboard = Dashboard::open(&sandbox);
    dashboard.until_text("app/big");
    let open = |_| {
        let opening = timed(|| dashboard.press("D").until_text("price * 9;"));
        dashboard.press("[").until(|screen| !screen.contains("price"));
        opening
    };
    table.time("Open that in the Diff tab", median(15, open, run_true), TRUE, Target::Millis(150.0));
    dashboard.press("D").until_text("price * 9;");
    dashboard.press("|").until_text("cost * 9;");
    let jump = |round: usize| {
        std::thread::sleep(Duration::from_millis(40));
        let (key, text) = [("G", "cost * 25000;"), ("g", "cost * 1;")][round % 2];
        timed(|| dashboard.press(key).until_text(text))
    };
    table.time(
        "Scroll it from end to end, side by side, p99",
        percentile(99, 200, jump, run_true),
        TRUE,
        Target::Millis(8.0),
    );
    table.amount("Dashboard's private memory with it", private_memory(&dashboard.pid()), 16.0, "MiB");
}
