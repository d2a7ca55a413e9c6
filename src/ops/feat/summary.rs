//! A feature's summary: its hand-off to the orchestrator, kept outside the branch.

use std::path::PathBuf;

use clap::Args;
use serde::Serialize;

use super::OnFeature;
use crate::model::journal::Change;
use crate::model::{Failure, IoContext, Result, message};
use crate::ops::context::InScope;
use crate::ops::{Context, Operation, Unasked};
use crate::store::Project;
use crate::store::summary::Summary;

/// A summary outlives its feature, so a name need not be a live one's.
fn existing(cx: &Context, whose: OnFeature) -> Result<(Project, String, Summary, String)> {
    let (project, feature) = match whose.feature.clone().or(whose.place.scope.clone()) {
        Some(feature) => (cx.project(&whose.place.within)?, feature),
        None => whose.find(cx).map(|(project, scope)| (project, scope.name))?,
    };
    let summary = project.summary(&feature)?;
    let text = summary.text()?.ok_or_else(|| {
        Failure::not_found(format!("`{feature}` has no summary"), "its team writes one with `pm feat summary write`")
    })?;
    Ok((project, feature, summary, text))
}

/// Print a feature's summary
#[derive(Args)]
pub struct Show {
    #[command(flatten)]
    pub whose: OnFeature,
}

#[derive(Debug, Serialize)]
pub struct Shown {
    pub path: PathBuf,
    pub text: String,
}

impl Operation for Show {
    const NAME: &'static str = "feat summary show";
    const UNASKED: Unasked = Unasked::AnyAgent;
    type Output = Shown;

    fn run(self, cx: &Context) -> Result<Shown> {
        existing(cx, self.whose).map(|(_, _, summary, text)| Shown { path: summary.path, text })
    }
}

/// Print where a feature's summary belongs
#[derive(Args)]
pub struct Path {
    #[command(flatten)]
    pub whose: OnFeature,
}

#[derive(Debug, Serialize)]
pub struct Located {
    pub path: PathBuf,
}

impl Operation for Path {
    const NAME: &'static str = "feat summary path";
    const UNASKED: Unasked = Unasked::AnyAgent;
    type Output = Located;

    fn run(self, cx: &Context) -> Result<Located> {
        let project = cx.project(&self.whose.place.within)?;
        let left_behind = self.whose.feature.as_deref().map(|name| project.summary(name)).transpose()?;
        let summary = match left_behind.filter(|summary| summary.path.exists()) {
            Some(summary) => summary,
            None => project.summary(&self.whose.find(cx)?.1.name)?,
        };
        std::fs::create_dir_all(project.summaries_dir()).cannot_at("create", &project.summaries_dir())?;
        Ok(Located { path: summary.path })
    }
}

/// Write a feature's summary, replacing any earlier one
#[derive(Args)]
pub struct Write {
    /// The summary, in Markdown; `-` reads standard input
    #[arg(default_value = "-", allow_hyphen_values = true)]
    pub text: String,
    #[command(flatten)]
    pub place: InScope,
}

#[derive(Debug, Serialize)]
pub struct Changed {
    pub feature: String,
    pub exists: bool,
}

impl Operation for Write {
    const NAME: &'static str = "feat summary write";
    const UNASKED: Unasked = Unasked::AnyAgent;
    type Output = Changed;

    fn piped_text(&mut self) -> Option<&mut String> {
        Some(&mut self.text)
    }

    fn run(self, cx: &Context) -> Result<Changed> {
        message::check_body(&self.text)?;
        let (project, scope) = OnFeature::at(self.place).find(cx)?;
        let summary = project.summary(&scope.name)?;
        cx.record(&project, &scope.name, Change::SummaryWritten { previous: summary.text()? })?;
        summary.write(&self.text).map(|()| Changed { feature: scope.name, exists: true })
    }
}

/// Remove a summary that has been triaged, which frees its feature's name. The journal keeps its text
#[derive(Args)]
pub struct Clear {
    #[command(flatten)]
    pub whose: OnFeature,
}

impl Operation for Clear {
    const NAME: &'static str = "feat summary clear";
    const UNASKED: Unasked = Unasked::Orchestrator;
    type Output = Changed;

    fn run(self, cx: &Context) -> Result<Changed> {
        let (project, feature, summary, previous) = existing(cx, self.whose)?;
        cx.record(&project, &feature, Change::SummaryCleared { previous })?;
        summary.remove().map(|()| Changed { feature, exists: false })
    }
}
