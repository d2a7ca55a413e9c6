use std::path::PathBuf;

use clap::Args;
use serde::Serialize;

use super::InFile;
use crate::model::config::{DEFAULT_HARNESS, EVERY_AGENT, Row};
use crate::model::journal::Change;
use crate::model::scope::MAIN;
use crate::model::setting::{CODE, DESCRIPTION, Key, THEME};
use crate::model::{Failure, Result};
use crate::ops::{Context, Operation, Unasked, consolidate, harness, tmux};
use crate::store::{Project, config, themes};

/// Set a key in this project's config, or in the global one. Comments are kept
#[derive(Args)]
pub struct Set {
    /// A dotted key, such as agents.harness.qa
    pub key: String,
    /// The value. For a row under [agents], "" masks the rows below it
    #[arg(allow_hyphen_values = true)]
    pub value: String,
    #[command(flatten)]
    pub file: InFile,
}

/// Remove a key from this project's config, or from the global one
#[derive(Args)]
pub struct Unset {
    /// A dotted key
    pub key: String,
    #[command(flatten)]
    pub file: InFile,
}

#[derive(Debug, Serialize)]
pub struct Changed {
    pub key: String,
    pub path: PathBuf,
    pub before: Option<toml::Value>,
    pub after: Option<toml::Value>,
    /// What a spawn would now say about it.
    pub notes: Vec<String>,
}

impl Operation for Set {
    const NAME: &'static str = "config set";
    const UNASKED: Unasked = Unasked::NoAgent;
    type Output = Changed;

    fn run(self, cx: &Context) -> Result<Changed> {
        let key = Key::parse(&self.key)?;
        if key.setting.is_global_only && !self.file.global {
            return Err(Failure::invalid(format!("{key} belongs in the global config only"), "add --global"));
        }
        if self.file.global && [CODE, DESCRIPTION].contains(&key.setting.pattern) {
            return Err(Failure::invalid(format!("{key} belongs to one project"), "leave out --global"));
        }
        let project = writing(cx, &self.file)?;
        if key.as_row().is_some_and(|(table, _)| table == "harness") && !self.value.is_empty() {
            harness::check_known(&cx.config(project.as_ref()).unwrap_or_default(), &self.value)?;
        }
        if key.setting.pattern == THEME {
            themes::find(&cx.dirs, &self.value)?;
        }
        let mut changed = change(cx, project.as_ref(), &key.path, Some(key.value(&self.value)?))?;
        changed.notes = notes(cx, project.as_ref(), &key);
        Ok(changed)
    }
}

impl Operation for Unset {
    const NAME: &'static str = "config unset";
    const UNASKED: Unasked = Unasked::NoAgent;
    type Output = Changed;

    fn run(self, cx: &Context) -> Result<Changed> {
        let project = writing(cx, &self.file)?;
        let key = match Key::parse(&self.key) {
            Ok(key) => key,
            // A misspelt key makes its whole file unreadable, and this is the way to mend that.
            Err(unknown) => {
                let path: Vec<_> = self.key.split('.').map(Into::into).collect();
                return Some(change(cx, project.as_ref(), &path, None)?)
                    .filter(|was| was.before.is_some())
                    .ok_or(unknown);
            }
        };
        let changed = change(cx, project.as_ref(), &key.path, None)?;
        Ok(Changed { notes: notes(cx, project.as_ref(), &key), ..changed })
    }
}

fn writing(cx: &Context, file: &InFile) -> Result<Option<Project>> {
    let in_project = || cx.project(&file.within).map_err(|failure| failure.also("or add --global"));
    (!file.global).then(in_project).transpose()
}

fn change(cx: &Context, project: Option<&Project>, key: &[String], after: Option<toml::Value>) -> Result<Changed> {
    let (path, name) = (config::path(&cx.dirs, project), key.join("."));
    let before = config::values(&path)?.into_iter().find(|(held, _)| *held == name).map(|(_, value)| value);
    if before != after {
        config::edit(&cx.dirs, project, key, after.as_ref())?;
        let [from, to] = [&before, &after].map(|value| value.as_ref().map(ToString::to_string));
        project.map_or(Ok(()), |project| {
            cx.record(project, MAIN, Change::SettingChanged { key: name.clone(), from, to })
        })?;
        if let Some(project) = project.filter(|_| key[0] == "consolidation") {
            cx.or_warn(consolidate::schedule(cx, project));
        }
        if (key[0] == "tmux" || name == "dashboard.tmux_key") && cx.tmux.has_plugin() {
            let left_alone = cx.or_warn(tmux::Init {}.run(cx)).map_or_default(|installed| installed.left_alone);
            for own in left_alone.iter().filter(|own| own.contains(&name)) {
                cx.warn(Failure::conflict("that key is taken", format!("pm has left alone {own}")));
            }
        }
    }
    Ok(Changed { key: name, path, before, after, notes: Vec::new() })
}

fn notes(cx: &Context, project: Option<&Project>, key: &Key) -> Vec<String> {
    let project = project.or(cx.here().ok().flatten().map(|here| &here.project));
    let config = cx.or_warn(cx.config(project));
    let Some((config, (_, definition))) = config.zip(key.as_row()) else { return Vec::new() };
    let settings = config.agent(definition);
    let lacks_model = Row::value(settings.model.as_ref()).is_none()
        && settings.harness() != DEFAULT_HARNESS
        && config.custom_harness(settings.harness()).is_none();
    let unchosen = lacks_model
        .then(|| format!("no model row applies to \"{definition}\", so {} picks its own", settings.harness()));
    let named = cx.library(project).and_then(|library| library.definition(definition));
    let undefined = named.err().filter(|_| definition != EVERY_AGENT).map(|failure| failure.cause);
    settings.dropped.into_iter().chain(unchosen).chain(undefined).collect()
}
