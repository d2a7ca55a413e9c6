//! A harness's dialog, or an ask. Digits pick an option only here, so no stray key approves a command.

use std::collections::BTreeSet;

use crossterm::event::{KeyCode, KeyEvent};
use ratatui::layout::{Constraint, Layout};
use ratatui::text::Line;
use serde_json::Value;

use super::{Flow, Overlay};
use crate::model::address::Address;
use crate::model::ask::{Ask, Topic};
use crate::model::dialog::{Answer, Choice, Dialog, Kind, Question};
use crate::model::text;
use crate::ops::call;
use crate::store::drafts::Draft;
use crate::tui::app::App;
use crate::tui::canvas::{Canvas, Click, cells};
use crate::tui::input::Stroke;
use crate::tui::theme::{Role, Theme};
use crate::tui::widgets::field::Field;
use crate::tui::widgets::{markdown, parts};

const FIELD_LINES: u16 = 5;
/// The key of each option.
const KEYS: &str = "1234567890ABCDEFGHIJKLMNOPQRSTUVWXYZ";

pub struct Card {
    agent: Address,
    dialog: Dialog,
    /// What it is about, if it is an ask.
    topic: Option<Topic>,
    /// The answers to the questions before the one on show.
    answers: Vec<Answer>,
    picked: BTreeSet<usize>,
    own_words: Option<Field>,
    scroll: usize,
    height: usize,
    /// How many other agents of the project ask the same, and whether the answer is theirs too.
    alike: usize,
    for_all: bool,
}

impl Card {
    pub fn new(agent: Address, dialog: Dialog, app: &App) -> Self {
        let others =
            app.snapshot.asking_alike(&dialog).filter(|(other, _)| other.project == agent.project && *other != agent);
        let (alike, answers, picked) = (others.count(), Vec::new(), BTreeSet::new());
        Self {
            agent,
            dialog,
            topic: None,
            answers,
            picked,
            own_words: None,
            scroll: 0,
            height: 0,
            alike,
            for_all: false,
        }
    }

    pub fn of_ask(asker: Address, ask: &Ask, app: &App) -> Self {
        let mut card = Self { topic: Some(ask.topic), alike: 0, ..Self::new(asker, ask.dialog(), app) };
        card.own_words = ask.options.is_empty().then(|| card.field(app));
        card
    }

    fn field(&self, app: &App) -> Field {
        let mut field = Field::text_box("");
        field.set(&self.draft(app).text().unwrap_or_default());
        field
    }

    fn question(&self) -> Option<&Question> {
        self.dialog.questions.get(self.answers.len())
    }

    fn option_of(&self, key: KeyCode) -> Option<usize> {
        let (index, question) = (KEYS.find(key.as_char()?)?, self.question()?);
        (self.own_words.is_none() && index <= question.options.len()).then_some(index)
    }

    fn draft(&self, app: &App) -> Draft {
        app.cx.dirs.draft(&format!("answer {}", self.agent.seen_from("")))
    }

    /// Each line, with what a click on it does.
    fn options(&self, question: &Question, width: u16, theme: &Theme) -> Vec<(Line<'static>, Click)> {
        let tick = |is_ticked| if is_ticked { "[x] " } else { "[ ] " };
        let label = |(index, Choice { label, description }): (usize, &Choice)| {
            let mark = if question.multiple { tick(self.picked.contains(&index)) } else { "" };
            format!("{mark}{label}{}{description}", if description.is_empty() { "" } else { ": " })
        };
        let own = if self.dialog.kind == Kind::Question { "Something else…" } else { "No, and why…" };
        let labels = question.options.iter().enumerate().map(label).chain([own.into()]).enumerate();
        let numbered =
            labels.map(|(index, label)| (KEYS.get(index..=index).unwrap_or(" ").into(), label, Click::Item(index)));
        let others =
            format!("{}Also for the {} asking the same", tick(self.for_all), text::count(self.alike, "other agent"));
        let toggle = (self.alike > 0).then(|| ("a".into(), others, Click::Key(KeyEvent::from(KeyCode::Char('a')))));
        let lines = |(key, label, click): (String, String, Click)| {
            let lines = parts::hang((&format!("{key}  "), theme[Role::Accent]), &label, width, theme[Role::Base]);
            lines.into_iter().map(move |line| (line, click.clone()))
        };
        numbered.chain(toggle).flat_map(lines).collect()
    }

    fn pick(&mut self, index: usize, app: &mut App) -> Flow {
        let Some(question) = self.question() else { return Flow::Close };
        if index == question.options.len() {
            self.own_words = Some(self.field(app));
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
        let _ = self.draft(app).keep("");
        if self.question().is_some() {
            return Flow::Stay;
        }
        let (Address { name, scope, project }, asker) = (self.agent.clone(), self.agent.to_string());
        let (id, answers) = (self.dialog.id.clone(), self.answers.clone());
        let (gist, alike) = (text::summary(&self.dialog.recount(&answers)), self.for_all);
        let answer = match self.topic {
            Some(_) => call::Action::AnswerAsk { ask: id, answers },
            None => call::Action::Answer { scope, agent: name, dialog: id, answers, alike },
        };
        app.perform("Answering", move |cx| {
            let to: Option<Vec<String>> = serde_json::from_value(answer.on::<Value>(cx, &project)?["to"].take()).ok();
            Ok(format!("Answered {}: {gist}", to.map_or(asker, |to| to.join(", "))))
        });
        app.list.select_next_need();
        Flow::Close
    }
}

/// What a dialog is about. A command or an edit is shown to the letter.
pub fn detail(kind: Kind, question: &Question, width: u16, theme: &Theme) -> Vec<Line<'static>> {
    match kind {
        Kind::Plan => markdown::lay_out(&question.detail, width, theme, false),
        Kind::Permission | Kind::Question => parts::detail(&question.detail, width, theme),
    }
}

impl Overlay for Card {
    fn draw(&mut self, canvas: &mut Canvas, _: &App) {
        let Some(question) = self.question() else { return };
        let (width, theme) = (super::text_width(canvas), canvas.theme);
        let text = [
            parts::wrap(&question.title, width, theme[Role::Urgent]),
            detail(self.dialog.kind, question, width, theme),
        ];
        let (text, options) = (parts::padded(text.concat()), self.options(question, width, theme));
        let below = if self.own_words.is_some() { FIELD_LINES } else { cells(options.len() + 1) };
        let height = text.len() + usize::from(below);

        let mut hints = match &self.own_words {
            Some(_) => vec![("enter", "send"), ("ctrl-g", "editor"), ("esc", "back")],
            None if question.multiple => vec![("number", "tick"), ("enter", "send"), ("esc", "later")],
            None => vec![("number", "answer"), ("esc", "later")],
        };
        let is_cut = height + usize::from(super::FRAME.1) > canvas.buffer.area.height.into();
        hints.extend(is_cut.then_some(("pagedown", "there is more")));
        let Address { name, scope, project } = &self.agent;
        let all = self.dialog.questions.len();
        let progress = (all > 1)
            .then(|| format!("{} of {all}", self.answers.len() + 1))
            .or(self.topic.map(|topic| topic.to_string()));
        let progress = progress.map_or_default(|progress| format!(" ({progress})"));

        let inside = super::window(canvas, &format!("{name} in {project}/{scope} asks{progress}"), &hints, height);
        let [above, below] = inside.layout(&Layout::vertical([Constraint::Fill(1), Constraint::Length(below)]));
        self.height = above.height.into();
        self.scroll = self.scroll.min(text.len().saturating_sub(self.height));
        canvas.lines(text.into_iter().skip(self.scroll), above);
        if let Some(field) = &mut self.own_words {
            let inside = canvas.panel("Your words", true, below);
            return field.draw(canvas, inside, true);
        }
        for (row, (line, click)) in below.rows().zip(options) {
            // Only the words themselves, so that a click to focus the window approves nothing.
            canvas.on_click(ratatui::layout::Rect { width: cells(line.width()).min(row.width), ..row }, click);
            canvas.put(line, row);
        }
    }

    fn handle(&mut self, stroke: &Stroke, app: &mut App) -> Flow {
        if let Some(index) = stroke.plain().and_then(|key| self.option_of(key)) {
            return self.pick(index, app);
        }
        match (stroke.plain(), &mut self.own_words) {
            (Some(KeyCode::Esc), None) => return Flow::Close,
            (Some(KeyCode::Esc), Some(_)) => self.dismiss(app),
            (Some(KeyCode::Enter), Some(field)) if field.text().is_empty() => {}
            (Some(KeyCode::Enter), Some(field)) => {
                let words = Answer::Text(field.text());
                return self.give(words, app);
            }
            (_, Some(field)) => field.handle(stroke, app),
            (Some(KeyCode::Enter), None) if !self.picked.is_empty() => {
                return self.give(Answer::Picked(self.picked.iter().copied().collect()), app);
            }
            (Some(KeyCode::Char('a')), None) => self.for_all = !self.for_all && self.alike > 0,
            (_, None) => match (stroke, stroke.free_motion(app)) {
                (Stroke::Item(index), _) => return self.pick(*index, app),
                (_, Some(motion)) => self.scroll = self.scroll.saturating_add_signed(motion.distance(self.height)),
                _ => {}
            },
        }
        Flow::Stay
    }

    /// Not while the person is typing, or their next letters would be taken for commands.
    fn outdated(&self, app: &App) -> Option<String> {
        let Address { name, scope, project } = &self.agent;
        let is_open = app.snapshot.scope(project, scope).is_some_and(|scope| {
            let dialog = scope.agent(name).and_then(|agent| agent.dialog.as_ref()).map(|dialog| &dialog.id);
            dialog.into_iter().chain(scope.asks.iter().map(|ask| &ask.id)).any(|id| *id == self.dialog.id)
        });
        let is_gone = !is_open && self.own_words.is_none();
        is_gone.then(|| format!("{name}'s question was answered elsewhere."))
    }

    fn dismiss(&mut self, app: &mut App) {
        if let Some(Err(failure)) = self.own_words.take().map(|field| self.draft(app).keep(&field.text())) {
            app.fail(failure);
        }
    }
}
