//! Agent definitions and workflows, looked up in the project, then globally, then in the binary.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::assets::{self, ASSETS};
use super::{Dirs, Project, file};
use crate::model::scope::MAIN;
use crate::model::workflow::{PLAIN, Team, Tier, Workflow};
use crate::model::{Failure, Result, name, text};

const AGENTS: &str = "agents";
const WORKFLOWS: &str = "workflows";

pub struct Library<'a> {
    pub dirs: &'a Dirs,
    pub project: Option<&'a Project>,
}

/// One tier's folder of one kind of asset.
struct Shelf {
    tier: Tier,
    dir: PathBuf,
}

impl Shelf {
    fn read(&self, relative: &str) -> Result<Option<String>> {
        match self.tier {
            Tier::Bundled => Ok(assets::text(&ASSETS, &self.dir.join(relative).to_string_lossy()).map(Into::into)),
            _ => file::read_edited(&self.dir.join(relative)),
        }
    }

    fn names(&self, suffix: &str) -> Result<Vec<String>> {
        match self.tier {
            Tier::Bundled => {
                Ok(ASSETS.get_dir(&self.dir).into_iter().flat_map(assets::names).map(Into::into).collect())
            }
            _ => file::names(&self.dir, suffix),
        }
    }
}

impl Library<'_> {
    /// The role that a definition gives, without its front matter.
    pub fn definition(&self, wanted: &str) -> Result<String> {
        name::check_word("definition", wanted)?;
        if wanted == PLAIN {
            return Ok(String::new());
        }
        for shelf in self.agent_shelves() {
            if let Some(text) = shelf.read(&format!("{wanted}.md"))? {
                let body = text.strip_prefix("---\n").and_then(|rest| rest.split_once("\n---\n")).map(|(_, body)| body);
                return Ok(body.unwrap_or(&text).trim().into());
            }
        }
        Err(Failure::not_found(
            format!("there is no agent definition `{wanted}`"),
            format!(
                "use `{PLAIN}` or one of {}, or write main/.agents/agents/{wanted}.md",
                text::some_of(&all_names(&self.agent_shelves(), ".md")?)
            ),
        ))
    }

    pub fn workflow(&self, wanted: &str) -> Result<Workflow> {
        name::check_word("workflow", wanted)?;
        for shelf in self.workflow_shelves() {
            let config = format!("{wanted}/config.toml");
            if let Some(text) = shelf.read(&config)? {
                let team = parse_team(&text, &shelf.dir.join(config))?;
                let routing = shelf.read(&format!("{wanted}/workflow.md"))?.unwrap_or_default();
                return Ok(Workflow { name: wanted.into(), tier: shelf.tier, team, routing });
            }
        }
        Err(Failure::not_found(
            format!("there is no workflow `{wanted}`"),
            format!("the workflows are: {}", self.workflow_names()?.join(", ")),
        ))
    }

    pub fn workflow_names(&self) -> Result<Vec<String>> {
        all_names(&self.workflow_shelves(), "")
    }

    /// The rules for every agent, followed by the global and the project's notice board.
    pub fn baseline(&self) -> Result<String> {
        let mut baseline = assets::text(&ASSETS, "baseline.md").unwrap_or_default().to_owned();
        for dir in [Some(self.dirs.config.clone()), self.project.map(Project::state)].into_iter().flatten() {
            if let Some(notices) = file::read_edited(&dir.join("notices.md"))?.filter(|text| !text.trim().is_empty()) {
                baseline += &format!("\n# Standing notices from the person\n\n{}\n", notices.trim());
            }
        }
        Ok(baseline)
    }

    fn agent_shelves(&self) -> Vec<Shelf> {
        let own = self.project.map(|project| project.worktree(MAIN).join(".agents"));
        shelves(AGENTS, own, self.dirs.home.join(".agents"))
    }

    fn workflow_shelves(&self) -> Vec<Shelf> {
        shelves(WORKFLOWS, self.project.map(Project::state), self.dirs.config.clone())
    }
}

fn shelves(folder: &str, project: Option<PathBuf>, global: PathBuf) -> Vec<Shelf> {
    let tiers = [(Tier::Project, project), (Tier::Global, Some(global)), (Tier::Bundled, Some(PathBuf::new()))];
    tiers.into_iter().filter_map(|(tier, base)| Some(Shelf { tier, dir: base?.join(folder) })).collect()
}

fn all_names(shelves: &[Shelf], suffix: &str) -> Result<Vec<String>> {
    let mut names = BTreeSet::new();
    for shelf in shelves {
        names.extend(shelf.names(suffix)?);
    }
    Ok(names.into_iter().collect())
}

fn parse_team(text: &str, path: &Path) -> Result<Team> {
    let team: Team = file::parse_toml(text, path)?;
    let Some((key, fault)) = team.fault() else { return Ok(team) };
    let line = text.lines().position(|line| line.trim_start().starts_with(key)).unwrap_or_default();
    Err(file::unreadable(path, line + 1, &format!("`{key}` {fault}")))
}
