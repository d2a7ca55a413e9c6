//! Notices, as a push service and an ntfy server on loopback get them.

use std::collections::BTreeMap;
use std::time::Duration;

use serde_json::{Value, json};
use tiny_http::{Header, Response};

use crate::support::{Ran, Sandbox, Server, until};

struct Receiver(tiny_http::Server);

struct Received {
    path: String,
    headers: BTreeMap<String, String>,
    body: Vec<u8>,
}

impl Receiver {
    fn new() -> Self {
        Self(tiny_http::Server::http("127.0.0.1:0").unwrap())
    }

    fn url(&self) -> String {
        format!("http://{}", self.0.server_addr())
    }

    fn answer(&self, status: u16) -> Received {
        let (mut request, mut body) = (self.0.recv_timeout(Duration::from_secs(90)).unwrap().unwrap(), Vec::new());
        request.as_reader().read_to_end(&mut body).unwrap();
        let headers = request.headers().iter().map(|one| (one.field.to_string().to_lowercase(), one.value.to_string()));
        let received = Received { path: request.url().into(), headers: headers.collect(), body };
        request
            .respond(Response::empty(status).with_header(Header::from_bytes("location", "/moved").unwrap()))
            .unwrap();
        received
    }
}

fn recipient(sandbox: &Sandbox, args: &[&str]) -> Value {
    Ran::of(sandbox.node("phone/recipient.mjs").args(args), b"").json()
}

#[test]
#[ignore = "needs http_ece; run tests/run"]
fn each_lasting_need_is_pushed_once_encrypted_signed_and_without_its_text() {
    let sandbox = Sandbox::with_commit();
    sandbox.sh("app", "pm feat new brief && pm feat new cart").ok();
    let (mut server, service) = (Server::start(&sandbox), Receiver::new());
    let subscription = json!({ "endpoint": format!("{}/one", service.url()), "keys": recipient(&sandbox, &[]) });
    server.ask("POST /v1/device/push", subscription.clone()).refused(400, "not a known push service");
    sandbox.configure("serve.push_hosts", &service.url());
    let unfit = json!({ "endpoint": service.url(), "keys": { "p256dh": "AA", "auth": "AA" } });
    server.ask("POST /v1/device/push", unfit).refused(400, "not a push subscription");
    server.ask("POST /v1/device/push", subscription).ok();
    let key = server.ask("GET /v1/device", Value::Null).ok()["push_key"].take();
    let next = |status| {
        let Received { path, headers, body } = service.answer(status);
        let mut got = recipient(&sandbox, &[&hex::encode(body), &headers["authorization"]]);
        assert_eq!([&*path, &headers["content-encoding"], &headers["ttl"]], ["/one", "aes128gcm", "43200"]);
        assert_eq!([&got["isSigned"], &got["key"], &got["claims"]["aud"]], [&json!(true), &key, &json!(service.url())]);
        got["notice"].take()
    };

    let mut events = server.events("");
    sandbox.pm_in("app-pm/brief", "feat status blocked 'Soon over'").ok();
    assert!(events.any(|(_, data)| data.to_string().contains("Soon over")));
    sandbox.pm_in("app-pm/brief", "feat status wip").ok();
    sandbox.pm_as("plain@login", "feat status blocked 'A private question'").ok();
    let notice = next(503);
    assert_eq!([&notice["title"], &notice["body"]], ["app/login", "plain has a question"]);
    assert!(!notice.to_string().contains("private"));
    assert_eq!(next(201), notice, "a service that was overloaded is tried again");

    server.stop();
    let mut restarted = Server::unpaired(&sandbox);
    sandbox.pm_in("app-pm/cart", "feat status blocked Next").ok();
    assert_eq!(next(410)["title"], "app/cart");
    until("the subscription to be dropped", || sandbox.pm("serve devices --json").json()[0]["has_push"] == false);
    restarted.stop();
    assert!(service.0.try_recv().unwrap().is_none());
}

#[test]
fn ntfy_is_tried_first_follows_no_redirect_and_gets_only_names() {
    let sandbox = Sandbox::with_commit();
    let ntfy = Receiver::new();
    let set = |status| {
        let line = format!("serve ntfy {}/base/my-topic --token tk_dummy", ntfy.url());
        std::thread::scope(|threads| (threads.spawn(|| ntfy.answer(status)), sandbox.pm(&line)).1)
    };
    sandbox.pm("serve ntfy my-topic").refused("not the address of a topic");
    set(307).refused("ntfy answered 307");
    assert!(sandbox.pm("serve status --json").json()["ntfy"].is_null());
    set(200).ok();
    assert!(!sandbox.pm("serve status").ok().contains("my-topic"));

    sandbox.configure("serve.url", "https://desk.test/");
    let _server = Server::unpaired(&sandbox);
    sandbox.set_ready("login");
    let Received { path, headers, body } = ntfy.answer(200);
    assert_eq!([&*path, &headers["authorization"]], ["/base", "Bearer tk_dummy"]);
    let told =
        json!({ "topic": "my-topic", "title": "app/login", "message": "Ready to merge", "click": "https://desk.test" });
    assert_eq!(serde_json::from_slice::<Value>(&body).unwrap(), told);
}
