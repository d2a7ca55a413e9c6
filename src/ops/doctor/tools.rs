//! The programs that pm runs.

use super::Finding;
use crate::git::Git;
use crate::model::{Failure, Result};
use crate::ops::harness::Listed;
use crate::tmux::Tmux;

pub fn check() -> Vec<Finding> {
    let required = [at_least("git", Git::version(), [2, 38]), at_least("tmux", Tmux::version(), [3, 2])];
    let gh = Finding::ok(
        "gh",
        which::which("gh").map_or("not installed; only the pull request commands need it", |_| "installed"),
    );
    let notifier = crate::sys::desktop::notification("", "").get_program().display().to_string();
    let has_notifier =
        which::which(&notifier).map_or("not installed; only desktop notifications need it", |_| "installed");
    required
        .into_iter()
        .chain([gh, Finding::ok(notifier, has_notifier)])
        .chain(Listed::built_in().into_iter().map(harness))
        .collect()
}

fn at_least(tool: &str, version: Result<String>, minimum: [u32; 2]) -> Finding {
    let check = |printed: String| {
        let numbers: Vec<u32> = printed.split(|c: char| !c.is_ascii_digit()).flat_map(str::parse).collect();
        // A build from the main branch has no number.
        if numbers.is_empty() || numbers[..] >= minimum[..] {
            return Ok(Finding::ok(tool, printed));
        }
        Err(Failure::system(
            format!("{printed} is too old"),
            format!("install {tool} {}.{} or later", minimum[0], minimum[1]),
        ))
    };
    version.and_then(check).unwrap_or_else(|failure| Finding::error(tool, failure))
}

fn harness(Listed { name, path, version, tested_version }: Listed) -> Finding {
    match (path, version, tested_version.unwrap_or_default()) {
        (None, ..) => Finding::ok(name, "not installed"),
        (Some(path), None, _) => {
            Finding::warning(name, format!("{} does not tell its version", path.display()), "check that it runs")
        }
        (_, Some(version), tested) if version == tested => Finding::ok(name, version),
        (_, Some(version), tested) => Finding::ok(name, format!("{version}; pm was tested with {tested}")),
    }
}
