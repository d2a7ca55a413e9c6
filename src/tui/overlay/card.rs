//! A harness's dialog. Digits pick an option only here, so no stray key approves a command.

use std::collections::BTreeSet;

use crossterm::event::{Event, KeyCode};
use ratatui::Frame;
use ratatui::layout::{Constraint, Layout};
use ratatui::text::Line;
use ratatui::widgets::Paragraph;

use super::field::Field;
use super::{Flow, Overlay};
use crate::model::address::Address;
use crate::model::dialog::{Answer, Dialog, Kind, Question};
use crate::model::text;
use crate::ops::agent;
use crate::tui::app::App;
use crate::tui::theme::{Role, Theme};
use crate::tui::view::parts;

const FIELD_LINES: u16 = 5;

pub struct Card {
    agent: Address,
    dialog: Dialog,
    /// The answers to the questions before the one on show.
    answers: Vec<Answer>,
    picked: BTreeSet<usize>,
    own_words: Option<Field>,
    scroll: usize,
    /// How many other agents of the project ask the same, and whether the answer is theirs too.
    alike: usize,
    for_all: bool,
}

impl Card {
    pub fn new(agent: Address, dialog: Dialog, app: &App) -> Self {
        let alike = app
            .snapshot
            .asking_alike(&dialog)
            .filter(|(other, _)| other.project == agent.project && *other != agent)
            .count();
        Self {
            agent,
            dialog,
            answers: Vec::new(),
            picked: BTreeSet::new(),
            own_words: None,
            scroll: 0,
            alike,
            for_all: false,
        }
    }

    fn question(&self) -> Option<&Question> {
        self.dialog.questions.get(self.answers.len())
    }

    fn options(&self, question: &Question, width: u16, theme: &Theme) -> Vec<Line<'static>> {
        let own = if self.dialog.kind == Kind::Question { "Something else…" } else { "No, and why…" };
        let label = |(index, option): (usize, &crate::model::dialog::Choice)| {
            let mark =
                [["", ""], ["[ ] ", "[x] "]][usize::from(question.multiple)][usize::from(self.picked.contains(&index))];
            let separator = if option.description.is_empty() { "" } else { ": " };
            format!("{mark}{}{separator}{}", option.label, option.description)
        };
        let labels = question.options.iter().enumerate().map(label).chain([own.into()]);
        let lines = |(number, label): (usize, String)| {
            parts::hang((&format!("{number}  "), theme[Role::Accent]), &label, width, theme[Role::Base])
        };
        let others = format!(
            "[{}] Also for the {} asking the same",
            if self.for_all { 'x' } else { ' ' },
            text::count(self.alike, "other agent")
        );
        let toggle =
            (self.alike > 0).then(|| parts::hang(("a  ", theme[Role::Accent]), &others, width, theme[Role::Base]));
        (1..).zip(labels).flat_map(lines).chain(toggle.into_iter().flatten()).collect()
    }

    fn pick(&mut self, index: usize, app: &mut App) -> Flow {
        let Some(question) = self.question() else { return Flow::Close };
        if index == question.options.len() {
            self.own_words = Some(Field::new(None, ""));
        } else if index < question.options.len() && !question.multiple {
            return self.give(Answer::Picked(vec![index]), app);
        } else if index < question.options.len() && !self.picked.remove(&index) {
            self.picked.insert(index);
        }
        Flow::Stay
    }

    fn give(&mut self, answer: Answer, app: &mut App) -> Flow {
        self.answers.push(answer);
        (self.picked, self.own_words, self.scroll) = (BTreeSet::new(), None, 0);
        if self.question().is_some() {
            return Flow::Stay;
        }
        let (agent, dialog, answers, alike) =
            (self.agent.clone(), self.dialog.clone(), self.answers.clone(), self.for_all);
        let work = move |cx: &_| {
            let answered = agent::Answer::give(cx, &agent, &dialog, answers, alike)?;
            Ok(format!("Answered {}: {}", answered.to.join(", "), answered.answer))
        };
        app.jobs.start("Answering", work, App::report);
        app.list.select_next_need();
        Flow::Close
    }
}

impl Overlay for Card {
    fn draw(&mut self, frame: &mut Frame, theme: &Theme) {
        let Some(question) = self.question() else { return };
        let width = super::text_width(frame);
        let mut text = parts::wrap(&question.title, width, theme[Role::Urgent]);
        text.extend(parts::detail(&question.detail, width, theme));
        let (text, options) = (parts::padded(text), self.options(question, width, theme));
        let below =
            if self.own_words.is_some() { FIELD_LINES } else { u16::try_from(options.len() + 1).unwrap_or(u16::MAX) };
        let height = text.len() + usize::from(below);

        let mut hints = match &self.own_words {
            Some(_) => vec![("enter", "send"), ("esc", "back")],
            None if question.multiple => vec![("number", "tick"), ("enter", "send"), ("esc", "later")],
            None => vec![("number", "answer"), ("esc", "later")],
        };
        let is_cut = height + usize::from(super::FRAME.1) > frame.area().height.into();
        hints.extend(is_cut.then_some(("j k", "scroll: there is more")));
        let Address { name, scope, project } = &self.agent;
        let progress = Some(self.dialog.questions.len())
            .filter(|&all| all > 1)
            .map(|all| format!(" ({} of {all})", self.answers.len() + 1));
        let title = format!("{name} in {project}/{scope} asks{}", progress.unwrap_or_default());

        let inside = super::window(frame, theme, &title, &hints, height);
        let [above, below] = inside.layout(&Layout::vertical([Constraint::Fill(1), Constraint::Length(below)]));
        self.scroll = self.scroll.min(text.len().saturating_sub(above.height.into()));
        frame.render_widget(Paragraph::new(text[self.scroll..].to_vec()), above);
        match &mut self.own_words {
            Some(field) => field.draw(frame, below, "Your words", true, theme),
            None => frame.render_widget(Paragraph::new(options), below),
        }
    }

    fn handle(&mut self, event: &Event, app: &mut App) -> Flow {
        match (super::plain_key(event), &mut self.own_words) {
            (Some(KeyCode::Esc), None) => return Flow::Close,
            (Some(KeyCode::Esc), Some(_)) => self.own_words = None,
            (Some(KeyCode::Enter), Some(field)) if field.text().is_empty() => {}
            (Some(KeyCode::Enter), Some(field)) => {
                let words = Answer::Text(field.text());
                return self.give(words, app);
            }
            (_, Some(field)) => field.handle(event),
            (Some(KeyCode::Enter), None) if !self.picked.is_empty() => {
                return self.give(Answer::Picked(self.picked.iter().copied().collect()), app);
            }
            (Some(KeyCode::Char(digit @ '1'..='9')), None) => return self.pick(digit as usize - '1' as usize, app),
            (Some(KeyCode::Char('a')), None) => self.for_all = !self.for_all && self.alike > 0,
            (Some(KeyCode::Down | KeyCode::Char('j')), None) => self.scroll += 1,
            (Some(KeyCode::Up | KeyCode::Char('k')), None) => self.scroll = self.scroll.saturating_sub(1),
            _ => {}
        }
        Flow::Stay
    }
}
