use clap::Args;
use serde::Serialize;

use super::link;
use crate::model::request::Request;
use crate::model::scope::Member;
use crate::model::{Result, message};
use crate::ops::context::OnAgent;
use crate::ops::{Context, Operation, Unasked, feat, msg};

/// Speak to an agent as if you had typed in its pane. A blocked scope goes back to wip
#[derive(Args)]
pub struct Reply {
    #[command(flatten)]
    pub agent: OnAgent,
    /// Your words; `-` reads standard input
    #[arg(default_value = "-", allow_hyphen_values = true)]
    pub text: String,
}

#[derive(Debug, Serialize)]
pub struct Replied {
    pub to: String,
    /// False if its harness is never typed into, so that the words went to its inbox.
    pub as_prompt: bool,
}

impl Operation for Reply {
    const NAME: &'static str = "agent reply";
    const UNASKED: Unasked = Unasked::NoAgent;
    type Output = Replied;

    fn piped_text(&mut self) -> Option<&mut String> {
        Some(&mut self.text)
    }

    fn run(self, cx: &Context) -> Result<Replied> {
        message::check_body(&self.text)?;
        let (project, scope, Member { name, .. }) = self.agent.find(cx)?;
        let as_prompt: bool = link::call(&project, &scope.name, &name, &Request::Prompt(self.text.clone()))?;
        if !as_prompt {
            msg::Send::now(&project.address(&scope.name, &name), self.text).run(cx)?;
        }
        feat::unblock(cx, &project, &scope, &name)?;
        Ok(Replied { to: format!("{name}@{}", scope.name), as_prompt })
    }
}
