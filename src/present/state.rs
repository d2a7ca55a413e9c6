use super::{Present, lines};
use crate::model::sync::Conflict;
use crate::model::text;
use crate::ops::state::{Accepted, Outstanding, Pulled, Pushed, RemoteShown, Restored, Standing, describe, flag};

impl Present for RemoteShown {
    fn present(&self) -> String {
        let Some(remote) = &self.remote else { return no_remote(&self.project) };
        let head = format!("{} syncs with {remote}", subject(&self.project));
        let next = format!("`pm state push {}` sends what is here.", flag(&self.project));
        lines([head].into_iter().chain(self.adopted.as_ref().map(Present::present)).chain([next]))
    }
}

impl Present for Pulled {
    fn present(&self) -> String {
        let idle = if self.commit.is_some() { "Nothing new." } else { "The remote has no state yet." };
        let news = Some(news(self)).filter(|news| !news.is_empty()).unwrap_or_else(|| vec![idle.into()]);
        lines(news.into_iter().chain(outstanding(&self.outstanding)))
    }
}

impl Present for Pushed {
    fn present(&self) -> String {
        let mut all = news(&self.pulled);
        all.push(match self.changed {
            0 => format!("{} is up to date.", self.remote),
            changed => format!("Pushed {} to {}", text::count(changed, "file"), self.remote),
        });
        all.extend(self.code.as_ref().map(|sent| match &sent.failure {
            None => format!("The commits of {} are on {}", text::some_of(&sent.scopes), sent.remote),
            Some(failure) => format!("No commits reached {}: {failure}", sent.remote),
        }));
        lines(
            all.into_iter()
                .chain(section("Left behind:", &self.left_behind))
                .chain(outstanding(&self.pulled.outstanding)),
        )
    }

    fn is_success(&self) -> bool {
        self.code.as_ref().is_none_or(|sent| sent.failure.is_none())
    }
}

impl Present for Standing {
    fn present(&self) -> String {
        let head = match &self.remote {
            Some(remote) => vec![
                format!("{} syncs with {remote}", subject(&self.outstanding.project)),
                format!("To push: {}", text::some_of(&self.to_push)),
                format!("To pull: {}", self.to_pull.as_ref().map_or("not known".into(), |all| text::some_of(all))),
            ],
            None => vec![no_remote(&self.outstanding.project)],
        };
        lines(head.into_iter().chain(section("Stays here:", &self.left_behind)).chain(outstanding(&self.outstanding)))
    }
}

impl Present for Accepted {
    fn present(&self) -> String {
        if self.changes.is_empty() {
            return "Nothing waits to be accepted.".into();
        }
        let count = text::count(self.changes.len(), "change");
        let verdict = match self.outcome {
            "accepted" => format!("Accepted {count}. `pm open` starts any agents and hooks that were waiting."),
            "rejected" => format!("Rejected {count}. The next push offers this machine's values to the others."),
            _ => "Nothing was changed. Add --yes to go ahead.".into(),
        };
        lines((!self.were_shown).then(|| describe(&self.changes)).into_iter().chain([verdict]))
    }

    fn is_success(&self) -> bool {
        self.outcome != "held" || self.changes.is_empty()
    }
}

impl Present for Vec<Restored> {
    fn present(&self) -> String {
        let one = |Restored { name, root, scopes, agents, failures, outstanding: rest }: &Restored| {
            let head = match (scopes.is_empty(), failures.is_empty()) {
                (true, true) => format!("{name} is at {}, with nothing to restore.", root.display()),
                (true, false) => format!("{name} was not restored."),
                (false, _) => format!("Restored {name} at {}: {}", root.display(), scopes.join(", ")),
            };
            let failures = failures.iter().map(|failure| format!("  {failure}"));
            lines(
                [head].into_iter().chain(failures).chain(agents.iter().map(Present::present)).chain(outstanding(rest)),
            )
        };
        let none = "No projects. `pm state init --global --remote URL` brings another machine's list of them.";
        if self.is_empty() { none.into() } else { lines(self.iter().map(one)) }
    }

    fn is_success(&self) -> bool {
        self.iter().all(|restored| restored.failures.is_empty())
    }
}

fn news(Pulled { changed, advanced, ended, renamed, .. }: &Pulled) -> Vec<String> {
    let changed = (*changed > 0).then(|| format!("Pulled changes to {}.", text::count(*changed, "file")));
    let advanced = advanced.iter().map(|name| format!("{name} has another machine's commits now."));
    let ended = ended.iter().map(|name| format!("{name} has ended on another machine, and is in the trash here."));
    let renamed = renamed.iter().map(|[old, new]| format!("{old} is now {new}, as on another machine."));
    changed.into_iter().chain(advanced).chain(ended).chain(renamed).collect()
}

fn outstanding(Outstanding { project, conflicts, held, elsewhere, ending }: &Outstanding) -> Vec<String> {
    let conflict = |Conflict { place, other, fields }: &Conflict| {
        let fields = if fields.is_empty() { String::new() } else { format!(" ({})", fields.join(", ")) };
        format!("{place}{fields}\n    the other side is {other}")
    };
    let (conflicts, flag) = (conflicts.iter().map(conflict).collect::<Vec<_>>(), flag(project));
    let held: Vec<_> = held.iter().map(|pending| pending.name.clone()).collect();
    let restore = project.iter().fold("pm restore".into(), |verb, name| format!("{verb} {}", shell_words::quote(name)));
    let sections = [
        section("Conflicts. Take what you need from the other side, then delete that:", &conflicts),
        section(&format!("Not in effect until `pm state accept {flag}`:"), &held),
        section(&format!("Not on this machine until `{restore}`:"), elsewhere),
        section("Ended on another machine, and still here until the next pull:", ending),
    ];
    sections.into_iter().flatten().collect()
}

fn section(heading: &str, items: &[String]) -> Option<String> {
    (!items.is_empty()).then(|| lines([heading.into()].into_iter().chain(items.iter().map(|item| format!("  {item}")))))
}

fn no_remote(project: &Option<String>) -> String {
    format!("{} has no remote. `pm state init {} --remote URL` gives it one.", subject(project), flag(project))
}

fn subject(project: &Option<String>) -> String {
    project.as_ref().map_or("The global state".into(), |name| format!("The state of {name}"))
}
