//! The keys that `pm config` knows, and how a value typed for each is read.

use self::Shape::{Amount, Command, Names, Number, OneOf, Switch, Text};
use super::config::DEFAULT_HARNESS;
use super::{Failure, Result};

/// Stands for a name of the user's choice. It may hold dots.
pub const NAME: &str = "NAME";

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Shape {
    Text,
    OneOf(&'static [&'static str]),
    Number,
    /// A number that may be large or have a fraction.
    Amount,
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
    pub about: &'static str,
}

/// An empty `default` is none.
const fn anywhere(pattern: &'static str, shape: Shape, default: &'static str, about: &'static str) -> Setting {
    Setting {
        pattern,
        shape,
        is_global_only: false,
        default: if default.is_empty() { None } else { Some(default) },
        about,
    }
}

const fn global(pattern: &'static str, shape: Shape, default: &'static str, about: &'static str) -> Setting {
    Setting { is_global_only: true, ..anywhere(pattern, shape, default, about) }
}

pub const CHECKS: &str = "checks.command";
pub const CODE: &str = "project.code";
pub const DESCRIPTION: &str = "project.description";
pub const THEME: &str = "dashboard.theme";

pub const ALL: &[Setting] = &[
    global(THEME, Text, "terminal", "The dashboard's colours"),
    global("dashboard.glyphs", OneOf(&["unicode", "nerd"]), "unicode", "The signs for states; nerd needs a Nerd Font"),
    global("dashboard.mouse", Switch, "true", "Whether the dashboard takes clicks and the wheel"),
    global("dashboard.tmux_key", Text, "a", "The key after the tmux prefix that opens the dashboard"),
    global("notify.desktop", Switch, "true", "A desktop notification for each new need"),
    global("notify.bell", Switch, "true", "The terminal's bell for each new need"),
    global("notify.command", Command, "", "Your own command for each new need, which gets PM_NEED and more"),
    anywhere("agents.harness.NAME", Text, DEFAULT_HARNESS, "The harness that agents of this definition run on"),
    anywhere("agents.models.NAME", Text, "", "Their model, in the harness's own terms"),
    anywhere("agents.permissions.NAME", Text, "", "Their permission mode, in the harness's own terms"),
    anywhere("agents.park_after", Text, "1h", "How long an agent is idle before it gives back its memory, or off"),
    anywhere(
        "agents.retry_after",
        Text,
        "30s",
        "The first pause after a rate limit with no known end, or off never to wake",
    ),
    anywhere("agents.mcp", Switch, "true", "Whether the agents that pm starts get its MCP tools beside its commands"),
    anywhere(
        "workflow.planning",
        OneOf(&["none", "medium", "all"]),
        "medium",
        "How much an agent plans before it edits",
    ),
    anywhere("workflow.questions", OneOf(&["none", "medium", "thorough"]), "medium", "How much it asks first"),
    anywhere(
        "workflow.followup",
        OneOf(&["none", "medium", "thorough"]),
        "medium",
        "How much it checks and files afterwards",
    ),
    anywhere(
        "guard.level",
        OneOf(&["off", "guide", "enforce"]),
        "enforce",
        "Whether guardrails refuse edits, or only say so",
    ),
    anywhere(
        "autopilot.decide_within",
        Text,
        "2m",
        "How long the decider has for a choice, or off to leave all to you",
    ),
    anywhere("jobs.timeout", Text, "2h", "How long a job may run, or off"),
    anywhere("cost.budget_tokens", Amount, "", "The tokens after which a project's autopilots and dispatch pause"),
    anywhere("cost.budget_money", Amount, "", "The same in dollars, as far as prices are known"),
    anywhere("cost.budget_per", OneOf(&["day", "week", "month", "ever"]), "day", "The time that a budget is for"),
    anywhere("cost.prices.NAME.input", Amount, "", "What a million input tokens of this model cost"),
    anywhere("cost.prices.NAME.output", Amount, "", "The same for output"),
    anywhere(
        "cost.prices.NAME.cache_read",
        Amount,
        "",
        "The same for what is read from a cache, if it differs from input",
    ),
    anywhere("cost.prices.NAME.cache_write", Amount, "", "The same for what is written to one"),
    anywhere("harness.custom.NAME.command", Command, "", "The command that this harness runs"),
    anywhere("harness.custom.NAME.wake", OneOf(&["none", "paste"]), "none", "Whether pm may type into it"),
    anywhere(CODE, Text, "", "A short name for the project, which may stand before a task's id"),
    anywhere(DESCRIPTION, Text, "", "What the project is, for the recap"),
    anywhere("project.max_features", Number, "", "How many features may be open at once"),
    anywhere("project.fresh_base", Switch, "false", "Start features from the remote's main branch, fetched first"),
    anywhere("project.spare_checkout", Switch, "true", "Keep a checkout ready where making one is slow"),
    anywhere("merge.style", OneOf(&["commit", "squash", "rebase"]), "commit", "How a feature joins its base"),
    anywhere(CHECKS, Text, "", "The shell command that tests a commit before it is merged"),
    anywhere("checks.setup", Text, "", "A shell command to run before it, such as npm ci"),
    anywhere("checks.timeout", Text, "30m", "How long the two may take, or off"),
    anywhere("checks.parallel", Number, "1", "How many checks of a project run at once"),
    anywhere("checks.rounds", Number, "3", "How often in a row a failure goes back to the team before it is yours"),
    anywhere("checks.poll_github", Text, "5m", "How often open pull requests are asked for CI and comments, or off"),
    anywhere("run.command", Text, "", "The shell command that runs the app, with its port in PM_PORT"),
    anywhere("trash.keep", Text, "7d", "How long a merge or a delete can be undone, or off for ever"),
    anywhere("trash.max_size", Text, "20GB", "The size past which the oldest things leave the trash"),
    anywhere("consolidation.trigger", OneOf(&["manual", "count", "time"]), "manual", "What starts a consolidation"),
    anywhere("consolidation.count", Number, "5", "With count: how many new reports and comments"),
    anywhere("consolidation.every", Text, "1d", "With time: how long the oldest new one waits"),
    anywhere("consolidation.max_reports", Number, "", "How many reports one run takes, the oldest first"),
    anywhere("retention.comments", Text, "30d", "When a consolidated comment that was read is archived, or off"),
    anywhere("retention.reports", Text, "7d", "When a consolidated report is archived, or off"),
    anywhere("retention.decisions", Text, "90d", "When a superseded or deprecated decision is archived, or off"),
    global("tmux.summary", Switch, "true", "Plugin: what needs you, on the status line"),
    global("tmux.badges", Switch, "true", "Plugin: each agent's state beside its window"),
    global("tmux.tree", Switch, "true", "Plugin: pm's tree on the prefix with s and w"),
    global("tmux.announce", Switch, "true", "Plugin: a message when something asks, is blocked or is ready"),
    global("tmux.next_key", Text, "A", "Plugin: the key after the prefix that jumps to the most urgent agent"),
    global("bundled.disable.agents", Names, "", "Bundled definitions to leave out"),
    global("bundled.disable.workflows", Names, "", "Bundled workflows to leave out"),
    global("bundled.disable.skills", Names, "", "Bundled skills to leave out"),
    global("bundled.disable.baseline", Switch, "false", "Leave out the rules that every agent is given"),
    global("keys.NAME", Names, "", "The keys of a dashboard action"),
    global("home", Text, "", "The home project"),
    global("serve.port", Number, "7764", "The port that `pm serve` listens on"),
    global("serve.url", Text, "", "Where a phone reaches it, if not through tailscale serve"),
    global("serve.push_hosts", Names, "", "Push services besides the known ones, each as https://HOST"),
    global("upgrade.url", Text, "", "Where releases are published"),
    global("upgrade.check", Switch, "true", "Whether the dashboard looks there once a day"),
    global("upgrade.restart_agents", Switch, "true", "Restart stale agents after an upgrade"),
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
            let name = written.strip_circumfix(before, after)?.trim_matches(['"', '\'']);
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
            Text | OneOf(_) => (Some(typed.into()), ""),
            Number => (typed.parse::<u32>().ok().map(Into::into), "a whole number"),
            Amount => (
                typed.parse::<f64>().ok().filter(|amount| (0.0..f64::MAX).contains(amount)).map(Into::into),
                "a number such as 2.5 or 5e6",
            ),
            Switch => (typed.parse::<bool>().ok().map(Into::into), "true or false"),
            // `[` is also a key's name.
            Names | Command
                if typed.strip_prefix('[').is_some_and(|rest| rest.trim_start().starts_with(['"', '\'', ']'])) =>
            {
                (typed.parse().ok(), r#"a list such as ["a", "b"]"#)
            }
            Names => (list(typed.split([',', ' ']).filter(|name| !name.is_empty()).map(Into::into).collect()), ""),
            Command => (shell_words::split(typed).ok().and_then(list), "a command with its quotes closed"),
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
            let value = key.value(setting.default.unwrap_or("33")).unwrap();
            let nested =
                key.path.iter().rev().fold(value, |inner, part| toml::Table::from_iter([(part.clone(), inner)]).into());
            assert!(nested.try_into::<File>().is_ok(), "{key}");
        }
    }
}
