//! Scopes' records are matched by id, since a feature can be renamed and a name can be used again.

use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, BTreeSet};

use toml::{Table, Value};

use super::fields::{self, Merger};
use super::merge::Merged;
use super::sort::stem;
use super::{Files, Ledger, Naming};
use crate::model::scope::MAIN;

/// What holds for one machine's checkout and agents. Nor may a remote pass checks or turn autopilot on.
const LOCAL: [&str; 9] =
    ["announced", "autopilots", "awaits_review", "checked", "failed_hooks", "heard", "rounds", "setback", "snooze"];
/// Set together, so the later setting wins whole.
const STATUS: [&str; 4] = ["status", "since", "reason", "set_by"];
const FOLDER: &str = "scopes/";

/// A record without what is local.
pub fn shared(text: &str) -> Table {
    fields::parse(text).unwrap_or_default().into_iter().filter(|(key, _)| !LOCAL.contains(&key.as_str())).collect()
}

pub fn word<'a>(record: &'a Table, key: &str) -> &'a str {
    record.get(key).and_then(Value::as_str).unwrap_or_default()
}

/// A feature that has a checkout here is neither removed nor renamed, only noted in `ledger`.
pub fn merge(sides: [&Files; 3], elsewhere: &BTreeSet<String>, ledger: &mut Ledger, merged: &mut Merged) {
    let [base, ours, theirs] = sides.map(by_id);
    for (id, own) in &ours {
        let path = path_of(word(own, "name"));
        let Some(other) = theirs.get(id) else {
            if base.contains_key(id) && elsewhere.contains(id) {
                merged.files.remove(&path);
            } else if base.contains_key(id) && id != MAIN {
                ledger.ended.insert(id.clone());
            }
            continue;
        };
        ledger.ended.remove(id);
        let (mut record, clashes) = combine(base.get(id), &as_meant(own.clone(), ledger), other);
        ledger.renames.remove(id);
        if !clashes.is_empty() {
            merged.keep_aside(&path, &other.to_string(), clashes);
        }
        if id != MAIN && naming(&record) != naming(own) {
            ledger.renames.insert(id.clone(), naming(&record));
            rename(&mut record, naming(own));
        }
        if record != *own {
            let local = fields::parse(&sides[1][&path]).unwrap_or_default().into_iter();
            record.extend(local.filter(|(key, _)| LOCAL.contains(&key.as_str())));
            merged.files.insert(path, record.to_string());
        }
    }
    // One that has ended here stays ended. The other machine keeps it if it has more work on it.
    for (id, other) in theirs.iter().filter(|(id, _)| !ours.contains_key(*id) && !base.contains_key(*id)) {
        let (mut record, wanted) = (other.clone(), naming(other));
        if merged.files.contains_key(&path_of(&wanted.name)) {
            rename(
                &mut record,
                Naming { name: format!("{}-{id}", wanted.name), branch: format!("{}-{id}", wanted.branch) },
            );
            ledger.renames.insert(id.clone(), wanted);
        }
        let name = word(&record, "name");
        if let Entry::Vacant(free) = merged.files.entry(path_of(name)) {
            free.insert(record.to_string());
            merged.arrivals.push((word(&record, "id").into(), name.into()));
        }
    }
}

/// A record with the name that it is waiting to get here. Its old one would pass for a rename back.
pub fn as_meant(mut record: Table, ledger: &Ledger) -> Table {
    if let Some(naming) = ledger.renames.get(word(&record, "id")) {
        rename(&mut record, naming.clone());
    }
    record
}

fn combine(base: Option<&Table>, ours: &Table, theirs: &Table) -> (Table, Vec<String>) {
    let (mut sides, mut merger) = ([ours.clone(), theirs.clone()], Merger::of_records());
    let since = |record: &Table| fields::time_of(&record.clone().into(), "since");
    let is_ours_later = since(ours) > since(theirs);
    let has_changed = |side: &Table| base.is_none_or(|base| STATUS.iter().any(|key| base.get(*key) != side.get(*key)));
    let status = if has_changed(ours) && (is_ours_later || !has_changed(theirs)) { ours } else { theirs };
    // Two machines that each made the project have each drawn an id for `main`.
    for (key, source) in STATUS.map(|key| (key, status)).into_iter().chain([("id", theirs), ("created", theirs)]) {
        sides.iter_mut().for_each(|side| fields::set(side, &[key.into()], source.get(key).cloned()));
    }
    (merger.merge(base.unwrap_or(&Table::new()), &sides[0], &sides[1]), merger.clashes)
}

fn by_id(files: &Files) -> BTreeMap<String, Table> {
    let record = |(path, text): (&String, &String)| {
        let (mut record, name) = (shared(text), stem(path));
        record.insert("name".into(), name.into());
        let id = word(&record, "id").to_owned();
        if name == MAIN { Some((MAIN.into(), record)) } else { (id != MAIN).then_some((id, record)) }
    };
    files.iter().filter(|(path, _)| path.starts_with(FOLDER)).filter_map(record).collect()
}

fn naming(record: &Table) -> Naming {
    Naming { name: word(record, "name").into(), branch: word(record, "branch").into() }
}

fn rename(record: &mut Table, Naming { name, branch }: Naming) {
    record.extend([("name".into(), name.into()), ("branch".into(), branch.into())]);
}

pub fn path_of(name: &str) -> String {
    format!("{FOLDER}{name}.toml")
}
