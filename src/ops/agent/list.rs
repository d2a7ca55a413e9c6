use clap::Args;
use serde::Serialize;

use crate::model::Result;
use crate::model::snapshot::AgentView;
use crate::ops::context::InScope;
use crate::ops::{Context, Operation, Unasked, snapshot};

/// List a scope's agents with their state
#[derive(Args)]
pub struct List {
    #[command(flatten)]
    pub place: InScope,
}

#[derive(Debug, Serialize)]
pub struct Listed {
    #[serde(flatten)]
    pub agent: AgentView,
    pub definition: String,
}

impl Operation for List {
    const NAME: &'static str = "agent list";
    const UNASKED: Unasked = Unasked::AnyAgent;
    type Output = Vec<Listed>;

    fn run(self, cx: &Context) -> Result<Vec<Listed>> {
        let (project, scope) = cx.scope(&self.place)?;
        let team = snapshot::of_scope(cx, &project, scope.clone()).agents.into_iter().zip(scope.team);
        Ok(team.map(|(agent, member)| Listed { agent, definition: member.definition }).collect())
    }
}
