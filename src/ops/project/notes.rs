use std::path::PathBuf;

use clap::Args;
use serde::Serialize;

use crate::model::Result;
use crate::ops::context::InProject;
use crate::ops::{Context, Operation, Unasked};
use crate::store::file;

/// Edit a project's notes in $VISUAL or $EDITOR. With no terminal, print them
#[derive(Args)]
pub struct Notes {
    /// The project [default: the one you are in]
    #[arg(conflicts_with = "project")]
    pub name: Option<String>,
    #[command(flatten)]
    pub within: InProject,
}

#[derive(Debug, Serialize)]
pub struct Noted {
    pub path: PathBuf,
    pub text: String,
}

impl Operation for Notes {
    const NAME: &'static str = "notes";
    const UNASKED: Unasked = Unasked::NoAgent;
    type Output = Noted;

    fn file_to_edit(&self, cx: &Context) -> Result<Option<PathBuf>> {
        self.path(cx).map(Some)
    }

    fn run(self, cx: &Context) -> Result<Noted> {
        let path = self.path(cx)?;
        Ok(Noted { text: file::read_edited(&path)?.unwrap_or_default(), path })
    }
}

impl Notes {
    pub fn path(&self, cx: &Context) -> Result<PathBuf> {
        let named = InProject { project: self.name.clone().or(self.within.project.clone()) };
        Ok(cx.project(&named)?.state().join("notes.md"))
    }
}
