//! One frame: the bars, the view between them, and the top overlay.

use std::rc::Rc;

use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::text::{Line, Span};

use super::actions::{self, general, marks, palette};
use super::app::{App, SPINNER_STEP};
use super::canvas::{self, Canvas, Chip, Click, Spots, cells};
use super::theme::Role;
use super::views::{self, settings::release};
use super::widgets::parts;
use crate::model::{Failure, text};

const SPINNER: [char; 8] = ['⠋', '⠙', '⠹', '⠸', '⠼', '⠴', '⠦', '⠧'];

pub fn draw(frame: &mut Frame, app: &mut App) {
    let (area, mut top) = (frame.area(), app.overlays.pop());
    let mut canvas =
        Canvas { buffer: frame.buffer_mut(), look: &app.look, theme: &app.look.theme, spots: Spots::default() };
    canvas.buffer.set_style(area, canvas.theme[Role::Base]);
    let problems: Vec<_> = app.look.faults.iter().chain(&app.snapshot.problems).collect();
    let bands = [
        Constraint::Length(1),
        Constraint::Fill(1),
        Constraint::Length(cells(problems.len().min(1))),
        Constraint::Length(1),
    ];
    let [above, body, trouble, below] = area.layout(&Layout::vertical(bands));

    header(&mut canvas, above, app);
    app.views.current().borrow_mut().draw(&mut canvas, body, app);
    progress(&mut canvas, body, app);
    problem(&mut canvas, trouble, &problems);
    match &mut top {
        Some(top) => {
            canvas.spots = Spots::default();
            top.draw(&mut canvas, app);
        }
        None => footer(&mut canvas, below, app),
    }
    app.spots = canvas.spots;
    app.overlays.extend(top);
}

const ALL_VIEWS_FROM: u16 = 96;

fn header(canvas: &mut Canvas, area: Rect, app: &App) {
    let theme = canvas.theme;
    // As the screen narrows, the views' names stay longer than the gaps between them and the count of those at work.
    let has_room_for_all = area.width >= if app.options.banner.is_some() { 2 * ALL_VIEWS_FROM } else { ALL_VIEWS_FROM };
    let is_shown = |view: &&views::Kind| {
        has_room_for_all || view.title == app.views.title() || !views::MINOR.contains(&view.title)
    };
    let shown: Vec<_> = views::ALL.iter().filter(is_shown).collect();
    let news = release::news(app);
    let names = 4 + shown.iter().map(|view| view.title.len() + 3).sum::<usize>();
    let with_arrow = names + news.as_ref().map_or(0, |_| 2);
    let needs = match app.snapshot.scopes().filter(|(_, scope)| scope.attention.is_some()).count() {
        0 => Span::styled(
            if usize::from(area.width) < with_arrow + 19 { " all calm " } else { " nothing needs you " },
            theme[Role::Muted],
        ),
        1 => Span::styled(" 1 needs you ", theme[Role::Urgent]),
        many => Span::styled(format!(" {many} need you "), theme[Role::Urgent]),
    };
    let working = Span::styled(format!("· {} working ", app.snapshot.working()), theme[Role::Muted]);
    let is_roomy = with_arrow + shown.len() + needs.width() + working.width() <= area.width.into();
    let counts = Line::from_iter([needs].into_iter().chain(is_roomy.then_some(working)));
    let [mut left, right] =
        area.layout(&Layout::horizontal([Constraint::Fill(1), Constraint::Length(cells(counts.width()))]));
    canvas.put(counts, right);
    canvas.on_click(right, Click::Action(&actions::movement::NEXT_NEED));

    let (wanted, gap) = if is_roomy { (names + shown.len(), " ") } else { (names, "") };
    let banner = app.options.banner.map_or_default(|banner| {
        let fits = wanted + banner.len() < left.width.into();
        format!(" {}", if fits { banner } else { banner.split(':').next().unwrap_or(banner) })
    });
    let has_room = wanted + banner.len() <= left.width.into();
    let spare = usize::from(left.width).saturating_sub(wanted + banner.len());
    let mut add = |line: Line, click: Option<Click>| {
        let area = Rect { width: cells(line.width()).min(left.width), ..left };
        canvas.put(line, area);
        canvas.spots.clicks.extend(click.map(|click| (area, click)));
        (left.x, left.width) = (area.right(), left.width - area.width);
    };
    add(Span::styled(" pm ", theme[Role::Person]).into(), None);
    for view in shown {
        let (show, is_current) = (&view.actions[0], view.title == app.views.title());
        let style = if is_current { theme[Role::Accent].underlined() } else { theme[Role::Base] };
        let title = (is_current || has_room).then(|| [Span::styled(view.title, style), Span::raw(gap)]);
        let key = Span::styled(format!(" {} ", app.look.keys.of(show).next().unwrap_or_default()), theme[Role::Muted]);
        add([key].into_iter().chain(title.into_iter().flatten()).collect(), Some(Click::Action(show)));
    }
    add(Span::styled(banner, theme[Role::Warning]).into(), None);
    if let Some(news) = news {
        let notice = Span::styled(format!(" ↑ {news}"), theme[Role::Warning]);
        let notice = if notice.width() <= spare { notice } else { notice.content(" ↑") };
        add(notice.into(), Some(Click::Action(&release::UPGRADE)));
    }
}

fn problem(canvas: &mut Canvas, area: Rect, problems: &[&Failure]) {
    let Some((&first, others)) = problems.split_first() else { return };
    let (first, more) =
        (first.clone(), if others.is_empty() { String::new() } else { format!("(1 of {}) ", problems.len()) });
    canvas.put(parts::cell(&format!("✗ {more}{first}"), area.width.into(), canvas.theme[Role::Error]), area);
    canvas.on_click(area, Click::Do(Rc::new(move |app| app.fail(first.clone()))));
}

/// The keys that lead to all others stay, however narrow it gets.
fn footer(canvas: &mut Canvas, area: Rect, app: &App) {
    let chip = |action: &'static actions::Action, meaning: &str| Chip {
        is_available: action.availability(app).is_ok(),
        ..Chip::of_action(action, meaning, &app.look)
    };
    let last = [(&palette::PALETTE, "commands"), (&general::HELP, "help"), (&general::QUIT, "quit")];
    let last = last.map(|(action, meaning)| chip(action, meaning));
    let kept = last.iter().map(Chip::width).fold(0, u16::saturating_add);
    let [left, right] = area.layout(&Layout::horizontal([Constraint::Fill(1), Constraint::Length(kept)]));
    canvas.chips(last, right);

    let narrowing = match (app.list.marked.len(), &*app.list.filter) {
        (0, "") => None,
        (0, filter) => Some(format!("clear /{}", text::fit(&text::summary(filter), 20))),
        (marked, "") => Some(format!("clear {marked} marked")),
        (marked, filter) => Some(format!("clear {marked} marked in /{}", text::fit(&text::summary(filter), 20))),
    };
    // In a view of other things than scopes, only its own actions and the searches are worth the room.
    let is_offered = |action: &&actions::Action| match action.only_in {
        Some(view) => view == app.views.title(),
        None => app.views.shows_rows() || action.name == actions::search::FILTER.name,
    };
    let mut offered: Vec<_> =
        actions::all().filter(is_offered).filter_map(|action| Some((action, action.chip?))).collect();
    offered.sort_by_key(|(action, _)| app.views.shows_rows() == action.only_in.is_some());
    let offered = offered.into_iter().map(|(action, meaning)| chip(action, meaning));
    canvas.chips(narrowing.map(|meaning| chip(&marks::CLEAR, &meaning)).into_iter().chain(offered), left);
}

/// What is going on or has just happened, over the bottom border of `panels` so that nothing shifts.
fn progress(canvas: &mut Canvas, panels: Rect, app: &App) {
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
    canvas.put(Span::styled(format!(" {text} "), canvas.theme.afresh(role)), canvas::lower_edge(panels));
}
