//! What every project has used: a chart by day, above a list by feature or whatever else is chosen.

use clap::ValueEnum;
use jiff::{ToSpan, ZonedDateTime};
use ratatui::layout::{Constraint, Layout, Margin, Rect};
use ratatui::widgets::{Bar, BarChart};

use super::{Kind, View};
use crate::model::cost::amount;
use crate::model::{Result, text};
use crate::ops::cost::{self, Bill, By};
use crate::ops::{Context, Operation};
use crate::runtime::watcher::Change;
use crate::tui::actions::Action;
use crate::tui::app::App;
use crate::tui::canvas::{Canvas, row_width};
use crate::tui::cursor::{Cursor, Motion};
use crate::tui::query::Query;
use crate::tui::theme::Role;
use crate::tui::widgets::parts::{self, column};

pub const TITLE: &str = "Cost";
pub const VIEW: Kind = Kind {
    title: TITLE,
    open: super::open::<Cost>,
    shows_rows: false,
    actions: &[
        Action::new("cost", "Show the tokens used, by day and by feature", &["7"], |app| super::show(app, TITLE)),
        Action::new("cost-by", "List the cost by feature, agent, task, project, model or day", &["f"], |app| {
            let mut view = app.views.get::<Cost>();
            view.by = By::value_variants().iter().copied().find(|by| *by > view.by).unwrap_or_default();
        })
        .only_in(TITLE)
        .chip("by"),
    ],
};

const BAR_COLUMNS: u16 = 6;
const NUMBER_COLUMNS: usize = 40;

#[derive(Default)]
pub struct Cost {
    by: By,
    /// By day, and as chosen.
    query: Query<(By, u64), [Bill; 2]>,
    cursor: Cursor,
    rows: usize,
}

fn read(cx: &Context, (by, _): &(By, u64)) -> Result<[Bill; 2]> {
    let bill = |by| cost::Cost { by, all: true, ..Default::default() }.run(cx);
    Ok([bill(By::Day)?, bill(*by)?])
}

impl View for Cost {
    fn draw(&mut self, canvas: &mut Canvas, area: Rect, app: &App) {
        let [top, bottom] =
            area.layout(&Layout::vertical([Constraint::Length((area.height / 2).min(16)), Constraint::Fill(1)]));
        let (chart, theme) = (canvas.panel("Tokens by day", false, top).inner(Margin::new(1, 0)), canvas.theme);
        let list = canvas.panel(&format!("By {}", self.by), true, bottom);
        let Some(answer) = self.query.ask(app, (self.by, app.revision(Change::Landing)), read) else { return };
        let [days, bill] = &answer.value;
        canvas.fault(answer.fault.as_ref(), top);
        if days.rows.is_empty() {
            return canvas.invitation("Nothing has been used yet. Custom harnesses are not counted.", chart);
        }
        let today = ZonedDateTime::now().date();
        let bar = |ago: u16| {
            let day = today.saturating_sub(i64::from(ago).days());
            let tokens = days.rows.iter().find(|row| row.name == day.to_string()).map_or(0, |row| row.tokens);
            Bar::with_label(day.strftime("%b %d").to_string(), tokens).text_value(if tokens > 0 {
                amount(tokens)
            } else {
                String::new()
            })
        };
        let bars: Vec<_> = (0..(chart.width + 1) / (BAR_COLUMNS + 1)).rev().map(bar).collect();
        let styled = BarChart::new(bars).bar_style(theme[Role::Accent]).value_style(theme[Role::Accent].reversed());
        canvas.put(styled.bar_width(BAR_COLUMNS).label_style(theme[Role::Muted]), chart);
        days.overruns.iter().take(1).for_each(|overrun| canvas.footnote(&overrun.reason, Role::Warning, top));
        canvas.footnote(&format!("in all {}", bill.total.usage), Role::Base, bottom);

        let rows: Vec<_> = bill.rows.iter().filter(|row| text::has_words(&row.name, &app.list.filter)).collect();
        let names =
            parts::column_width(rows.iter().map(|row| &*row.name), row_width(list).saturating_sub(NUMBER_COLUMNS));
        self.rows = rows.len();
        for (line, place) in list.rows().zip(self.cursor.window(rows.len(), list.height.into())) {
            let cost::Row { name, tokens, usage } = rows[place];
            let spans = [
                column(name, names, theme[Role::Base]),
                column(&format!("{:>6} tokens", amount(*tokens)), 15, theme[Role::Tool]),
                column(&format!("{:>6} output", amount(usage.output)), 15, theme[Role::Muted]),
                column(&usage.money_text().unwrap_or_default(), 10, theme[Role::Tool]),
            ];
            canvas.row(spans, place == self.cursor.at, line);
        }
    }

    fn steer(&mut self, motion: Motion, _: &mut App) {
        self.cursor.steer(motion, self.rows);
    }

    fn hide(&mut self) {
        *self = Self { by: self.by, ..Self::default() };
    }
}
