//! Changing one setting, in whichever way suits its values.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::entries::Entry;
use super::release;
use crate::harness;
use crate::model::setting::{Key, Shape, THEME};
use crate::ops::Operation;
use crate::ops::config::{Changed, InFile, Set, Unset};
use crate::store::themes;
use crate::tui::app::App;
use crate::tui::keys::Keys;
use crate::tui::overlay::form::{Complaint, Form, Part};
use crate::tui::overlay::picker::{Item, Picker};
use crate::tui::theme::{self, Role, Theme};

pub fn edit(app: &mut App, Entry { key, setting, value, about, .. }: Entry, file: InFile) {
    if key == release::ROW {
        return release::offer(app);
    }
    let Some(setting) = setting else { return app.refuse(format!("{about}.")) };
    let choices: Vec<String> = match setting.shape {
        _ if setting.pattern == THEME => return pick_theme(app),
        Shape::Switch => return write(app, key, Some((value != "true").to_string()), file),
        Shape::OneOf(choices) => choices.iter().map(|&choice| choice.into()).collect(),
        _ if setting.pattern.starts_with("agents.harness.") => {
            let project = app.cx.project(&file.within).ok().filter(|_| !file.global);
            let config = app.cx.config(project.as_ref()).unwrap_or_default();
            harness::BUILT_IN
                .iter()
                .map(|known| known.facts().name)
                .chain(config.custom_harnesses())
                .map(Into::into)
                .collect()
        }
        _ => return type_value(app, key, (&value, about), file),
    };
    let item = |choice: String| {
        let (key, file) = (key.clone(), file.clone());
        Item::new(choice.clone(), "", move |app| write(app, key.clone(), Some(choice.clone()), file.clone()))
    };
    app.open(Picker::new(&key, choices.into_iter().map(item).collect()).starting_at(&value));
}

fn type_value(app: &mut App, key: String, (value, about): (&str, &str), file: InFile) {
    let title = format!("{key} in {}", file.within.project.as_deref().unwrap_or("the global config"));
    let submit = move |[value]: [String; 1], app: &mut App| {
        check_keys(&key, &value).map_err(|failure| Complaint("Value", failure.to_string()))?;
        write(app, key.clone(), Some(value).filter(|value| !value.is_empty()), file.clone());
        Ok(None)
    };
    let form = Form::new(title, "save", [Part::line("Value", "Empty for the default").holding(value)], submit);
    form.introduced(Role::Muted, Some(format!("{about}."))).open(app);
}

/// Only the dashboard knows what a key is.
fn check_keys(key: &str, typed: &str) -> crate::model::Result<()> {
    let Some(action) = key.strip_prefix("keys.") else { return Ok(()) };
    let keys = Key::parse(key)?.value(typed)?.try_into().unwrap_or_default();
    Keys::load(&BTreeMap::from([(action.into(), keys)]), &|key| key.join(".")).1.pop().map_or(Ok(()), Err)
}

pub fn pick_theme(app: &mut App) {
    let item = |name: String| {
        let global = InFile { global: true, ..InFile::default() };
        let fault = Theme::load(&app.cx.dirs, &name, app.look.theme.depth).err();
        let set = {
            let name = name.clone();
            move |app: &mut App| write(app, THEME.into(), Some(name.clone()), global.clone())
        };
        Item { obstacle: fault.map(|fault| fault.cause), ..Item::new(name, "", set) }
    };
    let current = app.cx.config(None).ok().and_then(|config| config.global.dashboard.theme);
    let picker = Picker::new("Theme", themes::names(&app.cx.dirs).into_iter().map(item).collect());
    app.open(picker.starting_at(current.as_deref().unwrap_or(theme::DEFAULT)).previewing(|app, name| {
        match name.and_then(|name| Theme::load(&app.cx.dirs, name, app.look.theme.depth).ok()) {
            Some(theme) => app.look.theme = Arc::new(theme),
            None => app.reconfigure(),
        }
    }));
}

/// With no value, it unsets the key.
pub fn write(app: &mut App, key: String, value: Option<String>, file: InFile) {
    let work = move |cx: &_| match value {
        Some(value) => Set { key, value, file }.run(cx),
        None => Unset { key, file }.run(cx),
    };
    app.jobs.start("Saving", work, |app, outcome| {
        // No event tells of a file that the config only links to.
        app.reconfigure();
        app.report(outcome.map(|Changed { key, after, notes, .. }| {
            let notes: String = notes.iter().map(|note| format!(" Note: {note}.")).collect();
            after.map_or_else(|| format!("Unset {key}."), |value| format!("Set {key} = {value}.")) + &notes
        }));
    });
}
