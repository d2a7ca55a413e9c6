//! Having a model say which findings are about the same thing.

use std::time::Duration;

use serde_json::json;

use crate::harness::{self, Errand, Harness};
use crate::model::config::Row;
use crate::model::memory::finding::{self, Cluster, Group};
use crate::model::scope::MAIN;
use crate::model::workflow::PLAIN;
use crate::model::{Failure, Result, text};
use crate::ops::agent::launch::neutral_environment;
use crate::ops::memory::Memory;

const PROMPT: &str = include_str!("../../../assets/consolidation.md");
/// So many findings go into one run, each cut to so many bytes.
const FINDINGS: usize = 100;
const FINDING_BYTES: usize = 600;

pub struct Clusterer {
    harness: &'static dyn Harness,
    model: Option<String>,
    dir: std::path::PathBuf,
}

impl Clusterer {
    /// Or why there is none.
    pub fn find(memory: &Memory) -> Result<Result<Self, String>> {
        let settings = memory.cx.config(Some(&memory.project))?.agent(PLAIN);
        let (name, model) = (settings.harness(), Row::value(settings.model.as_ref()).map(Into::into));
        Ok(match harness::built_in(name) {
            None => Err(format!("the harness {name} has no headless run")),
            Some(harness) if which::which(harness.facts().program).is_err() => {
                Err(format!("the harness {name} is not installed"))
            }
            Some(harness) => Ok(Self { harness, model, dir: memory.project.worktree(MAIN) }),
        })
    }

    pub fn merge(&self, groups: Vec<Group>) -> Result<Vec<Group>> {
        let unchanged =
            |failure: Failure| failure.hint("nothing was changed; retry, or do without the model by --local");
        let mut merged = Vec::new();
        for some in groups.chunks(FINDINGS) {
            let clusters = self.ask(some).map_err(unchanged)?;
            let wrong = |why| unchanged(Failure::system(format!("the model's grouping cannot be used: {why}"), ""));
            merged.extend(finding::merge(some.into(), clusters).map_err(wrong)?);
        }
        Ok(merged)
    }

    fn ask(&self, groups: &[Group]) -> Result<Vec<Cluster>> {
        let line = |(place, group): (usize, &Group)| {
            format!(
                "{}\n",
                json!({ "number": place + 1, "kind": group.sort, "text": text::clip(&group.title, FINDING_BYTES) })
            )
        };
        let object = |properties: serde_json::Value| {
            let names: Vec<_> = properties.as_object().into_iter().flatten().map(|(name, _)| name).collect();
            json!({ "type": "object", "properties": properties, "required": names, "additionalProperties": false })
        };
        let cluster = object(json!({
            "members": { "type": "array", "items": { "type": "integer", "minimum": 1 }, "minItems": 1 },
            "kind": { "type": "string", "enum": ["decision", "gap", "conflict", "note"] },
            "title": { "type": "string" },
        }));
        let errand = Errand {
            prompt: format!("{PROMPT}\n{}", groups.iter().enumerate().map(line).collect::<String>()),
            schema: Some(object(json!({ "groups": { "type": "array", "items": cluster } }))),
            model: self.model.clone(),
            dir: self.dir.clone(),
            limit: Duration::from_mins(10),
            environment: neutral_environment(),
        };
        let groups = errand.result(self.harness)?["groups"].take();
        serde_json::from_value(groups)
            .map_err(|error| Failure::system(format!("the model's grouping cannot be read: {error}"), ""))
    }
}
