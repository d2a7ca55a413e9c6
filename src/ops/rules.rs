//! The filing rules, as a marked block in a repository's `AGENTS.md`.

use std::path::PathBuf;

use clap::Args;
use pulldown_cmark::{Event, Parser, Tag};
use serde::Serialize;

use super::context::InScope;
use super::{Context, Operation, Unasked};
use crate::model::{Failure, Result};
use crate::store::assets::{self, ASSETS};
use crate::store::file;

const BEGIN: &str = "<!-- pm:rules:begin -->";
const END: &str = "<!-- pm:rules:end -->";

/// Write the rules for filing tasks and decisions into AGENTS.md, or bring them up to date
///
/// They stand between two marks, and nothing else in the file changes.
#[derive(Args)]
pub struct Init {
    #[command(flatten)]
    pub place: InScope,
}

/// Take those rules out of AGENTS.md again
#[derive(Args)]
pub struct Remove {
    #[command(flatten)]
    pub place: InScope,
}

#[derive(Debug, Serialize)]
pub struct Ruled {
    pub path: PathBuf,
    pub has_rules: bool,
    pub changed: bool,
}

impl Operation for Init {
    const NAME: &'static str = "rules init";
    const UNASKED: Unasked = Unasked::NoAgent;
    type Output = Ruled;

    fn run(self, cx: &Context) -> Result<Ruled> {
        set(cx, &self.place, assets::text(&ASSETS, "rules.md"))
    }
}

impl Operation for Remove {
    const NAME: &'static str = "rules remove";
    const UNASKED: Unasked = Unasked::NoAgent;
    type Output = Ruled;

    fn run(self, cx: &Context) -> Result<Ruled> {
        set(cx, &self.place, None)
    }
}

fn set(cx: &Context, place: &InScope, rules: Option<&str>) -> Result<Ruled> {
    let (project, scope) = cx.scope(place)?;
    let path = project.worktree(&scope.name).join("AGENTS.md");
    let before = file::read(&path)?.unwrap_or_default();
    let end_of_line = if before.contains("\r\n") { "\r\n" } else { "\n" };
    let block = rules.map(|rules| format!("{BEGIN}\n{}\n{END}\n", rules.trim()).replace('\n', end_of_line));
    let (above, below) = match [BEGIN, END].map(|mark| places_of(mark, &before)).each_ref().map(Vec::as_slice) {
        [[], []] => (&*before, None),
        [&[begin], &[end]] if begin < end => (&before[..begin], Some(&before[end + END.len()..])),
        _ => {
            return Err(Failure::conflict(
                format!("pm's marks in {} do not pair up", path.display()),
                format!("leave one {BEGIN} and one {END}, or neither"),
            ));
        }
    };
    let below = below.map(|below| below.trim_prefix(end_of_line));
    let after = match (&block, below) {
        (Some(block), Some(below)) => format!("{above}{block}{below}"),
        (Some(block), None) if above.is_empty() => block.clone(),
        (Some(block), None) => {
            format!("{above}{}{block}", end_of_line.repeat(if above.ends_with('\n') { 1 } else { 2 }))
        }
        (None, Some("")) => above.strip_suffix(end_of_line).filter(|rest| rest.ends_with('\n')).unwrap_or(above).into(),
        (None, below) => format!("{above}{}", below.unwrap_or_default()),
    };
    match after != before {
        true if after.is_empty() && !path.is_symlink() => file::remove(&path)?,
        true => file::rewrite(&path, &after)?,
        false => {}
    }
    Ok(Ruled { path, has_rules: block.is_some(), changed: after != before })
}

/// A mark that is quoted as code is the person's own text.
fn places_of(mark: &str, markdown: &str) -> Vec<usize> {
    let is_code = |event: &Event| matches!(event, Event::Code(_) | Event::Start(Tag::CodeBlock(_)));
    let code = Vec::from_iter(Parser::new(markdown).into_offset_iter().filter(|(event, _)| is_code(event)));
    let places = markdown.match_indices(mark).map(|(at, _)| at);
    places.filter(|at| code.iter().all(|(_, range)| !range.contains(at))).collect()
}
