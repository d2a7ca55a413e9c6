use std::path::Path;

use clap::Args;
use serde::Serialize;

use crate::model::memory::task::{Card, Task};
use crate::model::memory::{Record, cycle, plan};
use crate::model::{Failure, Result, text};
use crate::ops::context::InProject;
use crate::ops::memory::Memory;
use crate::ops::{Context, Operation, Unasked};
use crate::store::file;

const MAX_MIB: u64 = 8;
const FORMAT: &str = "a plan lists `tasks`, each with a `title` and perhaps key, kind, description, priority, points, \
    criteria, files, depends_on and its own `tasks`. The last four are lists, points is a number, and text with \
    a colon needs quotes. Nothing was created";

/// Create a whole tree of tasks from a YAML, JSON or TOML file, at once or not at all
///
/// The file lists `tasks`. Each has a `title`, and may have `key`, `kind`, `description`, `priority`, `points`,
/// `criteria`, `files`, `depends_on` (keys of the plan, or ids) and its own `tasks`.
#[derive(Args, Default)]
pub struct Plan {
    /// The file, read as TOML if its name ends so; `-` reads standard input
    pub file: String,
    /// Put the plan below this task
    #[arg(long, value_name = "TASK")]
    pub parent: Option<String>,
    /// Only check it, and print the tree
    #[arg(long)]
    pub dry_run: bool,
    #[command(flatten)]
    pub within: InProject,
    #[arg(skip)]
    pub piped: Option<String>,
}

#[derive(Debug, Serialize)]
pub struct Planned {
    pub key: Option<String>,
    #[serde(flatten)]
    pub card: Card,
    pub is_dry_run: bool,
}

impl Operation for Plan {
    const NAME: &'static str = "task plan";
    const UNASKED: Unasked = Unasked::AnyAgent;
    type Output = Vec<Planned>;

    fn piped_text(&mut self) -> Option<&mut String> {
        (self.file == "-").then(|| self.piped.get_or_insert_with(|| self.file.clone()))
    }

    fn run(self, cx: &Context) -> Result<Vec<Planned>> {
        let (plan, memory) = (self.read()?, Memory::open(cx, &self.within)?);
        let (stamp, shelf, mut batch) = (memory.actor()?.stamp, memory.shelf::<Task>(), memory.project.batch()?);
        let backlog = memory.tree()?;
        let existing = |written: &str| memory.pick::<Task>(written, backlog.cards()).map(|card| card.id.clone());
        let parent = self.parent.as_deref().map(existing).transpose()?;
        // A mistyped key must not pass for the start of some id.
        let whole = |written: &str| existing(written).and_then(|id| check_is_long_enough(written).map(|()| id));
        let tasks = plan.unfold((parent, &stamp), || shelf.new_id(), whole)?;
        cycle::check(backlog.cards(), &tasks.iter().map(|(_, task)| task.card()).collect::<Vec<_>>())?;
        if !self.dry_run {
            tasks.iter().try_for_each(|(_, task)| batch.put(&shelf, task)).and_then(|()| batch.commit())?;
            memory.tell(&stamp, format!("planned {}: {}", text::count(tasks.len(), "task"), tasks[0].1.title));
        }
        Ok(tasks.into_iter().map(|(key, task)| Planned { key, card: task.card(), is_dry_run: self.dry_run }).collect())
    }
}

impl Plan {
    fn read(&self) -> Result<plan::Plan> {
        let (path, text) = match &self.piped {
            Some(text) => (Path::new("standard input"), text.trim_start_matches('\u{feff}').into()),
            None => (Path::new(&self.file), file::read_named(self.file.as_ref(), MAX_MIB)?),
        };
        let is_toml = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("toml"));
        let parse = if is_toml { file::parse_toml } else { file::parse_yaml };
        parse(&text, path).map_err(|fault| fault.hint(FORMAT))
    }
}

fn check_is_long_enough(written: &str) -> Result<()> {
    if written.len() < 4 { Err(Failure::not_found(format!("there is no key `{written}`"), "")) } else { Ok(()) }
}
