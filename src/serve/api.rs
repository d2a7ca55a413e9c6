//! The routes. Those of a project come from the calls that `ops::call` declares.

use std::collections::BTreeMap;
use std::sync::Arc;

use axum::body::Bytes;
use axum::extract::{Path, Query, State};
use axum::handler::Handler;
use axum::http::{Method, StatusCode};
use axum::routing::{MethodFilter, MethodRouter, on};
use axum::{Extension, Json, Router, middleware};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use strum::VariantNames;

use super::gate::{self, Refusal, refuse};
use super::{Server, events, markdown};
use crate::model::snapshot::Snapshot;
use crate::model::{Failure, Result, release, sync, text};
use crate::ops::call::{Action, Call, Reading};
use crate::ops::serve::{Revoke, push};
use crate::ops::{Context, Operation, status, undo};
use crate::store::serve::Device;

type Shared = State<Arc<Server>>;
type Caller = Extension<Device>;
type Reply<T = Value> = Result<Json<Outcome<T>>, Refusal>;

#[derive(Serialize)]
struct Outcome<T> {
    result: T,
    warnings: Vec<Failure>,
}

struct Route {
    method: Method,
    path: String,
    handler: MethodRouter<Arc<Server>>,
}

/// The method and the path of each.
pub fn routes() -> Vec<(String, String)> {
    table().into_iter().map(|route| (route.method.to_string(), route.path)).collect()
}

pub(super) fn router(server: Arc<Server>) -> Router {
    let hint = "see the routes in the manual";
    let routes = table().into_iter().fold(Router::new(), |router, route| router.route(&route.path, route.handler));
    routes
        .fallback(async move || refuse(StatusCode::NOT_FOUND, "there is no such route", hint))
        .method_not_allowed_fallback(async move || {
            refuse(StatusCode::METHOD_NOT_ALLOWED, "that route takes another method", hint)
        })
        .layer(middleware::from_fn_with_state(server.clone(), gate::guard))
        .with_state(server)
}

fn table() -> Vec<Route> {
    let general = [
        route(Method::GET, "snapshot", snapshot),
        route(Method::GET, "events", events::stream),
        route(Method::GET, "trash", trash),
        route(Method::POST, "markdown", render),
        route(Method::POST, "combine", combine),
        route(Method::GET, "device", describe),
        route(Method::DELETE, "device", forget),
        route(Method::POST, "device/push", subscribe),
        route(Method::POST, "device/push/trial", try_push),
    ];
    let readings = Reading::VARIANTS.iter().map(|&name| {
        let read =
            async move |server: Shared, Path(project): Path<String>, Query(fields): Query<BTreeMap<String, String>>| {
                let call = Call::Read(named(name, json!(fields))?);
                perform(server, move |cx| call.make(cx, &project)).await
            };
        route(Method::GET, &format!("projects/{{project}}/{name}"), read)
    });
    let actions = Action::VARIANTS.iter().map(|&name| {
        let act = async move |server: Shared, Path(project): Path<String>, body: Bytes| {
            let call = Call::Act(named(name, if body.is_empty() { json!({}) } else { parse(&body)? })?);
            perform(server, move |cx| call.make(cx, &project)).await
        };
        route(Method::POST, &format!("projects/{{project}}/{name}"), act)
    });
    general.into_iter().chain(readings).chain(actions).collect()
}

fn route<T: 'static>(method: Method, path: &str, handler: impl Handler<T, Arc<Server>>) -> Route {
    let filter = MethodFilter::try_from(method.clone()).expect("a usual method");
    Route { method, path: format!("/v1/{path}"), handler: on(filter, handler) }
}

/// Off the server's thread, and to its end even if the device goes away.
async fn perform<T: Send + 'static>(
    State(server): Shared,
    work: impl FnOnce(&Context) -> Result<T> + Send + 'static,
) -> Reply<T> {
    let cx = server.cx.apart();
    let done =
        tokio::task::spawn_blocking(move || work(&cx).map(|result| Outcome { result, warnings: cx.take_warnings() }));
    Ok(Json(done.await.map_err(|_| Failure::system("pm crashed on this request", "run `pm doctor` on the server"))??))
}

fn parse<T: DeserializeOwned>(body: &[u8]) -> Result<T> {
    serde_json::from_slice(body).map_err(unfit)
}

fn named<T: DeserializeOwned>(name: &str, fields: Value) -> Result<T> {
    serde_json::from_value(Value::Object([(name.into(), fields)].into_iter().collect())).map_err(unfit)
}

fn unfit(error: serde_json::Error) -> Failure {
    Failure::invalid(text::clip(&error.to_string(), 300), "see this route's fields in the manual")
}

async fn snapshot(server: Shared) -> Result<Json<Snapshot>, Refusal> {
    let status = status::Status { all: true, ..Default::default() };
    perform(server, |cx| status.run(cx)).await.map(|Json(outcome)| Json(outcome.result))
}

async fn trash(server: Shared) -> Reply<undo::Undone> {
    perform(server, |cx| undo::Undo { list: true, ..Default::default() }.run(cx)).await
}

async fn render(server: Shared, body: Bytes) -> Reply<Vec<String>> {
    perform(server, move |_| Ok(parse::<Vec<String>>(&body)?.iter().map(|text| markdown::html(text)).collect())).await
}

async fn combine(server: Shared, body: Bytes) -> Reply<Option<String>> {
    perform(server, move |_| {
        parse(&body).map(|[base, one, other]: [String; 3]| sync::lines::merge(&base, &one, &other))
    })
    .await
}

async fn describe(server: Shared, Extension(device): Caller) -> Reply {
    perform(server, move |cx| {
        Ok(json!({
            "name": device.name,
            "has_push": device.push.is_some(),
            "push_key": cx.or_warn(push::public_key(cx)),
            "home": cx.or_warn(cx.config(None)).and_then(|config| config.global.home),
            "version": release::VERSION,
        }))
    })
    .await
}

async fn forget(server: Shared, Extension(device): Caller) -> Reply<()> {
    perform(server, |cx| Revoke { device: device.name }.run(cx).map(drop)).await
}

async fn subscribe(server: Shared, Extension(device): Caller, body: Bytes) -> Reply<()> {
    perform(server, move |cx| push::subscribe(cx, &device, parse(&body)?)).await
}

async fn try_push(server: Shared, Extension(device): Caller) -> Reply<()> {
    perform(server, move |cx| push::try_out(cx, &device)).await
}
