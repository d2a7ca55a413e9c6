use std::path::PathBuf;
use std::process::Command;
use std::time::Duration;

use clap::Args;
use serde::Serialize;

use crate::harness::{self, Facts};
use crate::model::Result;
use crate::ops::context::InProject;
use crate::ops::{Context, Operation, Unasked};
use crate::sys::{self, process};

const ANSWERS_WITHIN: Duration = Duration::from_secs(20);

/// List the harnesses, with the version installed and the one that pm was tested with
#[derive(Args, Default)]
pub struct List {
    #[command(flatten)]
    pub within: InProject,
}

#[derive(Debug, Serialize)]
pub struct Listed {
    pub name: String,
    /// None if its program is not on `PATH`.
    pub path: Option<PathBuf>,
    pub version: Option<String>,
    /// None for a custom harness.
    pub tested_version: Option<&'static str>,
}

impl Operation for List {
    const NAME: &'static str = "harness list";
    const UNASKED: Unasked = Unasked::AnyAgent;
    type Output = Vec<Listed>;

    fn run(self, cx: &Context) -> Result<Vec<Listed>> {
        let config = cx.config(cx.project_if_any(&self.within)?.as_ref())?;
        let custom = config.custom_harnesses().map(|name| {
            let path = config.custom_harness(name).and_then(|custom| which::which(custom.command.first()?).ok());
            Listed { name: name.into(), path, version: None, tested_version: None }
        });
        Ok(Listed::built_in().into_iter().chain(custom).collect())
    }
}

impl Listed {
    pub fn built_in() -> Vec<Self> {
        sys::in_parallel(harness::BUILT_IN, |harness| {
            let Facts { name, program, tested_version, .. } = harness.facts();
            let path = which::which(program).ok();
            let output = path
                .as_ref()
                .and_then(|path| process::output_within(Command::new(path).arg("--version"), "", ANSWERS_WITHIN).ok());
            let printed = output.map_or_default(|output| String::from_utf8_lossy_owned(output.stdout));
            let version =
                printed.split_whitespace().find(|word| word.starts_with(|c: char| c.is_ascii_digit())).map(Into::into);
            Self { name: name.into(), path, version, tested_version: Some(tested_version) }
        })
    }
}
