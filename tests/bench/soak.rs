//! A hundred scripted agents work while their runners, the driver and the tmux server are killed at random.

use std::collections::BTreeSet;
use std::fs;
use std::time::{Duration, Instant};

use crate::measure::try_private_memory;
use crate::support::{Sandbox, until};
use crate::table::Table;

const AGENTS: usize = 100;

/// It notes each thing only once pm or git has said that it is done.
const AGENT: &str = r#"
peer=f$(( (${PM_FEATURE#f} + 1) % 100 ))
until [ -e ~/stop ]; do
    id=$PM_FEATURE-$(date +%s)-$$
    pm msg send "plain@$peer" "$id" && echo "$id" >>~/acknowledged/mail
    pm task add "$id" && echo "$id" >>~/acknowledged/tasks
    echo "$id" >>"$PM_FEATURE.txt"
    git add -A && git commit -qm "$id" && echo "$id" >>~/acknowledged/commits
    pm msg read
    pm agent report working "$id"
    sleep $(( 5 + $$ % 10 ))
done
pm agent report done Stopped
exec cat
"#;

/// The most that was seen at once.
#[derive(Default)]
struct Peaks {
    processes: f64,
    /// Memory in MiB and open files, of a runner and of the driver.
    runner: [f64; 2],
    driver: [f64; 2],
    log_kib: f64,
}

/// For 15 minutes, or `SOAK_MINUTES`.
pub fn run(table: &mut Table) {
    let length = Duration::from_mins(std::env::var("SOAK_MINUTES").map_or(15, |minutes| minutes.parse().unwrap()));
    let (sandbox, mut random, mut peaks) = (Sandbox::project(), fastrand::Rng::with_seed(1), Peaks::default());
    sandbox.script_agents(AGENT);
    fs::create_dir(sandbox.path("acknowledged")).unwrap();
    (0..AGENTS).for_each(|n| drop(sandbox.pm(&format!("feat new f{n} --workflow solo")).ok()));

    let (start, mut kills) = (Instant::now(), [0; 3]);
    while start.elapsed() < length {
        std::thread::sleep(Duration::from_millis(random.u64(1000..6000)));
        peaks.sample(&sandbox);
        let (kind, pids) = match random.u8(..30) {
            0 => (2, sandbox.tmux(&["display-message", "-p", "#{pid}"]).stdout),
            1..8 => (1, sandbox.driver()),
            _ => (0, runners(&sandbox).into_iter().filter(|_| random.u8(..30) == 0).collect::<Vec<_>>().join(" ")),
        };
        kills[kind] +=
            pids.split_whitespace().filter(|pid| sandbox.sh("", &format!("kill -9 {pid}")).succeeded).count();
        if kind == 2 || random.u8(..4) == 0 {
            sandbox.pm("open");
        }
    }
    sandbox.write("stop", "");
    sandbox.pm("open").ok();
    until("every agent to rest", || {
        sandbox.pm("status --json").ok().matches(r#""last_line":"Stopped""#).count() == AGENTS
    });

    let [runners, drivers, servers] = kills;
    let work = format!(
        "Soak: {} minutes, with {runners} runners, {drivers} drivers and {servers} tmux servers killed",
        length.as_secs() / 60
    );
    let findings = sandbox.pm("doctor --json").json();
    let faults: Vec<_> = findings.as_array().unwrap().iter().filter(|finding| finding["level"] != "ok").collect();
    table.amount(&work, faults.len() as f64, 0.0, "findings of `pm doctor`");
    let mail = (0..AGENTS).map(|n| sandbox.pm_as(&format!("plain@f{n}"), "msg list").ok() + "\n").collect();
    let commits = sandbox.sh("app", "git log --branches --format=%s").ok();
    for (kind, kept) in [("mail", mail), ("tasks", sandbox.pm("task list").ok()), ("commits", commits)] {
        let (kept, acknowledged): (BTreeSet<_>, _) =
            (kept.split_whitespace().collect(), sandbox.read(&format!("acknowledged/{kind}")));
        let lost = acknowledged.lines().filter(|id| !kept.contains(id)).count();
        table.amount(&format!("Acknowledged {kind}: {}", acknowledged.lines().count()), lost as f64, 0.0, "lost");
    }
    table.amount("Most processes at once", peaks.processes, 6.0 * AGENTS as f64, "processes");
    for (whose, [memory, files], limit) in [("A runner's", peaks.runner, 2.0), ("The driver's", peaks.driver, 32.0)] {
        table.amount(&format!("{whose} most private memory"), memory, limit, "MiB");
        table.amount(&format!("{whose} most open files"), files, 64.0, "files");
    }
    table.amount("The driver's log", peaks.log_kib, 1024.0, "KiB");
    assert!(faults.is_empty(), "{faults:#?}");
}

fn runners(sandbox: &Sandbox) -> Vec<String> {
    let is_a_live_agent = "#{&&:#{==:#{window_name},plain},#{==:#{pane_dead},0}}";
    sandbox
        .tmux(&["list-panes", "-a", "-f", is_a_live_agent, "-F", "#{pane_pid}"])
        .stdout
        .lines()
        .map(Into::into)
        .collect()
}

impl Peaks {
    fn sample(&mut self, sandbox: &Sandbox) {
        let raise = |peaks: &mut [f64; 2], pid: &str| {
            peaks[0] = peaks[0].max(try_private_memory(pid).unwrap_or_default());
            peaks[1] = peaks[1].max(fs::read_dir(format!("/proc/{pid}/fd")).map_or(0, Iterator::count) as f64);
        };
        runners(sandbox).iter().for_each(|pid| raise(&mut self.runner, pid));
        sandbox.driver().split_whitespace().for_each(|pid| raise(&mut self.driver, pid));
        let is_inside = |process: &fs::DirEntry| {
            process.path().join("cwd").read_link().is_ok_and(|dir| dir.starts_with(&sandbox.home))
        };
        self.processes = self.processes.max(fs::read_dir("/proc").unwrap().flatten().filter(is_inside).count() as f64);
        let log = sandbox.path("../tmp/pm/drivers/pm/log").metadata();
        self.log_kib = self.log_kib.max(log.map_or(0.0, |log| log.len() as f64 / 1024.0));
    }
}
