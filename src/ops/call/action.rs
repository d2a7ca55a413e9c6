use serde::{Deserialize, Serialize};
use serde_json::Value;
use strum::VariantNames;

use super::json;
use crate::model::dialog::Answer;
use crate::model::{Result, message, name};
use crate::ops::context::{InProject, InScope, OnAgent};
use crate::ops::feat::OnFeature;
use crate::ops::memory::Memory;
use crate::ops::project::OnProjects;
use crate::ops::{Context, Operation, agent, ask, feat, project, snapshot, undo};

#[derive(Clone, Debug, Serialize, Deserialize, VariantNames)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
#[strum(serialize_all = "kebab-case")]
pub enum Action {
    /// Starts the agent first if it is not running.
    Reply {
        scope: String,
        agent: String,
        text: String,
    },
    Interrupt {
        scope: String,
        agent: String,
    },
    Mode {
        scope: String,
        agent: String,
        mode: String,
    },
    Restart {
        scope: String,
        agent: String,
    },
    Answer {
        scope: String,
        agent: String,
        dialog: String,
        answers: Vec<Answer>,
        #[serde(default)]
        alike: bool,
    },
    AnswerAsk {
        ask: String,
        answers: Vec<Answer>,
    },
    /// Types the text, then presses the key.
    Keys {
        scope: String,
        agent: String,
        text: Option<String>,
        key: Option<String>,
    },
    Dispatch {
        name: Option<String>,
        brief: Option<String>,
        workflow: Option<String>,
        base: Option<String>,
        task: Option<String>,
    },
    Merge {
        scope: String,
    },
    Delete {
        scope: String,
    },
    Undo {
        id: String,
        #[serde(default)]
        revert: bool,
        #[serde(default)]
        feature_only: bool,
    },
    /// Refused unless the file is still of that version.
    Notes {
        text: String,
        version: String,
    },
    Open {},
    Close {},
    DeleteProject {},
}

impl Action {
    pub(super) fn perform(self, cx: &Context, project: &str) -> Result<Value> {
        let within = InProject::named(project);
        let on_agent = |scope: &str, agent: &str| OnAgent::named(project, scope, agent);
        let on_feature = |scope: &str| OnFeature::at(InScope::named(project, scope));
        match self {
            Self::Reply { scope, agent, text } => json(reply(cx, on_agent(&scope, &agent), text)),
            Self::Interrupt { scope, agent } => json(agent::Interrupt { agent: on_agent(&scope, &agent) }.run(cx)),
            Self::Mode { scope, agent, mode } => {
                json(agent::Mode { agent: on_agent(&scope, &agent), mode: Some(mode) }.run(cx))
            }
            Self::Restart { scope, agent } => {
                let place = InScope::named(project, &scope);
                json(agent::Restart { name: Some(agent), place, ..Default::default() }.run(cx))
            }
            Self::Answer { scope, agent, dialog, answers, alike } => {
                let (agent, dialog) = agent::Answer::open_dialog(cx, &on_agent(&scope, &agent), Some(&dialog))?;
                json(agent::Answer::give(cx, &agent, &dialog, answers, alike))
            }
            Self::AnswerAsk { ask, answers } => {
                name::check_word("ask", &ask)?;
                json(ask::Answer::give(&Memory::open(cx, &within)?, &ask, &answers))
            }
            Self::Keys { scope, agent, text, key } => {
                json(agent::pane::type_into(cx, &on_agent(&scope, &agent), text, key))
            }
            Self::Dispatch { name, brief, workflow, base, task } => {
                let found = cx.project(&within)?;
                let of_brief = || feat::name_for(&found, brief.as_deref().unwrap_or_default(), "feature");
                let name = name.or_else(|| task.is_none().then(of_brief));
                let team = feat::Team { workflow, context: brief, ..Default::default() };
                json(feat::New { name, team, base, task, within, ..Default::default() }.run(cx))
            }
            Self::Merge { scope } => json(feat::Merge { feature: on_feature(&scope), ..Default::default() }.run(cx)),
            Self::Delete { scope } => json(feat::Delete { feature: on_feature(&scope), force: false }.run(cx)),
            Self::Undo { id, revert, feature_only } => {
                json(undo::Undo { id: Some(id), revert, feature_only, within, ..Default::default() }.run(cx))
            }
            Self::Notes { text, version } => json(project::Edition::save(&cx.project(&within)?, text, &version)),
            Self::Open {} => json(project::Open { projects: OnProjects { within, ..Default::default() } }.run(cx)),
            Self::Close {} => json(project::Close { projects: OnProjects { within, ..Default::default() } }.run(cx)),
            Self::DeleteProject {} => json(project::Delete { name: None, force: false, yes: true, within }.run(cx)),
        }
    }
}

fn reply(cx: &Context, agent: OnAgent, text: String) -> Result<agent::Replied> {
    message::check_body(&text)?;
    let (project, scope, member) = agent.find(cx)?;
    if !snapshot::glance(&project, &scope.name, &member).state.is_running() {
        agent::Spawn { name: member.name, place: InScope::named(&project.name, &scope.name), agent: None }.run(cx)?;
    }
    agent::Reply { agent, text }.run(cx)
}
