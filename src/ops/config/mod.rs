//! Reading and changing settings without opening their files.

mod get;
mod list;
mod set;

use clap::Args;
use serde::Serialize;

pub use get::Get;
pub use list::List;
pub use set::{Changed, Set, Unset};

use super::Context;
use super::context::InProject;
use crate::model::Result;
use crate::model::workflow::Tier;
use crate::store::{Project, config};

// Which of the two files a command is about.
#[derive(Args, Clone, Default)]
pub struct InFile {
    /// The global config, which holds for every project
    #[arg(long, conflicts_with = "project")]
    pub global: bool,
    #[command(flatten)]
    pub within: InProject,
}

#[derive(Debug, Serialize)]
pub struct Held {
    pub key: String,
    /// None if it is not set, or is masked.
    pub value: Option<toml::Value>,
    /// The file that it comes from; none for a default.
    pub tier: Option<Tier>,
    /// The key that gave the value, where that is another, such as the row `*`.
    pub row: Option<String>,
    pub notes: Vec<String>,
}

impl InFile {
    /// The project whose file is read besides the global one.
    fn reading(&self, cx: &Context) -> Result<Option<Project>> {
        if self.global { Ok(None) } else { cx.project_if_any(&self.within) }
    }
}

/// All that the files hold, the project's first.
fn held(cx: &Context, project: Option<&Project>) -> Result<Vec<Held>> {
    let mut held = Vec::new();
    for (tier, project) in
        project.map(|project| (Tier::Project, Some(project))).into_iter().chain([(Tier::Global, None)])
    {
        let values = config::values(&config::path(&cx.dirs, project))?.into_iter();
        held.extend(values.map(|(key, value)| Held {
            key,
            value: Some(value),
            tier: Some(tier),
            row: None,
            notes: Vec::new(),
        }));
    }
    Ok(held)
}
