//! Timing, with the floor taken in turns with the work so that both meet the same noise.

use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

pub const TRUE: &str = "`true`";

/// Milliseconds.
pub struct Paired {
    pub figure: f64,
    pub floor: f64,
}

pub fn timed(work: impl FnOnce()) -> Duration {
    let start = Instant::now();
    work();
    start.elapsed()
}

pub fn run(command: &mut Command) -> Duration {
    timed(|| assert!(command.stdout(Stdio::null()).status().unwrap().success(), "{command:?}"))
}

pub fn run_true(_: usize) -> Duration {
    run(Command::new("/usr/bin/true").env_clear())
}

pub fn median(rounds: usize, work: impl FnMut(usize) -> Duration, floor: impl FnMut(usize) -> Duration) -> Paired {
    percentile(50, rounds, work, floor)
}

/// That percentile of the work, beside the median of the floor.
pub fn percentile(
    percent: usize,
    rounds: usize,
    mut work: impl FnMut(usize) -> Duration,
    mut floor: impl FnMut(usize) -> Duration,
) -> Paired {
    let (mut figures, mut floors): (Vec<_>, Vec<_>) = (0..rounds).map(|round| (work(round), floor(round))).unzip();
    figures.sort();
    floors.sort();
    let millis = |time: Duration| time.as_secs_f64() * 1000.0;
    Paired { figure: millis(figures[rounds * percent / 100]), floor: millis(floors[rounds / 2]) }
}

/// The memory that a process shares with no other, in MiB.
pub fn private_memory(pid: &str) -> f64 {
    try_private_memory(pid).unwrap()
}

/// None if it has ended.
pub fn try_private_memory(pid: &str) -> Option<f64> {
    memory(pid, "Private_")
}

/// The private memory that it has written to. The rest is pages of files, which the system can take back.
pub fn written_memory(pid: &str) -> f64 {
    memory(pid, "Private_Dirty").unwrap()
}

fn memory(pid: &str, sort: &str) -> Option<f64> {
    let rollup = std::fs::read_to_string(format!("/proc/{pid}/smaps_rollup")).ok()?;
    let kib = |line: &str| line.strip_prefix(sort)?.split_whitespace().nth(1)?.parse::<f64>().ok();
    Some(rollup.lines().filter_map(kib).sum::<f64>() / 1024.0)
}

/// The processor time that all of a process's threads have had.
pub fn processor_time(pid: &str) -> Duration {
    let threads = std::fs::read_dir(format!("/proc/{pid}/task")).unwrap().flatten();
    let nanos = |thread: std::fs::DirEntry| {
        std::fs::read_to_string(thread.path().join("schedstat")).ok()?.split(' ').next()?.parse().ok()
    };
    threads.filter_map(nanos).map(Duration::from_nanos).sum()
}
