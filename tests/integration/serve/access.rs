//! Who gets in, and what a stranger can cost.

use std::io::{Read, Write};
use std::net::TcpStream;

use serde_json::json;

use crate::support::{Sandbox, Server};

#[test]
fn every_route_is_refused_without_a_token_and_is_in_the_manual() {
    let sandbox = Sandbox::with_commit();
    let server = Server::start(&sandbox);
    let manual = include_str!("../../../docs/remote-api.md");
    let routes = pm::serve::routes();
    assert!(routes.len() > 30);
    for (method, path) in &routes {
        let named = path.trim_prefix("/v1/projects/{project}/");
        assert!(manual.contains(&format!("`{method} {named}`")), "{method} {named}");
    }
    let strays = ["/v1", "/v1/", "/v1/nothing", "//v1/snapshot", "/x/../v1/snapshot", "/types.d.ts", "/../baseline.md"];
    for (method, path) in routes.into_iter().chain(strays.map(|path| ("GET".into(), path.into()))) {
        let route = format!("{method} {}?token={}", path.replace("{project}", "app"), server.token);
        let status = |token| server.send(&route, token, r#"{"scope":"login"}"#).status().as_u16();
        assert_eq!(status(None), 401, "{route}");
        assert!([401, 429].contains(&status(Some(&server.token[1..]))), "{route}");
    }
    assert_eq!(sandbox.each("name", "feat list"), ["login"]);

    let guess = server.send("GET /v1/snapshot", Some("guess"), "");
    assert_eq!((guess.status().as_u16(), guess.headers()["retry-after"].to_str().unwrap()), (429, "60"));
    assert_eq!(server.ask("GET /v1/device", json!(null)).ok()["name"], "phone");
    let page = server.send("GET /", None, "");
    assert!(
        page.status() == 200
            && page.headers()["content-security-policy"].to_str().unwrap().starts_with("default-src 'none'")
    );
}

#[test]
fn secrets_are_private_and_in_no_log() {
    let sandbox = Sandbox::with_commit();
    let server = Server::start(&sandbox);
    server.ask("GET /v1/device", json!(null)).ok();
    server.act("reply", json!({ "scope": "login", "agent": "plain", "text": "Private words" })).ok();
    server.act("reply", json!({ "Private words": 1 })).refused(400, "unknown field");
    server.send("GET /v1/snapshot", Some(&format!("{}0", server.token)), "");

    let dir = ".local/state/pm/serve";
    assert_eq!(sandbox.sh(dir, "stat -c %a . devices.json push-key.json log | xargs").ok(), "700 600 600 600");
    assert_eq!(sandbox.sh("", &format!("grep -rl {} . || true", server.token)).ok(), "");
    let log = sandbox.read(&format!("{dir}/log"));
    assert!(log.contains("phone POST /v1/projects/{project}/reply 200") && log.contains("wrong token"), "{log}");
    assert!(!log.contains("Private"));
    let port = server.url.rsplit(':').next().unwrap();
    assert_eq!(
        sandbox.sh("", &format!("ss -Hltn 'sport = {port}' | awk '{{print $4}}'")).ok(),
        format!("127.0.0.1:{port}")
    );

    sandbox.sh(dir, "chmod 644 devices.json").ok();
    assert!(sandbox.pm("doctor").stdout.contains("devices.json is open to other users"));
    sandbox.write(&format!("{dir}/devices.json"), "{");
    server.ask("GET /v1/snapshot", json!(null)).refused(500, "cannot read its devices");
    sandbox.pm("serve pair --name other").refused("devices.json:1");
}

#[test]
fn a_revoke_ends_a_stream_and_a_request_that_is_still_arriving() {
    let sandbox = Sandbox::with_commit();
    let server = Server::start(&sandbox);
    sandbox.pm("serve --port 0").refused("running already");
    assert!(sandbox.pm("serve pair --name tablet").ok().contains('█'));
    let mut events = server.events("");
    assert_eq!(events.next().unwrap().0, "snapshot");

    let (body, mut slow) = (r#"{"scope":"login"}"#, TcpStream::connect(&server.url["http://".len()..]).unwrap());
    let head = format!(
        "authorization: Bearer {}\r\nexpect: 100-continue\r\nconnection: close\r\ncontent-length: {}",
        server.token,
        body.len()
    );
    write!(slow, "POST /v1/projects/app/merge HTTP/1.1\r\nhost: x\r\n{head}\r\n\r\n").unwrap();
    slow.read_exact(&mut [0; "HTTP/1.1 100 Continue\r\n\r\n".len()]).unwrap();
    sandbox.pm("serve revoke phone").ok();
    slow.write_all(body.as_bytes()).unwrap();

    assert!(std::io::read_to_string(slow).unwrap().starts_with("HTTP/1.1 401"));
    assert_eq!(events.last().unwrap().0, "revoked");
    server.read("notes").refused(401, "not paired");
    assert_eq!(
        (sandbox.each("name", "serve devices"), sandbox.each("name", "feat list")),
        (vec!["tablet".into()], vec!["login".into()])
    );
    sandbox.pm("serve revoke phone").refused("no device");
}

#[test]
fn a_damaged_list_of_devices_revokes_nobody() {
    let sandbox = Sandbox::project();
    let server = Server::start(&sandbox);
    let mut events = server.events("");
    assert_eq!(events.next().unwrap().0, "snapshot");
    sandbox.sh("app", "echo , >> ~/.local/state/pm/serve/devices.json; pm feat new login").ok();
    assert!(events.all(|(name, _)| name != "revoked"));
}

#[test]
fn sizes_streams_and_connections_have_limits() {
    let sandbox = Sandbox::project();
    let server = Server::start(&sandbox);
    server.act("notes", json!({ "text": "x".repeat(2 << 20), "version": "" })).refused(413, "over 2 MiB");

    let streams: Vec<_> = (0..7).map(|_| server.events("")).collect();
    assert!(streams.into_iter().next().unwrap().all(|(name, _)| name != "revoked"), "the oldest ends");

    let address = &server.url["http://".len()..];
    let mut silent: Vec<_> = (0..64).map(|_| TcpStream::connect(address).unwrap()).collect();
    // It is served only once silent ones have been sent away.
    server.read("notes").ok();
    silent[0].set_nonblocking(true).unwrap();
    assert!(silent[0].read(&mut [0]).is_ok());
}

#[test]
#[cfg(target_os = "linux")]
#[ignore = "needs systemd-analyze; run tests/run"]
fn the_service_is_a_unit_that_systemd_takes_and_no_other_file_is_replaced() {
    let mut sandbox = Sandbox::project();
    sandbox.env.insert("ANTHROPIC_API_KEY".into(), "dummy-key".into());
    // The sandbox has no service manager, so it is written and not started.
    let installed = sandbox.pm("serve install --pair phone");
    assert!(
        !installed.succeeded
            && installed.stderr.contains("cannot start the service")
            && installed.stdout.contains("token")
    );
    let path = ".config/systemd/user/pm-serve.service";
    let unit = sandbox.read(path);
    assert!(
        unit.contains("\"PM_TMUX_SERVER=pm\"") && unit.contains("KillMode=process") && !unit.contains("dummy-key"),
        "{unit}"
    );
    assert_eq!(sandbox.sh("", &format!("systemd-analyze --user verify {path} 2>&1")).ok(), "");
    assert!(sandbox.pm("serve status --json").json()["service"].is_string());

    sandbox.pm("serve uninstall").ok();
    assert!(!sandbox.path(path).exists());
    assert_eq!(sandbox.each("name", "serve devices"), ["phone"]);
    sandbox.write(path, "[Service]\n");
    sandbox.pm("serve install").refused("pm did not write");
    sandbox.pm("serve uninstall").refused("pm did not write");
}
