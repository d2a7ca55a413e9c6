//! A three-way merge of TOML, field by field.

use std::collections::{BTreeMap, BTreeSet};

use jiff::Timestamp;
use toml::{Table, Value};
use toml_edit::{DocumentMut, TableLike};

use super::lines;

/// Half of one of these with half of another would mean nothing.
const INDIVISIBLE: [&str; 3] = ["claim", "ending", "route"];
/// What each machine finds out for itself, so that differing is no conflict.
const OBSERVED: [&str; 3] = ["harness", "pr", "checks"];

#[derive(Default)]
pub struct Merger {
    /// In a record a list is a set and long text is prose. In settings each is one value, such as a command.
    is_record: bool,
    /// The fields that both sides changed. Each keeps our value.
    pub clashes: Vec<String>,
}

impl Merger {
    pub fn of_records() -> Self {
        Self { is_record: true, ..Self::default() }
    }

    pub fn merge(&mut self, base: &Table, ours: &Table, theirs: &Table) -> Table {
        self.table(&[], base, ours, theirs)
    }

    fn table(&mut self, path: &[&str], base: &Table, ours: &Table, theirs: &Table) -> Table {
        let keys: BTreeSet<_> = ours.keys().chain(theirs.keys()).collect();
        let field = |key: &String| {
            let value = self.value(&[path, &[key]].concat(), [base, ours, theirs].map(|side| side.get(key)))?;
            Some((key.clone(), value))
        };
        keys.into_iter().filter_map(field).collect()
    }

    fn value(&mut self, path: &[&str], sides @ [base, ours, theirs]: [Option<&Value>; 3]) -> Option<Value> {
        if ours == base {
            return theirs.cloned();
        }
        if theirs == base || theirs == ours {
            return ours.cloned();
        }
        let is_divisible = !(self.is_record && path.last().is_some_and(|key| INDIVISIBLE.contains(key)));
        let are = |sort: fn(&Value) -> bool| is_divisible && sides.iter().flatten().all(|value| sort(value));
        // Both did the same thing, at different times.
        if self.is_record && ours.is_some_and(is_stamp) && theirs.is_some_and(is_stamp) {
            return ours.cloned();
        }
        if are(Value::is_table) && (!self.is_record || (ours.is_some() && theirs.is_some())) {
            let [base, ours, theirs] = sides.map(|side| side.and_then(Value::as_table).cloned().unwrap_or_default());
            return Some(self.table(path, &base, &ours, &theirs)).filter(|table| !table.is_empty()).map(Into::into);
        }
        if self.is_record && are(Value::is_array) {
            let items =
                self.list(path, sides.map(|side| side.and_then(Value::as_array).map_or(&[][..], Vec::as_slice)));
            return (!items.is_empty()).then(|| items.into());
        }
        if let [Some(base), Some(ours), Some(theirs)] = sides.map(|side| side.and_then(Value::as_str))
            && self.is_record
            && [ours, theirs].iter().all(|text| text.contains('\n'))
            && let Some(merged) = lines::merge(base, ours, theirs)
        {
            return Some(merged.trim_end().into());
        }
        if !(self.is_record && path.iter().any(|key| OBSERVED.contains(key))) {
            self.clashes.push(path.join("."));
        }
        ours.cloned()
    }

    fn list(&mut self, path: &[&str], sides @ [_, ours, theirs]: [&[Value]; 3]) -> Vec<Value> {
        let added = theirs.iter().filter(|item| ours.iter().all(|own| identity(own) != identity(item)));
        let merge = |item: &Value| {
            self.value(path, sides.map(|side| side.iter().find(|other| identity(other) == identity(item))))
        };
        let mut items: Vec<_> = ours.iter().chain(added).filter_map(merge).collect();
        if items.iter().all(|item| time_of(item, "at").is_some()) {
            items.sort_by_key(|item| time_of(item, "at"));
        }
        items
    }
}

/// What stays of an item when it changes: a holding's first feature, a member's name, or else all of it.
fn identity(item: &Value) -> &Value {
    item.get("route").and_then(|route| route.get(0)).or(item.get("name")).unwrap_or(item)
}

fn is_stamp(value: &Value) -> bool {
    value.get("by").is_some() && value.get("at").is_some()
}

pub fn time_of(table: &Value, key: &str) -> Option<Timestamp> {
    table.get(key)?.as_str()?.parse().ok()
}

pub fn parse(text: &str) -> Option<Table> {
    text.trim_start_matches('\u{feff}').parse().ok()
}

/// Every value that is no table, by its keys.
pub fn leaves(table: &Table) -> BTreeMap<Vec<String>, Value> {
    let of = |(key, value): (&String, &Value)| match value.as_table() {
        Some(inner) => {
            leaves(inner).into_iter().map(|(rest, leaf)| ([vec![key.clone()], rest].concat(), leaf)).collect()
        }
        None => vec![(vec![key.clone()], value.clone())],
    };
    table.iter().flat_map(of).collect()
}

/// Sets one of [`leaves`], or removes it along with the tables that this empties.
pub fn set(table: &mut Table, path: &[String], value: Option<Value>) {
    let Some((key, rest)) = path.split_first() else { return };
    let value = if rest.is_empty() {
        value
    } else {
        let mut inner = table.get(key).and_then(Value::as_table).cloned().unwrap_or_default();
        set(&mut inner, rest, value);
        (!inner.is_empty()).then(|| inner.into())
    };
    match value {
        Some(value) => table.insert(key.clone(), value),
        None => table.remove(key),
    };
}

/// `text` with the values of `wanted`, and as many of its comments as can stay.
pub fn patch(text: &str, wanted: &Table) -> String {
    let plain = toml::to_string_pretty(wanted).unwrap_or_default();
    let patched = || {
        let (mut document, model) = (text.parse::<DocumentMut>().ok()?, plain.parse::<DocumentMut>().ok()?);
        patch_table(document.as_table_mut(), model.as_table(), &parse(text)?, wanted);
        Some(document.to_string()).filter(|patched| parse(patched).as_ref() == Some(wanted))
    };
    if parse(text).as_ref() == Some(wanted) { text.into() } else { patched().unwrap_or(plain) }
}

fn patch_table(own: &mut dyn TableLike, model: &dyn TableLike, was: &Table, wanted: &Table) {
    was.keys().filter(|key| !wanted.contains_key(*key)).for_each(|key| drop(own.remove(key)));
    for (key, item) in model.iter().filter(|(key, _)| was.get(*key) != wanted.get(*key)) {
        let [old, new] = [was, wanted].map(|side| side.get(key).and_then(Value::as_table));
        match (own.get_mut(key), item.as_table_like().zip(old.zip(new))) {
            (Some(own), Some((model, (old, new)))) => {
                own.as_table_like_mut().into_iter().for_each(|own| patch_table(own, model, old, new));
            }
            (Some(own), None) => {
                let decor = own.as_value().map(|value| value.decor().clone());
                *own = item.clone();
                own.as_value_mut().into_iter().zip(decor).for_each(|(value, decor)| *value.decor_mut() = decor);
            }
            (None, _) => drop(own.insert(key, item.clone())),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn merge(mut merger: Merger, sides: [&str; 3]) -> (Table, Vec<String>) {
        let [base, ours, theirs] = sides.map(|text| parse(text).unwrap());
        (merger.merge(&base, &ours, &theirs), merger.clashes)
    }

    #[test]
    fn a_records_lists_are_sets_and_its_log_stays_in_order() {
        let (merged, clashes) = merge(
            Merger::of_records(),
            [
                "files = ['a', 'b']",
                "files = ['a', 'b', 'c']\nlog = [{ at = '2020-01-02T00:00:00Z' }]",
                "files = ['b', 'd']\nlog = [{ at = '2020-01-01T00:00:00Z' }]",
            ],
        );
        let log = "log = [{ at = '2020-01-01T00:00:00Z' }, { at = '2020-01-02T00:00:00Z' }]";
        assert_eq!((merged, clashes), (parse(&format!("files = ['b', 'c', 'd']\n{log}")).unwrap(), vec![]));
    }

    #[test]
    fn two_commands_or_two_claims_are_never_mixed() {
        let sides = ["notify.command = ['a']", "notify.command = ['a', 'b']", "notify.command = ['a', 'c']"];
        assert_eq!(merge(Merger::default(), sides), (parse(sides[1]).unwrap(), vec!["notify.command".into()]));
        let sides = ["", "claim = { by = 'a' }", "claim = { by = 'a', machine = 'm' }"];
        assert_eq!(merge(Merger::of_records(), sides), (parse(sides[1]).unwrap(), vec!["claim".into()]));
    }

    #[test]
    fn a_patch_keeps_comments() {
        let patched = patch("# mine\n[a]\nx = 1 # why\ny = 2\n", &parse("a.x = 3\nb.z = 4").unwrap());
        assert!(patched.contains("# mine\n[a]\nx = 3 # why\n") && patched.contains("z = 4"), "{patched}");
    }
}
