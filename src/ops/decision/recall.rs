//! All decisions, each with how well it fits some words.

use std::cmp::Reverse;

use crate::model::Result;
use crate::model::memory::decision::{Card, Decision, Standing, Status, Succession};
use crate::model::memory::relevance::{self, Score, Term};
use crate::ops::memory::Memory;
use crate::store::memory::Shelf;

/// What no longer holds is still found, below what does.
const OUTDATED: f64 = 0.5;
/// Unasked, nothing is shown that fits much worse than the best.
const SHARE_OF_BEST: f64 = 0.34;

pub struct Recall<'a> {
    memory: &'a Memory<'a>,
    cards: Vec<Card>,
    scores: Vec<Score>,
    succession: Succession,
}

impl<'a> Recall<'a> {
    pub fn of(memory: &'a Memory, terms: &[Term]) -> Result<Self> {
        Self::empty(memory).with(&memory.shelf(), terms)
    }

    /// For what runs with every prompt and message.
    pub fn at_a_glance(memory: &'a Memory, terms: &[Term]) -> Result<Self> {
        Self::empty(memory).with(&memory.shelf().at_a_glance(), terms)
    }

    fn empty(memory: &'a Memory) -> Self {
        Self { memory, cards: Vec::new(), scores: Vec::new(), succession: Succession::default() }
    }

    pub fn with_archive(self, terms: &[Term]) -> Result<Self> {
        let archive = self.memory.shelf().archive();
        self.with(&archive, terms)
    }

    fn with(mut self, shelf: &Shelf<Decision>, terms: &[Term]) -> Result<Self> {
        let survey = self.memory.survey(shelf, terms)?;
        self.scores.extend(relevance::scores(&survey.hits, survey.cards.len()));
        // A copy of thousands of cards would show in the time of each search.
        if self.cards.is_empty() {
            self.cards = survey.cards
        } else {
            self.cards.extend(survey.cards)
        }
        Ok(Self { succession: Succession::among(&self.cards), ..self })
    }

    pub fn status(&self, card: &Card) -> Status {
        self.succession.status(card)
    }

    pub fn holds(&self, card: &Card) -> bool {
        self.status(card).holds()
    }

    pub fn newest(&self, wanted: impl Fn(&Card) -> bool) -> Vec<&Card> {
        let mut cards: Vec<_> = self.cards.iter().filter(|card| wanted(card)).collect();
        cards.sort_unstable_by_key(|card| (Reverse(card.created), &card.id));
        cards
    }

    /// Those that have any of the words, the best first.
    pub fn best(&self, wanted: impl Fn(&Card) -> bool) -> Vec<&Card> {
        self.ranked(|card, score| score.terms > 0 && wanted(card)).into_iter().map(|(_, card)| card).collect()
    }

    /// Those that hold and fit well enough to be shown unasked, the best first.
    pub fn telling<'s>(&'s self, wanted: impl Fn(&'s Card) -> bool) -> Vec<&'s Card> {
        let ranked = self.ranked(|card, score| score.is_telling() && self.holds(card));
        let least = ranked.first().map_or(0.0, |(rank, _)| rank * SHARE_OF_BEST);
        ranked.into_iter().filter(|&(rank, card)| rank >= least && wanted(card)).map(|(_, card)| card).collect()
    }

    fn ranked(&self, wanted: impl Fn(&Card, Score) -> bool) -> Vec<(f64, &Card)> {
        let now = self.memory.cx.now();
        let rank =
            |card: &Card, score: Score| score.rank(card.created, now) * if self.holds(card) { 1.0 } else { OUTDATED };
        let fitting = self.cards.iter().zip(&self.scores).filter(|(card, score)| wanted(card, **score));
        let mut ranked: Vec<_> = fitting.map(|(card, score)| (rank(card, *score), card)).collect();
        ranked.sort_unstable_by(|(one, a), (other, b)| {
            other.total_cmp(one).then_with(|| (b.created, &a.id).cmp(&(a.created, &b.id)))
        });
        ranked
    }

    /// The whole of each, with a warning for one that has just been spoilt.
    pub fn read<'c>(&self, cards: impl IntoIterator<Item = &'c Card>) -> Vec<Standing> {
        self.memory.cx.readable(cards.into_iter().map(|card| self.standing(card)))
    }

    pub fn get(&self, written: &str) -> Result<Standing> {
        self.standing(self.memory.pick::<Decision>(written, &self.cards)?)
    }

    fn standing(&self, card: &Card) -> Result<Standing> {
        let shelf = self.memory.shelf::<Decision>();
        let decision = shelf.find(&card.id)?.map_or_else(|| shelf.archive().get(&card.id), Ok)?;
        Ok(self.succession.standing(decision))
    }
}
