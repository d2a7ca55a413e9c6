use super::{Present, lines, table};
use crate::ops::config::{Changed, Held};

impl Present for Held {
    fn present(&self) -> String {
        let row = self.row.as_ref().map_or_default(|row| format!(", row {row}"));
        let line = match (&self.value, self.tier) {
            (Some(value), Some(tier)) => format!("{}  ({tier} config{row})", bare(value)),
            (Some(value), None) => format!("{}  (default)", bare(value)),
            (None, Some(tier)) => format!("not set  (masked in the {tier} config{row})"),
            (None, None) => "not set".into(),
        };
        with_notes(line, &self.notes)
    }
}

impl Present for Vec<Held> {
    fn present(&self) -> String {
        let text = |value: Option<String>| value.unwrap_or_default();
        let row = |held: &Held| {
            [
                held.key.clone(),
                text(held.value.as_ref().map(ToString::to_string)),
                text(held.tier.map(|tier| tier.to_string())),
            ]
        };
        table(self.iter().map(row), "Nothing is set.")
    }
}

impl Present for Changed {
    fn present(&self) -> String {
        let (key, path) = (&self.key, self.path.display());
        let line = match (&self.before, &self.after) {
            (_, Some(value)) => format!("Set {key} = {value} in {path}."),
            (Some(_), None) => format!("Removed {key} from {path}."),
            (None, None) => format!("{key} was not set in {path}."),
        };
        with_notes(line, &self.notes)
    }
}

fn bare(value: &toml::Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), Into::into)
}

pub fn with_notes(line: String, notes: &[String]) -> String {
    lines([line].into_iter().chain(notes.iter().map(|note| format!("  Note: {note}."))))
}
