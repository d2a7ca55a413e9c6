//! Requests to other machines.

use std::time::Duration;

use ureq::config::ConfigBuilder;
use ureq::typestate::AgentScope;

/// The settings of a client that gives a request up after `patience`.
pub fn client(patience: Duration) -> ConfigBuilder<AgentScope> {
    ureq::Agent::config_builder().user_agent(concat!("pm/", env!("CARGO_PKG_VERSION"))).timeout_global(Some(patience))
}
