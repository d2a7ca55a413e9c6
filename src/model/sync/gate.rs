//! What arrives and could run a command, or widen what agents may do, waits for the person.
//!
//! It is kept out of the files that pm reads, so nothing that reads them has to ask whether it may.

use serde::{Deserialize, Serialize};

use super::{CONFIG, Files, Sort, fields, merge, put, vet};
use crate::model::setting::Key;
use crate::model::workflow::Tier;

/// The starts of the settings that take effect as they arrive. Any other waits, also one that is added later.
const HARMLESS: [&str; 19] = [
    "agents.models.",
    "agents.park_after",
    "agents.retry_after",
    "checks.parallel",
    "checks.poll_github",
    "checks.rounds",
    "checks.timeout",
    "dashboard.",
    "jobs.timeout",
    "keys.",
    "merge.style",
    "notify.bell",
    "notify.desktop",
    "project.",
    "retention.",
    "tmux.",
    "workflow.followup",
    "workflow.planning",
    "workflow.questions",
];

/// A file that is not as the remote has it. None stands for no file.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Held {
    /// As the pull left it, which tells what the person has changed since.
    pub left: Option<String>,
    pub wanted: Option<String>,
}

/// One setting or one file, as it is and as accepting would make it.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Pending {
    pub name: String,
    pub now: Option<String>,
    pub wanted: Option<String>,
}

impl Held {
    /// What accepting makes of the file. Where the person has edited the same thing meanwhile, their edit stands.
    pub fn onto(&self, path: &str, now: Option<&str>) -> Option<String> {
        let sort = if path == CONFIG { Sort::Config } else { Sort::Program };
        merge::file(sort, [self.left.as_deref(), now, self.wanted.as_deref()]).0
    }

    pub fn pending(&self, path: &str, now: Option<&str>) -> Vec<Pending> {
        let wanted = self.onto(path, now);
        if path != CONFIG {
            let pending = Pending { name: path.into(), now: now.map(Into::into), wanted };
            return Vec::from_iter((pending.now != pending.wanted).then_some(pending));
        }
        let written = |value: Option<toml::Value>| value.map(|value| value.to_string());
        let pending = |(key, [now, wanted]): Difference| Pending {
            name: key.join("."),
            now: written(now),
            wanted: written(wanted),
        };
        differences(now, wanted.as_deref()).into_iter().map(pending).collect()
    }
}

impl Pending {
    pub fn is_about_checks(&self) -> bool {
        self.name.starts_with("checks.")
    }

    pub fn is_about_agents(&self) -> bool {
        ["agents.", "harness.", "guard.", "bundled."].iter().any(|start| self.name.starts_with(start))
    }
}

/// The files as they would be with all that is held accepted.
pub fn accepted<'a>(files: &Files, held: impl IntoIterator<Item = (&'a String, &'a Held)>) -> Files {
    let mut all = files.clone();
    for (path, held) in held {
        put(&mut all, path, held.onto(path, files.get(path).map(String::as_str)));
    }
    all
}

/// As much of `wanted` as may replace `now` unasked. A removal waits too, as it may be that of a guard.
pub(super) fn admit(path: &str, tier: Tier, now: Option<&str>, wanted: Option<&str>) -> Option<String> {
    let admitted = match Sort::of(path, tier) {
        Some(Sort::Config) => return admit_settings(tier, now, wanted),
        Some(Sort::Program) if !(is_idle_hook(path, now) && is_idle_hook(path, wanted)) => now,
        _ => wanted,
    };
    admitted.map(Into::into)
}

pub(super) fn is_idle_hook(path: &str, text: Option<&str>) -> bool {
    path.starts_with("hooks/") && !does_something(text.unwrap_or_default())
}

/// Whether a script is more than comments.
pub fn does_something(script: &str) -> bool {
    script.lines().map(str::trim).any(|line| !(line.is_empty() || line.starts_with('#')))
}

fn admit_settings(tier: Tier, now: Option<&str>, wanted: Option<&str>) -> Option<String> {
    let is_harmless = |key: &[String]| {
        let known = Key::parse(&key.join(".")).ok().filter(|known| known.path == key);
        known.is_some_and(|known| HARMLESS.iter().any(|start| known.setting.pattern.starts_with(start)))
    };
    let text = wanted.unwrap_or_default();
    let mut table = fields::parse(text).unwrap_or_default();
    for (key, [old, _]) in differences(now, wanted).into_iter().filter(|(key, _)| !is_harmless(key)) {
        fields::set(&mut table, &key, old);
    }
    let admitted = fields::patch(text, &table);
    match vet::config(&admitted, tier) {
        Ok(()) => Some(admitted).filter(|text| wanted.is_some() || !text.is_empty()),
        Err(_) => now.map(Into::into),
    }
}

type Difference = (Vec<String>, [Option<toml::Value>; 2]);

fn differences(one: Option<&str>, other: Option<&str>) -> Vec<Difference> {
    let sides = [one, other].map(|text| fields::leaves(&text.and_then(fields::parse).unwrap_or_default()));
    let keys: std::collections::BTreeSet<_> = sides.iter().flat_map(|side| side.keys()).collect();
    let values = keys.into_iter().map(|key| (key.clone(), sides.each_ref().map(|side| side.get(key).cloned())));
    values.filter(|(_, [one, other])| one != other).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn pending(now: &str, wanted: &str) -> Vec<String> {
        let left = admit(CONFIG, Tier::Global, Some(now), Some(wanted));
        let held = Held { left: left.clone(), wanted: Some(wanted.into()) };
        held.pending(CONFIG, left.as_deref()).into_iter().map(|pending| pending.name).collect()
    }

    #[test]
    fn whatever_runs_or_widens_waits_also_when_it_goes() {
        for setting in [
            "agents.harness.qa = 'codex'",
            "agents.permissions.qa = 'bypassPermissions'",
            "checks.command = 'x'",
            "checks.setup = 'x'",
            "guard.level = 'off'",
            "harness.custom.x.command = ['x']",
            "notify.command = ['x']",
            "run.command = 'x'",
            "serve.url = 'x'",
            "trash.keep = '1s'",
            "upgrade.url = 'x'",
            "dashboard.not_yet_invented = 1",
        ] {
            let key = setting.split(' ').next().unwrap();
            assert_eq!(pending("", &format!("merge.style = 'squash'\n{setting}")), [key]);
        }
        assert_eq!(pending("checks.command = 'x'", ""), ["checks.command"]);
    }

    #[test]
    fn a_value_that_would_make_the_file_unreadable_waits() {
        assert_eq!(pending("", "merge.style = 'sideways'"), ["merge.style"]);
    }

    #[test]
    fn the_persons_own_edit_outranks_what_is_held() {
        let held = Held { left: None, wanted: Some("checks = { command = 'theirs', setup = 'x' }".into()) };
        let pending = held.pending(CONFIG, Some("checks.command = 'mine'"));
        assert_eq!(pending, [Pending { name: "checks.setup".into(), now: None, wanted: Some("\"x\"".into()) }]);
    }
}
