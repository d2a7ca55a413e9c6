//! `pm serve` in a sandbox, with one paired device.

use std::io::{BufRead, BufReader};
use std::process::{Child, Stdio};

use serde_json::Value;
use ureq::http::Request;

use super::{PATIENCE, Sandbox};

pub struct Server {
    pub process: Child,
    pub url: String,
    pub token: String,
}

#[derive(Debug)]
pub struct Answer {
    pub status: u16,
    pub body: Value,
}

impl Server {
    pub fn start(sandbox: &Sandbox) -> Self {
        let (mut server, paired) =
            (Self::unpaired(sandbox), sandbox.pm_in("", "serve pair --name phone --json").json());
        assert_eq!([&paired["url"], &paired["device"]], [&server.url, "phone"]);
        server.token = paired["token"].as_str().unwrap().into();
        server
    }

    pub fn unpaired(sandbox: &Sandbox) -> Self {
        let mut process =
            sandbox.command("", "pm").args(["serve", "--port", "0"]).stdout(Stdio::piped()).spawn().unwrap();
        let line = BufReader::new(process.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        Self { process, url: line.strip_prefix("Serving at ").unwrap().into(), token: String::new() }
    }

    /// `route` is a method and a path, such as `GET /v1/snapshot`.
    pub fn send(&self, route: &str, token: Option<&str>, body: &str) -> ureq::http::Response<ureq::Body> {
        let (method, path) = route.split_once(' ').unwrap();
        let request = Request::builder().method(method).uri(format!("{}{path}", self.url));
        let request =
            token.iter().fold(request, |request, token| request.header("authorization", format!("Bearer {token}")));
        let config =
            ureq::Agent::config_builder().proxy(None).http_status_as_error(false).timeout_global(Some(PATIENCE));
        let client = config.build().new_agent();
        if method == "POST" { client.run(request.body(body).unwrap()) } else { client.run(request.body(()).unwrap()) }
            .unwrap()
    }

    pub fn ask(&self, route: &str, body: Value) -> Answer {
        let mut response = self.send(route, Some(&self.token), &body.to_string());
        Answer {
            status: response.status().into(),
            body: serde_json::from_reader(BufReader::new(response.body_mut().as_reader())).unwrap(),
        }
    }

    /// A reading of the project `app`, with its query.
    pub fn read(&self, reading: &str) -> Answer {
        self.ask(&format!("GET /v1/projects/app/{reading}"), Value::Null)
    }

    pub fn act(&self, action: &str, fields: Value) -> Answer {
        self.ask(&format!("POST /v1/projects/app/{action}"), fields)
    }

    /// The name and the data of each event, until the stream ends.
    pub fn events(&self, query: &str) -> impl Iterator<Item = (String, Value)> + use<> {
        let body = self.send(&format!("GET /v1/events{query}"), Some(&self.token), "").into_body();
        let lines = BufReader::new(body.into_reader()).lines().map(Result::unwrap);
        let mut values =
            lines.filter_map(|line| Some(line.split_once(": ").filter(|(field, _)| !field.is_empty())?.1.to_owned()));
        std::iter::from_fn(move || Some((values.next()?, serde_json::from_str(&values.next()?).unwrap())))
    }

    pub fn stop(&mut self) {
        let _ = (self.process.kill(), self.process.wait());
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.stop();
    }
}

impl Answer {
    #[track_caller]
    pub fn ok(mut self) -> Value {
        assert_eq!(self.status, 200, "{}", self.body);
        self.body["result"].take()
    }

    #[track_caller]
    pub fn refused(self, status: u16, cause: &str) {
        let error = &self.body["error"];
        assert!(
            self.status == status && error["cause"].as_str().unwrap().contains(cause) && error["hint"] != "",
            "{self:?}"
        );
    }
}
