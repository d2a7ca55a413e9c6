//! Operations: typed functions that return data. Each is declared once, in one file, and serves
//! every front end.

pub mod activity;
pub mod agent;
pub mod ask;
pub mod auto;
pub mod call;
pub mod checks;
pub mod chores;
pub mod comment;
pub mod config;
pub mod consolidate;
pub mod context;
pub mod cost;
pub mod decision;
pub mod digest;
pub mod docs;
pub mod doctor;
pub mod doctrine;
pub mod errand;
pub mod feat;
pub mod forecast;
pub mod guide;
pub mod harness;
pub mod hold;
pub mod import;
pub mod job;
pub mod machine;
pub mod memory;
pub mod msg;
pub mod onboard;
pub mod pr;
pub mod project;
pub mod queue;
pub mod recap;
pub mod report;
pub mod review;
pub mod round;
pub mod rules;
pub mod schedule;
pub mod search;
pub mod serve;
pub mod session;
pub mod sideline;
pub mod snapshot;
pub mod state;
pub mod status;
pub mod task;
pub mod tmux;
pub mod toolset;
pub mod undo;
pub mod update;
pub mod workflow;

use serde::Serialize;

pub use context::Context;

use crate::model::Result;

/// The struct is the input, and its doc comments are the help.
pub trait Operation: clap::Args {
    /// The words after `pm`.
    const NAME: &'static str;
    const UNASKED: Unasked;
    type Output: Serialize;

    /// The text for which `-` means standard input.
    fn piped_text(&mut self) -> Option<&mut String> {
        None
    }

    /// What to ask the person before it runs. It may fix its target here, so that the answer is about that.
    fn question(&mut self, _cx: &Context, _has_terminal: bool) -> Result<Option<String>> {
        Ok(None)
    }

    /// The file that a person at a terminal is given to edit, in place of the result.
    fn file_to_edit(&self, _cx: &Context) -> Result<Option<std::path::PathBuf>> {
        Ok(None)
    }

    fn run(self, cx: &Context) -> Result<Self::Output>;
}

/// Who may run an operation without their harness asking the person first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unasked {
    AnyAgent,
    Orchestrator,
    NoAgent,
}

/// Calls the macro `$then` with the type of every operation.
macro_rules! catalog {
    ($then:ident) => {{
        use $crate::ops::*;
        $then![
            project::Init,
            project::Register,
            project::List,
            project::Open,
            project::Close,
            project::Delete,
            status::Status,
            search::Search,
            activity::Activity,
            project::Notes,
            undo::Undo,
            undo::Gc,
            feat::New,
            feat::Adopt,
            pr::Review,
            feat::List,
            feat::Info,
            feat::Status,
            feat::Snooze,
            feat::summary::Show,
            feat::summary::Path,
            feat::summary::Write,
            feat::summary::Clear,
            review::Diff,
            review::comment::Add,
            review::comment::List,
            review::comment::Send,
            checks::Check,
            checks::Log,
            forecast::Conflicts,
            feat::Update,
            feat::Merge,
            feat::Delete,
            feat::variants::Compare,
            feat::variants::Pick,
            feat::Rename,
            feat::Base,
            feat::Checkpoints,
            feat::Rewind,
            feat::Run,
            feat::RunHook,
            pr::Create,
            pr::Edit,
            pr::Ready,
            pr::Sync,
            queue::Add,
            queue::List,
            queue::Remove,
            queue::Wait,
            agent::Spawn,
            agent::List,
            agent::Restart,
            agent::Stop,
            agent::Delete,
            agent::Fork,
            agent::Interrupt,
            agent::Mode,
            agent::Why,
            agent::Log,
            agent::Report,
            agent::Reply,
            agent::Answer,
            auto::On,
            auto::Off,
            auto::Goal,
            auto::Directive,
            auto::Log,
            job::Spawn,
            job::List,
            job::Apply,
            job::Cancel,
            schedule::Run,
            cost::Cost,
            digest::Digest,
            msg::Send,
            msg::Read,
            msg::Reply,
            msg::Wait,
            msg::List,
            msg::Scheduled,
            msg::Cancel,
            task::Add,
            task::Plan,
            task::List,
            task::Next,
            task::Show,
            task::Update,
            task::Start,
            task::Done,
            task::Fail,
            task::Retry,
            task::Review,
            task::Promote,
            task::Log,
            task::Sweep,
            task::Remove,
            comment::Add,
            comment::List,
            report::Create,
            report::View,
            decision::Decide,
            decision::Why,
            decision::Show,
            decision::Update,
            decision::Remove,
            recap::Recap,
            docs::Docs,
            consolidate::Run,
            import::Import,
            ask::Ask,
            ask::List,
            ask::Answer,
            doctrine::Doctrine,
            round::Record,
            round::List,
            round::Best,
            rules::Init,
            rules::Remove,
            workflow::Show,
            workflow::List,
            harness::assets::Install<harness::assets::Workflows>,
            harness::assets::Uninstall<harness::assets::Workflows>,
            state::Init,
            state::Remote,
            state::Push,
            state::Pull,
            state::Status,
            state::Accept,
            state::Restore,
            config::Get,
            config::Set,
            config::Unset,
            config::List,
            harness::List,
            harness::Pull,
            harness::Run,
            harness::connect::Connect,
            harness::connect::Disconnect,
            harness::assets::List<harness::assets::Agents>,
            harness::assets::Install<harness::assets::Agents>,
            harness::assets::Uninstall<harness::assets::Agents>,
            harness::assets::List<harness::assets::Skills>,
            harness::assets::Install<harness::assets::Skills>,
            harness::assets::Uninstall<harness::assets::Skills>,
            machine::Add,
            machine::List,
            machine::Remove,
            serve::Pair,
            serve::Devices,
            serve::Revoke,
            serve::Status,
            serve::Install,
            serve::Uninstall,
            serve::Ntfy,
            tmux::Init,
            doctor::Doctor,
            update::Update,
            update::Upgrade,
        ]
    }};
}
pub(crate) use catalog;

/// The names of the operations that an agent may run unasked.
pub fn unasked(is_orchestrator: bool) -> Vec<String> {
    macro_rules! rules {
        ($($operation:ty,)*) => { [$((<$operation>::NAME, <$operation>::UNASKED),)*] };
    }
    let allows = |rule| rule == Unasked::AnyAgent || (rule == Unasked::Orchestrator && is_orchestrator);
    catalog!(rules).into_iter().filter(|&(_, rule)| allows(rule)).map(|(name, _)| name.into()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_agent_may_merge_delete_or_speak_for_the_person_unasked() {
        for name in [
            "feat merge",
            "feat delete",
            "agent answer",
            "agent reply",
            "agent stop",
            "agent mode",
            "config set",
            "init",
            "undo",
            "gc",
            "delete",
            "feat rewind",
            "feat check",
            "feat comment",
            "queue add",
            "queue remove",
            "task rm",
            "answer",
            "harness connect",
            "decision rm",
            "import",
            "run",
            "auto on",
            "auto directive",
            "job apply",
            "feat pick",
            "serve pair",
        ] {
            assert!(
                !unasked(true).iter().any(|allowed| format!("{name} ").starts_with(&format!("{allowed} "))),
                "{name}"
            );
        }
        assert!(unasked(true).contains(&"feat new".into()));
        assert!(!unasked(false).contains(&"feat new".into()));
    }
}
