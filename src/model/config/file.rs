//! What one `config.toml` can hold.

use std::collections::BTreeMap;
use std::num::NonZeroU8;
use std::time::Duration;

use bytesize::ByteSize;
use serde::{Deserialize, Serialize};

use crate::model::conduct::{Depth, GuardLevel};
use crate::model::cost::{Price, Span};
use crate::model::duration;
use crate::model::sign::Glyphs;

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct File {
    pub agents: Agents,
    pub project: Project,
    pub merge: Merge,
    pub checks: Checks,
    pub run: Run,
    pub trash: Trash,
    pub consolidation: Consolidation,
    pub retention: Retention,
    pub workflow: Workflow,
    pub guard: Guard,
    pub autopilot: Autopilot,
    pub jobs: Jobs,
    pub cost: Cost,
    pub bundled: Bundled,
    pub home: Option<String>,
    pub serve: Serve,
    pub upgrade: Upgrade,
    pub harness: Harnesses,
    pub dashboard: Dashboard,
    pub tmux: TmuxPlugin,
    pub notify: Notify,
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
    pub park_after: Option<Period>,
    pub retry_after: Option<Period>,
    pub mcp: Option<bool>,
}

/// A length of time, or `off`.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(try_from = "String")]
pub struct Period(pub Option<Duration>);

impl Period {
    pub(super) fn unless_zero(self) -> Option<Duration> {
        self.0.filter(|length| !length.is_zero())
    }
}

impl TryFrom<String> for Period {
    type Error = String;

    fn try_from(written: String) -> Result<Self, String> {
        let length = (written != "off").then(|| duration::parse(&written)).transpose();
        length.map(Self).map_err(|failure| format!("{failure}, or off"))
    }
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Project {
    pub code: Option<Code>,
    pub description: Option<String>,
    pub max_features: Option<usize>,
    pub fresh_base: Option<bool>,
    pub spare_checkout: Option<bool>,
}

/// A project's short name, which may stand before its ids.
#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "String")]
pub struct Code(pub String);

impl TryFrom<String> for Code {
    type Error = String;

    fn try_from(written: String) -> Result<Self, String> {
        let is_fit = (2..=10).contains(&written.len()) && written.chars().all(|c| c.is_ascii_alphanumeric());
        is_fit.then_some(Self(written)).ok_or_else(|| "a code has 2 to 10 letters or digits, such as SHOP".into())
    }
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Consolidation {
    pub trigger: Option<Trigger>,
    pub count: Option<usize>,
    pub every: Option<Period>,
    pub max_reports: Option<std::num::NonZeroUsize>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Trigger {
    #[default]
    Manual,
    Count,
    Time,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Retention {
    pub comments: Option<Period>,
    pub reports: Option<Period>,
    pub decisions: Option<Period>,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Workflow {
    pub planning: Option<Depth>,
    pub questions: Option<Depth>,
    pub followup: Option<Depth>,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Guard {
    pub level: Option<GuardLevel>,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Autopilot {
    pub decide_within: Option<Period>,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Jobs {
    pub timeout: Option<Period>,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Cost {
    pub budget_tokens: Option<f64>,
    pub budget_money: Option<f64>,
    pub budget_per: Option<Span>,
    /// By model.
    pub prices: BTreeMap<String, Price>,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Merge {
    pub style: Option<MergeStyle>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum MergeStyle {
    #[default]
    Commit,
    Squash,
    Rebase,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Checks {
    pub command: Option<String>,
    pub setup: Option<String>,
    pub timeout: Option<Period>,
    pub parallel: Option<NonZeroU8>,
    pub rounds: Option<usize>,
    pub poll_github: Option<Period>,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Run {
    pub command: Option<String>,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Trash {
    pub keep: Option<Period>,
    pub max_size: Option<ByteSize>,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Bundled {
    pub disable: Disabled,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Disabled {
    pub agents: Vec<String>,
    pub workflows: Vec<String>,
    pub skills: Vec<String>,
    pub baseline: bool,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Serve {
    pub port: Option<u16>,
    pub url: Option<String>,
    pub push_hosts: Vec<String>,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Upgrade {
    pub url: Option<String>,
    pub check: Option<bool>,
    pub restart_agents: Option<bool>,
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
    #[serde(default)]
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
    pub glyphs: Glyphs,
    pub mouse: Option<bool>,
}

impl Dashboard {
    pub fn tmux_key(&self) -> &str {
        self.tmux_key.as_deref().unwrap_or("a")
    }
}

#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct TmuxPlugin {
    pub summary: bool,
    pub badges: bool,
    pub tree: bool,
    pub announce: bool,
    /// The key that jumps to the most urgent agent after the tmux prefix.
    pub next_key: String,
}

impl Default for TmuxPlugin {
    fn default() -> Self {
        Self { summary: true, badges: true, tree: true, announce: true, next_key: "A".into() }
    }
}

#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Notify {
    pub desktop: bool,
    pub bell: bool,
    pub command: Vec<String>,
}

impl Default for Notify {
    fn default() -> Self {
        Self { desktop: true, bell: true, command: Vec::new() }
    }
}
