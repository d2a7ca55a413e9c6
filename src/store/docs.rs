//! The information store: a Markdown file for each category of what the project has learnt.

use std::collections::BTreeMap;
use std::path::PathBuf;

use super::{Project, file};
use crate::model::{Result, name};

const CATEGORIES: &str = "categories.toml";
const USUAL: &str = r#"# What belongs in each NAME.md here. Add your own.
# `todo` and `issues` have no file: they show the open tasks.
todo = "Work to be done"
issues = "Known bugs"
ideas = "What might be worth doing one day"
findings = "Lasting lessons about the code and its tools"
"#;

pub struct Docs {
    pub dir: PathBuf,
}

impl Project {
    pub fn docs(&self) -> Docs {
        Docs { dir: self.state().join("docs") }
    }
}

impl Docs {
    pub fn create_template(&self) -> Result<()> {
        file::write(&self.dir.join(CATEGORIES), USUAL)
    }

    /// Each with what belongs in it. A file that nobody has declared is one too.
    pub fn categories(&self) -> Result<BTreeMap<String, String>> {
        let path = self.dir.join(CATEGORIES);
        let mut all: BTreeMap<_, _> =
            file::names(&self.dir, ".md")?.into_iter().map(|name| (name, String::new())).collect();
        for text in [USUAL.into(), file::read_edited(&path)?.unwrap_or_default()] {
            let declared: BTreeMap<String, String> = file::parse_toml(&text, &path)?;
            declared.keys().try_for_each(|name| {
                name::check_word("category", name).map_err(|fault| fault.context(path.display()))
            })?;
            all.extend(declared);
        }
        Ok(all)
    }

    pub fn path(&self, category: &str) -> PathBuf {
        self.dir.join(format!("{category}.md"))
    }

    pub fn text(&self, category: &str) -> Result<String> {
        Ok(file::read_edited(&self.path(category))?.unwrap_or_default())
    }
}
