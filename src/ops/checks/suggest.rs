//! A guess at a repository's test command, from the files at its top.

use std::fmt;

use crate::model::Result;
use crate::model::scope::MAIN;
use crate::model::setting::CHECKS;
use crate::ops::config::{InFile, Set};
use crate::ops::context::InProject;
use crate::ops::{Context, Operation};
use crate::store::{Project, file};

const TEST_SCRIPT: Sign = ("package.json", "\"test\"");

/// A file, and a text that it must hold.
type Sign = (&'static str, &'static str);

/// The signs, the command and the set-up. The first that fits wins, so a project's own entry points lead.
const KNOWN: [(&[Sign], &str, &str); 17] = [
    (&[("justfile", "\ntest")], "just test", ""),
    (&[("Makefile", "\ntest:")], "make test", ""),
    (&[("Makefile", "\ncheck:")], "make check", ""),
    (&[("Cargo.toml", "")], "cargo test", ""),
    (&[("go.mod", "")], "go test ./...", ""),
    (&[TEST_SCRIPT, ("pnpm-lock.yaml", "")], "pnpm test", "pnpm install --frozen-lockfile"),
    (&[TEST_SCRIPT, ("yarn.lock", "")], "yarn test", "yarn install"),
    (&[TEST_SCRIPT, ("bun.lock", "")], "bun run test", "bun install"),
    (&[TEST_SCRIPT, ("package-lock.json", "")], "npm test", "npm ci"),
    (&[TEST_SCRIPT], "npm test", "npm install"),
    (&[("uv.lock", "pytest")], "uv run pytest", ""),
    (&[("pyproject.toml", "")], "python3 -m pytest", ""),
    (&[("pytest.ini", "")], "python3 -m pytest", ""),
    (&[("gradlew", "")], "./gradlew check", ""),
    (&[("pom.xml", "")], "mvn verify", ""),
    (&[("mix.exs", "")], "mix test", "mix deps.get"),
    (&[("Gemfile", ""), ("Rakefile", "")], "bundle exec rake", "bundle install"),
];

#[derive(Clone, Debug, Default)]
pub struct Suggestion {
    pub command: String,
    /// Empty if it needs none.
    pub setup: String,
}

pub fn suggest(project: &Project) -> Option<Suggestion> {
    let main = project.worktree(MAIN);
    let is_there = |(name, text): &Sign| {
        file::read_edited(&main.join(name)).ok().flatten().is_some_and(|all| format!("\n{all}").contains(text))
    };
    let (_, command, setup) = KNOWN.into_iter().find(|(signs, ..)| signs.iter().all(is_there))?;
    Some(Suggestion { command: command.into(), setup: setup.into() })
}

impl Suggestion {
    pub fn adopt(&self, cx: &Context, project: &Project) -> Result<()> {
        let file = || InFile { global: false, within: InProject::named(&project.name) };
        self.settings()
            .try_for_each(|(key, value)| Set { key: key.into(), value: value.clone(), file: file() }.run(cx).map(drop))
    }

    /// What to run to adopt it.
    pub fn commands(&self) -> String {
        let set = |(key, value): (_, &String)| format!("pm config set {key} {}", shell_words::quote(value));
        self.settings().map(set).collect::<Vec<_>>().join(" && ")
    }

    /// The set-up first, since the command is what starts the driver's runs.
    fn settings(&self) -> impl Iterator<Item = (&'static str, &String)> {
        [("checks.setup", &self.setup), (CHECKS, &self.command)].into_iter().filter(|(_, value)| !value.is_empty())
    }
}

impl fmt::Display for Suggestion {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let steps: Vec<_> = self.settings().map(|(_, step)| format!("`{step}`")).collect();
        write!(f, "{}", steps.join(" and then "))
    }
}
