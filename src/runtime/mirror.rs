//! Hearing when a pane prints, so that a dashboard can show it live without polling.
//!
//! tmux pipes the pane to `pm tap`, which rings a bell that any number of dashboards listen to.

use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use crate::model::agent::Pane;
use crate::model::{IoContext, Result};
use crate::ops::Context;
use crate::sys::bell::{self, Bell};
use crate::sys::lock::Lock;
use crate::tmux::Tmux;

/// How often a pane is looked at whose one pipe the user has taken.
const LOOK_EVERY: Duration = Duration::from_millis(500);
/// At most one report in this time.
const FRAME: Duration = Duration::from_millis(30);
const TAP_LOCK: &str = "lock";

/// Reports until it is dropped.
pub struct Mirror {
    dir: PathBuf,
    is_over: Arc<AtomicBool>,
}

impl Mirror {
    pub fn open(cx: &Context, pane: Pane, printed: impl Fn() + Send + 'static) -> Self {
        let dir = cx.dirs.runtime.join("taps").join(format!("{}{}", Tmux::of(&pane).label(), pane.id));
        let mirror = Self { dir: dir.clone(), is_over: Arc::default() };
        let (cx, is_over) = (cx.clone(), mirror.is_over.clone());
        // A pane that has gone shows that by itself.
        crate::sys::detach(move || drop(listen(&cx, &pane, &dir, &is_over, printed)));
        mirror
    }
}

impl Drop for Mirror {
    fn drop(&mut self) {
        self.is_over.store(true, Ordering::SeqCst);
        bell::ring(&self.dir);
    }
}

fn listen(cx: &Context, pane: &Pane, dir: &Path, is_over: &AtomicBool, printed: impl Fn()) -> Result<()> {
    let (tmux, bell) = (Tmux::of(pane), Bell::listen(dir).cannot_at("wait in", dir)?);
    let is_tapped = || Lock::first_held(&dir.join(TAP_LOCK), &[0]).is_some();
    let is_free = !tmux.is_piped(&pane.id)?;
    let is_heard = is_tapped()
        || (is_free && tmux.pipe(&pane.id, Some(&cx.pm_command(&["tap", &dir.to_string_lossy()])?)).is_ok());
    while !is_over.load(Ordering::SeqCst) {
        printed();
        std::thread::sleep(FRAME);
        bell.wait((!is_heard).then_some(LOOK_EVERY)).cannot_at("wait in", dir)?;
    }
    drop(bell);
    if is_tapped() && !bell::ring(dir) { tmux.pipe(&pane.id, None) } else { Ok(()) }
}

/// Rings for all that comes on standard input, until nobody listens.
pub fn tap(dir: &Path) -> io::Result<()> {
    let (_lock, mut bytes) = (Lock::try_acquire(&dir.join(TAP_LOCK), 0)?, vec![0; 64 << 10]);
    while bell::ring(dir) && io::stdin().read(&mut bytes)? > 0 {}
    Ok(())
}
