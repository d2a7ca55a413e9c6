//! A tab that shows passages of text. Only a window around what is on screen is ever in memory.

mod find;

use std::rc::Rc;
use std::sync::Arc;

use ratatui::layout::Rect;

pub use self::find::Find;
use super::Tab;
use crate::model::Result;
use crate::model::snapshot::AgentView;
use crate::model::transcript::Window;
use crate::ops::Context;
use crate::ops::call::Excerpt;
use crate::runtime::watcher::Change;
use crate::store::Project;
use crate::tui::actions::movement::LAST;
use crate::tui::app::App;
use crate::tui::canvas::{self, Canvas, Chip, Click};
use crate::tui::cursor::Motion;
use crate::tui::list::Target;
use crate::tui::query::{Answer, Query};
use crate::tui::theme::Role;
use crate::tui::views::agents;
use crate::tui::widgets::parts;
use crate::tui::widgets::passage::{self, Dress, Folds, Laid, Replies};

/// Passages loaded on each side of the view: more than a tall screen shows, even of folded calls.
const REACH: usize = 200;
/// The window moves once the view is this many passages from its middle.
const SLACK: usize = 40;
/// The lines that are shown above a match.
const LEAD: usize = 3;

pub struct Source {
    pub title: &'static str,
    /// What makes it read again.
    pub changes: Change,
    /// Or else of its whole scope.
    pub is_of_an_agent: bool,
    /// Whether it starts at its end and stays there as it grows.
    pub follows: bool,
    pub read: fn(&Context, &Subject, Window) -> Result<Excerpt>,
    pub invitation: fn(Target, &App) -> String,
}

#[derive(Clone, PartialEq)]
pub struct Subject {
    pub project: Project,
    pub scope: String,
    pub agent: Option<AgentView>,
    pub is_afar: bool,
}

#[derive(Clone, PartialEq)]
struct Question {
    subject: Subject,
    around: Option<u64>,
    revision: u64,
    dress: Dress,
}

#[derive(Default)]
struct Sheet {
    lines: Vec<Laid>,
    replies: Replies,
    positions: Vec<u64>,
    more_after: bool,
}

pub struct Reader {
    source: &'static Source,
    /// Whose text it is.
    owner: String,
    is_afar: bool,
    query: Query<Question, Sheet>,
    shown: Option<Arc<Answer<Question, Sheet>>>,
    around: Option<u64>,
    /// The top line, as a passage's position and a line in it. None follows the end.
    top: Option<(u64, usize)>,
    /// A passage to bring into view once it is laid out.
    sought: Option<u64>,
    height: usize,
    pub folds: Folds,
    pub find: Find,
}

impl Reader {
    pub fn of(source: &'static Source) -> Self {
        Self {
            source,
            owner: String::new(),
            is_afar: false,
            query: Query::default(),
            shown: None,
            around: None,
            top: (!source.follows).then_some((0, 0)),
            sought: None,
            height: 0,
            folds: Folds::default(),
            find: Find::default(),
        }
    }

    /// Starts afresh if `target`'s text is another than the one on show.
    pub fn turn_to(&mut self, target: Target) -> Subject {
        let agent = target.agent.filter(|_| self.source.is_of_an_agent);
        let owner = format!("{} {}", target.label(), agent.map_or("", |agent| &agent.name));
        if owner != self.owner {
            let folds = Folds { all_open: self.folds.all_open, ..Folds::default() };
            // A slow machine must not hold up what is read next.
            let query = if self.is_afar { Query::default() } else { std::mem::take(&mut self.query) };
            *self = Self { owner, is_afar: target.is_afar(), folds, query, ..Self::of(self.source) };
        }
        Subject {
            project: Project::of(target.project),
            scope: target.scope.name.clone(),
            agent: agent.cloned(),
            is_afar: target.is_afar(),
        }
    }

    /// Whether it would follow its end and has been scrolled away from that.
    pub fn is_behind(&self) -> bool {
        self.source.follows && self.top.is_some()
    }

    pub fn go_to(&mut self, position: u64) {
        (self.around, self.sought) = (Some(position), Some(position));
    }

    pub fn toggle(&mut self, call: u64) {
        if !self.folds.toggled.remove(&call) {
            self.folds.toggled.insert(call);
        }
    }

    pub fn lowest_call(&self) -> Option<u64> {
        self.lines().iter().skip(self.top_index()).take(self.height).filter_map(|laid| laid.call).next_back()
    }

    fn load(&mut self, subject: Subject, width: u16, app: &App) {
        let (theme, folds, needle) = (app.look.theme.clone(), self.folds.clone(), self.find.needle.clone());
        let dress = Dress { width, theme, folds, needle, highlights: self.shown.is_some() };
        let question = Question { subject, around: self.around, revision: app.revision(self.source.changes), dress };
        let (read, earlier) =
            (self.source.read, self.shown.clone().filter(|shown| shown.question.dress == question.dress));
        let answer = self.query.ask(app, question.clone(), move |cx, Question { subject, around, dress, .. }| {
            let Excerpt { page, screen, .. } = read(cx, subject, Window { around: *around, ..Window::last(REACH) })?;
            let earlier = earlier.as_ref().map(|earlier| &earlier.value.replies);
            let (mut lines, replies) = passage::lay_out(&page.passages, dress, earlier);
            let gap = usize::from(lines.is_empty());
            lines.extend(screen.into_iter().flat_map(|screen| passage::screen(&screen, dress)).skip(gap));
            let positions = page.passages.iter().map(|passage| passage.position).collect();
            Ok(Sheet { lines, replies, positions, more_after: page.more_after })
        });
        let name = |subject: &Subject| {
            (
                subject.project.root.clone(),
                subject.scope.clone(),
                subject.agent.as_ref().map(|agent| agent.name.clone()),
            )
        };
        let fits =
            |answered: &Question| answered.around == self.around && name(&answered.subject) == name(&question.subject);
        let Some(answer) = answer.filter(|answer| fits(&answer.question)) else { return };
        let has_needle = answer.question.dress.needle == self.find.needle;
        if self.shown.replace(answer).is_none() {
            self.load(question.subject, width, app);
        }
        if let Some(position) = self.sought.take_if(|_| has_needle) {
            let own = self.lines().iter().skip(self.start_of(position)).take_while(|laid| laid.position == position);
            let found = own
                .map(|laid| laid.line.to_string())
                .position(|line| self.find.needle.iter().any(|needle| needle.is_in(&line)));
            self.set_top((self.start_of(position) + found.unwrap_or_default()).saturating_sub(LEAD));
        }
    }

    fn scroll(&mut self, by: isize) {
        let Some(shown) = self.shown.clone() else { return };
        let index = self.top_index().saturating_add_signed(by).min(self.last_top());
        if index == self.last_top() && !shown.value.more_after {
            return self.steer(Motion::End);
        }
        self.set_top(index);
        let place = |position| shown.value.positions.partition_point(|&other| other < position);
        let top = self.top.map(|(position, _)| position);
        if self.around.zip(top).is_none_or(|(middle, top)| place(middle).abs_diff(place(top)) >= SLACK) {
            self.around = top;
        }
    }

    fn set_top(&mut self, index: usize) {
        self.top =
            self.lines().get(index).map(|laid| (laid.position, index - self.start_of(laid.position))).or(self.top);
    }

    fn lines(&self) -> &[Laid] {
        self.shown.as_ref().map_or(&[], |shown| &shown.value.lines)
    }

    fn start_of(&self, position: u64) -> usize {
        self.lines().partition_point(|laid| laid.position < position)
    }

    fn last_top(&self) -> usize {
        self.lines().len().saturating_sub(self.height)
    }

    fn top_index(&self) -> usize {
        self.top.map_or(usize::MAX, |(position, line)| self.start_of(position) + line).min(self.last_top())
    }
}

impl Tab for Reader {
    fn title(&self) -> &'static str {
        self.source.title
    }

    fn draw(&mut self, canvas: &mut Canvas, area: Rect, panel: Rect, target: Target, app: &App) {
        let subject = self.turn_to(target);
        self.height = area.height.into();
        self.find.poll(self.source, &subject, app).inspect(|&found| self.go_to(found));
        self.load(subject, area.width, app);

        for (row, Laid { line, call, .. }) in area.rows().zip(self.lines().iter().skip(self.top_index())) {
            match &self.find.needle {
                Some(needle) => canvas.put(parts::lit(line, needle, canvas.theme), row),
                None => canvas.put(&**line, row),
            }
            if let &Some(call) = call {
                canvas.on_click(
                    row,
                    Click::Do(Rc::new(move |app| agents::with_reader(app, |reader| reader.toggle(call)))),
                );
            }
        }
        match (self.shown.as_ref().map(|shown| &shown.fault), self.find.failure) {
            (Some(Some(fault)), _) if self.lines().is_empty() => canvas.invitation(&fault.to_string(), area),
            (Some(Some(fault)), _) => canvas.fault(Some(fault), panel),
            (Some(None), _) if self.lines().is_empty() => {
                canvas.invitation(&(self.source.invitation)(target, app), area)
            }
            (_, Some(failure)) => canvas.footnote(failure, Role::Urgent, panel),
            _ if self.is_behind() => {
                let follow = Click::Do(Rc::new(|app| agents::with_reader(app, |reader| reader.steer(Motion::End))));
                let chip = Chip { click: Some(follow), ..Chip::of_action(&LAST, "follow", canvas.look) };
                canvas.chip_at_end(chip, canvas::lower_edge(panel));
            }
            _ if self.top_index() < self.last_top() => canvas.footnote("more ↓", Role::Muted, panel),
            _ => {}
        }
    }

    fn steer(&mut self, motion: Motion) {
        match motion {
            Motion::Start => (self.top, self.around) = (Some((0, 0)), Some(0)),
            Motion::End => (self.top, self.around) = (None, None),
            _ => self.scroll(motion.distance(self.height)),
        }
    }
}
