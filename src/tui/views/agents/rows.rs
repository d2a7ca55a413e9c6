//! The left side: what needs the person, then every project's tree.

use std::ops::Range;
use std::rc::Rc;

use ratatui::layout::{Constraint, Layout, Margin, Rect};
use ratatui::text::Span;

use super::Agents;
use crate::model::snapshot::AgentView;
use crate::sys::local_time;
use crate::tui::actions::{attach::ATTACH, marks::CLEAR, movement::NEXT_NEED, project::NEW_PROJECT};
use crate::tui::app::App;
use crate::tui::canvas::{self, Canvas, Chip, Click, cells};
use crate::tui::cursor::{Cursor, Motion};
use crate::tui::list::{self, Row, RowKind, Target};
use crate::tui::theme::Role;
use crate::tui::widgets::parts::{self, cell, column};

/// The widest sign and word, `◐ background`, and a space.
const STATE_COLUMNS: usize = 13;
const NEED_COLUMNS: usize = 10;
/// Below this width a need's reason gets a line of its own.
const ROOMY: u16 = 56;

/// Below this width the cost is left out.
const COSTLY: usize = 40;

/// One line of a panel.
#[derive(Clone, Copy)]
enum Slot {
    Row(usize),
    /// The reason of that need.
    Reason(usize),
    /// The name of that row's project.
    Heading(usize),
}

#[derive(Default)]
pub struct Rows {
    needs: Cursor,
    tree: Cursor,
}

impl Rows {
    pub fn distance(&self, motion: Motion) -> isize {
        self.tree.distance(motion)
    }

    pub fn draw(&mut self, canvas: &mut Canvas, area: Rect, has_focus: bool, app: &App) {
        let (rows, needs, most) = (&app.list.rows, app.list.needs(), (area.height / 2).max(3));
        let has_reason_lines = area.width < ROOMY && needs * 2 + 2 <= most.into();
        let of_needs: Vec<_> = (0..needs)
            .flat_map(|need| [Slot::Row(need)].into_iter().chain(has_reason_lines.then_some(Slot::Reason(need))))
            .collect();
        let heading =
            |row: usize| (row == needs || rows[row - 1].project != rows[row].project).then_some(Slot::Heading(row));
        let of_tree: Vec<_> =
            (needs..rows.len()).flat_map(|row| heading(row).into_iter().chain([Slot::Row(row)])).collect();
        let height = cells(of_needs.len().max(1) + 2).min(most);
        let [top, bottom] = area.layout(&Layout::vertical([Constraint::Length(height), Constraint::Fill(1)]));

        let key = |action| app.look.keys.first(action);
        let (no_need, no_row) = if app.list.filter.is_empty() {
            (
                "Nothing right now.",
                format!("No projects. Press {} to add one, or quit and try `pm demo`.", key(&NEW_PROJECT)),
            )
        } else {
            ("Nothing that fits.", format!("Nothing fits the filter. Press {} to clear it.", key(&CLEAR)))
        };
        let panel = |range: Range<usize>, slots| Panel {
            app,
            has_focus: has_focus && range.contains(&app.list.cursor),
            range,
            slots,
        };
        panel(0..needs, of_needs).draw(canvas, top, ("Needs you", no_need), &mut self.needs);
        panel(needs..rows.len(), of_tree).draw(canvas, bottom, ("Projects", &no_row), &mut self.tree);
        if needs > 0 && app.list.cursor >= needs {
            canvas.chip_at_end(Chip::of_action(&NEXT_NEED, "go here", canvas.look), canvas::upper_edge(top));
        }
    }
}

struct Panel<'a> {
    app: &'a App,
    range: Range<usize>,
    slots: Vec<Slot>,
    has_focus: bool,
}

impl Panel<'_> {
    fn draw(&self, canvas: &mut Canvas, area: Rect, (title, if_empty): (&str, &str), cursor: &mut Cursor) {
        let (list, snapshot, theme) = (&self.app.list, &self.app.snapshot, canvas.theme);
        let inside = canvas.panel(title, self.has_focus, area);
        if self.slots.is_empty() {
            return canvas.invitation(if_empty, inside.inner(Margin::new(1, 0)));
        }
        cursor.at = self
            .slots
            .iter()
            .position(|slot| matches!(slot, Slot::Row(row) if *row == list.cursor))
            .unwrap_or(cursor.at);
        let (window, width) = (cursor.window(self.slots.len(), inside.height.into()), canvas::row_width(inside));
        if window.end < self.slots.len() {
            canvas.footnote(&format!("{} more ↓", self.slots.len() - window.end), Role::Muted, area);
        }
        let has_reason_lines = matches!(self.slots.last(), Some(Slot::Reason(_)));
        let names = self.range.clone().map(|row| self.name(&list.rows[row], width)).collect::<Vec<_>>();
        let names = parts::column_width(names.iter().map(String::as_str), width * 9 / 20);
        for (line, &slot) in inside.rows().zip(&self.slots[window]) {
            let (Slot::Row(index) | Slot::Reason(index) | Slot::Heading(index)) = slot;
            let (row, is_selected) = (list.rows[index].clone(), index == list.cursor);
            let Some(target) = row.target(snapshot) else { continue };
            match slot {
                Slot::Heading(_) => {
                    let (heading, role) = match target.project.stale_since {
                        Some(since) => {
                            (format!("{} · stale since {}", row.project, local_time(since, "%a %H:%M")), Role::Warning)
                        }
                        None => (row.project.clone(), Role::Person),
                    };
                    canvas.put(Span::raw(" ") + cell(&heading, width, theme[role]), line);
                }
                Slot::Reason(_) => {
                    let reason = cell(&target.scope.gist(), width.saturating_sub(3), theme[Role::Muted]);
                    canvas.row([Span::raw("  "), reason], false, line);
                    is_selected.then(|| canvas.highlight(line));
                }
                Slot::Row(_) => {
                    let spans = match row.kind {
                        RowKind::Need => self.need(&row, target, (!has_reason_lines).then_some(names), width),
                        _ => self.branch(&row, target, names, width),
                    };
                    canvas.row(spans, is_selected, line);
                    if list.is_marked(&row, snapshot) {
                        canvas.put(Span::styled("✚", theme[Role::Accent]), Rect { x: line.x + 1, width: 1, ..line });
                    }
                }
            }
            let select = move |app: &mut App| {
                app.list.choose(&row);
                app.views.get::<Agents>().is_in_detail = false;
            };
            canvas.on_click(line, Click::Select(Rc::new(select), &ATTACH));
        }
    }

    fn name(&self, row: &Row, width: usize) -> String {
        match &row.kind {
            // On a narrow screen the reason needs the room more than the only project's name does.
            RowKind::Need if self.app.snapshot.projects.len() == 1 && width < ROOMY.into() => row.scope.clone(),
            RowKind::Need => format!("{}/{}", row.project, row.scope),
            RowKind::Scope => row.scope.clone(),
            RowKind::Agent(name) => format!("  {name}"),
        }
    }

    /// `names` is the width of the name's column, or none if the reason is not to follow.
    fn need(&self, row: &Row, target: Target, names: Option<usize>, width: usize) -> Vec<Span<'static>> {
        let (look, scope) = (&self.app.look, target.scope);
        let age = format!("{:>3} ", target.age(self.app.cx.now()));
        let rest = width.saturating_sub(NEED_COLUMNS + age.len());
        let names = names.unwrap_or(rest);
        vec![
            parts::sign(&look.glyphs.of_scope(scope), NEED_COLUMNS, &look.theme),
            column(&self.name(row, width), names, look.theme[Role::Person]),
            column(&scope.gist(), rest.saturating_sub(names), look.theme[Role::Base]),
            Span::styled(age, look.theme[Role::Muted]),
        ]
    }

    fn branch(&self, row: &Row, target: Target, names: usize, width: usize) -> Vec<Span<'static>> {
        let (look, scope) = (&self.app.look, target.scope);
        let latest = |agent: &AgentView| match agent.unread {
            0 => agent.caption(),
            unread => format!("{} {unread} {}", look.glyphs.mail(), agent.caption()),
        };
        let (indent, sign, line) = match (&row.kind, target.agent) {
            (RowKind::Agent(_), Some(agent)) => ("  ", look.glyphs.of_state(agent.state), latest(agent)),
            (_, Some(agent)) if !list::has_agent_rows(scope) => ("", look.glyphs.of_scope(scope), latest(agent)),
            _ => ("", look.glyphs.of_scope(scope), scope.prospects()),
        };
        let role = if indent.is_empty() { Role::Base } else { Role::Muted };
        let cost = target.agent.filter(|_| !indent.is_empty()).map_or(scope.cost, |agent| agent.cost).brief();
        let cost = if cost.is_empty() || width < COSTLY { String::new() } else { format!(" {cost:>6}") };
        vec![
            Span::raw(indent),
            column(&self.name(row, width), names.saturating_sub(indent.len()), look.theme[role]),
            parts::sign(&sign, STATE_COLUMNS, &look.theme),
            cell(&line, width.saturating_sub(names + STATE_COLUMNS + 1 + cost.len()), look.theme[Role::Muted]),
            Span::styled(cost, look.theme[Role::Tool]),
        ]
    }
}
