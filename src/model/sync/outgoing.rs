//! What a push sends: this machine's files, less what belongs to it alone.

use std::path::{Path, PathBuf};

use super::merge::Local;
use super::sort::stem;
use super::{Files, Ledger, Registration, Sort, fields, put, scopes, secret};
use crate::model::journal::{Change, Entry};
use crate::model::text;

const LOOKS_SECRET: &str = "it seems to hold a secret";

#[derive(Default)]
pub struct Outgoing {
    pub files: Files,
    /// The files and settings that stay as the remote has them, each with the reason.
    pub withheld: Vec<String>,
}

impl Local {
    /// `remote` is what the last pull or push left there. `home` is the real path of the home directory.
    pub fn outgoing(&self, remote: &Files, ledger: &Ledger, home: &Path) -> Outgoing {
        let withheld = self.unfit.iter().map(|(path, why)| format!("{path}: {why}")).collect();
        let mut outgoing = Outgoing { withheld, ..Outgoing::default() };
        for (mut path, own) in self.standing(remote, ledger) {
            let there = remote.get(&path).map(String::as_str);
            let mut text = match Sort::of(&path, self.tier) {
                Some(Sort::Scope) => {
                    let record = scopes::shared(&own);
                    let id = scopes::word(&record, "id");
                    if ledger.ended.contains(id) {
                        continue;
                    }
                    path = ledger.renames.get(id).map_or(path, |naming| scopes::path_of(&naming.name));
                    Some(scopes::as_meant(record, ledger).to_string())
                }
                Some(Sort::Config) => Some(settings(&own, there, &mut outgoing.withheld)),
                Some(Sort::Journal) if stem(&path) == self.machine => Some(own.lines().filter_map(entry).collect()),
                Some(Sort::Registration) => registration(&own, there, home),
                _ => Some(own),
            };
            if text.as_deref() != there && text.as_deref().is_some_and(secret::is_in) {
                outgoing.withheld.push(format!("{path}: {LOOKS_SECRET}"));
                text = there.map(Into::into);
            }
            put(&mut outgoing.files, &path, text);
        }
        outgoing
    }
}

fn settings(own: &str, there: Option<&str>, withheld: &mut Vec<String>) -> String {
    let [mut table, remote] = [Some(own), there].map(|text| text.and_then(fields::parse).unwrap_or_default());
    let remote = fields::leaves(&remote);
    for (key, value) in fields::leaves(&table) {
        let is_secret = secret::is_in(&value.to_string()) && remote.get(&key) != Some(&value);
        withheld.extend(is_secret.then(|| format!("the setting {}: {LOOKS_SECRET}", text::summary(&key.join(".")))));
        if is_secret || key == ["home"] {
            fields::set(&mut table, &key, remote.get(&key).cloned());
        }
    }
    fields::patch(own, &table)
}

/// Commands, answers and values may hold anything, and paths mean nothing elsewhere.
fn entry(line: &str) -> Option<String> {
    let mut entry: Entry = serde_json::from_str(line).ok().filter(|_| !secret::is_in(line))?;
    match &mut entry.change {
        Change::CommandAllowed { .. } | Change::DialogAnswered { .. } | Change::SettingChanged { .. } => return None,
        Change::ProjectAdded { checkout: path }
        | Change::FeatureRemoved { trash: path, .. }
        | Change::AgentDeleted { trash: path, .. }
        | Change::RecordsRemoved { trash: path, .. } => *path = PathBuf::new(),
        _ => {}
    }
    serde_json::to_string(&entry).ok().map(|line| line + "\n")
}

/// Each machine may have the project in another place. The remote keeps the first.
fn registration(own: &str, there: Option<&str>, home: &Path) -> Option<String> {
    let [own, there] = [Some(own), there].map(|text| toml::from_str::<Registration>(text?).ok());
    let Registration { root, state } = own?;
    let root = there.as_ref().map_or_else(|| text::abbreviate(&root, home), |there| there.root.clone());
    let state = state.or(there.and_then(|there| there.state)).map(|url| secret::without_credentials(&url));
    toml::to_string(&Registration { root, state }).ok()
}
