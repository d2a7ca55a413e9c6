use super::{Present, lines, table};
use crate::git::Checkpoint;
use crate::model::scope::MAIN;
use crate::model::{duration, text};
use crate::ops::feat::{
    Based, Created, Described, HookStarted, Listed, Merged, Removed, Renamed, Rewound, Running, Snoozed, summary,
};
use crate::ops::pr::Linked;

impl Present for Created {
    fn present(&self) -> String {
        let created = format!("Created {} from {} in {}.", self.name, self.base, self.worktree.display());
        lines([created].into_iter().chain(self.agents.iter().map(Present::present)))
    }
}

impl Present for Vec<Listed> {
    fn present(&self) -> String {
        let spans_projects = self.array_windows().any(|[one, next]| one.project != next.project);
        let row = |feature: &Listed| {
            let name =
                if spans_projects { format!("{}/{}", feature.project, feature.name) } else { feature.name.clone() };
            let branches = format!("{} → {}", feature.branch, feature.base);
            [
                name,
                feature.status.to_string(),
                branches,
                feature.workflow.clone().unwrap_or_default(),
                feature.pr.as_ref().map_or_default(|pr| pr.standing()),
            ]
        };
        table(self.iter().map(row), "No features. Start one with `pm feat new NAME --context BRIEF`.")
    }
}

impl Present for Merged {
    fn present(&self) -> String {
        let (name, base) = (&self.removed.name, &self.base);
        let merged = match &self.commit {
            Some(commit) => format!("Merged {name} into {base} as {}.", text::short_id(commit)),
            None => format!("{base} already had everything in {name}."),
        };
        lines([merged, self.removed.present()])
    }
}

impl Present for Removed {
    fn present(&self) -> String {
        match &self.trash {
            Some(_) => format!("Removed {}. `pm undo` takes this back.", self.name),
            None => format!("{} is being removed, and its agents stopped.", self.name),
        }
    }
}

impl Present for summary::Shown {
    fn present(&self) -> String {
        self.text.clone()
    }
}

impl Present for summary::Located {
    fn present(&self) -> String {
        self.path.display().to_string()
    }
}

impl Present for summary::Changed {
    fn present(&self) -> String {
        format!("{} the summary of {}.", if self.exists { "Wrote" } else { "Cleared" }, self.feature)
    }
}

impl Present for Described {
    fn present(&self) -> String {
        let scope = &self.scope;
        let status =
            scope.attention.map(|kind| format!("; needs you: {kind}, {}", scope.reason.as_deref().unwrap_or_default()));
        let agents: Vec<_> = scope.agents.iter().map(|agent| format!("{} ({})", agent.name, agent.state)).collect();
        let behind = self.behind.map_or_else(|| "; a branch is gone".into(), |behind| format!(", {behind} behind"));
        let rows = [
            ("Feature", scope.name.clone()),
            ("Status", format!("{}{}", scope.status, status.unwrap_or_default())),
            ("Tasks", text::some_of(&scope.tasks)),
            ("Branch", format!("{} → {}", scope.branch, scope.base.as_deref().unwrap_or_default())),
            ("Commits", format!("{} ahead{behind}", self.commits.len())),
            ("Change", self.size.clone().unwrap_or_else(|| "none".into())),
            ("Uncommitted", text::some_of(&self.uncommitted)),
            ("Checks", scope.checks.map_or_else(|| "not run on this commit".into(), |verdict| verdict.to_string())),
            (
                "Conflicts with",
                text::some_of(&scope.conflicts.iter().map(|conflict| &conflict.with).collect::<Vec<_>>()),
            ),
            ("Stacked on it", text::some_of(&self.children)),
            ("Worktree", self.worktree.display().to_string()),
            ("Ports", format!("from {}", self.port)),
            ("Workflow", scope.workflow.clone().unwrap_or_else(|| "none".into())),
            ("Agents", text::some_of(&agents)),
            ("Summary", if self.has_summary { "written" } else { "none" }.into()),
            (
                "Pull request",
                scope.pr.as_ref().map_or_else(|| "none".into(), |pr| format!("{}, {}", pr.standing(), pr.url)),
            ),
        ];
        table(rows.map(|(label, value)| [label.into(), value]), "")
    }
}

impl Present for Renamed {
    fn present(&self) -> String {
        format!("Renamed {} to {}.", self.from, self.name)
    }
}

impl Present for Based {
    fn present(&self) -> String {
        if self.scope == MAIN {
            format!("The main branch is now {}.", self.base)
        } else {
            format!("{} now merges into {}.", self.scope, self.base)
        }
    }
}

impl Present for Vec<Checkpoint> {
    fn present(&self) -> String {
        let now = jiff::Timestamp::now();
        let row = |one: &Checkpoint| {
            [one.number.to_string(), duration::age(one.at, now), text::short_id(&one.commit).into(), one.note.clone()]
        };
        table(
            self.iter().map(row),
            "No checkpoints yet. One is saved when an agent ends a turn that changed something.",
        )
    }
}

impl Present for Rewound {
    fn present(&self) -> String {
        format!(
            "{} is back at checkpoint {}; its agents have not been told. `pm undo` takes this back.",
            self.name, self.checkpoint
        )
    }
}

impl Present for Running {
    fn present(&self) -> String {
        format!("Running in the `run` window of {}, with PM_PORT={}: {}", self.scope, self.port, self.command)
    }
}

impl Present for HookStarted {
    fn present(&self) -> String {
        let Self { hook, scope, started } = self;
        if *started {
            format!("Running {hook}.sh in the `hook` window of {scope}.")
        } else {
            format!("There is no {hook}.sh to run.")
        }
    }
}

impl Present for Linked {
    fn present(&self) -> String {
        format!("{}: PR {}, {}", self.feature, self.pr.standing(), self.pr.url)
    }
}

impl Present for Vec<Linked> {
    fn present(&self) -> String {
        table(self.iter().map(|linked| [linked.present()]), "No feature has a pull request.")
    }
}

impl Present for Snoozed {
    fn present(&self) -> String {
        match self.until {
            Some(until) => format!("Snoozed {} until {}.", self.scope, super::local_time(until)),
            None => format!("{} is not snoozed.", self.scope),
        }
    }
}
