//! What pulls have left for the person. It needs no network.

use super::Finding;
use crate::model::{Result, text};
use crate::ops::Context;
use crate::ops::state::{Outstanding, Replica};
use crate::store::Project;

pub fn check(cx: &Context, project: Option<&Project>) -> Vec<Finding> {
    let subject = project.map_or("global", |project| &project.name);
    findings(subject, &Replica::of(cx, project.cloned()))
        .unwrap_or_else(|failure| vec![Finding::error(subject, failure)])
}

fn findings(subject: &str, replica: &Replica) -> Result<Vec<Finding>> {
    let Outstanding { conflicts, held, elsewhere, ending, .. } = Outstanding::of(replica)?;
    let mut findings = Vec::from_iter(replica.remote()?.map(|url| Finding::ok(subject, format!("syncs with {url}"))));
    findings.extend(conflicts.iter().map(|conflict| {
        let text = format!("two machines changed {}; the other side is {}", conflict.place, conflict.other);
        Finding::warning(subject, text, "take from that what you need, then delete it")
    }));
    let held: Vec<_> = held.into_iter().map(|pending| pending.name).collect();
    let warn = |names: &[String], what: &str, remedy: String| {
        (!names.is_empty()).then(|| Finding::warning(subject, format!("{what}: {}", text::some_of(names)), remedy))
    };
    findings.extend(warn(&held, "came by a pull, and not in effect", replica.command("accept")));
    findings.extend(warn(&ending, "ended on another machine", replica.command("pull")));
    let elsewhere = Some(elsewhere).filter(|names| !names.is_empty() && replica.project.is_some());
    findings.extend(elsewhere.map(|names| {
        Finding::ok(subject, format!("on another machine, until `pm restore`: {}", text::some_of(&names)))
    }));
    Ok(findings)
}
