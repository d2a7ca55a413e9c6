//! Which key runs which action: `assets/keys.toml`, with the user's `[keys]` laid over it.

use std::collections::BTreeMap;
use std::path::Path;

use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};

use super::actions::{self, Action};
use crate::model::{Failure, Result};
use crate::store::assets::{self, ASSETS};
use crate::store::file;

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

pub struct Keys(Vec<Binding>);

impl Keys {
    pub fn load(own: &Table, locate: &dyn Fn(&[&str]) -> String) -> Result<Self> {
        let mut defaults: Table =
            file::parse_toml(assets::text(&ASSETS, "keys.toml").unwrap_or_default(), Path::new("keys.toml"))?;
        defaults.retain(|action, _| !own.contains_key(action));
        let mut bindings: Vec<Binding> = Vec::new();
        // The user's come first, so that they take a key away from its default action.
        for (name, keys) in own.iter().chain(&defaults) {
            let action = actions::ALL.iter().copied().find(|action| action.name == name).ok_or_else(|| {
                let names: Vec<_> = actions::ALL.iter().map(|action| action.name).collect();
                Failure::invalid(
                    format!("{}: there is no such action", locate(&["keys", name])),
                    format!("use one of {}", names.join(", ")),
                )
            })?;
            for written in keys {
                let key = parse(written).ok_or_else(|| {
                    Failure::invalid(
                        format!("{}: `{written}` is not a key", locate(&["keys", name])),
                        "write keys like x, X, ctrl-x, alt-x, enter or f2",
                    )
                })?;
                if bindings.iter().all(|earlier| earlier.key != key) {
                    bindings.push(Binding { written: written.clone(), key, action });
                }
            }
        }
        Ok(Self(bindings))
    }

    pub fn action(&self, pressed: &KeyEvent) -> Option<&'static Action> {
        let key = (pressed.modifiers - KeyModifiers::SHIFT, pressed.code);
        self.0.iter().find(|binding| binding.key == key).map(|binding| binding.action)
    }

    pub fn of<'a>(&'a self, action: &'a Action) -> impl Iterator<Item = &'a str> {
        self.0.iter().filter(|binding| binding.action.name == action.name).map(|binding| binding.written.as_str())
    }

    /// The key to name in a hint.
    pub fn first<'a>(&'a self, action: &'a Action) -> &'a str {
        self.of(action).next().unwrap_or(action.name)
    }
}

fn parse(written: &str) -> Option<(KeyModifiers, KeyCode)> {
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

    fn load(own: &Table) -> Result<Keys> {
        Keys::load(own, &|key| key.join("."))
    }

    #[test]
    fn every_action_has_a_default_key() {
        let keys = load(&Table::new()).unwrap();
        assert!(actions::ALL.iter().all(|action| keys.of(action).count() > 0));
    }

    #[test]
    fn the_users_key_wins() {
        let keys = load(&Table::from([("quit".into(), vec!["m".into()])])).unwrap();
        assert_eq!(keys.action(&KeyCode::Char('m').into()).unwrap().name, "quit");
        assert!(keys.action(&KeyCode::Char('q').into()).is_none());
        assert!(load(&Table::from([("leave".into(), vec![])])).is_err());
    }
}
