use std::path::PathBuf;

use clap::Args;
use serde::Serialize;

use crate::model::Result;
use crate::ops::{Context, Operation, Unasked};

/// List the projects
#[derive(Args)]
pub struct List {}

#[derive(Debug, Serialize)]
pub struct Listed {
    pub name: String,
    pub root: PathBuf,
}

impl Operation for List {
    const NAME: &'static str = "list";
    const UNASKED: Unasked = Unasked::AnyAgent;
    type Output = Vec<Listed>;

    fn run(self, cx: &Context) -> Result<Vec<Listed>> {
        let readable = cx.readable(cx.registry().all()?);
        Ok(readable.into_iter().map(|project| Listed { name: project.name, root: project.root }).collect())
    }
}
