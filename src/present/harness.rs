use super::{Present, lines, table};
use crate::ops::harness::{Listed, Pulled, Ran, assets};

impl Present for Vec<Listed> {
    fn present(&self) -> String {
        let row = |harness: &Listed| {
            let path = harness.path.as_ref().map_or_else(|| "not installed".into(), |path| path.display().to_string());
            let tested =
                harness.tested_version.map_or_else(|| "custom".into(), |tested| format!("tested with {tested}"));
            [harness.name.clone(), harness.version.clone().unwrap_or_default(), tested, path]
        };
        table(self.iter().map(row), "")
    }
}

impl Present for Pulled {
    fn present(&self) -> String {
        if self.copied.is_empty() {
            return format!("{} is up to date.", self.feature);
        }
        lines(self.copied.iter().map(|file| format!("Copied {file}")))
    }
}

impl Present for Ran {
    fn present(&self) -> String {
        self.result.as_str().map_or_else(|| self.result.to_string(), Into::into)
    }
}

impl Present for Vec<assets::Listed> {
    fn present(&self) -> String {
        let row = |asset: &assets::Listed| {
            let copies = [(asset.bundled, "bundled"), (asset.global, "global"), (asset.project, "project")];
            let copies: Vec<_> = copies.into_iter().filter(|(exists, _)| *exists).map(|(_, tier)| tier).collect();
            [
                asset.name.clone(),
                copies.join(", "),
                asset.in_use.map_or_else(|| "disabled".into(), |tier| format!("uses the {tier} one")),
            ]
        };
        table(self.iter().map(row), "")
    }
}

impl Present for Vec<assets::Handled> {
    fn present(&self) -> String {
        lines(self.iter().map(|copy| format!("{}: {}", copy.path.display(), copy.outcome)))
    }
}
