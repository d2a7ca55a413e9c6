use std::path::PathBuf;

use clap::Args;
use serde::Serialize;

use crate::model::Result;
use crate::ops::{Context, Operation, Unasked};
use crate::store::Project;

/// List the projects
#[derive(Args)]
pub struct List {}

#[derive(Debug, Serialize)]
pub struct Listed {
    pub name: String,
    pub root: PathBuf,
    pub code: Option<String>,
    pub description: Option<String>,
}

impl Operation for List {
    const NAME: &'static str = "list";
    const UNASKED: Unasked = Unasked::AnyAgent;
    type Output = Vec<Listed>;

    fn run(self, cx: &Context) -> Result<Vec<Listed>> {
        let readable = cx.readable(cx.registry().all()?);
        let list = |project: Project| {
            let config = cx.config(Some(&project)).unwrap_or_default();
            Listed { name: project.name, root: project.root, code: config.code(), description: config.description() }
        };
        Ok(readable.into_iter().map(list).collect())
    }
}
