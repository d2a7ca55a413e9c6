//! A tool is an operation's own definition read as a JSON Schema, and a call is parsed as its command line.

use clap::{Arg, ArgAction, ArgMatches, Command};
use rmcp::model::ToolAnnotations;
use serde_json::{Map, Value, json};

use crate::model::{Failure, Result, message};
use crate::ops::toolset::{self, Effect, toolset};
use crate::ops::{Context, Operation, Unasked};
use crate::present::Present;

pub type Arguments = Map<String, Value>;

pub const WORKDIR: &str = "workdir";
/// What the help says that only a shell needs.
const FOR_SHELLS: [&str; 5] = [
    "; `-` reads standard input",
    ", with commas between",
    "; may be given several times",
    ". This and those below may be given several times",
    ", or enough of its start",
];

pub struct Tool {
    operation: &'static str,
    pub unasked: Unasked,
    effect: Effect,
    arguments: &'static [&'static str],
    define: fn(Command) -> Command,
    run: fn(&Context, &ArgMatches) -> Result<String>,
}

macro_rules! tools {
    ($($operation:ty, $effect:ident, $arguments:expr;)*) => { &[$(Tool::of::<$operation>(Effect::$effect, &$arguments),)*] };
}

pub static ALL: &[Tool] = toolset!(tools);

struct Parameter {
    name: String,
    /// None if it is positional.
    flag: Option<String>,
    is_required: bool,
    schema: Value,
}

impl Tool {
    const fn of<O: Operation<Output: Present>>(effect: Effect, arguments: &'static [&'static str]) -> Self {
        let run = |cx: &Context, matches: &ArgMatches| {
            let mut operation = O::from_arg_matches(matches).map_err(unfit)?;
            operation.question(cx, false)?;
            operation.run(cx).map(|output| output.present())
        };
        Self { operation: O::NAME, unasked: O::UNASKED, effect, arguments, define: O::augment_args, run }
    }

    pub fn name(&self) -> String {
        toolset::tool_name(self.operation)
    }

    pub fn describe(&self) -> rmcp::model::Tool {
        let command = self.command();
        let parameters = self.parameters(&command);
        let required: Vec<_> = parameters.iter().filter(|one| one.is_required).map(|one| one.name.clone()).collect();
        let mut properties: Arguments = parameters.into_iter().map(|one| (one.name, one.schema)).collect();
        properties.insert(WORKDIR.into(), json!({ "type": "string", "description": "For another project" }));
        let mut schema = Map::from_iter([("type".into(), "object".into()), ("properties".into(), properties.into())]);
        schema.extend((!required.is_empty()).then(|| ("required".into(), required.into())));
        let hints = ToolAnnotations::new()
            .read_only(self.effect == Effect::Reads)
            .destructive(self.effect == Effect::Destroys)
            .open_world(false);
        rmcp::model::Tool::new(self.name(), command.get_about().map_or_default(ToString::to_string), schema)
            .with_annotations(hints)
    }

    pub fn call(&self, cx: &Context, project: &str, mut arguments: Arguments) -> Result<String> {
        let command = self.command();
        let (mut flags, mut positional) = (Vec::new(), Vec::new());
        if command.get_arguments().any(|arg| arg.get_id() == "project")
            && cx.here()?.is_none_or(|here| here.project.name != project || self.effect == Effect::Destroys)
        {
            flags.push(format!("--project={project}"));
        }
        for Parameter { name, flag, is_required, .. } in self.parameters(&command) {
            let values = match arguments.remove(&name).unwrap_or_default() {
                Value::Null if is_required => {
                    return Err(Failure::invalid(format!("`{name}` is missing"), "call it again with that"));
                }
                Value::Null | Value::Bool(false) => Vec::new(),
                Value::Array(items) => items,
                one => vec![one],
            };
            for value in values {
                let text = value.as_str().map_or_else(|| value.to_string(), Into::into);
                message::check_size(text.len())?;
                match &flag {
                    // Some models send an empty string for each argument that they do not use.
                    _ if text.is_empty() && !is_required => {}
                    Some(flag) if value == true => flags.push(format!("--{flag}")),
                    Some(flag) => flags.push(format!("--{flag}={text}")),
                    None => positional.push(text),
                }
            }
        }
        if let Some(stray) = arguments.keys().next() {
            return Err(Failure::invalid(
                format!("{} takes no `{stray}`", self.name()),
                format!("`pm {}` in a shell has more options", self.operation),
            ));
        }
        let words = flags.into_iter().chain(["--".into()]).chain(positional);
        (self.run)(cx, &command.no_binary_name(true).try_get_matches_from(words).map_err(unfit)?)
    }

    fn command(&self) -> Command {
        (self.define)(Command::new(self.operation))
    }

    fn parameters(&self, command: &Command) -> Vec<Parameter> {
        let parameter = |written: &&str| {
            let (id, about) = written.split_once('=').unzip();
            let (id, is_required) = (id.unwrap_or(written).trim_end_matches('!'), id.unwrap_or(written).ends_with('!'));
            let Some(arg) = command.get_arguments().find(|arg| arg.get_id() == id).filter(|_| about.is_none()) else {
                return Parameter {
                    name: id.into(),
                    flag: None,
                    is_required,
                    schema: json!({ "type": "string", "description": about }),
                };
            };
            let name = arg.get_long().filter(|long| *long == "type").unwrap_or(id).into();
            Parameter {
                name,
                flag: arg.get_long().map(Into::into),
                is_required: is_required || arg.is_required_set(),
                schema: schema(arg),
            }
        };
        self.arguments.iter().map(parameter).collect()
    }
}

fn schema(arg: &Arg) -> Value {
    let words: Vec<_> = arg.get_possible_values().iter().map(|value| value.get_name().to_owned()).collect();
    let one = match arg.get_action() {
        ArgAction::SetTrue => json!({ "type": "boolean" }),
        _ if arg.get_value_names().is_some_and(|names| names == ["N"]) => json!({ "type": "integer" }),
        _ if words.is_empty() => json!({ "type": "string" }),
        _ => json!({ "type": "string", "enum": words }),
    };
    let mut schema =
        if matches!(arg.get_action(), ArgAction::Append) { json!({ "type": "array", "items": one }) } else { one };
    let help = arg.get_help().map_or_default(ToString::to_string);
    schema["description"] = FOR_SHELLS.iter().fold(help, |help, words| help.replace(words, "")).into();
    schema
}

fn unfit(error: clap::Error) -> Failure {
    let said = error.to_string();
    let cause = said.split("\n\n").next().unwrap_or_default().trim_start_matches("error: ");
    Failure::invalid(crate::model::memory::one_line(cause), "correct that argument, and call it again")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_argument_is_described_and_only_what_destroys_needs_asking() {
        for tool in ALL {
            let described = tool
                .parameters(&tool.command())
                .iter()
                .all(|one| one.schema["description"].as_str().is_some_and(|about| !about.is_empty()));
            assert!(described, "{}", tool.operation);
            assert_eq!(tool.unasked != Unasked::AnyAgent, tool.effect == Effect::Destroys, "{}", tool.operation);
        }
    }
}
