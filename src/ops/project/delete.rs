use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use clap::Args;
use serde::Serialize;

use crate::model::Result;
use crate::model::intent::Intent;
use crate::model::scope::MAIN;
use crate::model::trash::{Removal, What};
use crate::ops::context::InProject;
use crate::ops::harness::connect;
use crate::ops::hold::hold_registry;
use crate::ops::{Context, Operation, Unasked, job, undo};
use crate::store::{Project, file};

/// Remove a project from pm. Its repository and worktrees stay, and `pm undo` brings it back
#[derive(Args)]
pub struct Delete {
    /// The project [default: the one you are in]
    pub name: Option<String>,
    /// Put its features' worktrees and branches in the trash too, and main if pm made or moved it
    #[arg(long)]
    pub force: bool,
    /// Do not ask first
    #[arg(long, short)]
    pub yes: bool,
    #[command(flatten)]
    pub within: InProject,
}

#[derive(Debug, Serialize)]
pub struct Deleted {
    pub name: String,
    /// The checkouts that are still there.
    pub left: Vec<PathBuf>,
}

impl Operation for Delete {
    const NAME: &'static str = "delete";
    const UNASKED: Unasked = Unasked::NoAgent;
    type Output = Deleted;

    fn question(&mut self, cx: &Context, has_terminal: bool) -> Result<Option<String>> {
        let ask = || {
            let project = self.find(cx)?;
            let with = match (self.force, project.root.join(MAIN).is_symlink()) {
                (false, _) => "",
                (true, true) => ", with its worktrees",
                (true, false) => ", with its worktrees and the repository itself",
            };
            Ok(format!("Delete the project {}{with}?", project.name))
        };
        (has_terminal && !self.yes).then(ask).transpose()
    }

    fn run(self, cx: &Context) -> Result<Deleted> {
        let _lock = hold_registry(cx)?;
        let project = self.find(cx)?;
        super::close::check_caller_survives(cx, &project)?;
        cx.or_warn(job::cancel_all(cx, &project));
        connect::disconnect_all(cx, &project)?;
        let checkouts: Vec<_> = project.scopes().names()?.iter().map(|scope| project.worktree(scope)).collect();
        // A link is only pm's way to a repository that stays where it is.
        let main = project.root.join(MAIN);
        let parts = [(MAIN, main.is_symlink() || (self.force && main.is_dir())), (".pm", true)];
        let parts = parts
            .into_iter()
            .filter(|(_, goes)| *goes && Project::is_root(&project.root))
            .map(|(part, _)| part.into())
            .collect();

        let trash = cx.dirs.trash();
        let removal = |id: &str| Removal {
            store: store_for(&project.root, &trash.dir.join(id)),
            root: project.root.clone(),
            parts,
            with_features: self.force,
        };
        let bin = trash.plan(cx.now(), cx.actor(&project), &project.name, |id| What::Project(removal(id)));
        let intent = Intent::Fill(Box::new(bin.entry));
        cx.dirs.intents().record(&intent).and_then(|()| undo::resume_project(cx, &intent))?;
        Ok(Deleted { name: project.name, left: checkouts.into_iter().filter(|dir| file::is_occupied(dir)).collect() })
    }
}

impl Delete {
    /// Unlike other commands, this one also takes a project that is not on this machine.
    fn find(&self, cx: &Context) -> Result<Project> {
        match self.name.as_ref().or(self.within.project.as_ref()).map(|name| cx.registry().get(name)).transpose()? {
            Some(project) if project.is_here() || project.is_newer() => project.checked(),
            Some(project) => Ok(project),
            None => cx.project(&InProject::default()),
        }
    }
}

/// In the bin if that is on the root's file system, and else hidden beside the root.
fn store_for(root: &Path, bin: &Path) -> PathBuf {
    let device = |path: &Path| path.ancestors().find_map(|dir| dir.metadata().ok()).map(|found| found.dev());
    let id = bin.file_name().unwrap_or_default().display();
    if device(root) == device(bin) { bin.join("root") } else { root.with_file_name(format!(".pm-trash-{id}")) }
}
