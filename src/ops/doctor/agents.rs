//! Each agent: whether it runs, how mail reaches it, and whether it would be launched differently now.

use super::{Finding, Fix};
use crate::model::agent::State;
use crate::model::scope::{Member, Scope};
use crate::ops::agent::launch::Plan;
use crate::ops::agent::link;
use crate::ops::{Context, snapshot};
use crate::store::Project;

pub fn check(cx: &Context, project: &Project) -> Vec<Finding> {
    let scopes: Vec<_> = project.scopes().all().into_iter().flatten().flatten().collect();
    let members = scopes
        .iter()
        .flat_map(|scope| scope.team.iter().filter(|member| member.active).map(move |member| (scope, member)));
    members.flat_map(|(scope, member)| agent(cx, project, scope, member)).collect()
}

fn agent(cx: &Context, project: &Project, scope: &Scope, member: &Member) -> Vec<Finding> {
    let (who, view) =
        (project.address(&scope.name, &member.name).seen_from(""), snapshot::glance(project, &scope.name, member));
    let (restart, record) = (format!("pm agent restart {who}"), link::running(project, &scope.name, &member.name).ok());
    let channel = record
        .as_ref()
        .map(|record| Finding::ok(&who, format!("on {}; mail reaches it by {}", record.harness, record.channel)));
    let trouble = matches!(view.state, State::Dead | State::Unarmed).then(|| {
        let finding = Finding::warning(&who, format!("{}: {}", view.state, view.line()), &restart);
        if view.state == State::Dead { finding.with(Fix::Open(project.clone())) } else { finding }
    });
    let launch = match Plan::of(cx, project, scope, member) {
        Err(failure) => vec![Finding::error(&who, failure)],
        Ok(plan) => {
            let stale = record.filter(|record| plan.differs_from(record)).map(|_| {
                Finding::warning(&who, "stale: its definition or settings have changed", restart)
                    .with(Fix::RestartStale(project.clone(), scope.clone()))
            });
            stale.into_iter().chain(plan.notes.into_iter().map(|note| Finding::ok(&who, note))).collect()
        }
    };
    channel.into_iter().chain(trouble).chain(launch).collect()
}
