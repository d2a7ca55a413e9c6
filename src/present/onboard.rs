use super::{Present, lines, table};
use crate::ops::onboard::{Found, LineAdded, Onboarded, Survey};
use crate::store::onboarding::TMUX_LINE;

impl Present for Survey {
    fn present(&self) -> String {
        let row = |Found { name, installed, version, access }: &Found| {
            let version = if *installed { version.as_deref().unwrap_or("installed") } else { "not installed" };
            let login = match (access.logged_in, access.login) {
                (Some(true), _) => "logged in".into(),
                (Some(false), Some(command)) => format!("not logged in: run `{command}`"),
                (None, Some(command)) => format!("no login found; if it needs one, run `{command}`"),
                (Some(false), None) => "its provider's key is not set".into(),
                (None, None) => String::new(),
            };
            let trust =
                access.trusted.map_or("", |is| if is { "trusts home" } else { "will ask whether to trust home" });
            [name.clone(), version.into(), login, trust.into()]
        };
        table(self.harnesses.iter().map(row), "")
    }
}

impl Present for Onboarded {
    fn present(&self) -> String {
        let tmux = match (&self.tmux_line, self.survey.as_ref().and_then(|survey| survey.tmux_config.as_ref())) {
            (Some(LineAdded { path, backup }), _) => {
                let backup = backup.iter().map(|backup| format!(" The old one is at {}.", backup.display()));
                Some(format!("Added the plugin to {}.{}", path.display(), backup.collect::<String>()))
            }
            (None, Some(path)) => Some(format!("For the tmux plugin, end {} with: {TMUX_LINE}", path.display())),
            (None, None) => None,
        };
        let home = format!("The project {} is at {}.", self.name, self.root.display());
        lines(self.survey.iter().map(Present::present).chain(tmux).chain([home, self.supervisor.present()]))
    }
}
