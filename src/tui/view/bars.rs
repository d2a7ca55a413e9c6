//! The lines above and below the panels.

use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::text::{Line, Span};

use super::parts;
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
    frame.render_widget(title.collect::<Line>(), area);
    frame.render_widget(Line::from(vec![needs, working]).right_aligned(), area);
}

pub fn problem(frame: &mut Frame, area: Rect, app: &App) {
    let Some((first, others)) = app.snapshot.problems.split_first() else { return };
    let more = if others.is_empty() { String::new() } else { format!("({} more in `pm status`) ", others.len()) };
    frame.render_widget(message(&format!("✗ {more}{first}"), Role::Error, area, app), area);
}

pub fn footer(frame: &mut Frame, area: Rect, app: &App) {
    let line = match (&app.toast, app.jobs.running.first()) {
        (Some(toast), _) if toast.is_refusal => message(&toast.text, Role::Urgent, area, app),
        (_, Some(oldest)) => {
            let turn = (oldest.since.elapsed().as_millis() / SPINNER_STEP.as_millis()) as usize;
            let labels: Vec<_> = app.jobs.running.iter().map(|job| job.label.as_str()).collect();
            let leaving = if app.is_leaving { " pm leaves when that is done." } else { "" };
            message(
                &format!("{} {}…{leaving}", SPINNER[turn % SPINNER.len()], labels.join(", ")),
                Role::Working,
                area,
                app,
            )
        }
        (Some(toast), None) => message(&toast.text, Role::Done, area, app),
        (None, None) => {
            let shown = actions::ALL.iter().filter(|action| action.in_footer);
            parts::hints(
                shown.map(|action| (app.keys.first(action), action.name, (action.check)(app).is_ok())),
                &app.theme,
            )
        }
    };
    frame.render_widget(line, area);
}

fn message(text: &str, role: Role, area: Rect, app: &App) -> Line<'static> {
    Line::from(vec![Span::raw(" "), parts::cell(text, usize::from(area.width).saturating_sub(1), app.theme[role])])
}
