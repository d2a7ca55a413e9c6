use super::{Present, lines, table};
use crate::model::text;
use crate::ops::feat::{Created, Listed, Merged, Removed, summary};

impl Present for Created {
    fn present(&self) -> String {
        let created = format!("Created {} from {} in {}.", self.name, self.base, self.worktree.display());
        lines([created].into_iter().chain(self.agents.iter().map(Present::present)))
    }
}

impl Present for Vec<Listed> {
    fn present(&self) -> String {
        let spans_projects = self.windows(2).any(|pair| pair[0].project != pair[1].project);
        let row = |feature: &Listed| {
            let name =
                if spans_projects { format!("{}/{}", feature.project, feature.name) } else { feature.name.clone() };
            let branches = format!("{} → {}", feature.branch, feature.base);
            [name, feature.status.to_string(), branches, feature.workflow.clone().unwrap_or_default()]
        };
        table(self.iter().map(row), "No features. Start one with `pm feat new NAME --context BRIEF`.")
    }
}

impl Present for Merged {
    fn present(&self) -> String {
        let (name, base) = (&self.removed.name, &self.base);
        let merged = match &self.commit {
            Some(commit) => format!("Merged {name} into {base} as {}.", text::head(commit, 10)),
            None => format!("{base} already had everything in {name}."),
        };
        lines([merged, self.removed.present()])
    }
}

impl Present for Removed {
    fn present(&self) -> String {
        match &self.trash {
            Some(trash) => format!("Removed {}. What is left of it is in {}.", self.name, trash.display()),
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
