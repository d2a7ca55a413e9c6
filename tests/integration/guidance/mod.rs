//! What pm tells agents and keeps them from, through its hook, its MCP server and its commands.

mod asks;
mod connections;
mod hook;
mod mcp;
mod rounds;
