//! Having a model say which findings are about the same thing.

use std::time::Duration;

use serde_json::json;

use crate::harness::Errand;
use crate::model::cost::Payer;
use crate::model::memory::finding::{self, Cluster, Group};
use crate::model::scope::MAIN;
use crate::model::workflow::PLAIN;
use crate::model::{Failure, Result, text};
use crate::ops::errand::Courier;
use crate::ops::memory::Memory;

const PROMPT: &str = include_str!("../../../assets/consolidation.md");
/// So many findings go into one run, each cut to so many bytes.
const FINDINGS: usize = 100;
const FINDING_BYTES: usize = 600;

pub struct Clusterer<'a> {
    memory: &'a Memory<'a>,
    courier: Courier,
}

impl<'a> Clusterer<'a> {
    /// Or why there is none.
    pub fn find(memory: &'a Memory<'a>) -> Result<Result<Self, String>> {
        let courier = Courier::of(&memory.cx.config(Some(&memory.project))?.agent(PLAIN));
        Ok(courier.map(|courier| Self { memory, courier }).map_err(|failure| failure.cause))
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
        let cluster = Errand::object(json!({
            "members": { "type": "array", "items": { "type": "integer", "minimum": 1 }, "minItems": 1 },
            "kind": { "type": "string", "enum": ["decision", "gap", "conflict", "note"] },
            "title": { "type": "string" },
        }));
        let prompt = format!("{PROMPT}\n{}", groups.iter().enumerate().map(line).collect::<String>());
        let (schema, project) =
            (Errand::object(json!({ "groups": { "type": "array", "items": cluster } })), &self.memory.project);
        let errand = self.courier.errand((prompt, Some(schema)), project.worktree(MAIN), Duration::from_mins(10));
        let payer = Payer::new("consolidation", &project.scopes().get(MAIN)?);
        let groups = self.courier.send(self.memory.cx, errand, (project, &payer))?["groups"].take();
        serde_json::from_value(groups)
            .map_err(|error| Failure::system(format!("the model's grouping cannot be read: {error}"), ""))
    }
}
