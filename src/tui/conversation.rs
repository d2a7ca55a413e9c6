//! The part of a conversation that is on screen. Only a window around it is ever in memory.

use std::sync::Arc;

use ratatui::text::Line;

use super::theme::Theme;
use super::view::passage;
use crate::model::Result;
use crate::model::address::Address;
use crate::model::transcript::Page;

/// Passages loaded on each side of the view: more than a tall screen shows.
pub const REACH: usize = 120;
/// The window moves once the view is this many passages from its middle.
const SLACK: usize = 30;

#[derive(Clone, Debug, PartialEq)]
pub struct Subject {
    pub agent: Address,
    pub around: Option<u64>,
}

pub struct Excerpt {
    pub subject: Subject,
    pub page: Result<Page>,
    pub screen: Option<String>,
    /// Of the agent's feature.
    pub summary: Option<String>,
}

#[derive(Default)]
pub struct Conversation {
    wanted: Option<Subject>,
    excerpt: Option<Arc<Excerpt>>,
    /// The top line, as a passage's position and a line in it. None follows the end.
    top: Option<(u64, usize)>,
    /// The excerpt as lines, each with its passage's position, and the width that they fit.
    laid_out: Option<(u16, Vec<(u64, Line<'static>)>)>,
    height: usize,
}

impl Conversation {
    pub fn wanted(&self) -> Option<&Subject> {
        self.wanted.as_ref()
    }

    pub fn turn_to(&mut self, agent: Option<Address>) {
        if self.wanted.as_ref().map(|subject| &subject.agent) != agent.as_ref() {
            let wanted = agent.map(|agent| Subject { agent, around: None });
            *self = Self { wanted, height: self.height, ..Self::default() };
        }
    }

    /// Ignores an excerpt that the selection has moved on from.
    pub fn show(&mut self, excerpt: Option<Arc<Excerpt>>) {
        if excerpt.as_ref().map(|excerpt| &excerpt.subject) == self.wanted.as_ref() {
            (self.excerpt, self.laid_out) = (excerpt, None);
        }
    }

    pub fn is_loaded(&self) -> bool {
        self.excerpt.is_some()
    }

    pub fn summary(&self) -> Option<&str> {
        self.excerpt.as_ref()?.summary.as_deref()
    }

    pub fn is_following(&self) -> bool {
        self.top.is_none()
    }

    pub fn height(&self) -> usize {
        self.height
    }

    pub fn visible(&mut self, width: u16, height: u16, theme: &Theme) -> Vec<Line<'static>> {
        self.height = height.into();
        if self.laid_out.as_ref().is_none_or(|(fitted, _)| *fitted != width) {
            self.laid_out = self.excerpt.as_ref().map(|excerpt| (width, passage::lay_out(excerpt, width, theme)));
        }
        self.lines().iter().skip(self.top_index()).take(self.height).map(|(_, line)| line.clone()).collect()
    }

    pub fn scroll(&mut self, by: isize) {
        let Some(Ok(page)) = self.excerpt.as_ref().map(|excerpt| &excerpt.page) else { return };
        let index = self.top_index().saturating_add_signed(by).min(self.last_top());
        if index == self.last_top() && !page.more_after {
            return self.go_to_end();
        }
        let Some(&(position, _)) = self.lines().get(index) else { return };
        let place = |position| page.passages.partition_point(|passage| passage.position < position);
        let middle = self.wanted.as_ref().and_then(|subject| subject.around);
        let is_near_middle = middle.is_some_and(|middle| place(middle).abs_diff(place(position)) < SLACK);
        self.top = Some((position, index - self.start_of(position)));
        if !is_near_middle {
            self.move_window(Some(position));
        }
    }

    pub fn go_to_start(&mut self) {
        self.top = Some((0, 0));
        self.move_window(Some(0));
    }

    pub fn go_to_end(&mut self) {
        self.top = None;
        self.move_window(None);
    }

    fn move_window(&mut self, around: Option<u64>) {
        if let Some(subject) = &mut self.wanted {
            subject.around = around;
        }
    }

    fn lines(&self) -> &[(u64, Line<'static>)] {
        self.laid_out.as_ref().map_or(&[], |(_, lines)| lines)
    }

    fn start_of(&self, position: u64) -> usize {
        self.lines().partition_point(|(own, _)| *own < position)
    }

    fn last_top(&self) -> usize {
        self.lines().len().saturating_sub(self.height)
    }

    fn top_index(&self) -> usize {
        self.top.map_or(usize::MAX, |(position, line)| self.start_of(position) + line).min(self.last_top())
    }
}
