//! Whether a file is fit to travel. What a record names becomes paths and git's arguments.

use serde::de::DeserializeOwned;
use toml::Value;

use super::sort::stem;
use super::{Machine, Registration, Sort, fields};
use crate::model::ask::Ask;
use crate::model::config::File;
use crate::model::memory::decision::Decision;
use crate::model::memory::note::{Comment, Report};
use crate::model::memory::task::Task;
use crate::model::scope::Scope;
use crate::model::workflow::Tier;
use crate::model::{name, setting, text};

/// What is wrong with it, if anything is.
pub fn file(path: &str, sort: Sort, content: &str) -> Result<(), String> {
    match sort {
        Sort::Program | Sort::Prose | Sort::Journal | Sort::Copy => Ok(()),
        Sort::Config | Sort::Table => parse::<toml::Table>(content).map(drop),
        Sort::Registration => {
            name::check_project(stem(path)).map_err(|failure| failure.cause)?;
            parse::<Registration>(content).map(drop)
        }
        Sort::Machine => {
            let Machine { branches, first, .. } = parse(content)?;
            words(branches.keys().map(String::as_str).chain([stem(path)]))?;
            branches.values().chain(&first).try_for_each(|id| commit(id))
        }
        Sort::Scope => {
            let Scope { id, team, workflow, .. } = parse(content)?;
            words(team.iter().flat_map(|member| [&*member.name, &member.definition]))?;
            words([stem(path), &id].into_iter().chain(workflow.as_deref()))?;
            git_names(&parse(content)?)
        }
        Sort::Record => match path.rsplit('/').nth(1).unwrap_or_default() {
            "tasks" => parse::<Task>(content).and_then(|_| git_names(&parse(content)?)),
            "decisions" => parse::<Decision>(content).map(drop),
            "comments" => parse::<Comment>(content).map(drop),
            "reports" => parse::<Report>(content).map(drop),
            _ => parse::<Ask>(content)
                .and_then(|ask| words([&*ask.agent, &ask.scope.name].into_iter().filter(|name| !name.is_empty()))),
        },
    }
}

/// Whether this pm can work with it. Another machine's may know more settings.
pub fn config(content: &str, tier: Tier) -> Result<(), String> {
    parse::<File>(content)?;
    let table = fields::parse(content).unwrap_or_default();
    let global_only = setting::ALL.iter().filter(|setting| setting.is_global_only && tier == Tier::Project);
    match global_only.filter_map(|setting| setting.pattern.split('.').next()).find(|key| table.contains_key(*key)) {
        Some(key) => Err(format!("`{key}` belongs in the global config only")),
        None => Ok(()),
    }
}

fn parse<T: DeserializeOwned>(content: &str) -> Result<T, String> {
    toml::from_str(content.trim_start_matches('\u{feff}')).map_err(|error| text::summary(error.message()))
}

fn words<'a>(names: impl IntoIterator<Item = &'a str>) -> Result<(), String> {
    names.into_iter().try_for_each(|word| name::check_word("file", word)).map_err(|failure| failure.cause)
}

fn commit(id: &str) -> Result<(), String> {
    id.chars().all(|c| c.is_ascii_hexdigit()).ok_or_else(|| format!("{id:?} is no commit"))
}

fn git_names(value: &Value) -> Result<(), String> {
    let field = |(key, value): (&String, &Value)| match (key.as_str(), value.as_str()) {
        ("commit" | "start" | "inherited" | "inherited_as" | "head" | "merge_commit", Some(id)) => commit(id),
        ("branch" | "base", Some(branch)) if branch.starts_with('-') || branch.contains("..") => {
            Err(format!("{branch:?} is no branch"))
        }
        _ => git_names(value),
    };
    value.as_table().into_iter().flatten().try_for_each(field)?;
    value.as_array().into_iter().flatten().try_for_each(git_names)
}
