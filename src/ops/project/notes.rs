use std::path::PathBuf;

use clap::Args;
use serde::Serialize;

use crate::model::{Failure, Result, text};
use crate::ops::context::InProject;
use crate::ops::{Context, Operation, Unasked};
use crate::store::confined::check_is_inside;
use crate::store::project::Guarded;
use crate::store::{Project, file};

/// For editing from afar.
const MAX_BYTES: usize = 256 << 10;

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
        Ok(path_in(&cx.project(&named)?))
    }
}

/// The notes at one moment, for someone who edits them elsewhere.
#[derive(Debug, Serialize)]
pub struct Edition {
    pub text: String,
    pub version: String,
}

impl Edition {
    pub fn read(project: &Project) -> Result<Self> {
        let path = path_in(project);
        check_is_inside(project, &path)?;
        check_size(path.metadata().map_or(0, |found| found.len() as usize))?;
        Ok(Self::of(file::read_edited(&path)?.unwrap_or_default()))
    }

    /// Replaces the edition `version`, and no other.
    pub fn save(project: &Project, text: String, version: &str) -> Result<Self> {
        check_size(text.len())?;
        let _lock = project.lock(Guarded::Records)?;
        let present = Self::read(project)?;
        // The same text again is a save whose answer was lost.
        if present.version != version && present.text != text {
            return Err(Failure::conflict(
                "the notes have changed since you opened them",
                "keep one text, or merge the two",
            ));
        }
        file::rewrite(&path_in(project), &text).and_then(|()| Self::read(project))
    }

    fn of(text: String) -> Self {
        Self { version: text::digest(&text), text }
    }
}

fn check_size(bytes: usize) -> Result<()> {
    if bytes > MAX_BYTES {
        return Err(Failure::invalid("notes over 256 KB cannot be edited from here", "use `pm notes`"));
    }
    Ok(())
}

fn path_in(project: &Project) -> PathBuf {
    project.state().join("notes.md")
}
