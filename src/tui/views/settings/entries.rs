//! The lines of the Settings table, from the files as they are.

use std::collections::BTreeSet;

use crate::model::Result;
use crate::model::config::EVERY_AGENT;
use crate::model::setting::{self, Key, NAME, Setting, Shape};
use crate::model::workflow::{PLAIN, Tier};
use crate::ops::config::{self, Held, InFile};
use crate::ops::{Context, Operation};
use crate::store::library::Kind;
use crate::tui::actions;

#[derive(Clone)]
pub struct Entry {
    pub key: String,
    /// None for a key that a file holds and pm does not know.
    pub setting: Option<&'static Setting>,
    /// As it would be typed.
    pub value: String,
    /// The file that the value comes from; none for a default.
    pub tier: Option<Tier>,
    pub about: &'static str,
}

pub fn read(cx: &Context, file: &InFile) -> Result<Vec<Entry>> {
    let held = config::List { prefix: None, file: file.clone() }.run(cx)?;
    let project = (!file.global).then(|| cx.project(&file.within)).transpose()?;
    let definitions = cx.library(project.as_ref()).and_then(|library| library.names(Kind::Agent)).unwrap_or_default();
    let names_for = |setting: &Setting| -> Vec<&str> {
        match setting.pattern.split('.').next() {
            _ if !setting.pattern.contains(NAME) => vec![NAME],
            Some("agents") => [EVERY_AGENT, PLAIN].into_iter().chain(definitions.iter().map(String::as_str)).collect(),
            Some("keys") => actions::all().map(|action| action.name).collect(),
            _ => Vec::new(),
        }
    };
    let setting_of = |key: &str| Key::parse(key).ok().map(|key| key.setting.pattern);
    let held_as = |pattern| held.iter().map(|held| held.key.clone()).filter(move |key| setting_of(key) == pattern);
    let settings = setting::ALL.iter().filter(|setting| file.global || !setting.is_global_only);
    let known = settings.flat_map(|setting| {
        names_for(setting)
            .into_iter()
            .map(|name| setting.pattern.replace(NAME, name))
            .chain(held_as(Some(setting.pattern)))
    });
    let mut seen = BTreeSet::new();
    let keys = held_as(None).chain(known).filter(|key| seen.insert(key.clone()));
    let mut entries: Vec<_> = keys.map(|key| entry(key, &held)).collect();
    // There are dozens of these, and they would bury the rest.
    entries.sort_by_key(|entry| entry.tier.is_none() && Key::parse(&entry.key).is_ok_and(|key| is_named_row(&key)));
    Ok(entries)
}

fn is_named_row(key: &Key) -> bool {
    key.as_row().is_some_and(|(_, definition)| definition != EVERY_AGENT)
}

fn entry(key: String, held: &[Held]) -> Entry {
    let parsed = Key::parse(&key).ok();
    let (setting, own) = (parsed.as_ref().map(|key| key.setting), held.iter().find(|held| held.key == key));
    let action = key.strip_prefix("keys.").and_then(|name| actions::all().find(|action| action.name == name));
    // A row that is not set has whatever `*` has.
    let default = setting
        .and_then(|setting| setting.default)
        .filter(|_| !parsed.as_ref().is_some_and(is_named_row))
        .unwrap_or_default();
    let value = match own.and_then(|held| held.value.as_ref()) {
        Some(value) => typed(value, setting.map(|setting| setting.shape)),
        None => action.map_or_else(|| default.into(), |action| action.keys.join(" ")),
    };
    let about = action.map(|action| action.about).or(setting.map(|setting| setting.about));
    Entry {
        key,
        setting,
        value,
        tier: own.and_then(|held| held.tier),
        about: about.unwrap_or("Not a setting; unset it"),
    }
}

fn typed(value: &toml::Value, shape: Option<Shape>) -> String {
    let words = value.as_array().map(|items| items.iter().filter_map(toml::Value::as_str).collect::<Vec<_>>());
    match (words, shape) {
        (Some(words), Some(Shape::Command)) => shell_words::join(words),
        (Some(words), _) if !words.iter().any(|word| word.contains(',')) => words.join(" "),
        _ => value.as_str().map_or_else(|| value.to_string(), Into::into),
    }
}
