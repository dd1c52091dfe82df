//! Messages to and from the editor, on standard input and output.
//!
//! `lsp_server::Connection` does not fit. It reads no message ahead, it stops at the first one that is malformed, and
//! it allocates whatever length a header claims.

use std::io::{self, BufRead, Read, Write};
use std::sync::mpsc::{self, Receiver};

use lsp_server::{ErrorCode, Message, Notification, Request};
use serde_json::{Value, json};

const LONGEST_HEADER: u64 = 1 << 10;

pub enum Incoming {
    Request(Request),
    Notification(Notification),
    Malformed(Malformed),
}

/// What to say of a message that cannot be understood. Its id is null if it has none that can be read.
pub struct Malformed {
    id: Value,
    code: ErrorCode,
    reason: String,
}

/// Reads ahead on a thread of its own, so that the server can tell when more messages are waiting.
pub fn listen() -> io::Result<Receiver<io::Result<Incoming>>> {
    let (sender, receiver) = mpsc::channel();
    std::thread::Builder::new().spawn(move || {
        let mut input = io::stdin().lock();
        while let Some(body) = read_body(&mut input).transpose() {
            // After a bad header there is no telling where the next message starts.
            let is_lost = body.is_err();
            let Some(incoming) = body.map(|body| parse(&body)).transpose() else { continue };
            if sender.send(incoming).is_err() || is_lost {
                break;
            }
        }
    })?;
    Ok(receiver)
}

/// Gives nothing at the end of the input.
fn read_body(input: &mut impl BufRead) -> io::Result<Option<Vec<u8>>> {
    let bad_header = || io::Error::other("a message from the editor has no valid `Content-Length` header");
    let mut length = None;
    loop {
        let mut line = Vec::new();
        if input.take(LONGEST_HEADER).read_until(b'\n', &mut line)? == 0 {
            return Ok(None);
        }
        let line = String::from_utf8_lossy(&line);
        if line.trim().is_empty() {
            break;
        }
        let (name, value) = line.split_once(':').ok_or_else(bad_header)?;
        if name.eq_ignore_ascii_case("Content-Length") {
            length = value.trim().parse::<u64>().ok();
        }
    }
    let (length, mut body) = (length.ok_or_else(bad_header)?, Vec::new());
    input.take(length).read_to_end(&mut body)?;
    Ok((body.len() as u64 == length).then_some(body))
}

/// Gives nothing for a response, since the server waits on none.
fn parse(body: &[u8]) -> Option<Incoming> {
    let malformed = |id, code, reason| Some(Incoming::Malformed(Malformed { id, code, reason }));
    // Neovim sends a buffer's bytes as they are, even where they are not UTF-8.
    let value: Value = match serde_json::from_str(&String::from_utf8_lossy(body)) {
        Ok(value) => value,
        Err(error) => return malformed(Value::Null, ErrorCode::ParseError, error.to_string()),
    };
    let has = |field: &str| value.get(field).is_some();
    if !has("method") && (has("result") || has("error")) {
        return None;
    }
    let (id, is_object) = (value["id"].clone(), value.is_object());
    match serde_json::from_value(value) {
        Ok(Message::Request(request)) if is_object => Some(Incoming::Request(request)),
        Ok(Message::Notification(news)) if is_object && id.is_null() => Some(Incoming::Notification(news)),
        _ => {
            let id = if id.is_number() || id.is_string() { id } else { Value::Null };
            malformed(id, ErrorCode::InvalidRequest, "this is neither a request nor a notification".to_owned())
        }
    }
}

pub fn send(message: impl Into<Message>) -> io::Result<()> {
    message.into().write(&mut io::stdout().lock())
}

/// This writes its own header, since an `lsp_server::Response` cannot have a null id.
pub fn refuse(Malformed { id, code, reason }: Malformed) -> io::Result<()> {
    let body = json!({ "jsonrpc": "2.0", "id": id, "error": { "code": code as i32, "message": reason } }).to_string();
    let mut output = io::stdout().lock();
    write!(output, "Content-Length: {}\r\n\r\n{body}", body.len())?;
    output.flush()
}
