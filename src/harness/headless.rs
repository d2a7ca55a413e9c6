//! One prompt, run with no terminal, for a result that pm can use.

use std::io::ErrorKind;
use std::path::PathBuf;
use std::process::Command;
use std::time::Duration;

use serde_json::{Value, json};

use super::Harness;
use crate::model::cost::Usage;
use crate::model::{Failure, IoContext, Result, text};
use crate::sys::env::Environment;
use crate::sys::process;

pub struct Errand {
    pub prompt: String,
    /// The JSON Schema that the result must meet. Without one the result is text.
    pub schema: Option<Value>,
    pub model: Option<String>,
    pub dir: PathBuf,
    pub limit: Duration,
    pub environment: Environment,
    pub reach: Reach,
    /// What it has cost, also if it failed.
    pub spent: Usage,
}

pub enum Reach {
    Reads,
    /// Its own directory, with this permission mode if one is configured. Nobody is there to allow more.
    Edits(Option<String>),
}

impl Errand {
    /// The schema of an object that has exactly these properties.
    pub fn object(properties: Value) -> Value {
        let required: Vec<_> = properties.as_object().into_iter().flat_map(|all| all.keys()).collect();
        json!({ "type": "object", "properties": properties, "required": required, "additionalProperties": false })
    }

    /// Every harness can exit with 0 and no usable result, so only a checked one is returned.
    pub fn result(&mut self, harness: &dyn Harness) -> Result<Value> {
        let Some(schema) = self.schema.clone() else {
            return Some(harness.run_errand(self)?)
                .filter(|said| !said.trim().is_empty())
                .map(Value::String)
                .ok_or_else(|| self.failed("it said nothing"));
        };
        let validator = jsonschema::validator_for(&schema)
            .map_err(|error| Failure::invalid(format!("the schema is not valid: {error}"), "correct it, then retry"))?;
        self.prompt += &format!("\n\nGive your final answer as JSON alone, meeting this schema:\n{schema}");
        let said = harness.run_errand(self)?;
        let unfenced = said.trim().trim_start_matches("```json").trim_matches('`');
        let unusable = |why: String| self.failed(&why).hint("retry, or make the prompt and the schema plainer");
        let result = serde_json::from_str(unfenced)
            .map_err(|_| unusable(format!("its answer is not JSON: {}", text::summary(&said))))?;
        let fault = validator.validate(&result).err().map(|fault| fault.to_string());
        fault.map_or(Ok(result), |fault| Err(unusable(format!("its answer does not meet the schema: {fault}"))))
    }

    pub(super) fn command(&self, harness: &dyn Harness) -> Command {
        let mut command = Command::new(harness.facts().program);
        command.current_dir(&self.dir).env_clear().envs(self.environment.pairs()).env("PWD", &self.dir);
        command
    }

    /// Gives `command` the model and the prompt, and returns the lines of JSON that it prints.
    pub(super) fn run(&self, command: &mut Command) -> Result<Vec<Value>> {
        command.args(self.model.as_ref().map(|model| format!("--model={model}")));
        let program = command.get_program().display().to_string();
        let output = match process::output_within(command, &self.prompt, self.limit) {
            Err(error) if error.kind() == ErrorKind::TimedOut => {
                return Err(self.failed("it timed out").hint("allow it longer, or ask for less"));
            }
            output => output.cannot(format_args!("run {program}"))?,
        };
        let records: Vec<Value> = output.stdout.split(|&byte| byte == b'\n').flat_map(serde_json::from_slice).collect();
        if records.is_empty() {
            return Err(self.failed(&text::tail(&String::from_utf8_lossy(&output.stderr), 5)));
        }
        Ok(records)
    }

    pub(super) fn failed(&self, why: &str) -> Failure {
        Failure::system(format!("the headless run failed: {why}"), "check that the harness works by itself, then retry")
    }
}
