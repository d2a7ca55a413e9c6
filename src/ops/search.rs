use clap::Args;
use serde::Serialize;

use super::context::InScope;
use super::msg::history;
use super::{Context, Operation, Unasked, agent, snapshot};
use crate::model::Result;
use crate::model::address::Address;
use crate::model::needle::Needle;
use crate::model::scope::Member;
use crate::model::transcript::Window;
use crate::store::Project;

/// Find text in every agent's conversation and mail, in any letter case
#[derive(Args)]
pub struct Search {
    #[arg(allow_hyphen_values = true)]
    pub text: String,
    /// How many of the latest matches to show of each conversation and each inbox
    #[arg(short = 'n', long, default_value_t = 10, value_name = "N", value_parser = clap::value_parser!(u16).range(1..))]
    pub limit: u16,
    #[command(flatten)]
    pub place: InScope,
}

#[derive(Debug, Default, Serialize)]
pub struct Found {
    /// By agent, and of each the latest first.
    pub hits: Vec<Hit>,
    /// Whether the limit left out older ones.
    pub has_more: bool,
}

#[derive(Clone, Debug, Serialize)]
pub struct Hit {
    pub agent: Address,
    /// The sender, if it is in the agent's mail and not in its conversation.
    pub mail_from: Option<String>,
    pub excerpt: String,
    #[serde(skip)]
    pub position: u64,
}

impl Operation for Search {
    const NAME: &'static str = "search";
    const UNASKED: Unasked = Unasked::NoAgent;
    type Output = Found;

    fn run(self, cx: &Context) -> Result<Found> {
        let needle = Needle::new(&self.text)?;
        let scopes = match (&self.place.scope, &self.place.within.project) {
            (Some(_), _) => vec![cx.scope(&self.place)?],
            (None, named) => {
                let projects = if named.is_some() { vec![cx.project(&self.place.within)?] } else { cx.projects()? };
                let scopes_of = |project: &Project| cx.readable(cx.or_warn(project.scopes().all()).unwrap_or_default());
                projects
                    .iter()
                    .flat_map(|project| scopes_of(project).into_iter().map(|scope| (project.clone(), scope)))
                    .collect()
            }
        };
        let agents: Vec<_> = (scopes.iter())
            .flat_map(|(project, scope)| scope.team.iter().map(move |member| (project, &scope.name, member)))
            .collect();
        let each = crate::sys::on_each_core(&agents, |&(project, scope, member)| {
            search(cx, (project, scope, member), &needle, self.limit.into())
        });
        let has_more = each.iter().any(|found| found.has_more);
        Ok(Found { hits: each.into_iter().flat_map(|found| found.hits).collect(), has_more })
    }
}

fn search(cx: &Context, (project, scope, member): (&Project, &str, &Member), needle: &Needle, limit: usize) -> Found {
    let window = Window { holding: Some(needle), ..Window::last(limit + 1) };
    let hit = |position, mail_from, text: &str| {
        Some(Hit { agent: project.address(scope, &member.name), mail_from, excerpt: needle.excerpt(text)?, position })
    };
    let said = cx.or_warn(agent::page(&snapshot::glance(project, scope, member), window)).unwrap_or_default().passages;
    let owner = [(member.name.clone(), scope.to_owned())];
    let mail = cx.or_warn(history::gather(cx, project, &owner, window, |_, _| true)).unwrap_or_default().letters;

    let in_conversation = said.iter().rev().filter_map(|passage| hit(passage.position, None, &passage.entries[0].text));
    let in_mail = (mail.iter().rev())
        .filter_map(|letter| hit(letter.position(), Some(letter.message.envelope.from.clone()), &letter.message.body));
    Found {
        hits: in_conversation.take(limit).chain(in_mail.take(limit)).collect(),
        has_more: said.len().max(mail.len()) > limit,
    }
}
