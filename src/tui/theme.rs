//! Widgets ask for a role; a file in `themes/` says what it looks like.

use std::collections::HashMap;
use std::ops::Index;
use std::path::Path;

use ratatui::style::{Color, Modifier, Style};
use serde::Deserialize;

use crate::model::{Failure, Result, name, text};
use crate::store::assets::{self, THEMES};
use crate::store::{Dirs, file};

const DEFAULT: &str = "terminal";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Deserialize)]
#[serde(rename_all = "lowercase")]
#[cfg_attr(test, derive(strum::EnumIter))]
pub enum Role {
    Base,
    Muted,
    Accent,
    Border,
    Selected,
    Error,
    Urgent,
    Broken,
    Done,
    Warning,
    Working,
    Person,
    Tool,
    Added,
    Removed,
}

pub struct Theme(HashMap<Role, Words>);

/// A style as a theme writes it.
#[derive(Deserialize)]
#[serde(try_from = "String")]
struct Words(Style);

impl Theme {
    /// The user's own theme of that name, else the bundled one, laid over the default.
    pub fn load(dirs: &Dirs, wanted: Option<&str>, locate: &dyn Fn(&[&str]) -> String) -> Result<Self> {
        let mut roles = bundled(DEFAULT)?;
        if let Some(wanted) = wanted {
            name::check_word("theme", wanted)?;
            let own = file::read_toml(&dirs.config.join(format!("themes/{wanted}.toml")))?;
            roles.extend(own.map_or_else(
                || bundled(wanted).map_err(|failure| failure.context(locate(&["dashboard", "theme"]))),
                Ok,
            )?);
        }
        Ok(Self(roles))
    }

    /// A role's style for text that is drawn over something else, and must take nothing from it.
    pub fn afresh(&self, role: Role) -> Style {
        Style::reset().patch(self[Role::Base]).patch(self[role])
    }
}

impl Index<Role> for Theme {
    type Output = Style;

    fn index(&self, role: Role) -> &Style {
        &self.0[&role].0
    }
}

fn bundled(name: &str) -> Result<HashMap<Role, Words>> {
    let file = format!("{name}.toml");
    let text = assets::text(&THEMES, &file).ok_or_else(|| {
        let names: Vec<_> = assets::names(&THEMES).collect();
        Failure::not_found(
            format!("there is no theme `{name}`"),
            format!("set dashboard.theme to one of {}", text::some_of(&names)),
        )
    })?;
    file::parse_toml(text, Path::new(&file))
}

impl TryFrom<String> for Words {
    type Error = String;

    fn try_from(written: String) -> Result<Self, String> {
        let colour = |word: &str| word.parse::<Color>().map_err(|_| format!("`{word}` is not a colour or a style"));
        let (mut style, mut words) = (Style::new(), written.split_whitespace());
        while let Some(word) = words.next() {
            style = match Modifier::from_name(&word.to_uppercase()) {
                Some(modifier) => style.add_modifier(modifier),
                None if word == "on" => style.bg(colour(words.next().unwrap_or(word))?),
                None => style.fg(colour(word)?),
            };
        }
        Ok(Self(style))
    }
}

#[cfg(test)]
mod tests {
    use strum::IntoEnumIterator;

    use super::*;

    #[test]
    fn every_bundled_theme_has_every_role() {
        for name in assets::names(&THEMES) {
            let roles = bundled(name).unwrap();
            assert!(Role::iter().all(|role| roles.contains_key(&role)), "{name}");
        }
    }
}
