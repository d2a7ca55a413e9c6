use std::path::{Path, PathBuf};

use clap::Args;
use serde::Serialize;

use crate::model::scope::Variant;
use crate::model::workflow::PLAIN;
use crate::model::{Failure, IoContext, Result, duration, message};
use crate::ops::context::InProject;
use crate::ops::errand::Courier;
use crate::ops::{Context, Operation, Unasked};
use crate::store::file;

/// Run one prompt headlessly in this directory, with read-only tools, and print its checked result
#[derive(Args)]
pub struct Run {
    /// The prompt; `-` reads standard input
    #[arg(default_value = "-", allow_hyphen_values = true)]
    pub prompt: String,
    /// The harness to run [default: that of the `plain` agent]
    #[arg(long, value_name = "NAME")]
    pub harness: Option<String>,
    /// A JSON Schema that the result must meet
    #[arg(long, value_name = "FILE")]
    pub schema: Option<PathBuf>,
    /// Give up after this long
    #[arg(long, default_value = "10m", value_name = "DURATION")]
    pub timeout: String,
}

#[derive(Debug, Serialize)]
pub struct Ran {
    pub result: serde_json::Value,
}

impl Operation for Run {
    const NAME: &'static str = "harness run";
    const UNASKED: Unasked = Unasked::NoAgent;
    type Output = Ran;

    fn piped_text(&mut self) -> Option<&mut String> {
        Some(&mut self.prompt)
    }

    fn run(self, cx: &Context) -> Result<Ran> {
        message::check_body(&self.prompt)?;
        let settings = cx.config(cx.project_if_any(&InProject::default())?.as_ref())?.agent(PLAIN);
        let courier = Courier::of(&settings.varied(&Variant { harness: self.harness, ..Variant::default() }))?;
        let read_schema = |path: &Path| {
            file::read_json(path)?
                .ok_or_else(|| Failure::not_found(format!("there is no {}", path.display()), "check the path"))
        };
        let (schema, dir) = (
            self.schema.as_deref().map(read_schema).transpose()?,
            std::env::current_dir().cannot("find this directory")?,
        );
        let mut errand = courier.errand((self.prompt, schema), dir, duration::parse(&self.timeout)?);
        errand.result(courier.harness).map(|result| Ran { result })
    }
}
