//! What every request passes. Only the app's own files need no token.

use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use axum::Json;
use axum::body::{self, Body};
use axum::extract::{MatchedPath, Request, State};
use axum::http::{HeaderMap, HeaderValue, Method, StatusCode, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use serde_json::json;

use super::{Server, app};
use crate::model::Failure;
use crate::model::failure::Kind;
use crate::ops::serve::devices;
use crate::store::serve::Device;

/// Room for the longest message or notes, with JSON's escapes.
const MAX_BODY_BYTES: usize = 2 << 20;
const BODY_PATIENCE: Duration = Duration::from_secs(60);
const MAX_STRIKES: u32 = 10;
const STRIKES_LAPSE: Duration = Duration::from_secs(60);

const HEADERS: [(&str, &str); 6] = [
    (
        "content-security-policy",
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; \
         manifest-src 'self'; worker-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; \
         require-trusted-types-for 'script'; trusted-types markdown worker",
    ),
    ("x-content-type-options", "nosniff"),
    ("referrer-policy", "no-referrer"),
    ("cross-origin-opener-policy", "same-origin"),
    ("cross-origin-resource-policy", "same-origin"),
    ("cache-control", "no-store"),
];

pub struct Refusal(pub StatusCode, pub Failure);

/// The wrong tokens of the last while. Behind a proxy all come from one address, so they count together.
#[derive(Default)]
pub struct Strikes(Mutex<Option<(Instant, u32)>>);

pub async fn guard(State(server): State<Arc<Server>>, request: Request, next: Next) -> Response {
    let is_a_look = [Method::GET, Method::HEAD].contains(request.method());
    let mut response = match is_a_look.then(|| app::file(request.uri().path())).flatten() {
        Some(file) => file,
        None => admit(&server, request, next).await.into_response(),
    };
    for (name, value) in HEADERS {
        response.headers_mut().insert(name, HeaderValue::from_static(value));
    }
    response
}

async fn admit(server: &Server, request: Request, next: Next) -> Result<Response, Refusal> {
    let device = identify(server, request.headers())?;
    let (mut head, body) = request.into_parts();
    let body = match tokio::time::timeout(BODY_PATIENCE, body::to_bytes(body, MAX_BODY_BYTES)).await {
        Ok(Ok(body)) => body,
        Ok(Err(_)) => return Err(refuse(StatusCode::PAYLOAD_TOO_LARGE, "the request is over 2 MiB", "send less")),
        Err(_) => return Err(refuse(StatusCode::REQUEST_TIMEOUT, "the request took too long to arrive", "try again")),
    };
    // It may have been revoked while its request trickled in.
    if head.method != Method::GET && !devices::is_paired(&server.cx, &device)? {
        return Err(unknown());
    }
    // The route's pattern has nothing in it that the device wrote.
    let route = head.extensions.get::<MatchedPath>().filter(|_| [Method::POST, Method::DELETE].contains(&head.method));
    let line = route.map(|route| format!("{} {} {}", device.name, head.method, route.as_str()));
    head.extensions.insert(device);
    let response = next.run(Request::from_parts(head, Body::from(body))).await;
    line.inspect(|line| server.cx.dirs.serve().log(&format!("{line} {}", response.status().as_u16())));
    Ok(response)
}

/// A right token always passes, so that nobody can shut the person out by guessing.
fn identify(server: &Server, headers: &HeaderMap) -> Result<Device, Refusal> {
    let credentials = headers.get(header::AUTHORIZATION).and_then(|value| value.to_str().ok()?.split_once(' '));
    let (_, token) = credentials.filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer")).ok_or_else(unknown)?;
    let found = devices::holder(&server.cx, token.trim()).map_err(|failure| {
        server.cx.dirs.serve().log(&failure.to_string());
        refuse(StatusCode::INTERNAL_SERVER_ERROR, "the server cannot read its devices", "run `pm serve devices` there")
    })?;
    found.ok_or_else(|| {
        if server.strikes.add() > MAX_STRIKES {
            return refuse(StatusCode::TOO_MANY_REQUESTS, "too many wrong tokens", "wait a minute");
        }
        server.cx.dirs.serve().log("refused a wrong token");
        unknown()
    })
}

fn unknown() -> Refusal {
    refuse(StatusCode::UNAUTHORIZED, "this device is not paired", "run `pm serve pair --name phone` on the server")
}

pub fn refuse(status: StatusCode, cause: &str, hint: &str) -> Refusal {
    let kind = if status.is_server_error() { Kind::System } else { Kind::Invalid };
    Refusal(status, Failure { kind, cause: cause.into(), hint: hint.into() })
}

impl Strikes {
    /// How many there now are.
    fn add(&self) -> u32 {
        let mut strikes = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        strikes.take_if(|(since, _)| since.elapsed() > STRIKES_LAPSE);
        let (_, count) = strikes.get_or_insert((Instant::now(), 0));
        *count = count.saturating_add(1);
        *count
    }
}

impl From<Failure> for Refusal {
    fn from(failure: Failure) -> Self {
        let status = match failure.kind {
            Kind::Invalid => StatusCode::BAD_REQUEST,
            Kind::NotFound => StatusCode::NOT_FOUND,
            Kind::Conflict => StatusCode::CONFLICT,
            Kind::System => StatusCode::INTERNAL_SERVER_ERROR,
        };
        Self(status, failure)
    }
}

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        let advice = match self.0 {
            StatusCode::UNAUTHORIZED => Some([(header::WWW_AUTHENTICATE, "Bearer".into())]),
            StatusCode::TOO_MANY_REQUESTS => Some([(header::RETRY_AFTER, STRIKES_LAPSE.as_secs().to_string())]),
            _ => None,
        };
        (self.0, advice, Json(json!({ "error": self.1 }))).into_response()
    }
}
