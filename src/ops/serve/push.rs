//! Sending a notice: by Web Push (RFC 8291 and 8292) to each device that has asked, and to ntfy.

use std::time::Duration;

use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD as BASE64;
use p256::ecdsa::signature::Signer;
use p256::ecdsa::{Signature, SigningKey};
use serde_json::json;
use ureq::http::{HeaderValue, Request, StatusCode, header};
use web_push_native::WebPushBuilder;

use super::devices;
use crate::model::push::{Notice, Ntfy, Subscription};
use crate::model::{Failure, Result};
use crate::ops::Context;
use crate::store::serve::Device;
use crate::sys::{self, http};

const PATIENCE: Duration = Duration::from_secs(10);
/// Before each further try, for a service that cannot be reached or is overloaded.
const PAUSES: [Duration; 3] = [Duration::from_secs(1), Duration::from_secs(10), Duration::from_secs(60)];
/// For how long a service keeps a notice for a device that is off, and takes pm's signature.
const LIFETIME: Duration = Duration::from_hours(12);

/// What a browser needs in order to subscribe.
pub fn public_key(cx: &Context) -> Result<String> {
    Ok(public_half(&signing_key(cx)?))
}

/// With none, the device gets no more notices.
pub fn subscribe(cx: &Context, device: &Device, subscription: Option<Subscription>) -> Result<()> {
    subscription.as_ref().map(|subscription| web_request(cx, subscription, &Notice::trial(), None)).transpose()?;
    devices::amend(cx, device, |device| device.push.clone_from(&subscription))
}

/// Warns of each recipient that it could not reach.
pub fn tell_all(cx: &Context, notice: &Notice) {
    let files = cx.dirs.serve();
    let (mut devices, ntfy) = (cx.or_warn(files.devices()).unwrap_or_default(), cx.or_warn(files.ntfy()).flatten());
    devices.retain(|device| device.push.is_some());
    if devices.is_empty() && ntfy.is_none() {
        return;
    }
    let url = super::outer_url(cx).ok().flatten();
    let recipients = devices.iter().map(Ok).chain(ntfy.iter().map(Err));
    cx.readable(sys::in_parallel(recipients, |recipient| match recipient {
        Ok(device) => to_device(cx, device, notice, url.as_deref(), &PAUSES),
        Err(ntfy) => to_ntfy(ntfy, notice, url.as_deref(), &PAUSES),
    }));
}

pub fn try_out(cx: &Context, device: &Device) -> Result<()> {
    to_device(cx, device, &Notice::trial(), super::outer_url(cx)?.as_deref(), &[])
}

fn to_device(cx: &Context, device: &Device, notice: &Notice, url: Option<&str>, pauses: &[Duration]) -> Result<()> {
    let off = || Failure::conflict(format!("{} has no subscription", device.name), "turn notifications on in its app");
    let subscription = device.push.as_ref().ok_or_else(off)?;
    let service = format!("the push service of {}", device.name);
    match send(&service, &web_request(cx, subscription, notice, url)?, pauses)? {
        StatusCode::NOT_FOUND | StatusCode::GONE => {
            devices::amend(cx, device, |device| drop(device.push.take_if(|now| now == subscription))).and(Err(off()))
        }
        status => accepted(&service, status, "turn notifications off and on in its app"),
    }
}

pub(super) fn to_ntfy(ntfy: &Ntfy, notice: &Notice, url: Option<&str>, pauses: &[Duration]) -> Result<()> {
    let body = json!({ "topic": ntfy.topic, "title": notice.title, "message": notice.body, "click": url });
    let request = ntfy.token.iter().fold(Request::post(&ntfy.server), |request, token| {
        request.header(header::AUTHORIZATION, format!("Bearer {token}"))
    });
    let hint = "check the topic's address and the token";
    let request = request.body(body.to_string().into_bytes());
    let request = request.map_err(|error| Failure::invalid(format!("cannot write to ntfy: {error}"), hint))?;
    accepted("ntfy", send("ntfy", &request, pauses)?, hint)
}

/// Encrypted for the browser, and signed for its service, which is told `url` as the sender.
fn web_request(cx: &Context, to: &Subscription, notice: &Notice, url: Option<&str>) -> Result<Request<Vec<u8>>> {
    let (origin, key) = (to.allowed_origin(&cx.config(None)?.global.serve.push_hosts)?, signing_key(cx)?);
    let claims = json!({
        "aud": origin,
        "exp": (cx.now() + LIFETIME).as_second(),
        "sub": url.filter(|url| url.starts_with("https://")).unwrap_or("mailto:pm@localhost"),
    });
    let signed =
        [json!({ "typ": "JWT", "alg": "ES256" }), claims].map(|part| BASE64.encode(part.to_string())).join(".");
    let signature: Signature = key.sign(signed.as_bytes());
    let credentials = format!("vapid t={signed}.{}, k={}", BASE64.encode(signature.to_bytes()), public_half(&key));
    let build = || {
        let browser = p256::PublicKey::from_sec1_bytes(&BASE64.decode(&to.keys.p256dh).ok()?).ok()?;
        let auth: [u8; 16] = BASE64.decode(&to.keys.auth).ok()?.try_into().ok()?;
        let builder = WebPushBuilder::new(to.endpoint.parse().ok()?, browser, auth).with_valid_duration(LIFETIME);
        let mut request = builder.build(json!(notice).to_string()).ok()?;
        request.headers_mut().insert(header::AUTHORIZATION, credentials.parse().ok()?);
        request.headers_mut().insert("urgency", HeaderValue::from_static("high"));
        Some(request)
    };
    build().ok_or_else(|| Failure::invalid("that is not a push subscription", "send it as the browser gave it"))
}

/// A request that timed out may have arrived, and is not made again. No error holds the address, which is a secret.
fn send(service: &str, request: &Request<Vec<u8>>, pauses: &[Duration]) -> Result<StatusCode> {
    // A redirect could lead to a host that nobody has allowed.
    let client = http::client(PATIENCE).max_redirects(0).http_status_as_error(false).build().new_agent();
    let mut pauses = pauses.iter();
    loop {
        let outcome = client.run(request.clone()).map(|response| response.status());
        let may_pass = match &outcome {
            Ok(status) => status.is_server_error() || *status == StatusCode::TOO_MANY_REQUESTS,
            Err(error) => !matches!(error, ureq::Error::Timeout(_)),
        };
        match pauses.next().filter(|_| may_pass) {
            Some(&pause) => std::thread::sleep(pause),
            None => {
                return outcome.map_err(|error| {
                    let why = if let ureq::Error::BadUri(_) = error { "bad address".into() } else { error.to_string() };
                    Failure::system(format!("cannot reach {service}: {why}"), "check this machine's network")
                });
            }
        }
    }
}

fn accepted(service: &str, status: StatusCode, hint: &str) -> Result<()> {
    status.is_success().ok_or_else(|| Failure::system(format!("{service} answered {status}"), hint))
}

fn signing_key(cx: &Context) -> Result<SigningKey> {
    let files = cx.dirs.serve();
    let stored = BASE64.decode(files.push_key(|| Ok(BASE64.encode(super::secret()?)))?);
    stored.ok().and_then(|bytes| SigningKey::from_slice(&bytes).ok()).ok_or_else(|| {
        let cause = format!("the push key in {} is damaged", files.dir.display());
        Failure::invalid(cause, "delete it, then turn notifications on again in each app")
    })
}

fn public_half(key: &SigningKey) -> String {
    BASE64.encode(key.verifying_key().to_sec1_point(false))
}
