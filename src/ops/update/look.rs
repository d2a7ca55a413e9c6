//! The dashboard's look for a release. It only ever reads the index.

use super::fetch;
use crate::model::Result;
use crate::model::release::{self, Look, VERSION};
use crate::ops::Context;

/// The version of a newer release, if one is known. The location is asked at most once a day.
pub fn daily_look(cx: &Context) -> Result<Option<String>> {
    let settings = cx.dirs.upgrade_settings()?;
    let Some(location) = settings.location()?.filter(|_| settings.looks_daily) else { return Ok(None) };
    let _lock = cx.dirs.lock_looks()?;
    let look = match cx.dirs.last_look(&location) {
        Some(last) if last.is_recent(cx.now()) => last,
        last => {
            let mut look = Look { at: cx.now(), location, newest: last.and_then(|last| last.newest) };
            // Noted first, so that one that fails or is cut short counts too.
            cx.dirs.note_look(&look)?;
            if let Ok(archive) = fetch::newest(&look.location) {
                look.newest = Some(archive.version.to_string());
                cx.dirs.note_look(&look)?;
            }
            look
        }
    };
    Ok(look.newest.filter(|newest| release::is_newer(newest, VERSION)))
}
