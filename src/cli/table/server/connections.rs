//! Takes connections, and keeps any one machine from holding them all.

use std::collections::HashMap;
use std::net::IpAddr;
use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use hyper::server::conn::http1;
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use tokio::net::TcpListener;
use tokio::sync::Semaphore;

/// Behind a tunnel, all the guests seem to be one machine.
const MOST_FROM_ONE: usize = 400;
/// An idle connection is closed after this too, so it is longer than a proxy keeps one.
const HEADER_TIME: Duration = Duration::from_secs(100);
const LONGEST_HEADER: usize = 32 << 10;

pub async fn accept(listener: TcpListener, routes: Router) {
    let mut room: HashMap<IpAddr, Arc<Semaphore>> = HashMap::new();
    loop {
        let Ok((stream, peer)) = listener.accept().await else {
            // The process may be out of files, until some connection ends.
            tokio::time::sleep(Duration::from_millis(50)).await;
            continue;
        };
        room.retain(|_, own| own.available_permits() < MOST_FROM_ONE);
        let own = room.entry(peer.ip()).or_insert_with(|| Arc::new(Semaphore::new(MOST_FROM_ONE)));
        let Ok(permit) = Arc::clone(own).try_acquire_owned() else { continue };
        let _ = stream.set_nodelay(true);
        let mut builder = http1::Builder::new();
        builder.timer(TokioTimer::new()).header_read_timeout(HEADER_TIME).max_buf_size(LONGEST_HEADER);
        let connection = builder.serve_connection(TokioIo::new(stream), TowerToHyperService::new(routes.clone()));
        tokio::spawn(async move {
            let _ = connection.with_upgrades().await;
            drop(permit);
        });
    }
}
