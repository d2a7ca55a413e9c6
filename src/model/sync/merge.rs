//! What a pull makes of this machine's files. Merging the result again changes nothing, so a pull
//! that is cut short can simply be done over.

use std::collections::{BTreeMap, BTreeSet};

use super::fields::{self, Merger};
use super::gate::{self, Held};
use super::sort::stem;
use super::{Conflict, Files, Ledger, Sort, changed_paths, copy_path, lines, put, scopes, vet};
use crate::model::workflow::Tier;

/// This machine's side.
pub struct Local {
    pub tier: Tier,
    pub machine: String,
    pub files: Files,
    /// Why each file that is there but not among `files` cannot travel. A pull leaves these alone.
    pub unfit: BTreeMap<String, String>,
    /// The ids of the features that have no checkout here.
    pub elsewhere: BTreeSet<String>,
    /// The names of the projects that have one.
    pub projects: BTreeSet<String>,
}

#[derive(Default)]
pub struct Merged {
    pub files: Files,
    pub conflicts: Vec<Conflict>,
    /// The id and the name of each scope that is new here.
    pub arrivals: Vec<(String, String)>,
}

impl Local {
    /// The files as the remote should come to have them: what is held or unfit counts as unchanged.
    pub(super) fn standing(&self, base: &Files, ledger: &Ledger) -> Files {
        let mut files = gate::accepted(&self.files, &ledger.held);
        self.unfit.keys().for_each(|path| put(&mut files, path, base.get(path).cloned()));
        files
    }

    /// `base` is what both sides last had in common.
    pub fn merge(&self, base: &Files, theirs: &Files, ledger: &mut Ledger) -> Merged {
        let ours = self.standing(base, ledger);
        let mut merged = Merged { files: ours.clone(), ..Merged::default() };
        for path in changed_paths(base, theirs) {
            let Some(sort) = Sort::of(path, self.tier).filter(|&sort| !self.is_own(path, sort)) else { continue };
            let mut sides = [base, &ours, theirs].map(|side| side.get(path).map(String::as_str));
            if sides[0].is_none() && gate::is_idle_hook(path, sides[1]) {
                sides[1] = None;
            }
            let (mut text, mut clashes) = file(sort, sides);
            if text.as_ref().is_some_and(|text| vet::file(path, sort, text).is_err()) {
                (text, clashes) = (sides[1].map(Into::into), Some(Vec::new()));
            }
            put(&mut merged.files, path, text);
            clashes.zip(sides[2]).into_iter().for_each(|(fields, other)| merged.keep_aside(path, other, fields));
        }
        scopes::merge([base, &ours, theirs], &self.elsewhere, ledger, &mut merged);
        for path in self.unfit.keys() {
            if let Some(other) = merged.files.remove(path).filter(|text| ours.get(path) != Some(text)) {
                merged.keep_aside(path, &other, Vec::new());
            }
        }
        self.hold_back(&mut merged.files, ledger);
        merged
    }

    /// Whether no other machine has a say in it. Scopes are merged apart.
    fn is_own(&self, path: &str, sort: Sort) -> bool {
        match sort {
            Sort::Scope => true,
            Sort::Journal | Sort::Machine => stem(path) == self.machine && self.files.contains_key(path),
            Sort::Registration => self.projects.contains(stem(path)),
            _ => false,
        }
    }

    fn hold_back(&self, files: &mut Files, ledger: &mut Ledger) {
        ledger.held.retain(|path, _| self.unfit.contains_key(path));
        for path in changed_paths(&self.files, &files.clone()) {
            let wanted = files.get(path).cloned();
            let left = gate::admit(path, self.tier, self.files.get(path).map(String::as_str), wanted.as_deref());
            put(files, path, left.clone());
            ledger.held.extend((left != wanted).then(|| (path.clone(), Held { left, wanted })));
        }
    }
}

impl Merged {
    pub(super) fn keep_aside(&mut self, path: &str, theirs: &str, fields: Vec<String>) {
        let other = copy_path(path, theirs);
        self.files.insert(other.clone(), theirs.into());
        self.conflicts.push(Conflict { place: path.into(), other, fields });
    }
}

/// One file's text and, after a conflict, the fields in which ours was kept. A change outranks a removal.
pub(super) fn file(
    sort: Sort,
    sides @ [base, ours, theirs]: [Option<&str>; 3],
) -> (Option<String>, Option<Vec<String>>) {
    let whole = |text: Option<&str>| (text.map(Into::into), None);
    if ours == base {
        return whole(theirs);
    }
    if theirs == base || theirs == ours {
        return whole(ours);
    }
    // No config is an empty one, in which each setting is removed.
    if (ours.is_none() || theirs.is_none()) && sort != Sort::Config {
        return whole(ours.or(theirs));
    }
    let [base, ours, theirs] = sides.map(Option::unwrap_or_default);
    let (by_lines, conflict) = (|| lines::merge(base, ours, theirs), || (Some(ours.into()), Some(Vec::new())));
    let mut merger = match sort {
        Sort::Program | Sort::Copy => return conflict(),
        Sort::Prose => return by_lines().map_or_else(conflict, |text| (Some(text), None)),
        Sort::Journal | Sort::Machine | Sort::Registration => return whole(Some(theirs)),
        Sort::Record | Sort::Scope => Merger::of_records(),
        Sort::Config | Sort::Table => Merger::default(),
    };
    let [Some(old), Some(own), Some(other)] = [base, ours, theirs].map(fields::parse) else { return conflict() };
    let table = merger.merge(&old, &own, &other);
    // Where it comes to the same, a merge of the lines also brings their comments.
    let text = by_lines().filter(|text| fields::parse(text).as_ref() == Some(&table));
    (text.or_else(|| Some(fields::patch(ours, &table))), Some(merger.clashes).filter(|fields| !fields.is_empty()))
}
