//! Telling an agent something, or answering the question that its scope is blocked on.

use crossterm::event::{Event, KeyCode};
use ratatui::Frame;
use ratatui::layout::{Constraint, Layout};
use ratatui::widgets::Paragraph;

use super::field::Field;
use super::{Flow, Overlay};
use crate::model::address::Address;
use crate::ops::context::OnAgent;
use crate::ops::{Operation, agent};
use crate::tui::app::App;
use crate::tui::theme::{Role, Theme};
use crate::tui::view::parts;

const FIELD_LINES: u16 = 7;

pub struct Reply {
    to: Address,
    question: Option<String>,
    field: Field,
}

impl Reply {
    pub fn new(to: Address, question: Option<String>, app: &App) -> Self {
        Self { field: Field::new(app.drafts.get(&draft_key(&to)), "Your words reach it as a prompt"), to, question }
    }

    fn send(&self, app: &mut App) {
        let (key, name, text) = (draft_key(&self.to), &self.to.name, self.field.text());
        let reply = agent::Reply { agent: OnAgent::at(&self.to), text: text.clone() };
        app.drafts.remove(&key);
        if self.question.is_some() {
            app.list.select_next_need();
        }
        app.jobs.start(
            format!("Replying to {name}"),
            |cx| reply.run(cx),
            |app, outcome| {
                if outcome.is_err() {
                    app.drafts.insert(key, text);
                }
                app.report(outcome.map(|replied| format!("Sent to {}.", replied.to)));
            },
        );
    }
}

fn draft_key(to: &Address) -> String {
    format!("reply {}", to.seen_from(""))
}

impl Overlay for Reply {
    fn draw(&mut self, frame: &mut Frame, theme: &Theme) {
        let wrapped = |question| parts::padded(parts::wrap(question, super::text_width(frame), theme[Role::Urgent]));
        let question = self.question.as_deref().map(wrapped).unwrap_or_default();
        let title = format!("To {} in {}/{}", self.to.name, self.to.project, self.to.scope);
        let hints = [("enter", "send"), ("alt-enter", "new line"), ("esc", "keep as a draft")];
        let inside = super::window(frame, theme, &title, &hints, question.len() + usize::from(FIELD_LINES));
        let [above, field] = inside.layout(&Layout::vertical([Constraint::Fill(1), Constraint::Length(FIELD_LINES)]));
        frame.render_widget(Paragraph::new(question), above);
        self.field.draw(frame, field, "Reply", true, theme);
    }

    fn handle(&mut self, event: &Event, app: &mut App) -> Flow {
        match super::plain_key(event) {
            Some(KeyCode::Esc) => drop(app.drafts.insert(draft_key(&self.to), self.field.text())),
            Some(KeyCode::Enter) if self.field.text().is_empty() => return Flow::Stay,
            Some(KeyCode::Enter) => self.send(app),
            _ => {
                self.field.handle(event);
                return Flow::Stay;
            }
        }
        Flow::Close
    }
}
