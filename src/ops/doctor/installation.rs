//! pm's own program, where its releases come from, and the keychain that harnesses wait for.

use std::collections::HashSet;

use super::Finding;
use crate::model::release::VERSION;
use crate::ops::Context;
use crate::sys::keychain;

pub fn check(cx: &Context) -> Vec<Finding> {
    // A config that cannot be read is reported with the other files.
    let origin = match cx.dirs.upgrade_settings().map_or(Ok(None), |settings| settings.location()) {
        Ok(Some(location)) => Finding::ok("pm", format!("{VERSION}; releases come from {location}")),
        Ok(None) => Finding::ok("pm", format!("{VERSION}; no release location is set")),
        Err(failure) => Finding::error("pm", failure),
    };
    let keychain = keychain::hangs().then(|| {
        Finding::warning(
            "keychain",
            "the login keychain does not answer, so Claude Code and codex would hang as they start",
            "answer its dialog if one is open, or run `security unlock-keychain`",
        )
    });
    [origin].into_iter().chain(rivals()).chain(keychain).collect()
}

fn rivals() -> Option<Finding> {
    let mut files = HashSet::new();
    let distinct = which::which_all("pm").ok()?.filter(|path| path.canonicalize().is_ok_and(|real| files.insert(real)));
    let paths: Vec<_> = distinct.map(|path| path.display().to_string()).collect();
    (paths.len() > 1).then(|| {
        Finding::warning(
            "pm",
            format!("PATH has more than one: {}", paths.join(", ")),
            "remove all but one, since an update replaces only the pm that runs it",
        )
    })
}
