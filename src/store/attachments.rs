//! Copies of the files that came with a feature's brief, kept outside its branch.

use std::fs;
use std::path::{Path, PathBuf};

use bytesize::ByteSize;

use super::{Project, file};
use crate::model::scope::Scope;
use crate::model::{Failure, IoContext, Result};

const MAX_SIZE: ByteSize = ByteSize::mb(50);

/// A file that has been checked, and where its copy goes.
pub struct Attachment {
    source: PathBuf,
    pub copy: PathBuf,
}

impl Project {
    pub fn attachments_dir(&self) -> PathBuf {
        self.local().join("attachments")
    }

    pub fn plan_attachments(&self, scope: &Scope, sources: &[PathBuf]) -> Result<Vec<Attachment>> {
        let plan = |(number, source): (usize, &PathBuf)| {
            check(source)?;
            // Two of them may have one name.
            let name = format!("{number}-{}", source.file_name().unwrap_or_default().to_string_lossy());
            Ok(Attachment { source: source.clone(), copy: self.attachments_dir().join(&scope.id).join(name) })
        };
        (1..).zip(sources).map(plan).collect()
    }

    pub fn remove_attachments(&self, scope: &Scope) -> Result<()> {
        file::remove_tree(&self.attachments_dir().join(&scope.id))
    }
}

impl Attachment {
    pub fn store(&self) -> Result<()> {
        let dir = self.copy.parent().unwrap_or(&self.copy);
        file::create_dir(dir)
            .and_then(|()| fs::copy(&self.source, &self.copy))
            .map(drop)
            .cannot_at("copy", &self.source)
    }
}

fn check(source: &Path) -> Result<()> {
    let found = source.metadata().cannot_at("attach", source)?;
    if found.is_file() && found.len() <= MAX_SIZE.as_u64() {
        return Ok(());
    }
    Err(Failure::invalid(
        format!("{} is not a file of at most {}", source.display(), MAX_SIZE.display().si()),
        "name its path in the brief instead",
    ))
}
