//! HTTP. Any web page can make a browser send requests to this machine, so only the table's own are answered.

use std::hash::{BuildHasher, RandomState};
use std::net::TcpListener;
use std::sync::{Arc, Mutex, PoisonError};

use axum::Router;
use axum::body::to_bytes;
use axum::extract::{Request, State};
use axum::http::{HeaderMap, HeaderValue, Method, StatusCode, header};
use axum::response::{IntoResponse, Response};
use include_dir::{Dir, include_dir};
use serde_json::{Value, json};

use super::session::{Command, Session};
use crate::Error;
use crate::save::{Save, disk};

static PAGE: Dir = include_dir!("$CARGO_MANIFEST_DIR/src/cli/table/page");

const LONGEST_COMMAND: usize = 64 << 10;
/// Tells one run of the table from the next, whose versions count from 1 again.
const RUN: header::HeaderName = header::HeaderName::from_static("cardlaw-run");
const POLICY: &str = "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'";

struct Server {
    /// The names under which a browser on this machine reaches the table.
    hosts: Vec<String>,
    run: HeaderValue,
    session: Mutex<Session>,
}

type Refusal = (StatusCode, String);

pub fn serve(listener: TcpListener, session: Session) -> std::io::Result<()> {
    let port = listener.local_addr()?.port();
    let host = |name: &str| if port == 80 { name.to_owned() } else { format!("{name}:{port}") };
    let server = Server {
        hosts: ["127.0.0.1", "localhost"].map(host).into(),
        run: RandomState::new().hash_one(0).into(),
        session: Mutex::new(session),
    };
    listener.set_nonblocking(true)?;
    let mut runtime = tokio::runtime::Builder::new_current_thread();
    runtime.enable_all().thread_stack_size(crate::cli::STACK_BYTES).build()?.block_on(async {
        let routes = Router::new().fallback(respond).with_state(Arc::new(server));
        axum::serve(tokio::net::TcpListener::from_std(listener)?, routes).await
    })
}

fn reply(status: StatusCode, kind: &'static str, body: impl IntoResponse) -> Response {
    let headers = [
        (header::CONTENT_TYPE, kind),
        (header::CONTENT_SECURITY_POLICY, POLICY),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (header::CACHE_CONTROL, "no-store"),
    ];
    (status, headers, body).into_response()
}

fn json_reply(status: StatusCode, value: &Value) -> Response {
    reply(status, "application/json", value.to_string())
}

async fn respond(State(server): State<Arc<Server>>, request: Request) -> Response {
    let run = server.run.clone();
    let mut response =
        route(server, request).await.unwrap_or_else(|(status, cause)| json_reply(status, &json!({ "error": cause })));
    response.headers_mut().insert(RUN, run);
    response
}

async fn route(server: Arc<Server>, request: Request) -> Result<Response, Refusal> {
    server.admit(request.headers())?;
    let path = request.uri().path().to_owned();
    let longest = match (request.method(), &*path) {
        (&Method::POST, "/command") => LONGEST_COMMAND,
        (&Method::POST, "/load") => disk::LARGEST,
        (&Method::GET | &Method::HEAD, _) => return asset(&path),
        _ => {
            return Err((
                StatusCode::METHOD_NOT_ALLOWED,
                "the table takes only GET, and POST to /command or /load".into(),
            ));
        }
    };
    // No form on another site can send this type.
    if !text_of(request.headers(), header::CONTENT_TYPE).is_some_and(|kind| kind.starts_with("application/json")) {
        return Err((StatusCode::UNSUPPORTED_MEDIA_TYPE, "send the request as application/json".into()));
    }
    let is_stale = request.headers().get(RUN).is_some_and(|run| run != server.run);
    let body = to_bytes(request.into_body(), longest).await;
    let body = body
        .map_err(|_| (StatusCode::PAYLOAD_TOO_LARGE, format!("this request is longer than {} KiB", longest >> 10)))?;
    let answer = tokio::task::spawn_blocking(move || server.answer(&path, &body, is_stale)).await;
    let answer = answer.map_err(|_| (StatusCode::INTERNAL_SERVER_ERROR, "the table failed to answer".to_owned()))?;
    Ok(json_reply(StatusCode::OK, &answer.map_err(|error| (StatusCode::BAD_REQUEST, error.in_words()))?))
}

fn asset(path: &str) -> Result<Response, Refusal> {
    let name = if path == "/" { "index.html" } else { path.trim_start_matches('/') };
    let kind = match name.rsplit('.').next() {
        Some("html") => Some("text/html; charset=utf-8"),
        Some("css") => Some("text/css; charset=utf-8"),
        Some("js") => Some("text/javascript; charset=utf-8"),
        Some("svg") => Some("image/svg+xml"),
        _ => None,
    };
    let found = PAGE.get_file(name).zip(kind).map(|(file, kind)| reply(StatusCode::OK, kind, file.contents()));
    found.ok_or_else(|| (StatusCode::NOT_FOUND, "there is no such page; the table is at /".to_owned()))
}

fn text_of(headers: &HeaderMap, name: header::HeaderName) -> Option<&str> {
    headers.get(name).map(|value| value.to_str().unwrap_or_default())
}

impl Server {
    fn admit(&self, headers: &HeaderMap) -> Result<(), Refusal> {
        let is_own = |host: &str| self.hosts.iter().any(|own| own.eq_ignore_ascii_case(host));
        let is_own_origin = |origin: &str| origin.strip_prefix("http://").is_some_and(is_own);
        if text_of(headers, header::HOST).is_some_and(is_own)
            && text_of(headers, header::ORIGIN).is_none_or(is_own_origin)
        {
            return Ok(());
        }
        Err((
            StatusCode::FORBIDDEN,
            format!("this Host or Origin is foreign; the table is at http://{}/", self.hosts[0]),
        ))
    }

    fn answer(&self, path: &str, body: &[u8], is_stale: bool) -> Result<Value, Error> {
        let mut session = self.session.lock().unwrap_or_else(PoisonError::into_inner);
        if path == "/load" {
            return session.load(&Save::from_bytes(body)?);
        }
        if is_stale {
            // The page was drawn by an earlier run, so its click was on another game.
            return session.answer(Command::Look { version: None });
        }
        session.answer(crate::cli::pipe::parse::<Command>(body, "send a JSON object with a `cmd`")?.0)
    }
}
