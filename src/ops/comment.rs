//! Comments on tasks, for whoever takes one up or for the person.

use clap::Args;

use super::context::InProject;
use super::memory::Memory;
use super::task::{OnTask, features};
use super::{Context, Operation, Unasked, consolidate, feat, msg};
use crate::model::memory::lifecycle::Actor;
use crate::model::memory::note::{Audience, Card, Comment};
use crate::model::memory::task::Task;
use crate::model::memory::{self, Record, has_tags, is_author};
use crate::model::{Result, duration, message};

/// Leave a comment on a task. One for agents comes with the task, and by mail to whoever has it now
#[derive(Args, Default)]
pub struct Add {
    #[command(flatten)]
    pub task: OnTask,
    /// The comment; `-` reads standard input
    #[arg(default_value = "-", allow_hyphen_values = true)]
    pub text: String,
    /// Whom it is for
    #[arg(long = "type", default_value_t, ignore_case = true, value_name = "TYPE")]
    pub audience: Audience,
    /// Words to find it by, with commas between. decision, gap and conflict tell consolidation what it calls for
    #[arg(long, visible_alias = "tag", value_delimiter = ',')]
    pub tags: Vec<String>,
}

impl Operation for Add {
    const NAME: &'static str = "comment add";
    const UNASKED: Unasked = Unasked::AnyAgent;
    type Output = Comment;

    fn piped_text(&mut self) -> Option<&mut String> {
        Some(&mut self.text)
    }

    fn run(self, cx: &Context) -> Result<Comment> {
        message::check_body(&self.text)?;
        let (memory, id) = self.task.find(cx)?;
        let (actor, task) = (memory.actor()?, memory.shelf::<Task>().get(&id)?);
        let comment = Comment {
            id: memory.shelf::<Comment>().new_id(),
            task: id,
            audience: self.audience,
            text: self.text.trim().into(),
            tags: memory::distinct(self.tags),
            created: actor.stamp.clone(),
            ..Comment::default()
        };
        memory.shelf().create(&comment)?;
        memory.tell_of_task(&task, "commented", &comment.created);
        if comment.audience == Audience::Agent {
            cx.or_warn(pass_on(&memory, &task, &comment, &actor));
        }
        cx.or_warn(consolidate::schedule(cx, &memory.project));
        Ok(comment)
    }
}

/// Those who are at work on the task have had their brief already.
fn pass_on(memory: &Memory, task: &Task, comment: &Comment, author: &Actor) -> Result<()> {
    let (cx, project) = (memory.cx, &memory.project);
    let claim = task.live_claim().filter(|claim| !claim.is_of_the_same_as(&author.claim()));
    let scope =
        claim.and_then(|claim| claim.scope.as_ref()).map(|id| project.scopes().by_id(id)).transpose()?.flatten();
    let claimant = scope.zip(claim.map(|claim| claim.name().to_owned()));
    let teams = features::holders(memory, task)?
        .into_iter()
        .filter_map(|scope| Some((feat::contact(cx, project, &scope)?, scope)));
    let body = format!("{} commented on your task {}:\n\n{}", comment.created.by, task.id, comment.text);
    let mut readers = claimant.into_iter().chain(teams.map(|(agent, scope)| (scope, agent)));
    readers.try_for_each(|(scope, agent)| msg::notify(cx, project, (&scope.name, &agent), &scope.name, &body))
}

/// A comment is kept until someone has read it, or its task is closed.
pub fn mark_read<'a>(memory: &Memory, comments: impl IntoIterator<Item = &'a Comment>, reader: &str) -> Result<()> {
    let is_news = |comment: &&Comment| {
        comment.created.by != reader
            && !comment.read_by.iter().any(|name| name == reader)
            && memory.shelf::<Comment>().has(&comment.id)
    };
    let mark = |comment: &mut Comment| {
        memory::extend(&mut comment.read_by, [reader]);
        Ok(())
    };
    comments.into_iter().filter(is_news).try_for_each(|comment| memory.change(&comment.id, mark).map(drop))
}

// The argument and flags that narrow a list of comments or of reports.
#[derive(Args, Clone, Default)]
pub struct Among {
    /// Only those on this task
    #[arg(value_name = "TASK")]
    pub task: Option<String>,
    /// Only those by this person or agent
    #[arg(long, value_name = "NAME")]
    pub author: Option<String>,
    /// Only those written since then: 7d, or 2027-01-31
    #[arg(long, value_name = "TIME")]
    pub since: Option<String>,
    /// Only those that no consolidation has taken in yet
    #[arg(long)]
    pub unconsolidated: bool,
    /// Also those in the archive
    #[arg(long)]
    pub archived: bool,
    #[command(flatten)]
    pub within: InProject,
}

impl Among {
    pub fn find<R: Record<Card = Card>>(&self, memory: &Memory) -> Result<Vec<R>> {
        let task = self.task.as_ref().map(|task| memory.id_of::<Task>(task)).transpose()?;
        let since = duration::since(self.since.as_deref(), memory.cx.now())?;
        memory.records(self.archived, |card: &Card| {
            card.created >= since
                && task.as_ref().is_none_or(|task| *task == card.task)
                && self.author.as_ref().is_none_or(|name| is_author(&card.by, name))
                && !(self.unconsolidated && card.is_consolidated)
        })
    }
}

/// List comments, oldest first
#[derive(Args, Default)]
pub struct List {
    #[command(flatten)]
    pub among: Among,
    /// Only those for agents, or for the person
    #[arg(long = "type", ignore_case = true, value_name = "TYPE")]
    pub audience: Option<Audience>,
    /// Only those with all of these tags, with commas between
    #[arg(long, visible_alias = "tag", value_delimiter = ',')]
    pub tags: Vec<String>,
}

impl Operation for List {
    const NAME: &'static str = "comment list";
    const UNASKED: Unasked = Unasked::AnyAgent;
    type Output = Vec<Comment>;

    fn run(self, cx: &Context) -> Result<Vec<Comment>> {
        let memory = Memory::open(cx, &self.among.within)?;
        let (actor, mut comments) = (memory.actor()?, self.among.find::<Comment>(&memory)?);
        comments.retain(|comment| {
            self.audience.is_none_or(|wanted| wanted == comment.audience) && has_tags(&comment.tags, &self.tags)
        });
        if self.among.task.is_some() {
            let is_for_the_caller = |comment: &&Comment| (comment.audience == Audience::Agent) == actor.is_agent();
            cx.or_warn(mark_read(&memory, comments.iter().filter(is_for_the_caller), &actor.stamp.by));
        }
        Ok(comments)
    }
}
