//! The MCP server: operations as tools, on standard input and output.

mod tool;

use std::path::Path;

use clap::Args;
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, Implementation, ListToolsResult,
    PaginatedRequestParams, ServerCapabilities, ServerConfig,
};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};
use serde_json::{Value, json};

use self::tool::{Arguments, Tool};
use crate::harness;
use crate::model::{Failure, IoContext, Result, text};
use crate::ops::context::{Caller, InProject};
use crate::ops::{Context, Unasked, hold, memory};

/// Where pm's plugin for opencode says whose call it is.
const SESSION_ARGUMENT: &str = "pm_session";
/// A result goes into a model's context whole.
const MAX_RESULT_BYTES: usize = 64 << 10;

/// Serve the project's memory, messages and status to an agent, as an MCP server on standard input and output
#[derive(Args)]
pub struct Server {
    /// The harness that starts it, by which its sessions are told apart
    #[arg(long, value_name = "NAME")]
    harness: Option<String>,
}

struct Handler {
    cx: Context,
    harness: Option<String>,
    /// Stands for the session of a client that names none.
    session: String,
}

impl Server {
    pub fn run(self, cx: Context) -> Result<()> {
        let handler = Handler { cx, harness: self.harness, session: crate::sys::unique_name() };
        let serve = async {
            let running = handler.serve(rmcp::transport::stdio()).await.map_err(std::io::Error::other)?;
            running.waiting().await.map(drop).map_err(std::io::Error::other)
        };
        let runtime = tokio::runtime::Builder::new_current_thread().enable_time().build().cannot("start the server")?;
        runtime
            .block_on(serve)
            .cannot("serve MCP")
            .map_err(|failure| failure.hint("a harness starts this; see `pm harness connect`"))
    }
}

impl Handler {
    /// An agent that pm started is not asked about a tool, so it is offered none that it would have to be.
    fn tools(&self) -> impl Iterator<Item = &'static Tool> {
        tool::ALL.iter().filter(|tool| !self.cx.caller.is_agent || tool.unasked == Unasked::AnyAgent)
    }

    fn caller(&self, arguments: &mut Arguments, request: &RequestContext<RoleServer>) -> Caller {
        let named = arguments.remove(SESSION_ARGUMENT).and_then(|session| session.as_str().map(String::from));
        let harness = self.harness.clone().or_else(|| self.cx.caller.visiting_from.clone());
        let session = named.or_else(|| harness::built_in(harness.as_deref()?)?.session_of_call(&json!(request.meta)));
        if self.cx.caller.is_agent || (session.is_none() && !self.cx.caller.is_person()) {
            return self.cx.caller.clone();
        }
        let client =
            harness.or_else(|| request.client_info().map(|client| client.name)).unwrap_or_else(|| "mcp".into());
        Caller::visitor(&client, session.as_ref().unwrap_or(&self.session))
    }
}

impl ServerHandler for Handler {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("pm", env!("CARGO_PKG_VERSION")))
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        Ok(ListToolsResult::with_all_items(self.tools().map(Tool::describe).collect()))
    }

    async fn call_tool(
        &self,
        call: CallToolRequestParams,
        request: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let unknown = || ErrorData::invalid_params(format!("there is no tool `{}`", call.name), None);
        let tool = self.tools().find(|tool| tool.name() == call.name).ok_or_else(unknown)?;
        let mut arguments = call.arguments.unwrap_or_default();
        let cx = self.cx.moved(self.caller(&mut arguments, &request), self.cx.origin().into()).apart();
        let work = move || {
            let result = perform(tool, &cx, arguments);
            let warnings: String = cx.take_warnings().iter().map(|warning| format!("\nWarning: {warning}")).collect();
            let content = |said: String| {
                vec![ContentBlock::text(text::clip(&said, MAX_RESULT_BYTES) + &text::clip(&warnings, 4 << 10))]
            };
            result.map_or_else(
                |failure| CallToolResult::error(content(failure.to_string())),
                |said| CallToolResult::success(content(said)),
            )
        };
        tokio::task::spawn_blocking(work)
            .await
            .map(Into::into)
            .map_err(|error| ErrorData::internal_error(error.to_string(), None))
    }
}

fn perform(tool: &Tool, cx: &Context, mut arguments: Arguments) -> Result<String> {
    let workdir = match arguments.remove(tool::WORKDIR) {
        Some(Value::String(dir)) if !dir.is_empty() => Some(cx.origin().join(cx.dirs.expand(Path::new(&dir)))),
        None | Some(Value::Null | Value::String(_)) => None,
        Some(other) => {
            return Err(Failure::invalid(format!("the workdir {other} is not a path"), "give it as a string"));
        }
    };
    let there = workdir
        .map(|dir| dir.canonicalize().cannot_at("find", &dir))
        .transpose()?
        .map(|dir| cx.moved(cx.caller.clone(), dir));
    let project = there
        .as_ref()
        .unwrap_or(cx)
        .project(&InProject::default())
        .map_err(|failure| failure.hint("give the workdir of a pm project"))?;
    // An agent is who it is by where it was launched, whichever project it acts on.
    let cx = there.as_ref().filter(|_| !cx.caller.is_agent).unwrap_or(cx);
    hold::recover(cx);
    memory::note_sign_of_life(cx);
    tool.call(cx, &project.name, arguments)
}
