//! A workflow says who is on a team and who hands off to whom.

use serde::{Deserialize, Serialize};
use strum::Display;

/// The workflow of the `main` scope. Its first member is the orchestrator.
pub const ORCHESTRATOR: &str = "orchestrator";
/// The workflow of a feature that has a brief and names none.
pub const SOLO: &str = "solo";
/// That of `pm feat review`.
pub const PR_REVIEW: &str = "pr-review";
/// The definition that adds no role.
pub const PLAIN: &str = "plain";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Workflow {
    pub name: String,
    pub tier: Tier,
    #[serde(flatten)]
    pub team: Team,
    /// The Markdown that agents read.
    pub routing: String,
    /// Why its team cannot be started, if it cannot.
    pub unavailable: Option<String>,
}

/// A workflow's `config.toml`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Team {
    #[serde(default)]
    pub description: String,
    pub agents: Vec<String>,
    /// Who gets the brief. The first agent, if nobody is named.
    #[serde(default)]
    pub brief: Vec<String>,
    /// Who writes the summary and sets the feature ready.
    pub summary: Option<String>,
}

impl Team {
    pub fn briefed(&self) -> &[String] {
        if self.brief.is_empty() { &self.agents[..self.agents.len().min(1)] } else { &self.brief }
    }

    /// The key at fault and what is wrong with it, if anything is.
    pub fn fault(&self) -> Option<(&'static str, String)> {
        if self.agents.is_empty() {
            return Some(("agents", "is empty".into()));
        }
        if let Some((_, twice)) = self.agents.iter().enumerate().find(|(i, name)| self.agents[..*i].contains(name)) {
            return Some(("agents", format!("names `{twice}` twice")));
        }
        let mut named =
            self.brief.iter().map(|name| ("brief", name)).chain(self.summary.iter().map(|n| ("summary", n)));
        let (key, stranger) = named.find(|(_, name)| !self.agents.contains(name))?;
        Some((key, format!("names `{stranger}`, who is not in `agents`")))
    }
}

/// A doctrine or a slash command.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Prose {
    pub name: String,
    pub tier: Tier,
    pub description: String,
    /// What a command takes after its name, which stands in `text` as `$ARGUMENTS`.
    pub argument_hint: Option<String>,
    pub text: String,
}

/// Where an asset comes from. The first tier that has a name wins.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Tier {
    Project,
    Global,
    Bundled,
}
