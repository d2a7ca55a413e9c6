use super::{Present, lines, table};
use crate::ops::project::{Added, Listed};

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
        let rows = self.iter().map(|project| [project.name.clone(), project.root.display().to_string()]);
        table(rows, "No projects. Run `pm` in a git repository, or `pm init DIR`.")
    }
}
