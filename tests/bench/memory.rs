use std::time::Duration;

use crate::measure::{TRUE, median, percentile, private_memory, run, run_true, timed, written_memory};
use crate::pty::Dashboard;
use crate::support::{PM, Sandbox};
use crate::table::{Table, Target};

/// The words that a query has. The others are made up, and as unevenly common as those of real text.
const WORDS: [&str; 8] = ["storage", "session", "token", "cache", "retry", "schema", "migration", "timeout"];

fn text(random: &mut fastrand::Rng, words: usize) -> String {
    let word = |_| match 4000_f64.powf(random.f64()) as usize {
        rank if rank % 7 == 0 && rank / 7 <= WORDS.len() => WORDS[rank / 7 - 1].into(),
        rank => format!("w{rank}ord"),
    };
    (0..words).map(word).collect::<Vec<_>>().join(" ")
}

/// Epics of twenty stories, of which half are done and most depend on the one before.
pub fn filled(tasks: usize, decisions: usize) -> Sandbox {
    let (sandbox, mut random) = (Sandbox::project(), fastrand::Rng::with_seed(1));
    for n in 0..tasks {
        let place = match n % 20 {
            0 => "kind = 'epic'".into(),
            1 => format!("parent = 't{:07}'", n - 1),
            at => format!(
                "parent = 't{:07}'\ndepends_on = ['t{:07}']\nstatus = '{}'",
                n - at,
                n - 1,
                ["todo", "done"][n % 2]
            ),
        };
        let [title, description, criterion] = [7, 60, 12].map(|words| text(&mut random, words));
        let file =
            format!("title = 'Task {n} {title}'\n{place}\ndescription = '{description}'\ncriteria = ['{criterion}']\n");
        sandbox.write(&format!("app-pm/.pm/tasks/t{n:07}.toml"), &file);
    }
    for n in 0..decisions {
        let [title, reasoning, action] = [9, 50, 12].map(|words| text(&mut random, words));
        let file =
            format!("title = '{title}'\nreasoning = '{reasoning}'\naction = '{action}'\ntask = 't{:07}'\n", n % tasks);
        sandbox.write(&format!("app-pm/.pm/decisions/d{n:07}.toml"), &file);
    }
    sandbox.sh("", "sync").ok();
    sandbox
}

/// At the large size, a target grows with the number of files, since each has to be looked at.
pub fn commands(table: &mut Table) {
    for (tasks, decisions, labels) in [(400, 1000, ["400", "1,000"]), (10_000, 10_000, ["10,000"; 2])] {
        let sandbox = filled(tasks, decisions);
        let pm = |line: &str| run(sandbox.command("app", PM).args(shell_words::split(line).unwrap()));
        let (of_tasks, of_decisions) = (format!("{} tasks", labels[0]), format!("{} decisions", labels[1]));
        let (listing, finding) = (12.0 * tasks as f64 / 400.0, 10.0 * decisions as f64 / 1000.0);
        let mut time = |work: String, line: &str, times: f64| {
            pm(line);
            table.time(&work, median(60, |_| pm(line), run_true), TRUE, Target::Times(times));
        };
        time(format!("`pm task list --all`, {of_tasks}"), "task list --all", listing);
        time(format!("`pm task next`, {of_tasks}"), "task next", listing);
        time(format!("`pm why`, {of_decisions}"), "why 'storage of session tokens'", finding);
        time(format!("`pm task show`, {of_tasks} and {of_decisions}"), "task show t0000042", listing + finding);
        time(format!("`pm recap`, {of_tasks} and {of_decisions}"), "recap", listing + finding);
        if tasks > 400 {
            large(table, &sandbox);
        }
        table.time(
            &format!("`pm task add`, {of_tasks}"),
            median(100, |_| pm("task add 'One more'"), run_true),
            TRUE,
            Target::Times(5.0),
        );
        let decide = |_| pm("decide 'One more' --reasoning Because");
        table.time(&format!("`pm decide`, {of_decisions}"), median(100, decide, run_true), TRUE, Target::Times(5.0));
    }
}

fn large(table: &mut Table, sandbox: &Sandbox) {
    let rebuild = |_| {
        sandbox.sh("app-pm/.pm/local/cache", "rm decisions.index").ok();
        run(sandbox.command("app", PM).args(["why", "storage"]))
    };
    table.time(
        "The first `pm why` after 10,000 decisions arrive",
        median(3, rebuild, run_true),
        TRUE,
        Target::Millis(1000.0),
    );

    let mut dashboard = Dashboard::open(sandbox);
    dashboard.until_text("Needs you");
    let open = |_| {
        let time = timed(|| dashboard.press("3").until_text("Task 1 "));
        dashboard.press("1").until_text("Needs you");
        std::thread::sleep(Duration::from_millis(150));
        time
    };
    table.time("Open the Backlog view, 10,000 tasks", median(20, open, run_true), TRUE, Target::Millis(50.0));
    dashboard.press("3").until_text("Task 1 ");
    let key = |round: usize| {
        std::thread::sleep(Duration::from_millis(15));
        let (keys, place) = [("j", " 2 of "), ("k", " 1 of ")][round % 2];
        timed(|| dashboard.press(keys).until_text(place))
    };
    table.time("Key to frame in it, p99", percentile(99, 200, key, run_true), TRUE, Target::Millis(8.0));
    table.amount("Dashboard's private memory with it", private_memory(&dashboard.pid()), 16.0, "MiB");
    std::thread::sleep(Duration::from_secs(1));
    table.amount("The part of it that is written to, a second later", written_memory(&dashboard.pid()), 16.0, "MiB");
}
