use std::path::PathBuf;

use clap::{Args, ValueEnum};
use serde::Serialize;

use super::context::InProject;
use super::task::{self, Listed};
use super::{Context, Operation, Unasked};
use crate::model::memory::task::Kind;
use crate::model::{Failure, Result, text};
use crate::store::Project;

/// List the categories of the information store, or print one
///
/// `todo` and `issues` are the open tasks. Each other category is a Markdown file in .pm/docs.
#[derive(Args, Default)]
pub struct Docs {
    /// Such as todo, issues, ideas or findings
    pub category: Option<String>,
    #[command(flatten)]
    pub within: InProject,
}

#[derive(Debug, Serialize)]
#[serde(untagged)]
pub enum Read {
    Categories(Vec<Category>),
    One(Category),
}

#[derive(Debug, Serialize)]
pub struct Category {
    pub name: String,
    pub description: String,
    #[serde(flatten)]
    pub content: Content,
}

#[derive(Debug, Serialize)]
#[serde(untagged)]
pub enum Content {
    Tasks { tasks: Vec<Listed> },
    File { path: PathBuf, text: String },
}

impl Operation for Docs {
    const NAME: &'static str = "docs";
    const UNASKED: Unasked = Unasked::AnyAgent;
    type Output = Read;

    fn run(self, cx: &Context) -> Result<Read> {
        let project = cx.project(&self.within)?;
        let all = project.docs().categories()?;
        let read = |(name, description): (&String, &String)| {
            content(cx, &project, name).map(|content| Category {
                name: name.clone(),
                description: description.clone(),
                content,
            })
        };
        let Some(wanted) = &self.category else { return Ok(Read::Categories(cx.readable(all.iter().map(read)))) };
        let found =
            all.iter().find(|(name, _)| name.eq_ignore_ascii_case(wanted.trim_end_matches(".md"))).ok_or_else(|| {
                let hint = format!("the categories are: {}", text::some_of(&all.keys().collect::<Vec<_>>()));
                Failure::not_found(format!("there is no category `{wanted}`"), hint)
            });
        found.and_then(read).map(Read::One)
    }
}

/// The kinds of task that a category shows. None if it is a file.
pub fn kinds_in(category: &str) -> Option<Vec<Kind>> {
    match category {
        "todo" => Some(Kind::value_variants().to_vec()),
        "issues" => Some(vec![Kind::Bug]),
        _ => None,
    }
}

fn content(cx: &Context, project: &Project, name: &str) -> Result<Content> {
    let (path, text) = (project.docs().path(name), project.docs().text(name)?);
    let Some(kind) = kinds_in(name) else { return Ok(Content::File { path, text }) };
    if !text.trim().is_empty() {
        let quoted = shell_words::quote(&path.to_string_lossy()).into_owned();
        let hint = format!("`pm import {quoted}` makes a task of each item; then delete the file");
        cx.warn(Failure::conflict(format!("{name}.md is a second list beside the tasks"), hint));
    }
    let list = task::List { kind, within: InProject::named(&project.name), ..Default::default() };
    list.run(cx).map(|tasks| Content::Tasks { tasks })
}
