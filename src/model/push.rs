//! What a phone is told of a need, and where that may be sent.

use serde::{Deserialize, Serialize};

use super::attention::Attention;
use super::dialog::Kind;
use super::snapshot::{ProjectView, ScopeView};
use super::{Failure, Result};

/// The push services of Chrome, Firefox, Safari and Edge, each with the hosts below it.
const KNOWN_HOSTS: [&str; 4] =
    ["fcm.googleapis.com", "push.services.mozilla.com", "push.apple.com", "notify.windows.com"];

/// As a browser's `PushSubscription` writes itself.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Subscription {
    pub endpoint: String,
    pub keys: Keys,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Keys {
    pub p256dh: String,
    pub auth: String,
}

/// A topic of an ntfy server. Whoever knows its name can read it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Ntfy {
    pub server: String,
    pub topic: String,
    pub token: Option<String>,
}

/// It has names and pm's own words, and nothing that an agent or a person wrote.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Notice {
    pub title: String,
    pub body: String,
    pub project: String,
    pub scope: String,
    pub agent: Option<String>,
    /// The id of a permission prompt.
    pub permission: Option<String>,
}

impl Notice {
    pub fn of(project: &ProjectView, scope: &ScopeView) -> Option<Self> {
        let agent = scope.attention_agent.as_deref();
        let dialog = agent.and_then(|name| scope.agent(name)?.dialog.as_ref());
        let permission = dialog.filter(|dialog| dialog.kind == Kind::Permission).map(|dialog| dialog.id.clone());
        let who = agent.unwrap_or("The team");
        let body = match scope.attention? {
            Attention::Asking if permission.is_some() => format!("{who} asks for permission"),
            Attention::Asking | Attention::Blocked => format!("{who} has a question"),
            Attention::Failing => "Checks or a hook failed".into(),
            Attention::Cleanup => "It can be deleted".into(),
            Attention::Ready => "Ready to merge".into(),
            Attention::Denied => format!("{who} was refused a tool"),
            kind @ (Attention::Dead | Attention::Unarmed | Attention::Paused | Attention::Stalled) => {
                format!("{who} is {kind}")
            }
        };
        Some(Self {
            title: format!("{}/{}", project.name, scope.name),
            body,
            project: project.name.clone(),
            scope: scope.name.clone(),
            agent: agent.map(Into::into),
            permission,
        })
    }

    pub fn trial() -> Self {
        Self { title: "pm".into(), body: "Notifications reach this device".into(), ..Self::default() }
    }
}

impl Subscription {
    /// Its service's scheme, host and port, if that is a known one or among `named`.
    pub fn allowed_origin(&self, named: &[String]) -> Result<&str> {
        let end = self.endpoint.match_indices('/').nth(2).map_or(self.endpoint.len(), |(at, _)| at);
        let origin = &self.endpoint[..end];
        let is_plain = |host: &&str| host.chars().all(|c| c.is_ascii_alphanumeric() || matches!(c, '.' | '-'));
        let is_below =
            |host: &str, known| host.strip_suffix(known).is_some_and(|sub| sub.is_empty() || sub.ends_with('.'));
        let host = origin.strip_prefix("https://").filter(is_plain);
        if host.is_some_and(|host| KNOWN_HOSTS.iter().any(|known| is_below(host, *known)))
            || named.iter().any(|named| named.trim_end_matches('/') == origin)
        {
            return Ok(origin);
        }
        Err(Failure::invalid(
            format!("{} is not a known push service", super::text::summary(origin)),
            "if you trust it, add it to the setting serve.push_hosts",
        ))
    }
}

impl Ntfy {
    pub fn parse(url: &str, token: Option<String>) -> Result<Self> {
        let is_topic = |name: &str| {
            (1..=64).contains(&name.len()) && name.chars().all(|c| c.is_ascii_alphanumeric() || matches!(c, '-' | '_'))
        };
        let has_host =
            |server: &str| matches!(server.split_once("://"), Some(("http" | "https", host)) if !host.is_empty());
        match url.trim().trim_end_matches('/').rsplit_once('/') {
            Some((server, topic)) if has_host(server) && is_topic(topic) => {
                Ok(Self { server: server.into(), topic: topic.into(), token })
            }
            _ => Err(Failure::invalid(
                "that is not the address of a topic",
                "give it as https://SERVER/TOPIC, with letters, digits, `-` and `_` in the topic",
            )),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_known_or_named_service_is_allowed() {
        let is_allowed = |endpoint: &str| {
            let keys = Keys { p256dh: String::new(), auth: String::new() };
            Subscription { endpoint: endpoint.into(), keys }.allowed_origin(&["http://push.test:81/".into()]).is_ok()
        };
        for endpoint in
            ["https://fcm.googleapis.com/fcm/send/x", "https://web.push.apple.com/x", "http://push.test:81/x"]
        {
            assert!(is_allowed(endpoint), "{endpoint}");
        }
        for endpoint in [
            "http://fcm.googleapis.com/x",
            "https://fcm.googleapis.com.other.test/x",
            "https://notfcm.googleapis.com/x",
            "https://fcm.googleapis.com@other.test/x",
            "https://other.test?.fcm.googleapis.com/x",
            "https://other.test#.fcm.googleapis.com/x",
            "https://other.test/fcm.googleapis.com",
            "https://fcm.googleapis.com:8443/x",
            "http://push.test:811/x",
            "",
        ] {
            assert!(!is_allowed(endpoint), "{endpoint}");
        }
    }
}
