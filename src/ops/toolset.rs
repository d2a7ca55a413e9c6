//! The operations that are also MCP tools. Every agent pays for each word here in tokens, so they
//! are few, and offer only their usual arguments.

#[derive(Clone, Copy, PartialEq)]
pub enum Effect {
    Reads,
    Adds,
    Destroys,
}

/// Calls the macro `$then` with each operation, its effect and its arguments.
///
/// An argument is one of the operation's, by its id. With `=` it is the next positional one, under that name
/// and with that description. A `!` makes it required.
macro_rules! toolset {
    ($then:ident) => {{
        use $crate::ops::*;
        $then![
            recap::Recap, Reads, [];
            task::Add, Adds, ["title", "kind", "description", "parent", "depends_on", "criteria", "priority", "points", "triage", "start"];
            task::List, Reads, ["all", "parent", "search"];
            task::Show, Reads, ["id"];
            task::Update, Adds, ["id", "status", "note", "title", "priority", "depends_on"];
            comment::Add, Adds, ["id", "text!", "audience", "tags"];
            comment::List, Reads, ["task", "audience", "author"];
            report::Create, Adds, ["id", "text", "status", "decision", "assumption", "tradeoff", "gap", "conflict"];
            report::View, Reads, ["task"];
            decision::Decide, Adds, ["task=The task that it is for", "what!=What was decided", "reasoning", "action", "status", "context", "consequences", "tags", "supersedes"];
            decision::Why, Reads, ["text", "tags", "status", "full"];
            agent::Report, Adds, ["progress", "text", "next"];
            ask::Ask, Adds, ["question!", "options", "topic"];
            msg::Send, Adds, ["to", "body!"];
            msg::Read, Adds, [];
            feat::Status, Adds, ["feature=The feature, if not your own", "status=wip, blocked or ready", "question=With blocked: why"];
            undo::Gc, Destroys, ["dry_run"];
            project::Delete, Destroys, ["name!"];
        ]
    }};
}
pub(crate) use toolset;

pub fn tool_name(operation: &str) -> String {
    operation.replace(' ', "_")
}

/// Each tool's name, and whether any agent may call it unasked.
pub fn names() -> Vec<(String, bool)> {
    macro_rules! rules {
        ($($operation:ty, $effect:ident, $arguments:expr;)*) => {
            [$((tool_name(<$operation>::NAME), <$operation>::UNASKED == Unasked::AnyAgent),)*]
        };
    }
    toolset!(rules).into()
}
