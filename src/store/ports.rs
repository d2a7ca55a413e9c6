//! A block of ports for each scope, unique among all projects on this machine.

use std::collections::BTreeMap;

use super::{Dirs, file};
use crate::model::scope::Scope;
use crate::model::{Failure, IoContext, Result};
use crate::sys::lock::Lock;

/// Above the usual ports of development servers, and below those that Linux hands out by itself.
const RANGE: std::ops::Range<u16> = 20_000..32_760;
const BLOCK: usize = 10;

type Blocks = BTreeMap<String, u16>;

/// The first port of a scope's block, which is given to it now if it has none.
pub fn of(dirs: &Dirs, scope: &Scope) -> Result<u16> {
    change(dirs, |blocks| {
        let free = RANGE.step_by(BLOCK).find(|port| blocks.values().all(|taken| taken != port));
        let port = blocks.get(&scope.id).copied().or(free)?;
        blocks.insert(scope.id.clone(), port);
        Some(port)
    })?
    .ok_or_else(|| Failure::conflict("every block of ports is taken", "merge or delete some features"))
}

pub fn release(dirs: &Dirs, scope: &Scope) -> Result<()> {
    change(dirs, |blocks| _ = blocks.remove(&scope.id))
}

pub fn check(dirs: &Dirs) -> Result<()> {
    change(dirs, |_| ())
}

fn change<T>(dirs: &Dirs, edit: impl FnOnce(&mut Blocks) -> T) -> Result<T> {
    let path = dirs.state.join("ports.json");
    let _lock = Lock::acquire(&path.with_extension("lock"), 0).cannot_at("lock", &path)?;
    let before: Blocks = file::read_json(&path)
        .map_err(|failure| failure.hint("delete that file; pm then gives out ports anew"))?
        .unwrap_or_default();
    let mut blocks = before.clone();
    let outcome = edit(&mut blocks);
    if blocks != before {
        file::write_json(&path, &blocks)?;
    }
    Ok(outcome)
}
