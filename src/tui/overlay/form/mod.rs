//! A form. What is typed in it and not sent, or sent in vain, is there when it is opened again.

mod part;
mod paths;

use crossterm::event::KeyCode;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::text::{Line, Span};

pub use self::part::Part;
pub use self::paths::Paths;
use super::{Flow, Overlay};
use crate::model::{Failure, Result, memory};
use crate::ops::Context;
use crate::store::drafts::Draft;
use crate::tui::app::App;
use crate::tui::canvas::{Canvas, Click, cells, row_width};
use crate::tui::input::Stroke;
use crate::tui::theme::Role;
use crate::tui::widgets::parts;

const TALL_LINES: u16 = 7;
const OPTION_LINES: usize = 8;

type Work = Box<dyn FnOnce(&Context) -> Result<String> + Send>;
/// Work to do off the screen's thread, with a label for its progress.
pub struct Task(String, Work);
/// The label of the part at fault, and what is wrong with it.
pub struct Complaint(pub &'static str, pub String);
/// What sending a form comes to. It may have opened another overlay in place of a task.
pub type Sent = Result<Option<Task>, Complaint>;

pub fn task(label: impl Into<String>, work: impl FnOnce(&Context) -> Result<String> + Send + 'static) -> Sent {
    Ok(Some(Task(label.into(), Box::new(work))))
}

pub fn required(label: &'static str, value: &str, complaint: &str) -> Result<(), Complaint> {
    if value.is_empty() { Err(Complaint(label, complaint.into())) } else { Ok(()) }
}

/// The items in a part's text, if it has one.
pub fn items(text: Option<&String>, separator: char) -> Vec<String> {
    memory::distinct(text.into_iter().flat_map(|text| text.split(separator)))
}

type Submit<const N: usize> = Box<dyn Fn([String; N], &mut App) -> Sent>;

pub struct Form<const N: usize> {
    title: String,
    verb: &'static str,
    intro: Option<(Role, String)>,
    parts: [Part; N],
    /// What the parts held at first, which is not worth a draft.
    initial: [String; N],
    focus: usize,
    is_resumed: bool,
    complaint: Option<String>,
    submit: Submit<N>,
}

impl<const N: usize> Form<N> {
    /// Drafts are kept under `title`, so that should name the target.
    pub fn new(
        title: impl Into<String>,
        verb: &'static str,
        parts: [Part; N],
        submit: impl Fn([String; N], &mut App) -> Sent + 'static,
    ) -> Self {
        let initial = parts.each_ref().map(Part::value);
        Self {
            title: title.into(),
            verb,
            intro: None,
            parts,
            initial,
            focus: 0,
            is_resumed: false,
            complaint: None,
            submit: Box::new(submit),
        }
    }

    pub fn introduced(self, role: Role, intro: Option<String>) -> Self {
        Self { intro: intro.map(|intro| (role, intro)), ..self }
    }

    pub fn focused_on(self, focus: usize) -> Self {
        Self { focus, ..self }
    }

    pub fn open(mut self, app: &mut App) {
        for (place, (draft, _)) in self.drafts(app).into_iter().enumerate() {
            self.is_resumed |= draft.text().inspect(|text| self.parts[place].set(text)).is_some();
            self.parts[place].list_paths(app);
        }
        app.open(self);
    }

    /// For a form that edits something: only the parts that were changed are given, so that it does not
    /// undo what someone else has changed meanwhile.
    pub fn of_changes(
        title: impl Into<String>,
        verb: &'static str,
        parts: [Part; N],
        submit: impl Fn([Option<String>; N], &mut App) -> Sent + 'static,
    ) -> Self {
        let initial = parts.each_ref().map(Part::value);
        Self::new(title, verb, parts, move |values, app| {
            submit(
                std::array::from_fn(|place| Some(values[place].clone()).filter(|value| *value != initial[place])),
                app,
            )
        })
    }

    fn drafts(&self, app: &App) -> Vec<(Draft, String)> {
        let draft = |(part, initial): (&Part, &String)| {
            let changed = Some(part.value()).filter(|value| value != initial);
            (app.cx.dirs.draft(&format!("{} {}", self.title, part.label)), changed.unwrap_or_default())
        };
        self.parts.iter().zip(&self.initial).map(draft).collect()
    }

    fn values(&self) -> [String; N] {
        let typed = self.parts.each_ref().map(Part::value);
        let suggested = |part: &Part| part.suggest.filter(|_| part.value().is_empty()).map(|suggest| suggest(&typed));
        self.parts.each_ref().map(|part| suggested(part).unwrap_or_else(|| part.value()))
    }

    fn send(&mut self, app: &mut App) -> Flow {
        let task = match (self.submit)(self.values(), app) {
            Ok(task) => task,
            Err(Complaint(label, complaint)) => {
                self.focus = self.parts.iter().position(|part| part.label == label).unwrap_or(self.focus);
                self.complaint = Some(complaint);
                return Flow::Stay;
            }
        };
        let drafts = self.drafts(app);
        drafts.iter().for_each(|(draft, _)| drop(draft.keep("")));
        if let Some(Task(label, work)) = task {
            let note_kept = |failure: Failure| Failure {
                hint: format!("{}. What you typed is kept as a draft", failure.hint),
                ..failure
            };
            app.perform(label, move |cx| {
                work(cx).map_err(|failure| match cx.or_warn(keep(&drafts)) {
                    Some(()) => note_kept(failure),
                    None => failure,
                })
            });
        }
        Flow::Close
    }

    fn turn_to(&mut self, place: usize) {
        self.focus = place % N;
    }

    fn hints(&self) -> Vec<(&'static str, &'static str)> {
        let (part, is_last) = (&self.parts[self.focus], self.focus + 1 == N);
        let hints = [
            (true, ("enter", if is_last { self.verb } else { "next" })),
            (!is_last, ("ctrl-s", self.verb)),
            (true, ("esc", "later")),
            (self.is_resumed, ("ctrl-x", "start afresh")),
            (part.paths.is_some(), ("tab", "complete")),
            (!part.options.is_empty(), ("↑ ↓", "choose")),
            (part.is_tall(), ("alt-enter", "new line")),
            (part.is_tall(), ("ctrl-g", "editor")),
        ];
        hints.into_iter().filter(|(applies, _)| *applies).map(|(_, hint)| hint).collect()
    }

    fn draw_part(&mut self, canvas: &mut Canvas, place: usize, area: Rect, suggestion: &str) {
        let labels = parts::column_width(self.parts.iter().map(|part| part.label), 14);
        let [label, edge, value] = area.layout(&Layout::horizontal([
            Constraint::Length(cells(labels - 1)),
            Constraint::Length(2),
            Constraint::Fill(1),
        ]));
        let (part, has_focus, theme) = (&mut self.parts[place], place == self.focus, canvas.theme);
        canvas.put(Span::styled(part.label, theme[if has_focus { Role::Accent } else { Role::Muted }]), label);
        let bar =
            if has_focus { Span::styled("┃", theme[Role::Accent]) } else { Span::styled("│", theme[Role::Border]) };
        canvas.lines(std::iter::repeat(bar.into()), edge);
        canvas.on_click(area, Click::Item(place));
        part.draw(canvas, value, has_focus, suggestion);
    }

    fn draw_options(&mut self, canvas: &mut Canvas, area: Rect) {
        let (part, width, theme) = (&mut self.parts[self.focus], row_width(area), canvas.theme);
        let names = parts::column_width(part.options.iter().map(|(name, _)| &**name), width);
        for (row, place) in area.rows().zip(part.cursor.window(part.options.len(), area.height.into())) {
            let (name, about) = &part.options[place];
            let spans =
                [parts::column(name, names, theme[Role::Base]), parts::cell(about, width - names, theme[Role::Muted])];
            canvas.row(spans, part.has_pick && place == part.cursor.at, row);
            canvas.on_click(row, Click::Item(N + place));
        }
    }
}

fn keep(drafts: &[(Draft, String)]) -> Result<()> {
    drafts.iter().try_for_each(|(draft, text)| draft.keep(text))
}

impl<const N: usize> Overlay for Form<N> {
    fn draw(&mut self, canvas: &mut Canvas, _: &App) {
        let (width, theme) = (super::text_width(canvas), canvas.theme);
        let intro = self.intro.as_ref().map_or_else(
            || vec![Line::default()],
            |(role, intro)| parts::padded(parts::wrap(intro, width, theme[*role])),
        );
        let complaint = parts::wrap(self.complaint.as_deref().unwrap_or_default(), width, theme[Role::Error]);
        let room = |part: &Part| if part.paths.is_some() { OPTION_LINES } else { part.options.len().min(OPTION_LINES) };
        let options = cells(self.parts.iter().map(room).max().unwrap_or_default());
        let heights = self.parts.each_ref().map(|part| if part.is_tall() { TALL_LINES } else { 1 });
        let all = intro.len() + complaint.len() + usize::from(options + heights.iter().sum::<u16>());

        let title = format!("{}{}", self.title, if self.is_resumed { " (your draft)" } else { "" });
        let inside = super::window(canvas, &title, &self.hints(), all);
        let of_parts = heights.map(|lines| if lines > 1 { Constraint::Min(2) } else { Constraint::Length(1) });
        let bands = [Constraint::Max(cells(intro.len()))].into_iter().chain(of_parts);
        let bands = inside.layout_vec(&Layout::vertical(
            bands.chain([Constraint::Length(cells(complaint.len())), Constraint::Max(options)]),
        ));
        canvas.lines(intro, bands[0]);
        for (place, suggestion) in self.values().iter().enumerate() {
            self.draw_part(canvas, place, bands[1 + place], suggestion);
        }
        canvas.lines(complaint, bands[N + 1]);
        self.draw_options(canvas, bands[N + 2]);
    }

    fn handle(&mut self, stroke: &Stroke, app: &mut App) -> Flow {
        self.complaint = None;
        let (focus, part) = (self.focus, &mut self.parts[self.focus]);
        let has_use_for_arrows = part.is_tall() || !part.options.is_empty();
        match (stroke, stroke.plain()) {
            (_, Some(KeyCode::Esc)) => {
                self.dismiss(app);
                return Flow::Close;
            }
            (_, Some(key @ (KeyCode::Enter | KeyCode::Tab))) if part.complete(key == KeyCode::Tab, app) => {}
            (_, Some(KeyCode::Enter)) if focus + 1 == N => return self.send(app),
            _ if stroke.is_ctrl('s') => return self.send(app),
            _ if stroke.is_ctrl('x') && self.is_resumed => {
                self.is_resumed = false;
                self.parts.iter_mut().zip(&self.initial).for_each(|(part, initial)| part.set(initial));
            }
            (_, Some(KeyCode::Enter | KeyCode::Tab)) => self.turn_to(focus + 1),
            (_, Some(KeyCode::Down)) if !has_use_for_arrows => self.turn_to(focus + 1),
            (_, Some(KeyCode::Up)) if !has_use_for_arrows => self.turn_to(focus + N - 1),
            (_, Some(KeyCode::BackTab)) => self.turn_to(focus + N - 1),
            (&Stroke::Item(place), _) if place < N => self.turn_to(place),
            (&Stroke::Item(option), _) => {
                (part.cursor.at, part.has_pick) = (option - N, true);
                part.complete(false, app);
            }
            _ => part.handle(stroke, app),
        }
        Flow::Stay
    }

    fn dismiss(&mut self, app: &mut App) {
        if let Err(failure) = keep(&self.drafts(app)) {
            app.fail(failure);
        }
    }
}
