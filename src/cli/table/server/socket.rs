//! The WebSocket on which a page is sent each table. It carries nothing the other way.

use std::sync::Arc;
use std::time::Duration;

use axum::extract::ws::{Message, WebSocket, WebSocketUpgrade};
use axum::extract::{FromRequestParts, Request};
use axum::http::StatusCode;
use axum::response::Response;
use cardlaw::table::Listener;
use serde_json::json;
use tokio::sync::mpsc::{Receiver, Sender, channel};
use tokio::time::{Instant, interval, timeout};

use super::{Refusal, Server, aside};
use crate::cli::table::links::{Caller, Link, MOST_PAGES};

/// Each end hears from the other this often. That keeps a proxy from closing the line, and shows when it has gone dead.
const HEARTBEAT: Duration = Duration::from_secs(10);
const LONGEST_SILENCE: Duration = Duration::from_secs(35);
const MOST_BETWEEN_BEATS: usize = 50;
/// A page that falls so many messages behind is cut off. It connects again, and starts from the present.
const MOST_WAITING: usize = 256;

struct Line(Sender<String>);

impl Listener for Line {
    fn send(&self, message: &str) -> bool {
        self.0.try_send(message.to_owned()).is_ok()
    }

    fn is_open(&self) -> bool {
        !self.0.is_closed()
    }
}

pub async fn open(server: &Arc<Server>, link: Arc<Link>, request: Request) -> Result<Response, Refusal> {
    server.count(&link)?;
    let place = Arc::clone(&link.pages).try_acquire_owned();
    let place =
        place.map_err(|_| (StatusCode::TOO_MANY_REQUESTS, format!("a link is for {MOST_PAGES} pages at once")))?;
    let upgrade = WebSocketUpgrade::from_request_parts(&mut request.into_parts().0, &()).await;
    let upgrade = upgrade.map_err(|_| (StatusCode::BAD_REQUEST, "this is for a WebSocket".to_owned()))?;
    let (session, greeting) = (server.session.clone(), json!({ "run": server.run }).to_string());
    let upgrade = upgrade.max_message_size(1024).max_frame_size(1024).read_buffer_size(4096);
    Ok(upgrade.on_upgrade(async move |socket| {
        let (own, caller) = (session.clone(), Caller { link, is_outdated: false });
        let (sender, tables) = channel(MOST_WAITING);
        let _ = aside(move || own.listen(&caller, Box::new(Line(sender)))).await;
        relay(socket, &greeting, tables).await;
        drop(place);
        let _ = aside(move || session.notice_leavers()).await;
    }))
}

/// Ends when the page goes, or says anything but that it is still there.
async fn relay(mut socket: WebSocket, greeting: &str, mut tables: Receiver<String>) {
    let (mut heartbeat, mut heard_at, mut heard) = (interval(HEARTBEAT), Instant::now(), 0);
    let mut next = Some(greeting.to_owned());
    loop {
        if let Some(text) = next.take()
            && !matches!(timeout(LONGEST_SILENCE, socket.send(Message::text(text))).await, Ok(Ok(())))
        {
            return;
        }
        tokio::select! {
            table = tables.recv() => match table {
                Some(table) => next = Some(table),
                None => return,
            },
            message = socket.recv() => match message {
                // A proxy may send pings of its own.
                Some(Ok(Message::Pong(_) | Message::Ping(_))) if heard < MOST_BETWEEN_BEATS => {
                    (heard_at, heard) = (Instant::now(), heard + 1)
                }
                _ => return,
            },
            _ = heartbeat.tick() => {
                if heard_at.elapsed() > LONGEST_SILENCE || socket.send(Message::Ping(Default::default())).await.is_err() {
                    return;
                }
                (next, heard) = (Some("{}".to_owned()), 0);
            }
        }
    }
}
