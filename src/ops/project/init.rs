use std::fs;
use std::path::PathBuf;

use clap::Args;

use super::{Added, Profile};
use crate::git::Git;
use crate::model::scope::MAIN;
use crate::model::{Failure, IoContext, Result};
use crate::ops::{Context, Operation, Unasked};
use crate::store::{Project, file};

/// Start a project with a new repository, or with a clone
#[derive(Args, Default)]
pub struct Init {
    /// The project's root, which must be new or empty [default with --git: the repository's name]
    #[arg(required_unless_present = "git")]
    pub path: Option<PathBuf>,
    /// Clone this repository
    #[arg(long, value_name = "URL")]
    pub git: Option<String>,
    /// The project's name [default: the directory's]
    #[arg(long)]
    pub name: Option<String>,
    #[command(flatten)]
    pub profile: Profile,
    /// Do not start the orchestrator
    #[arg(long)]
    pub no_main: bool,
}

impl Operation for Init {
    const NAME: &'static str = "init";
    const UNASKED: Unasked = Unasked::NoAgent;
    type Output = Added;

    fn run(self, cx: &Context) -> Result<Added> {
        let path = self.path.unwrap_or_else(|| repository_name(self.git.as_deref().unwrap_or_default()).into());
        let path = std::path::absolute(&path).cannot_at("resolve", &path)?;
        if file::unless_missing(fs::read_dir(&path))
            .cannot_at("list", &path)?
            .is_some_and(|mut all| all.next().is_some())
        {
            return Err(Failure::conflict(
                format!("{} is not empty", path.display()),
                "choose a new directory, or use `pm register` for an existing repository",
            ));
        }
        let name = super::name_for(self.name, &path)?;
        let lock = crate::ops::hold::hold_registry(cx)?;
        super::check_name_is_free(cx, &name)?;

        let created: Vec<_> = path.ancestors().take_while(|dir| !dir.exists()).collect();
        fs::create_dir_all(path.join(MAIN)).cannot_at("create", &path)?;
        let project = Project { name, root: path.canonicalize().cannot_at("resolve", &path)? };
        if let Err(failure) = fill(cx, &project, self.git.as_deref()) {
            // The root was empty, so all that is in it is from this attempt.
            let _ = [project.root.join(MAIN), project.state()].map(fs::remove_dir_all);
            let _ = created.iter().try_for_each(fs::remove_dir);
            return Err(failure);
        }
        drop(lock);
        cx.or_warn(self.profile.store(cx, &project));
        super::open(cx, project, !self.no_main)
    }
}

fn fill(cx: &Context, project: &Project, url: Option<&str>) -> Result<()> {
    let checkout = Git::at(project.worktree(MAIN));
    match url {
        Some(url) => Git::at(".").clone_into(url, &checkout.dir)?,
        None => checkout.init().and_then(|()| checkout.commit_nothing("Start the project"))?,
    }
    super::enrol(cx, project, &super::main_branch(&checkout.dir)?)
}

fn repository_name(url: &str) -> &str {
    let path = url.trim_end_matches('/').trim_end_matches(".git").trim_end_matches('/');
    path.rsplit(['/', ':']).next().unwrap_or(path)
}
