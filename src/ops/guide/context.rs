//! What an agent is told at the start of a conversation, and with each prompt or message.

use strum::IntoEnumIterator;

use super::{Guide, MARK};
use crate::model::conduct::{self, Depth, GuardLevel, Step, Talk};
use crate::model::memory::decision::Standing;
use crate::model::memory::one_line;
use crate::model::memory::relevance::Term;
use crate::model::moment::Start;
use crate::model::scope::MAIN;
use crate::model::{Result, text};
use crate::ops::decision::Recall;
use crate::ops::{Operation, recap};
use crate::store::library::Kind;

const ROUTER_BYTES: usize = 2000;
/// With the lines before them, a prompt's context stays under 2,500 bytes.
const DECISIONS: usize = 3;
const GIST_BYTES: usize = 540;
const TITLE_BYTES: usize = 120;
const MESSAGES: usize = 3;
const MESSAGE_BYTES: usize = 2000;

impl Guide<'_> {
    pub(super) fn opening(&self, conversation: &str, start: Start) -> Result<Option<String>> {
        let (cx, file) = (self.memory.cx, self.memory.conduct());
        let is_known = file.read()?.talk.id.as_deref() == Some(conversation);
        if is_known && start == Start::Resumed {
            return Ok(None);
        }
        let router = cx.library(Some(&self.memory.project))?.prose(Kind::Doctrine, conduct::ROUTER)?.text;
        let recap = recap::Recap::default().run(cx)?;
        self.search_active_task()?;
        file.update(|conduct| {
            if !is_known || start == Start::Compacted {
                // A compaction may come in the middle of a turn, whose prompt still holds.
                let skipped = if is_known { std::mem::take(&mut conduct.talk.skipped) } else { Default::default() };
                conduct.talk = Talk { id: Some(conversation.into()), skipped, ..Talk::default() };
            }
            let whole = recap.decisions.iter().filter(|decision| !decision.gist.contains('…'));
            conduct.talk.told.extend(whole.map(|decision| decision.id.clone()));
        })?;
        Ok(Some(format!(
            "{MARK} Where the project stands:\n\n{}\n{}",
            recap.markdown(),
            text::clip(&router, ROUTER_BYTES)
        )))
    }

    /// `signals` is the part of `text` that can excuse the agent from a step.
    pub(super) fn context(&self, text: &str, (signals, is_mail): (&str, bool)) -> Result<String> {
        let recall = Recall::at_a_glance(&self.memory, &Term::of_prose(text))?;
        let (best, conduct) = (recall.telling(|_| true), self.memory.conduct().read()?);
        // It may have finished the task that it claimed last, and still have an earlier one.
        let task = if conduct.claimed.is_some() { self.search_active_task()? } else { self.active_task(&conduct)? };
        let (mut lines, news) = self.memory.conduct().update(|conduct| {
            let talk = &mut conduct.talk;
            talk.skipped = Step::skipped_by(signals);
            // A brief has its decisions in it.
            let news = best
                .into_iter()
                .take(DECISIONS)
                .filter(|card| talk.is_news(&card.id) && !text.contains(&format!("- {}", card.id)));
            let news: Vec<_> = news.collect();
            (self.reminders(talk, is_mail), news)
        })?;
        let work = match (task, &self.feature) {
            (Some(task), _) => {
                format!("Your task: {} {}, {}.", task.kind, task.id, text::clip(&one_line(&task.title), TITLE_BYTES))
            }
            (None, Some(_)) => String::new(),
            (None, None) => "You have no task.".into(),
        };
        lines[0] = one_line(&format!("{MARK} {work} {}", lines[0]));
        let gists: Vec<_> =
            recall.read(news).iter().map(|standing: &Standing| format!("- {}", standing.gist(GIST_BYTES))).collect();
        lines.extend((!gists.is_empty()).then(|| "Earlier decisions that may bear on this:".into()));
        Ok([lines, gists].concat().join("\n"))
    }

    /// The levels, and then what follows from them.
    fn reminders(&self, talk: &mut Talk, is_mail: bool) -> Vec<String> {
        let level = |step: Step| {
            format!(
                "{step}={}",
                if talk.skipped.contains(&step) { "skipped" } else { step.level(self.config.depth(step)) }
            )
        };
        let is_unattended = is_mail && self.feature.is_some();
        let levels = format!(
            "Workflow: {}{}.",
            Step::iter().map(level).collect::<Vec<_>>().join(", "),
            if is_unattended { "; unattended" } else { "" }
        );

        let (mut required, mut advised) = (self.unread(talk, Depth::All), self.unread(talk, Depth::Medium));
        if self.config.guard_level() != GuardLevel::Enforce {
            advised.append(&mut required);
        }
        advised.retain(|name| talk.is_news(format!("doctrine {name}")));
        let reminders = [
            (!required.is_empty())
                .then(|| format!("Edits are refused until you have run: pm doctrine {}", required.join(" "))),
            (!advised.is_empty())
                .then(|| format!("Before you change anything, read: pm doctrine {}", advised.join(" "))),
            (is_unattended && self.config.depth(Step::Planning) != Depth::None && talk.is_news("unattended"))
                .then(|| "Nobody is there to confirm a plan: record it, and go on.".into()),
        ];
        [levels].into_iter().chain(reminders.into_iter().flatten()).collect()
    }

    /// No runner wakes a session that pm did not start, so the answers to its asks come with its next prompt.
    pub(super) fn mail(&self) -> Result<String> {
        let Some(inbox) =
            (!self.memory.cx.caller.is_agent).then(|| self.memory.project.inbox(MAIN, &self.memory.cx.caller.name))
        else {
            return Ok(String::new());
        };
        let unread = std::iter::from_fn(|| inbox.take(None).transpose()).take(MESSAGES);
        unread
            .map(|read| {
                read.map(|message| {
                    let (from, index) = (&message.envelope.from, message.index);
                    let rest = (message.body.len() > MESSAGE_BYTES)
                        .then(|| format!("\nRead all of it first: pm msg read --from {from} --index {index}"));
                    format!(
                        "\n\n{MARK} From {from}: {}{}",
                        text::clip(&message.body, MESSAGE_BYTES),
                        rest.unwrap_or_default()
                    )
                })
            })
            .collect()
    }
}
