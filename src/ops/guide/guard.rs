//! The guardrails. Each refusal gives the command that lifts it.

use std::path::PathBuf;

use super::{Guide, MARK};
use crate::model::conduct::{Depth, EXPLORATION, GuardLevel, QUICK_EDITS, QUICK_FILES, STORY_FILES};
use crate::model::memory::task::{Kind, Status, Task};
use crate::model::{Result, text};

/// What is wrong, and the command that mends it.
type Objection = (String, String);

impl Guide<'_> {
    /// `files` are those of the repository that an edit would change.
    pub(super) fn refusal(&self, files: &[PathBuf]) -> Result<Option<String>> {
        if files.is_empty() || self.config.guard_level() != GuardLevel::Enforce {
            return Ok(None);
        }
        let objections = self.objections(files, self.task_for_editing()?.as_ref())?;
        Ok(explain("pm has refused this edit.", objections).map(|refusal| refusal + "\nThen make the edit again."))
    }

    pub(super) fn after_edit(&self, files: &[PathBuf]) -> Result<Option<String>> {
        let level = self.config.guard_level();
        if files.is_empty() || level == GuardLevel::Off {
            return Ok(None);
        }
        let task = self.task_for_editing()?;
        let mut objections =
            if level == GuardLevel::Guide { self.objections(files, task.as_ref())? } else { Vec::new() };
        self.memory.conduct().update(|conduct| {
            // Each is said once, whatever the numbers in it.
            objections.retain(|(_, command)| conduct.talk.is_news(command.split('\'').next().unwrap_or_default()));
            let spread = task.filter(|task| conduct.count_edit(&task.id, files).files.len() > STORY_FILES && task.kind == Kind::Story);
            let warning = spread.filter(|task| conduct.talk.is_news(format!("spread {}", task.id))).map(|Task { id, .. }| {
                format!("{MARK} The story {id} has spread past {STORY_FILES} files. If it is several changes, split it: pm task add 'the next part' --depends-on {id}")
            });
            explain(&format!("{MARK} The edit was made, but:"), objections).into_iter().chain(warning).reduce(|one, other| one + "\n" + &other)
        })
    }

    pub(super) fn after_exploring(&self, weight: usize) -> Result<Option<String>> {
        if self.config.guard_level() == GuardLevel::Off {
            return Ok(None);
        }
        let task = self.active_task(&self.memory.conduct().read()?)?.map_or_default(|task| task.id);
        self.memory.conduct().update(|conduct| {
            let explored = conduct.talk.explored.entry(task).or_default();
            let before = std::mem::replace(explored, (*explored + weight).min(EXPLORATION));
            (before < EXPLORATION && *explored == EXPLORATION).then(|| {
                format!("{MARK} If there is more to explore, hand that to a subagent, which keeps your context small. See: pm doctrine subagents")
            })
        })
    }

    /// An agent of a feature needs none, so its edits never wait for a search.
    fn task_for_editing(&self) -> Result<Option<Task>> {
        if self.feature.is_some() {
            self.active_task(&self.memory.conduct().read()?)
        } else {
            self.search_active_task()
        }
    }

    fn objections(&self, files: &[PathBuf], task: Option<&Task>) -> Result<Vec<Objection>> {
        let conduct = self.memory.conduct().read()?;
        let unread = self.unread(&conduct.talk, Depth::All);
        let ignorance = (!unread.is_empty()).then(|| {
            ("You have not read what this project requires".into(), format!("pm doctrine {}", unread.join(" ")))
        });
        let idleness = (task.is_none() && self.feature.is_none()).then(|| {
            let name = files[0].file_name().unwrap_or_default().to_string_lossy();
            let title = format!("Change {}", text::summary(&name).replace(|c: char| !c.is_alphanumeric() && !"._-".contains(c), "_"));
            ("You have no task. If the backlog has one for this, start that. Otherwise add one, with a better title if you like".into(), format!("pm task add '{title}' --kind change --start"))
        });
        let quick = task.filter(|task| task.kind.is_quick() && task.status == Status::Doing);
        let growth =
            quick.filter(|task| conduct.tally_after(&task.id, files).has_outgrown_a_quick_task()).map(|task| {
                let why = format!(
                    "{} would grow past {QUICK_FILES} files or {QUICK_EDITS} edits, which is too much for {}",
                    task.id,
                    task.a_kind()
                );
                (why, format!("pm task promote {}", task.id))
            });
        Ok([ignorance, idleness, growth].into_iter().flatten().collect())
    }
}

fn explain(lead: &str, objections: Vec<Objection>) -> Option<String> {
    let lines: String = objections.iter().map(|(why, command)| format!("\n{why}. Run:\n  {command}")).collect();
    (!objections.is_empty()).then(|| format!("{lead}{lines}"))
}
