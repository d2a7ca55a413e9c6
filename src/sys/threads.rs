//! Doing several things at once.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{LazyLock, Once};
use std::thread::ScopedJoinHandle;

use super::platform;

static CORES: LazyLock<usize> = LazyLock::new(|| std::thread::available_parallelism().map_or(1, usize::from));

/// Runs `work` on a thread that nobody joins.
pub fn detach(work: impl FnOnce() + Send + 'static) {
    std::thread::spawn(work);
}

/// Applies `work` to each item on a thread of its own, and returns the results in order.
pub fn in_parallel<T: Send, R: Send>(items: impl IntoIterator<Item = T>, work: impl Fn(T) -> R + Sync) -> Vec<R> {
    std::thread::scope(|threads| {
        let running: Vec<_> = items.into_iter().map(|item| threads.spawn(|| work(item))).collect();
        running.into_iter().map(outcome).collect()
    })
}

/// Does `here` on this thread while `beside` runs on another.
pub fn both<A, B: Send>(here: impl FnOnce() -> A, beside: impl FnOnce() -> B + Send) -> (A, B) {
    std::thread::scope(|threads| {
        let running = threads.spawn(beside);
        (here(), outcome(running))
    })
}

fn outcome<T>(thread: ScopedJoinHandle<T>) -> T {
    thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}

/// Like [`in_parallel`], for many items that keep a processor busy.
pub fn on_each_core<T: Sync, R: Send>(items: &[T], work: impl Fn(&T) -> R + Sync) -> Vec<R> {
    if items.len() < 2 || *CORES < 2 {
        return items.iter().map(work).collect();
    }
    let (next, start) = (AtomicUsize::new(0), Once::new());
    let take = || Some(next.fetch_add(1, Ordering::Relaxed)).filter(|&place| place < items.len());
    let share = || std::iter::from_fn(take).map(|place| (place, work(&items[place]))).collect::<Vec<_>>();
    let own_core = platform::current_core();
    let help = || {
        // Linux may keep a new thread on its parent's core for milliseconds, although another is idle.
        let _ = own_core.map(platform::leave_core);
        start.call_once(|| {});
        share()
    };
    let done: BTreeMap<_, _> = std::thread::scope(|threads| {
        let helpers: Vec<_> = (1..CORES.min(items.len())).map(|_| threads.spawn(help)).collect();
        // A helper has to run here first in order to leave.
        start.wait();
        share().into_iter().chain(helpers.into_iter().flat_map(outcome)).collect()
    });
    done.into_values().collect()
}

/// Like [`on_each_core`], for items so quick that it takes `share` of them to be worth a thread.
pub fn in_shares<T: Sync, R: Send>(items: &[T], share: usize, work: impl Fn(&T) -> R + Sync) -> Vec<R> {
    let shares = on_each_core(&Vec::from_iter(items.chunks(share)), |some| Vec::from_iter(some.iter().map(&work)));
    let mut results = Vec::with_capacity(items.len());
    results.extend(shares.into_iter().flatten());
    results
}
