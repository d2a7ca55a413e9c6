//! `pm serve`: the web app and its API, on loopback. A token lets its holder type into agents, so
//! every request passes the gate, and all that it can ask for is in `ops::call`.

mod api;
mod app;
mod events;
mod gate;
mod markdown;
mod pusher;

use std::net::Ipv4Addr;
use std::sync::Arc;
use std::time::Duration;

use clap::Args;
use hyper::server::conn::http1;
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use tokio::net::TcpListener;
use tokio::runtime::Builder;
use tokio::signal::unix::{SignalKind, signal};
use tokio::sync::{Semaphore, watch};

pub use self::api::routes;
use crate::model::{Failure, IoContext, Result};
use crate::ops::{self, Context, context};
use crate::runtime::feed::{Feed, Reach};
use crate::sys::bell::Bell;
use crate::sys::{env, succession};

const MAX_CONNECTIONS: usize = 64;
const MAX_OPERATIONS: usize = 16;
const MAX_HEADER_BYTES: usize = 16 << 10;
/// A connection that says nothing for this long gives its place up.
const SILENCE: Duration = Duration::from_secs(10);
const BREATHER: Duration = Duration::from_millis(50);

/// Serve the web app for your phone, on loopback
#[derive(Args)]
pub struct Serve {
    /// The port; 0 takes any that is free [default: serve.port, or 7764]
    #[arg(long, value_name = "N")]
    pub port: Option<u16>,
}

struct Server {
    cx: Context,
    feed: Feed,
    /// Changes when a device may have been revoked.
    rings: watch::Receiver<()>,
    strikes: gate::Strikes,
    streams: events::Streams,
}

enum Ending {
    Signal,
    Replaced,
}

impl Serve {
    /// Returns at a signal, or goes on as the pm that has replaced this one, once the operations under way are over.
    pub fn run(self, cx: &Context, announce: impl FnOnce(&str) -> Result<()>) -> Result<()> {
        let (cx, files, is_successor) = (cx.acting_as(&context::person()), cx.dirs.serve(), succession::take_over());
        let _claim =
            files.claim()?.ok_or_else(|| Failure::conflict("pm serve is running already", "see `pm serve status`"))?;
        let port =
            files.port().filter(|_| is_successor).or(self.port).map_or_else(|| ops::serve::configured_port(&cx), Ok)?;
        crate::sys::heap::give_back_eagerly();
        let runtime = Builder::new_current_thread().max_blocking_threads(MAX_OPERATIONS).enable_all().build();
        let announce = |url: &str| if is_successor { Ok(()) } else { announce(url) };
        match runtime.cannot("start the server")?.block_on(serve(cx, port, announce))? {
            Ending::Signal => Ok(()),
            Ending::Replaced => Err(succession::hand_over()).cannot("go on as the new pm"),
        }
    }
}

async fn serve(cx: Context, port: u16, announce: impl FnOnce(&str) -> Result<()>) -> Result<Ending> {
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port)).await.cannot(format_args!("listen on port {port}"));
    let listener = listener.map_err(|failure| failure.hint("choose another with --port, or set serve.port"))?;
    let (files, port) = (cx.dirs.serve(), listener.local_addr().cannot("find the port")?.port());
    let mut rings = relay(Bell::listen(&files.bells).cannot_at("wait in", &files.bells)?);
    let (feed, strikes, streams) =
        (Feed::start(cx.clone(), Reach::EveryMachine, BREATHER)?, Default::default(), Default::default());
    let server = Arc::new(Server { cx, feed, rings: rings.clone(), strikes, streams });
    let listen = |kind| signal(kind).cannot("handle signals");
    let (mut terminate, mut interrupt) = (listen(SignalKind::terminate())?, listen(SignalKind::interrupt())?);
    files.note_port(port)?;
    announce(&ops::serve::loopback_url(port))?;
    tokio::select! {
        () = accept(listener, server.clone()) => {}
        () = pusher::run(&server) => {}
        _ = terminate.recv() => {}
        _ = interrupt.recv() => {}
        _ = rings.wait_for(|()| env::was_replaced()) => return Ok(Ending::Replaced),
    }
    Ok(Ending::Signal)
}

fn relay(bell: Bell) -> watch::Receiver<()> {
    let (rung, rings) = watch::channel(());
    crate::sys::detach(move || while bell.wait(None).is_ok() && rung.send(()).is_ok() {});
    rings
}

/// Connections past the limit wait in the kernel's queue.
async fn accept(mut listener: TcpListener, server: Arc<Server>) {
    let service = TowerToHyperService::new(api::router(server));
    let places = Arc::new(Semaphore::new(MAX_CONNECTIONS));
    let mut http = http1::Builder::new();
    http.timer(TokioTimer::new()).header_read_timeout(SILENCE).max_buf_size(MAX_HEADER_BYTES);
    while let Ok(place) = places.clone().acquire_owned().await {
        let (stream, _) = axum::serve::Listener::accept(&mut listener).await;
        let _ = stream.set_nodelay(true);
        let connection = http.serve_connection(TokioIo::new(stream), service.clone());
        tokio::spawn(async move { drop((connection.await, place)) });
    }
}
