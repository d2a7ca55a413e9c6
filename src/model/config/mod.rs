//! Settings, and how a project's file and the global one combine.

mod file;

use std::time::Duration;

use bytesize::ByteSize;

pub use self::file::*;
use super::check::Recipe;
use super::conduct::{Depth, GuardLevel, Step};
use super::cost::{Budget, Price};
use super::scope::Variant;
use super::trash::Limits;
use super::workflow::Tier;

pub const DEFAULT_HARNESS: &str = "claude-code";
pub const EVERY_AGENT: &str = "*";
const DEFAULT_PARK_AFTER: Duration = Duration::from_secs(60 * 60);

#[derive(Clone, Debug, Default)]
pub struct Config {
    pub project: File,
    pub global: File,
}

/// What the rows say for one agent definition.
#[derive(Clone, Debug, PartialEq)]
pub struct AgentSettings {
    pub harness: Option<Row>,
    pub model: Option<Row>,
    pub permissions: Option<Row>,
    /// Rows that were passed over because they were written for another harness.
    pub dropped: Vec<String>,
}

/// The row that decided a setting. An empty value masks the rows below it.
#[derive(Clone, Debug, PartialEq)]
pub struct Row {
    pub tier: Tier,
    pub key: String,
    pub value: String,
}

impl Row {
    pub fn value(row: Option<&Self>) -> Option<&str> {
        row.map(|row| row.value.as_str()).filter(|value| !value.is_empty())
    }
}

impl AgentSettings {
    pub fn harness(&self) -> &str {
        Row::value(self.harness.as_ref()).unwrap_or(DEFAULT_HARNESS)
    }

    /// With another harness or model. A model and a mode are in one harness's terms, so another gets neither.
    pub fn varied(mut self, Variant { harness, model, .. }: &Variant) -> Self {
        let row = |value: &String| Row { tier: Tier::Project, key: EVERY_AGENT.into(), value: value.clone() };
        if let Some(other) = harness.as_ref().filter(|harness| *harness != self.harness()) {
            (self.harness, self.model, self.permissions) = (Some(row(other)), None, None);
        }
        Self { model: model.as_ref().map(row).or(self.model), ..self }
    }
}

impl Config {
    /// The project's value, else the global one.
    pub fn first<'a, T>(&'a self, get: impl Fn(&'a File) -> Option<T>) -> Option<T> {
        get(&self.project).or_else(|| get(&self.global))
    }

    pub fn custom_harness(&self, name: &str) -> Option<&CustomHarness> {
        self.first(|file| file.harness.custom.get(name))
    }

    pub fn custom_harnesses(&self) -> impl Iterator<Item = &str> {
        let global = self.global.harness.custom.keys().filter(|name| !self.project.harness.custom.contains_key(*name));
        self.project.harness.custom.keys().chain(global).map(String::as_str)
    }

    /// A length of time that is so many `days` unless it is set. None if it is off.
    pub fn period(&self, get: fn(&File) -> Option<Period>, days: u64) -> Option<Duration> {
        self.first(get).map_or(Some(Duration::from_hours(24 * days)), |period| period.0)
    }

    /// A project has its own or none.
    pub fn code(&self) -> Option<String> {
        self.project.project.code.clone().map(|code| code.0)
    }

    pub fn description(&self) -> Option<String> {
        self.project.project.description.clone()
    }

    pub fn is_home(&self, project: &str) -> bool {
        self.global.home.as_deref() == Some(project)
    }

    pub fn trash_limits(&self) -> Limits {
        Limits {
            keep: self.period(|file| file.trash.keep, 7),
            max_bytes: self.first(|file| file.trash.max_size).unwrap_or(ByteSize::gb(20)).as_u64(),
        }
    }

    /// None if the project has no checks.
    pub fn recipe(&self) -> Option<Recipe> {
        let script =
            |get: fn(&File) -> Option<&String>| self.first(get).filter(|text| !text.trim().is_empty()).cloned();
        Some(Recipe {
            command: script(|file| file.checks.command.as_ref())?,
            setup: script(|file| file.checks.setup.as_ref()),
            timeout: self.limit(|file| file.checks.timeout, Duration::from_mins(30)),
            parallel: self.first(|file| file.checks.parallel).map_or(1, Into::into),
        })
    }

    pub fn depth(&self, step: Step) -> Depth {
        let of =
            |File { workflow, .. }: &File| [workflow.planning, workflow.questions, workflow.followup][step as usize];
        self.first(of).unwrap_or_default()
    }

    pub fn guard_level(&self) -> GuardLevel {
        self.first(|file| file.guard.level).unwrap_or_default()
    }

    pub fn rounds(&self) -> usize {
        self.first(|file| file.checks.rounds).unwrap_or(3)
    }

    pub fn poll_github(&self) -> Option<Duration> {
        self.limit(|file| file.checks.poll_github, Duration::from_mins(5))
    }

    pub fn merge_style(&self) -> MergeStyle {
        self.first(|file| file.merge.style).unwrap_or_default()
    }

    pub fn park_after(&self) -> Option<Duration> {
        self.first(|file| file.agents.park_after).map_or(Some(DEFAULT_PARK_AFTER), |period| period.0)
    }

    /// A length of time that is `usual` unless it is set. None if it is off.
    pub fn limit(&self, get: fn(&File) -> Option<Period>, usual: Duration) -> Option<Duration> {
        self.first(get).map_or(Some(usual), Period::unless_zero)
    }

    pub fn budget(&self) -> Option<Budget> {
        let (tokens, money) = (self.first(|file| file.cost.budget_tokens), self.first(|file| file.cost.budget_money));
        tokens.or(money).map(|_| Budget {
            tokens,
            money,
            per: self.first(|file| file.cost.budget_per).unwrap_or_default(),
        })
    }

    pub fn price(&self, model: &str) -> Option<&Price> {
        self.first(|file| file.cost.prices.get(model))
    }

    pub fn agent(&self, definition: &str) -> AgentSettings {
        let harness = self.rows(Tier::Project, definition, |agents| &agents.harness).next();
        let runs_on = Row::value(harness.as_ref()).unwrap_or(DEFAULT_HARNESS);
        let mut dropped = Vec::new();
        // Models and modes are in a harness's own terms, so a row holds only for the harness that
        // its key has in the same file or below.
        let mut setting = |table: &str, rows| {
            self.rows(Tier::Project, definition, rows).find(|Row { tier, key, value }| {
                let bound = self.rows(*tier, key, |agents| &agents.harness).next();
                let bound = Row::value(bound.as_ref()).unwrap_or(DEFAULT_HARNESS);
                let applies = value.is_empty() || bound == runs_on;
                if !applies {
                    dropped.push(format!(
                        "the {tier} [agents.{table}] row \"{key}\" is for {bound}, so {runs_on} does not get it"
                    ));
                }
                applies
            })
        };
        let (model, permissions) =
            (setting("models", |agents| &agents.models), setting("permissions", |agents| &agents.permissions));
        AgentSettings { harness, model, permissions, dropped }
    }

    /// The rows of one table that could apply to `name`, from `top` down, in order of precedence.
    fn rows(&self, top: Tier, name: &str, table: fn(&Agents) -> &Rows) -> impl Iterator<Item = Row> {
        let files = [(Tier::Project, &self.project), (Tier::Global, &self.global)]
            .into_iter()
            .skip_while(move |(tier, _)| *tier != top);
        let keys = [name].into_iter().chain((name != EVERY_AGENT).then_some(EVERY_AGENT));
        files.flat_map(move |(tier, file)| {
            keys.clone().filter_map(move |key| {
                Some(Row { tier, key: key.into(), value: table(&file.agents).get(key)?.clone() })
            })
        })
    }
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
        assert_eq!(Row::value(config.agent("reviewer").model.as_ref()), Some("b"));
        assert_eq!(Row::value(config.agent("qa").model.as_ref()), None);
    }

    #[test]
    fn a_row_stays_with_the_harness_it_was_written_for() {
        let config = config("agents.harness.qa = 'other'", "agents.models.qa = 'opus'");
        let settings = config.agent("qa");
        assert_eq!((settings.harness(), &settings.model), ("other", &None));
        assert_eq!(settings.dropped.len(), 1);
    }
}
