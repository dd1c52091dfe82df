//! HTTP. Any web page can make a browser send requests to this machine, so only the table's own are answered. At a
//! shared table, every path starts with a link's secret.

mod connections;
mod socket;

use std::hash::{BuildHasher, RandomState};
use std::net::TcpListener;
use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::body::to_bytes;
use axum::extract::{Request, State};
use axum::http::{HeaderMap, HeaderValue, Method, StatusCode, header};
use axum::response::{IntoResponse, Redirect, Response};
use cardlaw::save::{self, Save};
use cardlaw::table::{self, Role, Session};
use cardlaw::{STACK_BYTES, read_request};
use percent_encoding::percent_decode_str;
use serde_json::{Value, json};

use super::address::Address;
use super::clock;
use super::links::{Caller, Link, Links};
use super::watch::Images;

const LONGEST_COMMAND: usize = 64 << 10;
const SENDING_TIME: Duration = Duration::from_secs(60);
/// Tells one run of the table from the next, whose versions count from 1 again.
const RUN: header::HeaderName = header::HeaderName::from_static("cardlaw-run");
const POLICY: &str = "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'";
/// For the rulebook, and for an SVG file, which could otherwise run a script as the table when it is opened by itself.
const SCRIPTLESS_POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'; img-src data:; sandbox";

struct Server {
    address: Address,
    links: Links,
    run: String,
    images: Images,
    session: Session,
}

type Refusal = (StatusCode, String);

pub fn serve(
    listener: TcpListener,
    address: Address,
    links: Links,
    images: Images,
    session: Session,
) -> std::io::Result<()> {
    let server =
        Server { address, links, run: RandomState::new().hash_one(0).to_string(), images, session: session.clone() };
    std::thread::Builder::new().stack_size(STACK_BYTES).spawn(move || clock::run(&session))?;
    listener.set_nonblocking(true)?;
    let mut runtime = tokio::runtime::Builder::new_current_thread();
    runtime.enable_all().thread_stack_size(STACK_BYTES).build()?.block_on(async {
        let routes = Router::new().fallback(respond).with_state(Arc::new(server));
        connections::accept(tokio::net::TcpListener::from_std(listener)?, routes).await;
        Ok(())
    })
}

fn reply(status: StatusCode, kind: &'static str, body: impl IntoResponse) -> Response {
    let headers = [
        (header::CONTENT_TYPE, kind),
        (header::CONTENT_SECURITY_POLICY, POLICY),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (header::CACHE_CONTROL, "no-store"),
        (header::REFERRER_POLICY, "same-origin"),
    ];
    (status, headers, body).into_response()
}

fn json_reply(status: StatusCode, value: &Value) -> Response {
    reply(status, "application/json", value.to_string())
}

async fn respond(State(server): State<Arc<Server>>, request: Request) -> Response {
    let is_for_person = request.method() == Method::GET;
    let mut response = route(&server, request).await.unwrap_or_else(|(status, cause)| match is_for_person {
        true => reply(status, "text/plain; charset=utf-8", cause),
        false => json_reply(status, &json!({ "error": cause })),
    });
    response.headers_mut().extend(HeaderValue::from_str(&server.run).map(|run| (RUN, run)));
    response
}

async fn route(server: &Arc<Server>, request: Request) -> Result<Response, Refusal> {
    server.admit(request.headers())?;
    let whole = request.uri().path().to_owned();
    let path = whole.strip_prefix(&server.address.prefix).filter(|rest| rest.starts_with('/')).unwrap_or(&whole);
    let path = path.strip_prefix('/').unwrap_or(path);
    let (secret, page) = match path.split_once('/') {
        _ if !server.links.is_shared => ("", Some(path)),
        Some((secret, page)) => (secret, Some(page)),
        None => (path, None),
    };
    let unknown = "this is no link to this table; it may be cut short, or replaced, so ask the host for yours";
    let link = server.links.find(secret).ok_or((StatusCode::FORBIDDEN, unknown.to_owned()))?;
    match (request.method(), page) {
        // The page's own paths start from the link, so that must end in a slash.
        (_, None) => Ok(Redirect::temporary(&format!("{secret}/")).into_response()),
        (&Method::POST, Some("command")) => server.post(link, request, false).await,
        (&Method::POST, Some("load")) if link.role == Role::Host => server.post(link, request, true).await,
        (&Method::POST, Some("load")) => Err((StatusCode::FORBIDDEN, "only the host may do that".to_owned())),
        (&Method::GET, Some("socket")) => socket::open(server, link, request).await,
        (&Method::GET, Some(page)) if let Some(card) = page.strip_prefix("art/") => server.image(&link, card).await,
        (&Method::GET, Some("rulebook.html")) => server.rulebook(&link).await,
        (&Method::GET | &Method::HEAD, Some(page)) => asset(page),
        _ => Err((StatusCode::METHOD_NOT_ALLOWED, "the table takes only GET, and POST to /command or /load".into())),
    }
}

fn asset(page: &str) -> Result<Response, Refusal> {
    let name = if page.is_empty() { "index.html" } else { page };
    let kind = match name.rsplit('.').next() {
        Some("html") => Some("text/html; charset=utf-8"),
        Some("css") => Some("text/css; charset=utf-8"),
        Some("js") => Some("text/javascript; charset=utf-8"),
        Some("svg") => Some("image/svg+xml"),
        _ => None,
    };
    let found = table::page_files()
        .find(|(own, _)| *own == name)
        .zip(kind)
        .map(|((_, text), kind)| reply(StatusCode::OK, kind, text));
    found.ok_or_else(|| (StatusCode::NOT_FOUND, "there is no such page; the table is at /".to_owned()))
}

fn text_of(headers: &HeaderMap, name: header::HeaderName) -> Option<&str> {
    headers.get(name).map(|value| value.to_str().unwrap_or_default())
}

fn too_many() -> Refusal {
    (StatusCode::TOO_MANY_REQUESTS, table::Refusal::TooOften.to_string())
}

/// The session is never locked on the thread that serves the sockets.
async fn aside<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> Result<T, Refusal> {
    let done = tokio::task::spawn_blocking(work).await;
    done.map_err(|_| (StatusCode::INTERNAL_SERVER_ERROR, "the table failed to answer".to_owned()))
}

impl Server {
    fn admit(&self, headers: &HeaderMap) -> Result<(), Refusal> {
        if text_of(headers, header::HOST).is_some_and(|host| self.address.has_host(host))
            && text_of(headers, header::ORIGIN).is_none_or(|origin| self.address.has_origin(origin))
        {
            return Ok(());
        }
        let help = match self.links.is_shared {
            true => "the host can name this address with `--public-url`".to_owned(),
            false => format!("the table is at {}", self.address.local),
        };
        Err((StatusCode::FORBIDDEN, format!("this Host or Origin is foreign; {help}")))
    }

    /// The host's own link is not held to a rate.
    fn count(&self, link: &Link) -> Result<(), Refusal> {
        if link.role == Role::Host { Ok(()) } else { link.rate.check().map_err(|_| too_many()) }
    }

    async fn post(&self, link: Arc<Link>, request: Request, is_save: bool) -> Result<Response, Refusal> {
        self.count(&link)?;
        let _waiting = link.waiting.try_acquire().map_err(|_| too_many())?;
        // No form on another site can send this type.
        if !text_of(request.headers(), header::CONTENT_TYPE).is_some_and(|kind| kind.starts_with("application/json")) {
            return Err((StatusCode::UNSUPPORTED_MEDIA_TYPE, "send the request as application/json".into()));
        }
        let is_outdated = text_of(request.headers(), RUN).is_some_and(|run| run != self.run);
        let longest = if is_save { save::LARGEST } else { LONGEST_COMMAND };
        let body = tokio::time::timeout(SENDING_TIME, to_bytes(request.into_body(), longest)).await;
        let body = body.map_err(|_| (StatusCode::REQUEST_TIMEOUT, "this request never came in whole".to_owned()))?;
        let body = body.map_err(|_| {
            (StatusCode::PAYLOAD_TOO_LARGE, format!("this request is longer than {} KiB", longest >> 10))
        })?;
        // The work goes on even if the sender hangs up, so it keeps the turn itself.
        let (turn, session) = (Arc::clone(&link.turn).lock_owned().await, self.session.clone());
        let caller = Caller { link: Arc::clone(&link), is_outdated };
        let answer = aside(move || {
            let _turn = turn;
            if is_save {
                session.load(&caller, Save::from_bytes(&body)?)
            } else {
                session.answer(&caller, read_request(&body, table::REQUEST_HELP)?.0)
            }
        });
        answer.await?.map(|answer| json_reply(StatusCode::OK, &answer)).map_err(|refusal| {
            let status = match refusal {
                table::Refusal::Forbidden(_) => StatusCode::FORBIDDEN,
                table::Refusal::TooOften => StatusCode::TOO_MANY_REQUESTS,
                table::Refusal::Stale => StatusCode::CONFLICT,
                table::Refusal::Failed(_) => StatusCode::BAD_REQUEST,
            };
            (status, refusal.to_string())
        })
    }

    async fn rulebook(&self, link: &Link) -> Result<Response, Refusal> {
        self.count(link)?;
        let (turn, session) = (Arc::clone(&link.turn).lock_owned().await, self.session.clone());
        let page = aside(move || {
            let _turn = turn;
            session.rulebook()
        });
        let page = page.await?.map_err(|error| (StatusCode::INTERNAL_SERVER_ERROR, error.headline()))?;
        let mut response = reply(StatusCode::OK, "text/html; charset=utf-8", page);
        response.headers_mut().insert(header::CONTENT_SECURITY_POLICY, HeaderValue::from_static(SCRIPTLESS_POLICY));
        Ok(response)
    }

    /// It is asked for by the name of its card, so no path from a request reaches the disk.
    async fn image(&self, link: &Link, card: &str) -> Result<Response, Refusal> {
        let (images, card) = (self.images.now(), percent_decode_str(card).decode_utf8_lossy().into_owned());
        let turn = Arc::clone(&link.turn).lock_owned().await;
        let found = aside(move || {
            let _turn = turn;
            images.get(&card)?.read().ok()
        });
        let (kind, bytes) = found.await?.ok_or((StatusCode::NOT_FOUND, "that card has no image".to_owned()))?;
        let mut response = reply(StatusCode::OK, kind, bytes);
        response.headers_mut().insert(header::CONTENT_SECURITY_POLICY, HeaderValue::from_static(SCRIPTLESS_POLICY));
        response.headers_mut().insert(header::CACHE_CONTROL, HeaderValue::from_static("private, max-age=86400"));
        Ok(response)
    }
}
