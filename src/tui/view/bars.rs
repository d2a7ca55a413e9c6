//! The lines above and below the panels.

use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Margin, Rect};
use ratatui::text::{Line, Span};

use super::parts;
use crate::model::text;
use crate::tui::actions;
use crate::tui::app::{App, SPINNER_STEP};
use crate::tui::theme::Role;

const SPINNER: [char; 8] = ['⠋', '⠙', '⠹', '⠸', '⠼', '⠴', '⠦', '⠧'];

pub fn header(frame: &mut Frame, area: Rect, app: &App) {
    let theme = &app.theme;
    let banner = app.options.banner.map(|banner| Span::styled(format!("  {banner}"), theme[Role::Warning]));
    let title = [Span::styled(" pm ", theme[Role::Accent]), Span::raw(" Agents")].into_iter().chain(banner);
    let needs = match app.list.needs() {
        0 => Span::styled(" nothing needs you", theme[Role::Muted]),
        1 => Span::styled(" 1 needs you", theme[Role::Urgent]),
        many => Span::styled(format!(" {many} need you"), theme[Role::Urgent]),
    };
    let working = Span::styled(format!(" · {} working ", app.snapshot.working()), theme[Role::Muted]);
    let counts = Line::from(vec![needs, working]);
    let [left, right] =
        area.layout(&Layout::horizontal([Constraint::Fill(1), Constraint::Length(counts.width() as u16)]));
    frame.render_widget(title.collect::<Line>(), left);
    frame.render_widget(counts, right);
}

pub fn problem(frame: &mut Frame, area: Rect, app: &App) {
    let Some((first, others)) = app.snapshot.problems.split_first() else { return };
    let more = if others.is_empty() { String::new() } else { format!("({} more in `pm status`) ", others.len()) };
    frame.render_widget(parts::cell(&format!("✗ {more}{first}"), area.width.into(), app.theme[Role::Error]), area);
}

pub fn footer(frame: &mut Frame, area: Rect, app: &App) {
    let shown = actions::ALL.iter().filter(|action| action.in_footer);
    let hints = shown.map(|action| (app.keys.first(action), action.name, (action.check)(app).is_ok()));
    frame.render_widget(parts::hints(hints, &app.theme), area);
}

/// What is going on or has just happened, over the bottom border of `panels` so that nothing shifts.
pub fn progress(frame: &mut Frame, panels: Rect, app: &App) {
    let (text, role) = match (&app.toast, app.jobs.running.first()) {
        (Some(toast), _) if toast.is_refusal => (toast.text.clone(), Role::Urgent),
        (_, Some(oldest)) => {
            let turn = (oldest.since.elapsed().as_millis() / SPINNER_STEP.as_millis()) as usize;
            let labels: Vec<_> = app.jobs.running.iter().map(|job| job.label.as_str()).collect();
            let leaving = if app.is_leaving { " pm leaves when that is done." } else { "" };
            (format!("{} {}…{leaving}", SPINNER[turn % SPINNER.len()], labels.join(", ")), Role::Working)
        }
        (Some(toast), None) => (toast.text.clone(), Role::Done),
        (None, None) => return,
    };
    let text = text::fit(&text::summary(&text), usize::from(panels.width).saturating_sub(4));
    let border = panels.rows().next_back().unwrap_or_default().inner(Margin::new(1, 0));
    frame.render_widget(Span::styled(format!(" {text} "), app.theme.afresh(role)), border);
}
