//! Agent definitions, workflows, skills, doctrines and slash commands, looked up in the project, then globally, then in the binary.

use std::collections::BTreeSet;
use std::path::PathBuf;

use strum::Display;

use super::assets::{self, ASSETS};
use super::{Dirs, Project, file};
use crate::model::config::Disabled;
use crate::model::launch::Skill;
use crate::model::scope::MAIN;
use crate::model::workflow::{PLAIN, Prose, Team, Tier, Workflow};
use crate::model::{Failure, Result, conduct, name};

/// Bundled, but only for the supervisor: it is neither listed nor copied to where every agent would read it.
pub const ADMIN_SKILL: &str = "pm-admin";

#[derive(Clone, Copy, Debug, PartialEq, Display)]
#[strum(serialize_all = "lowercase")]
pub enum Kind {
    Agent,
    Workflow,
    Skill,
    Doctrine,
    Command,
}

impl Kind {
    pub fn folder(self) -> String {
        format!("{self}s")
    }

    /// The file, within the folder, that makes something of this name exist.
    pub fn file(self, name: &str) -> String {
        match self {
            Self::Agent | Self::Doctrine | Self::Command => format!("{name}.md"),
            Self::Workflow => format!("{name}/config.toml"),
            Self::Skill => format!("{name}/SKILL.md"),
        }
    }

    pub fn bundled(self, name: &str) -> Option<&'static str> {
        assets::text(&ASSETS, &format!("{}/{}", self.folder(), self.file(name)))
    }

    /// The path within the folder and the text of each file of a bundled one. None if there is no such one.
    pub fn bundled_files(self, name: &str) -> Option<Vec<(String, &'static str)>> {
        let paths =
            [self.file(name)].into_iter().chain((self == Self::Workflow).then(|| format!("{name}/workflow.md")));
        paths.map(|path| Some((path.clone(), assets::text(&ASSETS, &format!("{}/{path}", self.folder()))?))).collect()
    }

    pub fn bundled_names(self) -> impl Iterator<Item = &'static str> {
        ASSETS.get_dir(self.folder()).into_iter().flat_map(assets::names).filter(|name| *name != ADMIN_SKILL)
    }
}

pub struct Library<'a> {
    pub dirs: &'a Dirs,
    pub project: Option<&'a Project>,
    pub disabled: Disabled,
}

impl Library<'_> {
    /// The role that a definition gives, without its front matter.
    pub fn definition(&self, wanted: &str) -> Result<String> {
        if wanted == PLAIN {
            return Ok(String::new());
        }
        self.split(Kind::Agent, wanted).map(|(_, role)| role)
    }

    /// A doctrine or a slash command.
    pub fn prose(&self, kind: Kind, name: &str) -> Result<Prose> {
        let (front_matter, text) = self.split(kind, name)?;
        let field = |key: &str| {
            let value = front_matter.lines().find_map(|line| line.strip_prefix(key)?.strip_prefix(':'))?;
            Some(value.trim().trim_matches(['"', '\'']).to_owned())
        };
        let (tier, description) = (self.find(kind, name)?, field("description").unwrap_or_default());
        Ok(Prose { name: name.into(), tier, description, argument_hint: field("argument-hint"), text })
    }

    pub fn all_prose(&self, kind: Kind) -> Result<Vec<Prose>> {
        self.names(kind)?.iter().map(|name| self.prose(kind, name)).collect()
    }

    /// What makes a definition or a skill that can be read of no use to an agent, if anything does.
    pub fn shortcoming(&self, kind: Kind, name: &str) -> Result<Option<Failure>> {
        let (front_matter, body) = self.split(kind, name)?;
        let lacks = |key: &&str| !front_matter.lines().any(|line| line.starts_with(&format!("{key}:")));
        let fault = match ["name", "description"].into_iter().find(lacks) {
            Some(key) if kind == Kind::Skill => format!("the front matter has no `{key}`, so a harness may skip it"),
            _ if body.is_empty() => "it says nothing".into(),
            _ => return Ok(None),
        };
        Ok(Some(file::unreadable(&self.path(kind, self.find(kind, name)?, name), 1, &fault)))
    }

    /// The front matter of a Markdown file, and the rest.
    fn split(&self, kind: Kind, name: &str) -> Result<(String, String)> {
        let tier = self.find(kind, name)?;
        let text = self.read(kind, tier, &kind.file(name))?;
        let lines: Vec<_> = text.lines().map(str::trim_end).collect();
        let ["---", rest @ ..] = &lines[..] else { return Ok((String::new(), text.trim().into())) };
        let unclosed = || file::unreadable(&self.path(kind, tier, name), 1, "the front matter has no closing `---`");
        let end = rest.iter().position(|line| *line == "---").ok_or_else(unclosed)?;
        Ok((rest[..end].join("\n"), rest[end + 1..].join("\n").trim().into()))
    }

    fn path(&self, kind: Kind, tier: Tier, name: &str) -> PathBuf {
        self.dir(kind, tier).unwrap_or_default().join(kind.file(name))
    }

    pub fn workflow(&self, wanted: &str) -> Result<Workflow> {
        let (tier, config) = (self.find(Kind::Workflow, wanted)?, Kind::Workflow.file(wanted));
        let (text, path) = (self.read(Kind::Workflow, tier, &config)?, self.path(Kind::Workflow, tier, wanted));
        let team: Team = file::parse_toml(&text, &path)?;
        let line_of = |key| text.lines().position(|line| line.trim_start().starts_with(key)).unwrap_or_default() + 1;
        if let Some((key, fault)) = team.fault() {
            return Err(file::unreadable(&path, line_of(key), &format!("`{key}` {fault}")));
        }
        let missing =
            team.agents.iter().filter(|agent| *agent != PLAIN).find_map(|agent| self.find(Kind::Agent, agent).err());
        let place = if tier == Tier::Bundled {
            String::new()
        } else {
            format!("{}:{}: `agents`: ", path.display(), line_of("agents"))
        };
        let routing = self.read(Kind::Workflow, tier, &format!("{wanted}/workflow.md"))?;
        Ok(Workflow {
            name: wanted.into(),
            tier,
            team,
            routing,
            unavailable: missing.map(|failure| place + &failure.cause),
        })
    }

    pub fn skills(&self, is_for_supervisor: bool) -> Result<Vec<Skill>> {
        let skill = |name: String| {
            Some(Skill { dir: self.dir(Kind::Skill, self.tier(Kind::Skill, &name)?).map(|dir| dir.join(&name)), name })
        };
        let shared = self.names(Kind::Skill)?.into_iter().filter(|name| name != ADMIN_SKILL);
        Ok(shared.chain(is_for_supervisor.then(|| ADMIN_SKILL.into())).filter_map(skill).collect())
    }

    /// The rules for every agent and the doctrine of decisions, followed by the global and the project's notice board.
    pub fn baseline(&self) -> Result<String> {
        let mut baseline = String::new();
        if !self.disabled.baseline {
            let own = file::read_edited(&self.dirs.home.join(".agents/pm-baseline.md"))?
                .filter(|text| !text.trim().is_empty());
            let rules = own.as_deref().or(assets::text(&ASSETS, "baseline.md")).unwrap_or_default();
            baseline = format!("{rules}\n{}\n", self.prose(Kind::Doctrine, conduct::DECISIONS)?.text);
        }
        for dir in [Some(self.dirs.config.clone()), self.project.map(Project::state)].into_iter().flatten() {
            if let Some(notices) = file::read_edited(&dir.join("notices.md"))?.filter(|text| !text.trim().is_empty()) {
                baseline += &format!("\n# Standing notices from the person\n\n{}\n", notices.trim());
            }
        }
        Ok(baseline)
    }

    /// All that can be used, from any tier.
    pub fn names(&self, kind: Kind) -> Result<Vec<String>> {
        Ok(self.all_names(kind)?.into_iter().filter(|name| name::check_word("", name).is_ok()).collect())
    }

    /// Those that are passed over because of their names, each with its path.
    pub fn misnamed(&self, kind: Kind) -> Vec<Failure> {
        let fault = |name: String| {
            let path = self.path(kind, self.tier(kind, &name)?, &name);
            Some(name::check_word(&kind.to_string(), &name).err()?.context(format!("{} is not used", path.display())))
        };
        self.all_names(kind).unwrap_or_default().into_iter().filter_map(fault).collect()
    }

    fn all_names(&self, kind: Kind) -> Result<Vec<String>> {
        let mut names: BTreeSet<String> = kind.bundled_names().map(Into::into).collect();
        for dir in [Tier::Project, Tier::Global].into_iter().filter_map(|tier| self.dir(kind, tier)) {
            names.extend(file::names(&dir, if kind.file("") == ".md" { ".md" } else { "" })?);
        }
        Ok(names.into_iter().filter(|name| self.tier(kind, name).is_some()).collect())
    }

    /// The first tier that has it.
    pub fn tier(&self, kind: Kind, name: &str) -> Option<Tier> {
        let own = [Tier::Project, Tier::Global].into_iter().find(|&tier| self.has(kind, tier, name));
        own.or_else(|| (kind.bundled(name).is_some() && !self.is_disabled(kind, name)).then_some(Tier::Bundled))
    }

    pub fn has(&self, kind: Kind, tier: Tier, name: &str) -> bool {
        self.dir(kind, tier).is_some_and(|dir| dir.join(kind.file(name)).is_file())
    }

    pub fn is_disabled(&self, kind: Kind, name: &str) -> bool {
        let Disabled { agents, workflows, skills, .. } = &self.disabled;
        let listed = match kind {
            Kind::Agent => agents,
            Kind::Workflow => workflows,
            Kind::Skill => skills,
            Kind::Doctrine | Kind::Command => return false,
        };
        listed.iter().any(|disabled| disabled == name)
    }

    /// A tier's folder on disk. The bundled tier has none.
    pub fn dir(&self, kind: Kind, tier: Tier) -> Option<PathBuf> {
        let base = match (tier, kind) {
            (Tier::Bundled, _) => return None,
            (Tier::Project, Kind::Agent | Kind::Skill) => self.project?.worktree(MAIN).join(".agents"),
            (Tier::Project, _) => self.project?.state(),
            (Tier::Global, Kind::Agent | Kind::Skill) => self.dirs.home.join(".agents"),
            (Tier::Global, _) => self.dirs.config.clone(),
        };
        Some(base.join(kind.folder()))
    }

    fn find(&self, kind: Kind, wanted: &str) -> Result<Tier> {
        name::check_word(&kind.to_string(), wanted)?;
        self.tier(kind, wanted).ok_or_else(|| {
            let own = self
                .dir(kind, Tier::Project)
                .or(self.dir(kind, Tier::Global))
                .unwrap_or_default()
                .join(kind.file(wanted));
            if kind.bundled(wanted).is_some() {
                let cause = format!("the {kind} `{wanted}` is turned off by bundled.disable.{}", kind.folder());
                return Failure::conflict(
                    cause,
                    format!("take it off that list in the global config, or write {}", own.display()),
                );
            }
            let known =
                (kind == Kind::Agent).then(|| PLAIN.into()).into_iter().chain(self.names(kind).unwrap_or_default());
            let what = if kind == Kind::Agent { "agent definition".into() } else { kind.to_string() };
            Failure::not_found(
                format!("there is no {what} `{wanted}`"),
                format!("use one of {}, or write {}", known.collect::<Vec<_>>().join(", "), own.display()),
            )
        })
    }

    fn read(&self, kind: Kind, tier: Tier, relative: &str) -> Result<String> {
        Ok(match self.dir(kind, tier) {
            Some(dir) => file::read_edited(&dir.join(relative))?.unwrap_or_default(),
            None => assets::text(&ASSETS, &format!("{}/{relative}", kind.folder())).unwrap_or_default().into(),
        })
    }
}
