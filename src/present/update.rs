use super::{Present, lines};
use crate::model::Failure;
use crate::model::release::URL_SETTING;
use crate::ops::agent::{Restarted, Verdict};
use crate::ops::update::{Refreshed, Release, Updated};

impl Present for Updated {
    fn present(&self) -> String {
        let old = &self.version;
        let release = match &self.release {
            Release::NotSought | Release::Unavailable => format!("Keeping pm {old}."),
            Release::NoLocation => format!(
                "Keeping pm {old}.\nNo release location is set; `pm config set --global {URL_SETTING} URL` sets one."
            ),
            Release::Current => format!("pm {old} is up to date."),
            Release::Available { version, location, is_trusted } => {
                let caution = if *is_trusted { "" } else { " This machine has not had pm from there before." };
                format!("Would replace pm {old} with {version} from {location}.{caution}")
            }
            Release::Installed { version, path } => {
                format!("Installed pm {version}.\nIt replaces {old} at {}.", path.display())
            }
        };
        let agents = match &self.refreshed {
            Refreshed { fault: Some(fault), .. } => format!("Agents may still be stale: {fault}."),
            Refreshed { agents: None, .. } => "No agent restarts, since upgrade.restart_agents is off.".into(),
            Refreshed { agents: Some(agents), .. } if agents.is_empty() => "No agent is stale.".into(),
            Refreshed { agents: Some(agents), .. } if self.is_dry_run => lines(agents.iter().map(foresee)),
            Refreshed { agents: Some(agents), .. } => agents.present(),
        };
        lines([release, agents])
    }

    fn is_success(&self) -> bool {
        self.refreshed.fault.is_none() && self.refreshed.agents.as_ref().is_none_or(Present::is_success)
    }

    fn problems(&self) -> &[Failure] {
        &self.refreshed.problems
    }
}

fn foresee(Restarted { agent, verdict }: &Restarted) -> String {
    match verdict {
        Verdict::Deferred { when } => format!("Would restart {agent} {when}."),
        Verdict::Skipped { why } => format!("Would skip {agent}: {why}."),
        Verdict::Failed(failure) => format!("Could not judge {agent}: {failure}."),
        Verdict::Restarted(started) => started.present(),
    }
}
