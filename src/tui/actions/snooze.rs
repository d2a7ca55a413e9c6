use super::Action;
use crate::ops::{Operation, feat};
use crate::tui::app::App;
use crate::tui::overlay::picker::{Item, Picker};

pub const ACTIONS: &[Action] = &[SNOOZE];

pub const SNOOZE: Action = Action::new("snooze", "Put this need off for a while", &["b"], run).on_row(check);

const LENGTHS: [(&str, &str); 5] =
    [("15m", "A quarter of an hour"), ("1h", "An hour"), ("4h", "Four hours"), ("1d", "A day"), ("7d", "A week")];

fn check(app: &App) -> Result<(), String> {
    let target = super::target(app)?;
    let has_need = target.scope.attention.is_some() || target.scope.snoozed_until.is_some();
    has_need.ok_or_else(|| format!("{} does not need you.", target.label()))
}

fn run(app: &mut App) {
    let Some(target) = app.target() else { return };
    let item = |(length, about): (&'static str, &str)| {
        let (feature, label, off) = (target.feature(), target.label(), length == "off");
        Item::new(length, about, move |app| {
            let snooze = feat::Snooze { feature: feature.clone(), length: length.into(), off };
            let done = if off { format!("{label} is back.") } else { format!("Snoozed {label} for {length}.") };
            app.perform("Snoozing", |cx| snooze.run(cx).map(|_| done));
            if !off {
                app.list.select_next_need();
            }
        })
    };
    let wake = target.scope.snoozed_until.map(|_| ("off", "Bring it back now"));
    app.open(Picker::new(format!("Snooze {}", target.label()), wake.into_iter().chain(LENGTHS).map(item).collect()));
}
