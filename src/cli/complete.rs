//! What may come next on a command line. Arguments get their live names here, by their ids.

use clap::{Arg, Command, ValueHint};
use clap_complete::engine::{self, ArgValueCandidates, CompletionCandidate};

use crate::harness;
use crate::model::scope::MAIN;
use crate::model::{Result, setting};
use crate::ops::context::InProject;
use crate::ops::{Context, machine};

#[derive(Clone, Copy)]
enum Names {
    Projects,
    Scopes,
    Features,
    FeaturesAndStatuses,
    Agents,
    Machines,
    Harnesses,
    Settings,
}

/// The flags already on the line that say where to look.
#[derive(Clone)]
struct Place {
    within: InProject,
    scope: Option<String>,
}

/// For the last word of `line`, one candidate a line, with a tab before any description.
pub fn candidates(line: &str) -> String {
    let words = words_of(line);
    let Some(last) = words.last().filter(|_| words.len() > 1) else { return String::new() };
    let place = Place { within: InProject { project: flag(&words, "--project") }, scope: flag(&words, "--scope") };
    let mut root = with_names(super::command(), "", &place);
    let found = engine::complete(&mut root, words.iter().map(Into::into).collect(), words.len() - 1, None);
    let show = |candidate: CompletionCandidate| {
        let (value, help) = (candidate.get_value().to_str()?, candidate.get_help().map(ToString::to_string));
        let is_wanted = !candidate.is_hide_set() && value.starts_with('-') == last.starts_with('-');
        let about = help.and_then(|help| Some(format!("\t{}", help.lines().next()?))).unwrap_or_default();
        (is_wanted && !value.contains(char::is_control)).then(|| format!("{value}{about}\n"))
    };
    found.into_iter().flatten().filter_map(show).collect()
}

/// The last is the one being typed. It may be empty, or have a quote that is still open.
fn words_of(line: &str) -> Vec<String> {
    let closed = ["", "'", "\""].iter().find_map(|quote| shell_words::split(&format!("{line}_{quote}")).ok());
    let mut words = closed.unwrap_or_default();
    words.last_mut().map(String::pop);
    words
}

fn flag(words: &[String], name: &str) -> Option<String> {
    let after_space = words.array_windows().find(|[flag, _]| flag == name).map(|[_, value]| &**value);
    after_space.or_else(|| words.iter().find_map(|word| word.strip_prefix(name)?.strip_prefix('='))).map(Into::into)
}

fn with_names(command: Command, path: &str, place: &Place) -> Command {
    let attach = |arg: Arg| match Names::of(path, &arg) {
        Some(names) => {
            let place = place.clone();
            let list = move || names.list(&place).unwrap_or_default().into_iter().map(Into::into).collect();
            arg.add(ArgValueCandidates::new(list))
        }
        // Each shell completes paths better itself.
        None if arg.get_value_hint() == ValueHint::AnyPath => arg.value_hint(ValueHint::Other),
        None => arg,
    };
    command.mut_args(attach).mut_subcommands(|below| {
        let path = format!("{path} {}", below.get_name());
        with_names(below, path.trim_start(), place)
    })
}

impl Names {
    fn of(command: &str, arg: &Arg) -> Option<Self> {
        let (noun, verb) = command.split_once(' ').unwrap_or((command, ""));
        Some(match (noun, verb, arg.get_id().as_str()) {
            (.., "project") | ("open" | "close" | "delete" | "notes" | "restore", "", "name") => Self::Projects,
            (.., "scope" | "base") => Self::Scopes,
            (.., "feature" | "features") | ("feat", "rename", "names") => Self::Features,
            ("feat", "status", "first") => Self::FeaturesAndStatuses,
            ("agent" | "auto", _, "name") | ("auto", _, "agent") | ("msg", _, "to" | "from") => Self::Agents,
            ("machine", "remove", "name") => Self::Machines,
            (.., "harness") => Self::Harnesses,
            ("config", _, "key") => Self::Settings,
            _ => return None,
        })
    }

    fn list(self, place: &Place) -> Result<Vec<String>> {
        let cx = Context::from_env()?;
        let scopes = || cx.project(&place.within)?.scopes().names();
        let features = || scopes().map(|all| all.into_iter().filter(|name| name != MAIN));
        Ok(match self {
            Self::Projects => {
                let afar = machine::as_known(&cx, Default::default()).projects.into_iter().map(|view| view.name);
                cx.registry().all()?.into_iter().flatten().map(|project| project.name).chain(afar).collect()
            }
            Self::Machines => cx.dirs.machines().all()?.into_iter().flatten().map(|machine| machine.name).collect(),
            Self::Harnesses => harness::names().map(Into::into).collect(),
            Self::Scopes => scopes()?,
            Self::Features => features()?.collect(),
            Self::FeaturesAndStatuses => features()?.chain(["wip", "blocked", "ready"].map(Into::into)).collect(),
            Self::Agents => agents(&cx, place)?,
            Self::Settings => setting::ALL.iter().map(|one| one.pattern.replace(setting::NAME, "*")).collect(),
        })
    }
}

/// Each by the shortest address that reaches it from here.
fn agents(cx: &Context, place: &Place) -> Result<Vec<String>> {
    let own = cx.project_if_any(&place.within)?;
    let own_name = own.as_ref().map_or("", |project| &project.name);
    let mut addresses = Vec::new();
    for project in cx.one_or_all(&place.within, false)? {
        let near = own.as_ref().map(|own| place.scope.as_deref().or(cx.own_scope(own)).unwrap_or(MAIN));
        for scope in project.scopes().all()?.into_iter().flatten() {
            addresses.extend(scope.team.iter().map(|member| match near == Some(&scope.name) {
                true => member.name.clone(),
                false => project.address(&scope.name, &member.name).seen_from(own_name),
            }));
        }
    }
    Ok(addresses)
}
