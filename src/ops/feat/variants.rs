//! One brief, tried several ways, of which the person picks one.

use clap::Args;
use serde::Serialize;

use super::{Created, Delete, New, OnFeature, create};
use crate::model::check::Verdict;
use crate::model::config::Row;
use crate::model::cost::Usage;
use crate::model::scope::{Scope, Status, Variant};
use crate::model::snapshot::ScopeView;
use crate::model::workflow::PLAIN;
use crate::model::{Failure, Result, name};
use crate::ops::context::InScope;
use crate::ops::{Context, Operation, Unasked, cost, forecast, harness, snapshot};
use crate::store::Project;

const COUNTS: std::ops::RangeInclusive<usize> = 2..=8;

/// They are named `stem-1`, `stem-2` and so on.
pub(super) fn create(cx: &Context, project: &Project, new: &New, stem: &str) -> Result<Vec<Created>> {
    let (config, group) = (cx.config(Some(project))?, crate::sys::unique_name()[..8].to_owned());
    let is_harness = |word: &str| harness::check_known(&config, word).is_ok();
    let way = |written: &str| {
        let (harness, model) = match written.trim().split_once(':').filter(|(first, _)| is_harness(first)) {
            Some((harness, model)) => (harness, model),
            None if is_harness(written.trim()) => (written.trim(), ""),
            None => ("", written.trim()),
        };
        let [harness, model] = [harness, model].map(|word| Some(word.to_owned()).filter(|word| !word.is_empty()));
        Variant { group: group.clone(), harness, model }
    };
    let ways = match &new.variants[..] {
        [count] => vec![way(""); count.parse::<usize>().unwrap_or_default().min(COUNTS.end() + 1)],
        named => named.iter().map(|written| way(written)).collect(),
    };
    if !COUNTS.contains(&ways.len()) {
        return Err(Failure::invalid(
            "there can be 2 to 8 variants",
            "give a number, or a list such as claude-code,codex",
        ));
    }
    ways.iter()
        .filter(|way| way.harness.is_none())
        .flat_map(|way| &way.model)
        .try_for_each(|model| check_model(model))?;
    if new.team.context.is_none() && new.task.is_none() && new.issue.is_none() {
        return Err(Failure::invalid("variants need a brief", "give --context, --task or --issue"));
    }
    let is_confined = |way: &Variant| way.harness.is_some() && !cx.caller.is_person();
    if ways.iter().any(is_confined) {
        return Err(Failure::conflict(
            "only the person can choose a harness, which also sets what agents may do",
            "give a number or models",
        ));
    }
    let names: Vec<_> = (1..=ways.len()).map(|number| format!("{stem}-{number}")).collect();
    names.iter().try_for_each(|branch| create::check_name_is_free(project, &name::feature_of_branch(branch)?))?;
    create::check_room(cx, project, ways.len())?;
    let one = |(branch, way): (String, Variant)| {
        let made = New { name: Some(branch.clone()), ..new.clone() }.create(cx, project, Some(way));
        made.map_err(|failure| failure.context(format!("{branch} and any later variant were not started")))
    };
    names.into_iter().zip(ways).map(one).collect()
}

/// Any word may be a model, but one so like a harness's name is a slip.
fn check_model(model: &str) -> Result<()> {
    let start = model.split(':').next().unwrap_or_default().to_lowercase();
    let is_meant = |name: &str| strsim::osa_distance(&start, name) <= 1;
    let meant =
        crate::harness::BUILT_IN.iter().map(|known| known.facts()).find(|it| is_meant(it.name) || is_meant(it.program));
    meant.map_or(Ok(()), |meant| {
        let hint = format!("write {}, or HARNESS:{model} for a model of that name", meant.name);
        Err(Failure::invalid(format!("there is no harness `{start}`"), hint))
    })
}

/// Set a feature's variants side by side: checks, size of the change, time and cost
#[derive(Args)]
pub struct Compare {
    #[command(flatten)]
    pub feature: OnFeature,
}

#[derive(Clone, Debug, Serialize)]
pub struct Contender {
    pub name: String,
    pub harness: String,
    pub model: Option<String>,
    pub status: Status,
    pub checks: Option<Verdict>,
    pub added: u64,
    pub removed: u64,
    /// Until it was ready, or until now.
    pub seconds: u64,
    pub cost: Usage,
}

impl Operation for Compare {
    const NAME: &'static str = "feat compare";
    const UNASKED: Unasked = Unasked::AnyAgent;
    type Output = Vec<Contender>;

    fn run(self, cx: &Context) -> Result<Vec<Contender>> {
        let (project, scope) = self.feature.find(cx)?;
        let (variants, config) = (variants_of(&project, &scope)?, cx.config(Some(&project))?);
        cx.or_warn(forecast::refresh(cx, &project));
        cx.or_warn(cost::tally(cx, &project));
        let contender = |scope: Scope| {
            let definition = scope.team.first().map_or(PLAIN, |member| &member.definition);
            let settings = config.agent(definition).varied(&scope.variant.clone().unwrap_or_default());
            let seconds = if scope.status == Status::Ready { scope.since } else { cx.now() }
                .duration_since(scope.created)
                .unsigned_abs()
                .as_secs();
            let (harness, model) = (settings.harness().into(), Row::value(settings.model.as_ref()).map(Into::into));
            let ScopeView { name, status, checks, added, removed, cost, .. } = snapshot::of_scope(cx, &project, scope);
            Contender { name, harness, model, status, checks, added, removed, seconds, cost }
        };
        Ok(variants.into_iter().map(contender).collect())
    }
}

/// Keep one variant and delete the others. `pm undo` brings each back whole
#[derive(Args)]
pub struct Pick {
    #[command(flatten)]
    pub feature: OnFeature,
}

#[derive(Debug, Serialize)]
pub struct Picked {
    pub name: String,
    pub deleted: Vec<String>,
}

impl Operation for Pick {
    const NAME: &'static str = "feat pick";
    const UNASKED: Unasked = Unasked::NoAgent;
    type Output = Picked;

    fn run(self, cx: &Context) -> Result<Picked> {
        let (project, kept) = self.feature.find(cx)?;
        let deleted: Vec<_> = variants_of(&project, &kept)?
            .into_iter()
            .map(|scope| scope.name)
            .filter(|name| *name != kept.name)
            .collect();
        for name in &deleted {
            Delete { feature: OnFeature::at(InScope::named(&project.name, name)), force: true }.run(cx)?;
        }
        Ok(Picked { name: kept.name, deleted })
    }
}

fn variants_of(project: &Project, scope: &Scope) -> Result<Vec<Scope>> {
    let all: Vec<_> =
        project.scopes().all()?.into_iter().flatten().filter(|other| other.is_variant_of(scope)).collect();
    let alone =
        || Failure::conflict(format!("`{}` has no other variant", scope.name), "`pm feat new --variants` starts some");
    (all.len() > 1).then_some(all).ok_or_else(alone)
}
