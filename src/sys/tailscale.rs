//! `tailscale serve`, which gives a port on loopback an HTTPS address in the person's own network.

use std::io;
use std::time::Duration;

use serde_json::Value;

use super::process;

const PROGRAM: &str = "tailscale";
/// It waits without end for consent if HTTPS is not yet allowed in the network.
const PATIENCE: Duration = Duration::from_secs(15);
const HTTPS: u16 = 443;

/// What it serves now.
pub struct Serving(Value);

pub fn is_installed() -> bool {
    which::which(PROGRAM).is_ok()
}

impl Serving {
    pub fn read() -> io::Result<Self> {
        Ok(Self(serde_json::from_str(&run(&["serve", "status", "--json"])?)?))
    }

    pub fn url_of(&self, port: u16) -> Option<String> {
        self.host_of(port).map(|host| format!("https://{}", host.trim_end_matches(":443")))
    }

    /// Whether the whole internet reaches `port`.
    pub fn is_public(&self, port: u16) -> bool {
        self.host_of(port).is_some_and(|host| self.0["AllowFunnel"][host] == true)
    }

    /// The arguments that would serve `port`, on an origin that nothing else has. None if it is served, or has no place.
    pub fn to_add(&self, port: u16) -> Option<[String; 4]> {
        let free = [HTTPS, port].into_iter().find(|outer| self.0["TCP"][outer.to_string()].is_null())?;
        self.host_of(port)
            .is_none()
            .then(|| ["serve".into(), "--bg".into(), format!("--https={free}"), port.to_string()])
    }

    /// Leaves whatever else is served.
    pub fn remove(&self, port: u16) -> io::Result<()> {
        let Some((_, outer)) = self.host_of(port).and_then(|host| host.rsplit_once(':')) else { return Ok(()) };
        run(&["serve", &format!("--https={outer}"), "--set-path=/", "off"]).map(drop)
    }

    fn host_of(&self, port: u16) -> Option<&str> {
        let targets = ["127.0.0.1", "localhost"].map(|host| format!("http://{host}:{port}"));
        let leads_there = |site: &Value| targets.iter().any(|target| site["Handlers"]["/"]["Proxy"] == *target);
        self.0["Web"].as_object()?.iter().find(|(_, site)| leads_there(site)).map(|(host, _)| host.as_str())
    }
}

pub fn run(args: &[&str]) -> io::Result<String> {
    process::printed_within(PROGRAM, args, PATIENCE)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn what_is_already_served_is_found_and_never_replaced() {
        let serving = Serving(json!({
            "TCP": { "443": { "HTTPS": true } },
            "Web": { "box.example.ts.net:443": { "Handlers": { "/": { "Proxy": "http://127.0.0.1:3000" } } } },
            "AllowFunnel": { "box.example.ts.net:443": true },
        }));
        assert_eq!((serving.url_of(3000).as_deref(), serving.to_add(3000)), (Some("https://box.example.ts.net"), None));
        assert_eq!((serving.url_of(7764), serving.is_public(7764), serving.is_public(3000)), (None, false, true));
        assert_eq!(serving.to_add(7764).unwrap().join(" "), "serve --bg --https=7764 7764");
        assert_eq!(Serving(json!({})).to_add(7764).unwrap().join(" "), "serve --bg --https=443 7764");
    }
}
