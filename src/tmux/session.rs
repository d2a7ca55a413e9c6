//! One session for each scope.

use std::fmt;
use std::path::Path;

use tmux_interface::{KillServer, KillSession, NewSession, SetOption};
use uuid::Uuid;

use super::{PaneInfo, Tmux, literal};
use crate::model::Result;

pub(super) const SCOPE_OPTION: &str = "@pm_scope";

/// Marks a session or a pane as pm's. A session that a plugin restored has the name but no tag.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Tag(pub(super) String);

impl Tag {
    pub fn scope(root: &Path, scope: &str) -> Self {
        Self(Uuid::new_v5(&Uuid::NAMESPACE_URL, root.join(scope).as_os_str().as_encoded_bytes()).to_string())
    }

    pub fn agent(root: &Path, scope: &str, name: &str) -> Self {
        Self::scope(&root.join(scope), name)
    }
}

impl fmt::Display for Tag {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl Tmux {
    /// Starts a session with a shell in `dir`, under `wanted` or a name near it that none of `panes` has.
    pub fn new_session(
        &self,
        wanted: &str,
        tag: &Tag,
        dir: &Path,
        env: &[String],
        panes: &[PaneInfo],
    ) -> Result<PaneInfo> {
        let wanted = wanted.replace(|c: char| !(c.is_alphanumeric() || "-_/".contains(c)), "_");
        let mut name = wanted.clone();
        for n in 2.. {
            if panes.iter().all(|pane| pane.session_name != name) {
                break;
            }
            name = format!("{wanted}+{n}");
        }
        let mut new = (NewSession::new().detached().print().format(PaneInfo::format()))
            .session_name(&name)
            .start_directory(literal(&dir.to_string_lossy()))
            .build();
        for variable in env {
            new.push_option("-e", variable);
        }
        let set = |option, value| SetOption::new().target_pane(format!("={name}:")).option(option).value(value).build();
        // Agents work with nobody attached, whatever the user's config says.
        let stay = panes.is_empty().then(|| SetOption::new().server().option("exit-unattached").value("off").build());
        PaneInfo::parse(
            &self.run([new, set("destroy-unattached", "off"), set(SCOPE_OPTION, &tag.0)].into_iter().chain(stay))?,
        )
    }

    pub fn kill_session(&self, session: &str) -> Result<()> {
        self.query(KillSession::new().target_session(session).build()).map(drop)
    }

    pub fn kill_server(&self) -> Result<()> {
        self.query(KillServer::new().build()).map(drop)
    }
}
