//! Settings, and how a project's file and the global one combine.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

pub const DEFAULT_HARNESS: &str = "claude-code";
const EVERY_AGENT: &str = "*";

/// One `config.toml`.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct File {
    pub agents: Agents,
    pub harness: Harnesses,
    pub dashboard: Dashboard,
    /// The keys of each dashboard action, replacing its default ones.
    pub keys: BTreeMap<String, Vec<String>>,
}

/// Rows keyed by agent definition, or by `*`.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Agents {
    pub harness: Rows,
    pub models: Rows,
    pub permissions: Rows,
}

pub type Rows = BTreeMap<String, String>;

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Harnesses {
    pub custom: BTreeMap<String, CustomHarness>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct CustomHarness {
    pub command: Vec<String>,
    #[serde(default)]
    pub wake: CustomWake,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum CustomWake {
    /// It waits for its own mail, and pm never types into it.
    #[default]
    None,
    Paste,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Dashboard {
    pub theme: Option<String>,
    /// The key that opens the dashboard after the tmux prefix.
    pub tmux_key: Option<String>,
}

#[derive(Clone, Debug, Default)]
pub struct Config {
    pub project: File,
    pub global: File,
}

/// What the rows say for one agent definition.
#[derive(Clone, Debug, PartialEq)]
pub struct AgentSettings {
    pub harness: String,
    pub model: Option<String>,
    pub permissions: Option<String>,
    /// Rows that were passed over because they were written for another harness.
    pub dropped: Vec<String>,
}

impl Config {
    pub fn custom_harness(&self, name: &str) -> Option<&CustomHarness> {
        self.project.harness.custom.get(name).or_else(|| self.global.harness.custom.get(name))
    }

    pub fn agent(&self, definition: &str) -> AgentSettings {
        let files = [("project", &self.project), ("global", &self.global)];
        let harness = harness_in(&files, definition);
        let mut dropped = Vec::new();
        let mut setting = |table: &str, rows: fn(&Agents) -> &Rows| {
            for (depth, (tier, file)) in files.iter().enumerate() {
                for key in [definition, EVERY_AGENT] {
                    let Some(value) = rows(&file.agents).get(key) else { continue };
                    if value.is_empty() {
                        return None;
                    }
                    // Models and modes are in a harness's own terms, so a row holds only for the
                    // harness that its key has in the same file or below.
                    let written_for = harness_in(&files[depth..], key);
                    if written_for == harness {
                        return Some(value.clone());
                    }
                    dropped.push(format!(
                        "the {tier} [agents.{table}] row \"{key}\" is for {written_for}, so {harness} does not get it"
                    ));
                }
            }
            None
        };
        let model = setting("models", |agents| &agents.models);
        let permissions = setting("permissions", |agents| &agents.permissions);
        AgentSettings { harness: harness.into(), model, permissions, dropped }
    }
}

fn harness_in<'a>(files: &[(&str, &'a File)], key: &str) -> &'a str {
    let row = files.iter().find_map(|(_, file)| file.agents.harness.get(key).or(file.agents.harness.get(EVERY_AGENT)));
    row.filter(|name| !name.is_empty()).map_or(DEFAULT_HARNESS, String::as_str)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn config(project: &str, global: &str) -> Config {
        Config { project: toml::from_str(project).unwrap(), global: toml::from_str(global).unwrap() }
    }

    #[test]
    fn a_project_wildcard_beats_a_global_name_and_empty_masks() {
        let config = config("agents.models = { '*' = 'b', qa = '' }", "agents.models = { reviewer = 'c', qa = 'd' }");
        assert_eq!(config.agent("reviewer").model.as_deref(), Some("b"));
        assert_eq!(config.agent("qa").model, None);
    }

    #[test]
    fn a_row_stays_with_the_harness_it_was_written_for() {
        let config = config("agents.harness.qa = 'other'", "agents.models.qa = 'opus'");
        let settings = config.agent("qa");
        assert_eq!((settings.harness.as_str(), settings.model), ("other", None));
        assert_eq!(settings.dropped.len(), 1);
    }
}
