use std::collections::HashSet;

use clap::Args;
use serde::Serialize;

use crate::model::Result;
use crate::model::memory::backlog::{Backlog, Progress};
use crate::model::memory::relevance::{self, Term};
use crate::model::memory::task::{Card, Kind, Priority, Status, Task};
use crate::ops::context::InProject;
use crate::ops::memory::Memory;
use crate::ops::{Context, Operation, Unasked};

/// List the open tasks, as a tree
#[derive(Args, Clone, Default, PartialEq)]
pub struct List {
    /// Also those that are done or dropped
    #[arg(long)]
    pub all: bool,
    /// Only those with one of these, with commas between
    #[arg(long, value_delimiter = ',', ignore_case = true)]
    pub status: Vec<Status>,
    /// Only these kinds, with commas between
    #[arg(long, value_delimiter = ',', ignore_case = true)]
    pub kind: Vec<Kind>,
    /// Only these priorities, with commas between
    #[arg(long, value_delimiter = ',', ignore_case = true)]
    pub priority: Vec<Priority>,
    /// Only what is below this task
    #[arg(long, value_name = "TASK")]
    pub parent: Option<String>,
    /// Only those that have all of these words, in any form
    #[arg(long, allow_hyphen_values = true, value_name = "TEXT")]
    pub search: Option<String>,
    #[command(flatten)]
    pub within: InProject,
}

#[derive(Clone, Debug, Serialize)]
pub struct Listed {
    #[serde(flatten)]
    pub card: Card,
    /// The ids of the dependencies that are not done, also those of what it is part of.
    pub waits_for: Vec<String>,
    /// Of the tasks in it, if there are any.
    pub progress: Option<Progress>,
    /// How many of its ancestors are in this list.
    #[serde(skip)]
    pub depth: usize,
}

impl Operation for List {
    const NAME: &'static str = "task list";
    const UNASKED: Unasked = Unasked::AnyAgent;
    type Output = Vec<Listed>;

    fn run(self, cx: &Context) -> Result<Vec<Listed>> {
        let memory = Memory::open(cx, &self.within)?;
        let backlog = memory.backlog()?;
        let places = self.select(&memory, &backlog)?;
        Ok(Listed::at(backlog, places))
    }
}

impl List {
    /// The places of what is asked for, in the order of the tree.
    pub fn select(&self, memory: &Memory, backlog: &Backlog) -> Result<Vec<usize>> {
        fn admits<T: PartialEq>(wanted: &[T], own: T) -> bool {
            wanted.is_empty() || wanted.contains(&own)
        }
        let found = self.search.as_deref().map(|text| search(memory, text)).transpose()?;
        let is_wanted = |&place: &usize| {
            let card = &backlog.cards()[place];
            (self.all || !self.status.is_empty() || card.status.is_open())
                && admits(&self.status, card.status)
                && admits(&self.kind, card.kind)
                && admits(&self.priority, card.priority)
                && found.as_ref().is_none_or(|found| found.contains(&card.id))
        };
        Ok(range_below(memory, backlog, self.parent.as_deref())?.filter(is_wanted).collect())
    }
}

impl Listed {
    fn at(backlog: Backlog, places: Vec<usize>) -> Vec<Self> {
        let mut depths: Vec<Option<usize>> = vec![None; backlog.cards().len()];
        let mut describe = |place: usize| {
            let (node, is_open) = (backlog.node(place), backlog.cards()[place].status.is_open());
            let depth = backlog.lineage(place).skip(1).find_map(|above| depths[above]).map_or(0, |depth| depth + 1);
            depths[place] = Some(depth);
            let waits_for = if is_open { backlog.waits_for(place) } else { Vec::new() };
            Self { card: Card::default(), waits_for, progress: (node.size > 0).then_some(node.progress), depth }
        };
        let mut all: Vec<_> = places.iter().map(|&place| describe(place)).collect();
        let mut cards = backlog.into_cards();
        all.iter_mut().zip(places).for_each(|(listed, place)| std::mem::swap(&mut listed.card, &mut cards[place]));
        all
    }
}

fn range_below(memory: &Memory, backlog: &Backlog, parent: Option<&str>) -> Result<std::ops::Range<usize>> {
    let Some(written) = parent else { return Ok(0..backlog.cards().len()) };
    let place = super::show::place_of(memory, backlog, written)?;
    Ok(place + 1..place + 1 + backlog.node(place).size)
}

/// The ids of the tasks that have every word, or whose id starts with `text`.
fn search(memory: &Memory, text: &str) -> Result<HashSet<String>> {
    let (terms, start) = (Term::of_query(text), text.trim().to_lowercase());
    let survey = memory.survey(&memory.shelf::<Task>(), &terms)?;
    let scores = relevance::scores(&survey.hits, survey.cards.len());
    let is_named = |card: &Card| start.len() > 2 && card.id.starts_with(&start);
    let found = survey
        .cards
        .into_iter()
        .zip(scores)
        .filter(|(card, score)| score.terms == terms.len().max(1) || is_named(card));
    Ok(found.map(|(card, _)| card.id).collect())
}

/// List the tasks that can be started now, the most urgent first
///
/// Those are the ones in todo whose dependencies are done, and that have no open task in them.
#[derive(Args, Default)]
pub struct Next {
    /// Only what is below this task
    #[arg(long, value_name = "TASK")]
    pub parent: Option<String>,
    /// At most this many
    #[arg(short = 'n', long, value_name = "N")]
    pub limit: Option<usize>,
    #[command(flatten)]
    pub within: InProject,
}

#[derive(Debug, Serialize)]
pub struct Ready(pub Vec<Listed>);

impl Operation for Next {
    const NAME: &'static str = "task next";
    const UNASKED: Unasked = Unasked::AnyAgent;
    type Output = Ready;

    fn run(self, cx: &Context) -> Result<Ready> {
        let memory = Memory::open(cx, &self.within)?;
        let backlog = memory.backlog()?;
        let range = range_below(&memory, &backlog, self.parent.as_deref())?;
        let places = backlog.next_in(memory.actor()?.scope_name()).into_iter().filter(|place| range.contains(place));
        Ok(Ready(Listed::at(backlog, places.take(self.limit.unwrap_or(usize::MAX)).collect())))
    }
}
