//! Looking through all of a long text, of which only a page is loaded.

use super::{Source, Subject};
use crate::model::needle::Needle;
use crate::model::transcript::Window;
use crate::tui::app::App;
use crate::tui::query::Query;

#[derive(Clone, PartialEq)]
struct Step {
    needle: Needle,
    /// The match to go on from, or none for the end.
    from: Option<u64>,
    goes_back: bool,
}

#[derive(Default)]
pub struct Find {
    pub needle: Option<Needle>,
    /// The position of the passage that was found last.
    pub hit: Option<u64>,
    /// What to say of a step that found nothing.
    pub failure: Option<&'static str>,
    pending: Option<Step>,
    query: Query<Step, Option<u64>>,
}

impl Find {
    pub fn at(needle: Needle, hit: u64) -> Self {
        Self { needle: Some(needle), hit: Some(hit), ..Self::default() }
    }

    /// Starts with the latest match. Empty words end the search.
    pub fn look_for(&mut self, words: &str) {
        (self.needle, self.hit) = (Needle::new(words).ok(), None);
        self.step(true);
    }

    pub fn step(&mut self, goes_back: bool) {
        (self.pending, self.failure) =
            (self.needle.clone().map(|needle| Step { needle, from: self.hit, goes_back }), None);
    }

    /// The position of a match, once, when the step that led to it is done.
    pub(super) fn poll(&mut self, source: &Source, subject: &Subject, app: &App) -> Option<u64> {
        let (step, read, subject) = (self.pending.clone()?, source.read, subject.clone());
        let answer = self.query.ask(app, step.clone(), move |cx, &Step { ref needle, from, goes_back }| {
            let around = from.map(|from| from + u64::from(!goes_back));
            let found = read(cx, &subject, Window { around, reach: 1, holding: Some(needle) })?.page.passages;
            Ok(found
                .iter()
                .map(|passage| passage.position)
                .find(|&at| around.is_none_or(|around| (at < around) == goes_back)))
        });
        let found = answer.filter(|answer| answer.question == step)?.value;
        self.failure = found.is_none().then_some(if step.from.is_none() { "no match" } else { "no further match" });
        (self.pending, self.query, self.hit) = (None, Query::default(), found.or(self.hit));
        found
    }
}
