use super::{Present, table};
use crate::ops::doctor::{Finding, Level};

impl Present for Vec<Finding> {
    fn present(&self) -> String {
        let rows = |finding: &Finding| {
            let remedy = finding.remedy.as_ref().map(|remedy| [String::new(), String::new(), format!("→ {remedy}")]);
            [[finding.level.to_string(), finding.subject.clone(), finding.text.clone()]].into_iter().chain(remedy)
        };
        table(self.iter().flat_map(rows), "")
    }

    fn is_success(&self) -> bool {
        self.iter().all(|finding| finding.level != Level::Error)
    }
}
