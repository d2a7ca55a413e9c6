use super::{Present, lines, table};
use crate::model::text;
use crate::ops::project::{Added, Closed, Deleted, Listed, Noted, Opened};

impl Present for Added {
    fn present(&self) -> String {
        let added =
            format!("Project {} is at {}; its main branch is {}.", self.name, self.root.display(), self.main_branch);
        let orchestrator = self.orchestrator.iter().map(Present::present);
        lines([added].into_iter().chain(orchestrator).chain(["Run `pm` to open the dashboard.".into()]))
    }
}

impl Present for Vec<Listed> {
    fn present(&self) -> String {
        let rows = self.iter().map(|Listed { name, root, code, description }| {
            let about: Vec<_> = code.iter().chain(description).map(|words| text::summary(words)).collect();
            [name.clone(), root.display().to_string(), about.join(": ")]
        });
        table(rows, "No projects. Run `pm` in a git repository, or `pm init DIR`.")
    }
}

impl Present for Vec<Opened> {
    fn present(&self) -> String {
        let of = |opened: &Opened| {
            let head = format!(
                "{} is open; {} had to be started.",
                opened.name,
                text::count(opened.sessions.len(), "session")
            );
            lines([head].into_iter().chain(opened.agents.iter().map(Present::present)))
        };
        table(self.iter().map(|opened| [of(opened)]), "No projects.")
    }
}

impl Present for Vec<Closed> {
    fn present(&self) -> String {
        table(self.iter().map(|closed| [format!("Closed {}.", closed.name)]), "No projects.")
    }
}

impl Present for Deleted {
    fn present(&self) -> String {
        let left = self.left.iter().map(|dir| format!("  Left as it is: {}", dir.display()));
        lines(
            [format!("Deleted the project {0}. `pm undo --project {0}` takes this back.", self.name)]
                .into_iter()
                .chain(left),
        )
    }
}

impl Present for Noted {
    fn present(&self) -> String {
        self.text.clone()
    }
}
