use clap::Args;
use serde::Serialize;

use crate::harness;
use crate::model::snapshot::AgentView;
use crate::model::transcript::{Entry, Page, Window};
use crate::model::{Result, text};
use crate::ops::context::OnAgent;
use crate::ops::{Context, Operation, Unasked, snapshot};
use crate::store::Project;
use crate::tmux::Tmux;

const SCREEN_LINES: usize = 30;

/// Print the end of an agent's conversation
#[derive(Args)]
pub struct Log {
    #[command(flatten)]
    pub agent: OnAgent,
    /// How many entries
    #[arg(short = 'n', long, default_value_t = 20, value_name = "N")]
    pub entries: usize,
}

#[derive(Debug, Serialize)]
pub struct Logged {
    pub entries: Vec<Entry>,
    pub screen: Option<String>,
}

impl Operation for Log {
    const NAME: &'static str = "agent log";
    const UNASKED: Unasked = Unasked::AnyAgent;
    type Output = Logged;

    fn run(self, cx: &Context) -> Result<Logged> {
        let (project, scope, member) = self.agent.find(cx)?;
        let agent = snapshot::glance(&project, &scope.name, &member);
        let page = page(&agent, Window::last(self.entries))?;
        let mut entries: Vec<_> = page.passages.into_iter().flat_map(|passage| passage.entries).collect();
        entries.drain(..entries.len().saturating_sub(self.entries));
        Ok(Logged { entries, screen: screen(&project, &scope.name, &agent) })
    }
}

pub fn page(agent: &AgentView, window: Window) -> Result<Page> {
    let read = |conversation| harness::adapter(&agent.harness).read(conversation, window);
    let own = agent.conversation.as_ref().map_or_else(|| Ok(Page::default()), read)?;
    // Claude Code writes a fork's copy of the history only with its first turn.
    agent.forked_from.as_ref().filter(|_| own.passages.is_empty()).map_or(Ok(own), read)
}

/// What to show of the agent's pane below `page`.
pub fn telling_screen(project: &Project, scope: &str, agent: &AgentView, page: &Page) -> Option<String> {
    (!page.more_after && (page.passages.is_empty() || agent.reason.is_some())).then(|| screen(project, scope, agent))?
}

/// What the agent's pane shows, in the cases where that tells what its conversation does not.
fn screen(project: &Project, scope: &str, agent: &AgentView) -> Option<String> {
    use crate::model::agent::State::{Asking, Dead};
    let record = || project.agent(scope, &agent.name).record().ok().flatten();
    let is_opaque = harness::built_in(&agent.harness).is_none() || (agent.state == Asking && agent.dialog.is_none());
    let screen = match agent.state {
        Dead => record()?.evidence.ended?.screen,
        state if state.is_running() && is_opaque => {
            let pane = agent.live_pane()?;
            Tmux::of(&pane).capture(&pane.id, 0).ok()?
        }
        _ => return None,
    };
    Some(text::tail(&screen, SCREEN_LINES)).filter(|screen| !screen.is_empty())
}
