//! The files that onboarding writes: the home project's workflow, and one line of the person's tmux config.

use std::path::{Path, PathBuf};

use super::assets::{self, ASSETS};
use super::{Dirs, Project, file};
use crate::model::Result;
use crate::model::workflow::ORCHESTRATOR;
use crate::sys::{self, env};

pub const TMUX_LINE: &str = "run-shell 'pm tmux init'";

impl Dirs {
    /// Where the home project's root is made.
    pub fn home_project(&self) -> PathBuf {
        let own = env::var("PM_HOME").map(|all| Path::new(&all).join("data"));
        own.unwrap_or_else(|| self.xdg("XDG_DATA_HOME", ".local/share").join("pm")).join("home")
    }

    /// The tmux config that lacks the plugin's line, or none if one has it.
    pub fn tmux_config_to_extend(&self) -> Result<Option<PathBuf>> {
        let xdg = [self.xdg("XDG_CONFIG_HOME", ".config"), self.home.join(".config")];
        let paths: Vec<_> =
            [self.home.join(".tmux.conf")].into_iter().chain(xdg.map(|dir| dir.join("tmux/tmux.conf"))).collect();
        for path in &paths {
            let is_it = |line: &str| !line.trim_start().starts_with('#') && line.contains("pm tmux init");
            if file::read(path)?.is_some_and(|text| text.lines().any(is_it)) {
                return Ok(None);
            }
        }
        // tmux reads them in this order, and the line has to come after all else.
        Ok(paths.iter().rfind(|path| file::is_occupied(path)).or(paths.first()).cloned())
    }

    /// Returns where the file is kept as it was, if there was one.
    pub fn extend_tmux_config(&self, path: &Path) -> Result<Option<PathBuf>> {
        let backup = self.state.join(format!("backups/tmux.conf.{}", sys::unique_name()));
        let before = file::read(path)?;
        before.as_ref().map_or(Ok(()), |text| file::write(&backup, text))?;
        let start = before.as_ref().map_or_default(|text| format!("{}\n\n", text.trim_end_matches('\n')));
        file::rewrite(path, &format!("{start}{TMUX_LINE}\n")).map(|()| before.map(|_| backup))
    }

    fn xdg(&self, variable: &str, usual: &str) -> PathBuf {
        env::xdg_dir(variable).unwrap_or_else(|| self.home.join(usual))
    }
}

impl Project {
    /// Puts the supervisor in the orchestrator's place. What the person has edited stays.
    pub fn seat_supervisor(&self) -> Result<()> {
        ["workflow.md", "config.toml"].into_iter().try_for_each(|name| {
            let path = self.state().join("workflows").join(ORCHESTRATOR).join(name);
            let text = assets::text(&ASSETS, &format!("home/{name}")).unwrap_or_default();
            if file::is_occupied(&path) { Ok(()) } else { file::write(&path, text) }
        })
    }
}
