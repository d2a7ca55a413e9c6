//! Which key runs which action: each action's own, with the user's `[keys]` laid over them.

use std::collections::BTreeMap;

use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};

use super::actions::{self, Action};
use crate::model::{Failure, Result};

type Table = BTreeMap<String, Vec<String>>;

const NAMED: [(&str, KeyCode); 15] = [
    ("enter", KeyCode::Enter),
    ("tab", KeyCode::Tab),
    ("backtab", KeyCode::BackTab),
    ("space", KeyCode::Char(' ')),
    ("esc", KeyCode::Esc),
    ("backspace", KeyCode::Backspace),
    ("delete", KeyCode::Delete),
    ("up", KeyCode::Up),
    ("down", KeyCode::Down),
    ("left", KeyCode::Left),
    ("right", KeyCode::Right),
    ("home", KeyCode::Home),
    ("end", KeyCode::End),
    ("pageup", KeyCode::PageUp),
    ("pagedown", KeyCode::PageDown),
];

struct Binding {
    written: String,
    key: (KeyModifiers, KeyCode),
    action: &'static Action,
}

impl Binding {
    fn is(&self, pressed: &KeyEvent) -> bool {
        self.key == (pressed.modifiers - KeyModifiers::SHIFT, pressed.code)
    }
}

pub struct Keys(Vec<Binding>);

impl Default for Keys {
    fn default() -> Self {
        let of = |action: &'static Action| {
            action
                .keys
                .iter()
                .filter_map(move |&written| Some(Binding { written: written.into(), key: parse(written)?, action }))
        };
        Self(actions::all().flat_map(of).collect())
    }
}

impl Keys {
    /// An entry that is wrong is left out, and given back as a fault.
    pub fn load(own: &Table, locate: &dyn Fn(&[&str]) -> String) -> (Self, Vec<Failure>) {
        let (mut bindings, mut remapped, mut faults) = (Vec::new(), Vec::new(), Vec::new());
        for (name, keys) in own {
            match bindings_of(name, keys) {
                Ok(entry) => {
                    bindings.extend(entry);
                    remapped.push(name.as_str());
                }
                Err(fault) => faults.push(fault.context(locate(&["keys", name]))),
            }
        }
        let is_taken =
            |default: &Binding| bindings.iter().any(|own| own.key == default.key && own.action.only_in.is_none());
        let mut defaults = Self::default().0;
        defaults.retain(|default| !remapped.contains(&default.action.name) && !is_taken(default));
        bindings.extend(defaults);
        (Self(bindings), faults)
    }

    /// An action of the view itself comes before one that is for every view.
    pub fn action(&self, pressed: &KeyEvent, view: &str) -> Option<&'static Action> {
        let bound = self.0.iter().filter(|binding| binding.is(pressed)).map(|binding| binding.action);
        bound.filter(|action| action.belongs_in(view)).min_by_key(|action| action.only_in.is_none())
    }

    pub fn runs(&self, pressed: &KeyEvent, action: &Action) -> bool {
        self.0.iter().any(|binding| binding.action.name == action.name && binding.is(pressed))
    }

    pub fn of<'a>(&'a self, action: &'a Action) -> impl Iterator<Item = &'a str> {
        self.0.iter().filter(|binding| binding.action.name == action.name).map(|binding| binding.written.as_str())
    }

    /// What to press for it, in a hint: its key, or else the way through the palette.
    pub fn first(&self, action: &Action) -> String {
        let by_name = || format!("{}{}", self.of(&actions::palette::PALETTE).next().unwrap_or_default(), action.name);
        self.of(action).next().map_or_else(by_name, Into::into)
    }
}

fn bindings_of(name: &str, keys: &[String]) -> Result<Vec<Binding>> {
    let action = actions::all().find(|action| action.name == name);
    let action =
        action.ok_or_else(|| Failure::invalid("there is no such action", "the Settings view lists them all"))?;
    let bind = |written: &String| {
        let hint = "write keys like x, X, ctrl-x, alt-x, enter or f2";
        let key = parse(written).ok_or_else(|| Failure::invalid(format!("`{written}` is not a key"), hint))?;
        Ok(Binding { written: written.clone(), key, action })
    };
    keys.iter().map(bind).collect()
}

pub fn parse(written: &str) -> Option<(KeyModifiers, KeyCode)> {
    for (prefix, modifier) in [("ctrl-", KeyModifiers::CONTROL), ("alt-", KeyModifiers::ALT)] {
        if let Some(rest) = written.strip_prefix(prefix) {
            return parse(rest).map(|(others, code)| (others | modifier, code));
        }
    }
    let named = NAMED.iter().find(|(name, _)| *name == written).map(|(_, code)| *code);
    let function = || written.strip_prefix('f')?.parse().ok().map(KeyCode::F);
    Some((KeyModifiers::NONE, named.or_else(|| written.parse().ok().map(KeyCode::Char)).or_else(function)?))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_two_actions_share_a_name_or_a_key() {
        let keys = Keys::default();
        assert_eq!(keys.0.len(), actions::all().map(|action| action.keys.len()).sum::<usize>(), "a key does not parse");
        let names: std::collections::HashSet<_> = actions::all().map(|action| action.name).collect();
        assert_eq!(names.len(), actions::all().count());
        let places: std::collections::HashSet<_> =
            keys.0.iter().map(|bound| (bound.key, bound.action.only_in)).collect();
        assert_eq!(places.len(), keys.0.len());
    }

    #[test]
    fn the_users_key_wins_also_beside_a_wrong_entry() {
        let own = Table::from([("quit".into(), vec!["m".into()]), ("leave".into(), vec![])]);
        let (keys, faults) = Keys::load(&own, &|key| key.join("."));
        assert_eq!(keys.action(&KeyCode::Char('m').into(), "Agents").unwrap().name, "quit");
        assert!(keys.action(&KeyCode::Char('q').into(), "Agents").is_none());
        assert_eq!(faults[0].cause, "keys.leave: there is no such action");
    }
}
