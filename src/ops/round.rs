//! The rounds of a review or planning loop. pm keeps each version and judges when to stop, so that no
//! model has to.

use std::path::PathBuf;

use clap::Args;
use serde::Serialize;

use super::context::InScope;
use super::{Context, Operation, Unasked};
use crate::model::round::{self, Ending, Round, Vote};
use crate::model::{Failure, IoContext, Result, text};
use crate::store::file;
use crate::store::rounds::Series;

/// Keep this version of a document with its scores, and learn whether the loop goes on
///
/// A review has at least three rounds, and ends when it passes or its scores converge. With votes it ends when all approve.
#[derive(Args)]
pub struct Record {
    /// The document, in your worktree
    pub file: PathBuf,
    /// One for each dimension, from 1 to 10, with commas between
    #[arg(long, required = true, value_delimiter = ',')]
    pub scores: Vec<f64>,
    /// One for each agent, with commas between
    #[arg(long, value_delimiter = ',', ignore_case = true)]
    pub votes: Vec<Vote>,
    /// The mean at which it passes [default: that of the round before, or 8.5]
    #[arg(long, value_name = "SCORE")]
    pub target: Option<f64>,
}

#[derive(Debug, Serialize)]
pub struct Judged {
    pub file: PathBuf,
    pub rounds: Vec<Scored>,
    /// The number of the best round, from 1.
    pub best: usize,
    /// None while the loop should go on.
    pub ending: Option<Ending>,
}

#[derive(Debug, Serialize)]
pub struct Scored {
    pub mean: f64,
    pub scores: Vec<f64>,
    pub votes: Vec<Vote>,
}

impl From<Series> for Judged {
    fn from(Series { file, rounds }: Series) -> Self {
        let (best, ending) = (round::best(&rounds).map_or(0, |place| place + 1), round::ending(&rounds));
        let scored = |round: Round| Scored { mean: round.mean(), scores: round.scores, votes: round.votes };
        Self { file, rounds: rounds.into_iter().map(scored).collect(), best, ending }
    }
}

impl Operation for Record {
    const NAME: &'static str = "round record";
    const UNASKED: Unasked = Unasked::AnyAgent;
    type Output = Judged;

    fn run(self, cx: &Context) -> Result<Judged> {
        if let Some(score) = self.scores.iter().chain(&self.target).find(|score| !(1.0..=10.0).contains(*score)) {
            return Err(Failure::invalid(format!("{score} is not a score"), "give numbers from 1 to 10"));
        }
        let (project, scope) = cx.scope(&InScope::default())?;
        let real = self.file.canonicalize().cannot_at("find", &self.file)?;
        // Agents run this unasked, so it must not read for them what they could not read themselves.
        let outside = |_| {
            Failure::invalid(format!("{} is not in the worktree of `{}`", real.display(), scope.name), "copy it there")
        };
        let document = real.strip_prefix(project.worktree(&scope.name)).map_err(outside)?.into();
        file::check_named(&real, 1)?;
        // The best one is written back, so it keeps its own ends of lines.
        let text = file::read(&real)?.unwrap_or_default();
        let next = |earlier: &[Round]| match earlier.first().map(|first| first.scores.len()) {
            Some(first) if first != self.scores.len() => Err(Failure::invalid(
                format!("its first round had {}", text::count(first, "score")),
                "score the same dimensions in each round, so that they can be compared",
            )),
            _ => {
                let target = self.target.or(earlier.last().map(|last| last.target)).unwrap_or(round::USUAL_TARGET);
                Ok(Round { at: cx.now(), scores: self.scores, votes: self.votes, target, text })
            }
        };
        project.rounds(&scope).add(document, next).map(Into::into)
    }
}

/// List the rounds of the latest loop
#[derive(Args)]
pub struct List {
    #[command(flatten)]
    pub place: InScope,
}

impl Operation for List {
    const NAME: &'static str = "round list";
    const UNASKED: Unasked = Unasked::AnyAgent;
    type Output = Judged;

    fn run(self, cx: &Context) -> Result<Judged> {
        latest(cx, &self.place).map(Into::into)
    }
}

/// Print the best version of the latest loop's document
#[derive(Args)]
pub struct Best {
    #[command(flatten)]
    pub place: InScope,
}

impl Operation for Best {
    const NAME: &'static str = "round best";
    const UNASKED: Unasked = Unasked::AnyAgent;
    type Output = Round;

    fn run(self, cx: &Context) -> Result<Round> {
        let mut rounds = latest(cx, &self.place)?.rounds;
        Ok(rounds.swap_remove(round::best(&rounds).unwrap_or_default()))
    }
}

fn latest(cx: &Context, place: &InScope) -> Result<Series> {
    let (project, scope) = cx.scope(place)?;
    let none = || Failure::not_found(format!("`{}` has had no round", scope.name), "`pm round record` keeps one");
    project.rounds(&scope).latest()?.filter(|series| !series.rounds.is_empty()).ok_or_else(none)
}
