//! Where removed things wait to be undone: a directory for each, with an entry that says what it holds.

use std::path::PathBuf;

use jiff::Timestamp;

use super::{Dirs, Project, file};
use crate::model::trash::{Entry, What};
use crate::model::{Failure, Result};

const ENTRY: &str = "entry.json";

pub struct Trash {
    pub dir: PathBuf,
}

#[derive(Clone, Debug)]
pub struct Bin {
    pub entry: Entry,
    pub dir: PathBuf,
}

impl Project {
    pub fn trash(&self) -> Trash {
        Trash { dir: self.local().join("trash") }
    }
}

impl Dirs {
    /// Holds deleted projects.
    pub fn trash(&self) -> Trash {
        Trash { dir: self.state.join("trash") }
    }
}

impl Trash {
    /// A bin that is not on the disk yet. Its id is fit for a git ref.
    pub fn plan(&self, at: Timestamp, by: String, project: &str, what: impl FnOnce(&str) -> What) -> Bin {
        let id = crate::sys::unique_name()[..8].to_owned();
        Bin { dir: self.dir.join(&id), entry: Entry { what: what(&id), id, at, by, project: project.into() } }
    }

    pub fn create(&self, entry: &Entry) -> Result<Bin> {
        let dir = self.dir.join(&entry.id);
        file::write_json(&dir.join(ENTRY), entry).map(|()| Bin { entry: entry.clone(), dir })
    }

    pub fn find(&self, id: &str) -> Result<Option<Bin>> {
        let dir = self.dir.join(id);
        Ok(file::read_json(&dir.join(ENTRY))?.map(|entry| Bin { entry, dir }))
    }

    /// One unreadable entry does not hide the others.
    pub fn all(&self) -> Result<Vec<Result<Bin>>> {
        Ok(file::names(&self.dir, "")?.iter().filter_map(|id| self.find(id).transpose()).collect())
    }

    /// Directories whose emptying was cut short.
    pub fn leftovers(&self) -> Result<Vec<PathBuf>> {
        let dirs = file::names(&self.dir, "")?.into_iter().map(|id| self.dir.join(id));
        Ok(dirs.filter(|dir| !dir.join(ENTRY).exists()).collect())
    }

    /// True at most once an hour, and not the first time, when nothing can have expired.
    pub fn is_due_for_collection(&self) -> bool {
        let stamp = self.dir.join(".collected");
        let age = stamp.metadata().and_then(|stamp| stamp.modified()).map(|then| then.elapsed().unwrap_or_default());
        age.as_ref().ok().is_none_or(|age| age.as_secs() > 3600) && std::fs::write(stamp, "\n").is_ok() && age.is_ok()
    }
}

impl Bin {
    /// Where the worktree of `feature` is kept. git names its records after the last part.
    pub fn worktree(&self, feature: &str) -> PathBuf {
        self.dir.join("worktree").join(feature)
    }

    /// By their places below `.pm/`.
    pub fn take_files(&self, project: &Project, places: &[PathBuf]) -> Result<()> {
        places.iter().try_for_each(|place| file::relocate(&project.state().join(place), &self.dir.join(place)))
    }

    pub fn take_agent(&self, project: &Project, scope: &str, name: &str) -> Result<()> {
        project
            .belongings(scope, name)
            .iter()
            .try_for_each(|(part, home)| file::relocate(home, &self.agent_part(name, part)))?;
        project.agent(scope, name).remove_lock()
    }

    pub fn return_agent(&self, project: &Project, scope: &str, name: &str) -> Result<()> {
        for (part, home) in project.belongings(scope, name) {
            let kept = self.agent_part(name, part);
            // A waiter or a late sender can have left an inbox under the free name.
            if file::is_occupied(&kept) {
                file::relocate(&home, &self.agent_part(name, &format!("stray-{part}")))?;
                file::relocate(&kept, &home)?;
            }
        }
        Ok(())
    }

    /// Takes it off offer before anything of it is erased, so that half of it is never restored.
    pub fn retract(&self) -> Result<()> {
        file::remove(&self.dir.join(ENTRY))
    }

    /// Deletes the bin with all that is in it.
    pub fn erase(&self) -> Result<()> {
        self.retract()?;
        file::erase_tree(&self.dir).map_err(|failure| Failure { hint: "`pm gc` tries again".into(), ..failure })
    }

    fn agent_part(&self, name: &str, part: &str) -> PathBuf {
        self.dir.join("agents").join(name).join(part)
    }
}
