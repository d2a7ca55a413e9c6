use clap::Args;
use serde::Serialize;

use super::Recall;
use crate::model::Result;
use crate::model::duration;
use crate::model::memory::decision::{Card, Standing, Status};
use crate::model::memory::relevance::Term;
use crate::model::memory::task::Task;
use crate::model::memory::{has_tags, is_author};
use crate::ops::context::InProject;
use crate::ops::memory::Memory;
use crate::ops::{Context, Operation, Unasked};

/// Find what was decided, the best match first. With no text, list the latest decisions
///
/// A word is found in any of its forms and as the start of a longer one. Punctuation is only text.
#[derive(Args, Clone, Default, PartialEq)]
pub struct Why {
    /// What to look for
    #[arg(allow_hyphen_values = true)]
    pub text: Option<String>,
    // Apart from the first word, so that flags after it are still flags.
    #[arg(hide = true)]
    pub more: Vec<String>,
    /// Only those with any of these tags, with commas between; those with the most come first
    #[arg(long, visible_alias = "tag", value_delimiter = ',')]
    pub tags: Vec<String>,
    /// Only those with one of these, with commas between
    #[arg(long, value_delimiter = ',', ignore_case = true)]
    pub status: Vec<Status>,
    /// Only those made for this task
    #[arg(long, value_name = "TASK")]
    pub task: Option<String>,
    /// Only those made on this feature
    #[arg(long, value_name = "NAME")]
    pub feature: Option<String>,
    /// Only those made by this person or agent
    #[arg(long, value_name = "NAME")]
    pub author: Option<String>,
    /// Only those made since then: 7d, or 2027-01-31
    #[arg(long, value_name = "TIME")]
    pub since: Option<String>,
    /// Also look in the archive
    #[arg(long)]
    pub archived: bool,
    /// Print each in full
    #[arg(long)]
    pub full: bool,
    /// At most this many
    #[arg(short = 'n', long, default_value_t = 10, value_name = "N")]
    pub limit: usize,
    #[command(flatten)]
    pub within: InProject,
}

#[derive(Debug, Serialize)]
#[serde(transparent)]
pub struct Answer {
    pub decisions: Vec<Standing>,
    /// How many more there are.
    #[serde(skip)]
    pub left_out: usize,
    #[serde(skip)]
    pub is_full: bool,
}

impl Operation for Why {
    const NAME: &'static str = "why";
    const UNASKED: Unasked = Unasked::AnyAgent;
    type Output = Answer;

    fn run(self, cx: &Context) -> Result<Answer> {
        let memory = Memory::open(cx, &self.within)?;
        let recall = self.recall(&memory)?;
        let cards = self.select(&memory, &recall)?;
        let left_out = cards.len().saturating_sub(self.limit);
        Ok(Answer { decisions: recall.read(cards.into_iter().take(self.limit)), left_out, is_full: self.full })
    }
}

impl Why {
    pub fn recall<'a>(&self, memory: &'a Memory) -> Result<Recall<'a>> {
        let terms = Term::of_query(&self.query());
        let recall = Recall::of(memory, &terms)?;
        if self.archived { recall.with_archive(&terms) } else { Ok(recall) }
    }

    /// All that are asked for, in order.
    pub fn select<'r>(&self, memory: &Memory, recall: &'r Recall) -> Result<Vec<&'r Card>> {
        let task = self.task.as_ref().map(|task| memory.id_of::<Task>(task)).transpose()?;
        let open = self.feature.as_ref().map(|name| memory.project.scopes().find(name)).transpose()?.flatten();
        let (since, query) = (duration::since(self.since.as_deref(), memory.cx.now())?, self.query());
        let is_on = |name: &String, card: &Card| {
            card.feature.as_ref().is_some_and(|on| open.as_ref().map_or(on.name == *name, |scope| scope.id == on.id))
        };
        let tags_on = |card: &Card| self.tags.chunks(1).filter(|tag| has_tags(&card.tags, tag)).count();
        let by_tags = |mut cards: Vec<&'r Card>| {
            cards.sort_by_key(|card| std::cmp::Reverse(tags_on(card)));
            cards
        };
        let is_wanted = |card: &Card| {
            card.created >= since
                && (self.tags.is_empty() || tags_on(card) > 0)
                && (self.status.is_empty() || self.status.contains(&recall.status(card)))
                && (task.is_none() || card.task == task)
                && self.feature.as_ref().is_none_or(|name| is_on(name, card))
                && self.author.as_ref().is_none_or(|name| is_author(&card.by, name))
        };
        if query.is_empty() {
            return Ok(by_tags(recall.newest(is_wanted)));
        }
        let is_named =
            |card: &Card| [&card.id].into_iter().chain(&card.aliases).any(|name| name.eq_ignore_ascii_case(&query));
        let named = recall.newest(|card| is_named(card) && is_wanted(card));
        Ok([named, by_tags(recall.best(|card| is_wanted(card) && !is_named(card)))].concat())
    }

    fn query(&self) -> String {
        self.text.iter().chain(&self.more).map(String::as_str).collect::<Vec<_>>().join(" ").trim().into()
    }
}
