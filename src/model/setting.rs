//! The keys that `pm config` knows, and how a value typed for each is read.

use super::{Failure, Result};

/// Stands for a name of the user's choice. It may hold dots.
const NAME: &str = "NAME";

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Shape {
    Text,
    Number,
    Switch,
    /// Names, with commas or spaces between.
    Names,
    /// A program and its arguments, split as a shell would.
    Command,
}

#[derive(Debug)]
pub struct Setting {
    pub pattern: &'static str,
    pub shape: Shape,
    pub is_global_only: bool,
    /// What holds when it is not set, if that can be said as a value.
    pub default: Option<&'static str>,
}

const fn anywhere(pattern: &'static str, shape: Shape, default: Option<&'static str>) -> Setting {
    Setting { pattern, shape, is_global_only: false, default }
}

const fn global(pattern: &'static str, shape: Shape, default: Option<&'static str>) -> Setting {
    Setting { is_global_only: true, ..anywhere(pattern, shape, default) }
}

pub const ALL: &[Setting] = &[
    anywhere("agents.harness.NAME", Shape::Text, Some(super::config::DEFAULT_HARNESS)),
    anywhere("agents.models.NAME", Shape::Text, None),
    anywhere("agents.permissions.NAME", Shape::Text, None),
    anywhere("agents.park_after", Shape::Text, Some("1h")),
    anywhere("harness.custom.NAME.command", Shape::Command, None),
    anywhere("harness.custom.NAME.wake", Shape::Text, Some("none")),
    anywhere("project.max_features", Shape::Number, None),
    anywhere("project.fresh_base", Shape::Switch, Some("false")),
    anywhere("project.spare_checkout", Shape::Switch, Some("true")),
    anywhere("merge.style", Shape::Text, Some("commit")),
    anywhere("run.command", Shape::Text, None),
    anywhere("trash.keep", Shape::Text, Some("7d")),
    anywhere("trash.max_size", Shape::Text, Some("20GB")),
    global("bundled.disable.agents", Shape::Names, None),
    global("bundled.disable.workflows", Shape::Names, None),
    global("bundled.disable.skills", Shape::Names, None),
    global("bundled.disable.baseline", Shape::Switch, Some("false")),
    global("dashboard.theme", Shape::Text, Some("terminal")),
    global("dashboard.tmux_key", Shape::Text, Some("a")),
    global("keys.NAME", Shape::Names, None),
    global("home", Shape::Text, None),
    global("serve.port", Shape::Number, Some("7764")),
    global("upgrade.restart_agents", Shape::Switch, Some("true")),
];

/// One setting's place in a file.
#[derive(Debug)]
pub struct Key {
    pub setting: &'static Setting,
    pub path: Vec<String>,
}

impl Key {
    pub fn parse(written: &str) -> Result<Self> {
        let fit = |setting: &'static Setting| {
            let Some((before, after)) = setting.pattern.split_once(NAME) else {
                return (written == setting.pattern)
                    .then(|| Self { setting, path: written.split('.').map(Into::into).collect() });
            };
            let name = written.strip_prefix(before)?.strip_suffix(after)?.trim_matches(['"', '\'']);
            let path = setting.pattern.split('.').map(|part| if part == NAME { name } else { part }.into()).collect();
            (!name.is_empty()).then_some(Self { setting, path })
        };
        ALL.iter().find_map(fit).ok_or_else(|| {
            let patterns: Vec<_> = ALL.iter().map(|setting| setting.pattern).collect();
            Failure::invalid(
                format!("`{written}` is not a setting"),
                format!("the settings are: {}", patterns.join(", ")),
            )
        })
    }

    /// The table and the definition, if this is one of the rows under `[agents]`.
    pub fn as_row(&self) -> Option<(&str, &str)> {
        match &self.path[..] {
            [agents, table, definition] if agents == "agents" => Some((table, definition)),
            _ => None,
        }
    }

    pub fn value(&self, typed: &str) -> Result<toml::Value> {
        let list = |items: Vec<String>| Some(items.into());
        let (value, expected) = match self.setting.shape {
            Shape::Text => (Some(typed.into()), ""),
            Shape::Number => (typed.parse::<u32>().ok().map(Into::into), "a whole number"),
            Shape::Switch => (typed.parse::<bool>().ok().map(Into::into), "true or false"),
            Shape::Names | Shape::Command if typed.starts_with('[') && typed.len() > 1 => {
                (typed.parse().ok(), r#"a list such as ["a", "b"]"#)
            }
            Shape::Names => {
                (list(typed.split([',', ' ']).filter(|name| !name.is_empty()).map(Into::into).collect()), "")
            }
            Shape::Command => (shell_words::split(typed).ok().and_then(list), "a command with its quotes closed"),
        };
        value
            .ok_or_else(|| Failure::invalid(format!("`{typed}` is not a value for {self}"), format!("give {expected}")))
    }
}

impl std::fmt::Display for Key {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.path.join("."))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::config::File;

    #[test]
    fn every_setting_is_one_that_a_config_file_can_hold() {
        for setting in ALL {
            let key = Key::parse(&setting.pattern.replace(NAME, "v1.2")).unwrap();
            let value = key.value(setting.default.unwrap_or("3")).unwrap();
            let nested =
                key.path.iter().rev().fold(value, |inner, part| toml::Table::from_iter([(part.clone(), inner)]).into());
            assert!(nested.try_into::<File>().is_ok(), "{key}");
        }
    }
}
