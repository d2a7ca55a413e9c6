//! Widgets ask for a role; a file in `themes/` says what it looks like.

use std::collections::HashMap;
use std::ops::Index;

use ratatui::style::{Color, Modifier, Style};
use serde::Deserialize;

use super::colour::Depth;
use crate::model::Result;
use crate::model::sign::Tone;
use crate::store::{Dirs, file, themes};

pub const DEFAULT: &str = "terminal";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Deserialize, strum::EnumIter, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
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
    Code,
    Keyword,
    Literal,
    /// Text that a search has found.
    Found,
}

impl From<Tone> for Role {
    fn from(tone: Tone) -> Self {
        match tone {
            Tone::Urgent => Self::Urgent,
            Tone::Broken => Self::Broken,
            Tone::Done => Self::Done,
            Tone::Warning => Self::Warning,
            Tone::Working => Self::Working,
            Tone::Quiet => Self::Muted,
        }
    }
}

#[derive(PartialEq)]
pub struct Theme {
    styles: HashMap<Role, Style>,
    pub depth: Depth,
}

/// A style as a theme writes it.
#[derive(Deserialize)]
#[serde(try_from = "String")]
struct Words(Style);

type Roles = HashMap<Role, Words>;

impl Theme {
    /// The theme of that name, laid over the default.
    pub fn load(dirs: &Dirs, wanted: &str, depth: Depth) -> Result<Self> {
        let (text, path) = themes::find(dirs, wanted)?;
        // Without colours, only the default tells the cursor's row from the others.
        file::parse_toml(&text, &path)
            .map(|own| Self::over_default(if depth == Depth::None { Roles::new() } else { own }, depth))
    }

    pub fn standard(depth: Depth) -> Self {
        Self::over_default(Roles::new(), depth)
    }

    fn over_default(own: Roles, depth: Depth) -> Self {
        let default: Roles = toml::from_str(&themes::bundled(DEFAULT).unwrap_or_default()).unwrap_or_default();
        Self {
            styles: default.into_iter().chain(own).map(|(role, Words(style))| (role, depth.fit(style))).collect(),
            depth,
        }
    }

    /// A role's style for text that is drawn over something else, and must take nothing from it.
    pub fn afresh(&self, role: Role) -> Style {
        Style::reset().patch(self[Role::Base]).patch(self[role])
    }
}

impl Index<Role> for Theme {
    type Output = Style;

    fn index(&self, role: Role) -> &Style {
        &self.styles[&role]
    }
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

    fn bundled() -> impl Iterator<Item = (&'static str, Roles)> {
        themes::bundled_names().map(|name| (name, toml::from_str(&themes::bundled(name).unwrap()).unwrap()))
    }

    fn luminance(colour: Option<Color>) -> f64 {
        themes::palettes::luminance(match colour {
            Some(Color::Rgb(r, g, b)) => (r, g, b).into(),
            Some(Color::Indexed(index)) => anstyle_lossy::xterm_to_rgb(index.into(), Default::default()),
            other => panic!("{other:?} depends on the terminal"),
        })
    }

    fn contrast(style: Style) -> f64 {
        let [text, ground] = [style.fg, style.bg].map(|colour| luminance(colour) + 0.05);
        text.max(ground) / text.min(ground)
    }

    #[test]
    fn there_are_light_and_dark_themes_and_each_has_every_role() {
        assert!(bundled().all(|(_, roles)| Role::iter().all(|role| roles.contains_key(&role))));
        let grounds =
            bundled().filter(|(name, _)| *name != DEFAULT).map(|(_, roles)| luminance(roles[&Role::Base].0.bg));
        let (light, dark): (Vec<_>, Vec<_>) = grounds.partition(|&ground| ground > 0.5);
        assert!(light.len() >= 12 && dark.len() >= 26);
    }

    #[test]
    fn all_text_stands_out_also_under_the_cursor_and_in_256_colours() {
        for (depth, least, least_selected) in [(Depth::True, 4.5, 3.5), (Depth::Indexed, 4.0, 3.0)] {
            for (name, roles) in bundled().filter(|(name, _)| *name != DEFAULT) {
                let theme = Theme::over_default(roles, depth);
                assert_ne!(theme[Role::Selected].bg, theme[Role::Base].bg, "{name} in {depth:?}");
                assert!(contrast(theme.afresh(Role::Border)) >= 1.5, "{name}: border in {depth:?}");
                for role in Role::iter().filter(|role| ![Role::Border, Role::Selected].contains(role)) {
                    let style = theme.afresh(role);
                    assert!(contrast(style) >= least, "{name}: {role} in {depth:?} has {:.1}", contrast(style));
                    let selected = contrast(style.patch(theme[Role::Selected]));
                    assert!(role == Role::Found || selected >= least_selected, "{name}: selected {role} in {depth:?}");
                }
            }
        }
    }
}
