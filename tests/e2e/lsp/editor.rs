//! A stand-in for an editor, which talks to a running `cardlaw lsp`.

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader, Read, Write};
use std::path::Path;
use std::process::{ChildStdin, ChildStdout, Command, Stdio};
use std::sync::mpsc::{self, Sender};
use std::thread::JoinHandle;
use std::time::Duration;

use serde_json::{Value, json};

use crate::support::BINARY;

/// A server that hangs is killed after this long, so that its test fails and does not hang too.
const PATIENCE: Duration = Duration::from_secs(120);

/// The messages of the errors that one check published, by URI.
pub type Marks = BTreeMap<String, Vec<String>>;

pub struct Editor {
    input: ChildStdin,
    output: BufReader<ChildStdout>,
    /// Dropping this tells the watchdog that the test is over.
    is_running: Sender<()>,
    watchdog: JoinHandle<Option<i32>>,
    /// What the server has sent other than replies, oldest first.
    pub heard: Vec<Value>,
}

impl Editor {
    /// Starts a server, and says nothing to it.
    pub fn start(folder: &Path) -> Editor {
        let mut command = Command::new(BINARY);
        command.arg("lsp").current_dir(folder).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut child = command.spawn().unwrap();
        let (input, output) = (child.stdin.take().unwrap(), BufReader::new(child.stdout.take().unwrap()));
        let (is_running, ended) = mpsc::channel();
        let watchdog = std::thread::spawn(move || {
            if ended.recv_timeout(PATIENCE) == Err(mpsc::RecvTimeoutError::Timeout) {
                child.kill().unwrap();
            }
            child.wait().unwrap().code()
        });
        Editor { input, output, is_running, watchdog, heard: Vec::new() }
    }

    pub fn with_capabilities(folder: &Path, capabilities: Value) -> Editor {
        let mut editor = Editor::start(folder);
        assert!(editor.ask("initialize", json!({ "capabilities": capabilities }))["result"].is_object());
        editor.tell("initialized", json!({}));
        editor
    }

    pub fn new(folder: &Path) -> Editor {
        Editor::with_capabilities(folder, json!({}))
    }

    pub fn write(&mut self, bytes: &[u8]) {
        self.input.write_all(bytes).expect("the server reads on");
    }

    pub fn send(&mut self, body: impl AsRef<[u8]>) {
        let body = body.as_ref();
        self.write(&[format!("Content-Length: {}\r\n\r\n", body.len()).as_bytes(), body].concat());
    }

    /// Gives nothing once the server has ended.
    fn try_read(&mut self) -> Option<Value> {
        let mut header = String::new();
        self.output.read_line(&mut header).unwrap();
        let mut body = vec![0; header.strip_prefix("Content-Length: ")?.trim().parse().unwrap()];
        self.output.read_line(&mut header).unwrap();
        self.output.read_exact(&mut body).unwrap();
        Some(serde_json::from_slice(&body).unwrap())
    }

    pub fn read(&mut self) -> Value {
        self.try_read().expect("the server says more")
    }

    pub fn reply(&mut self) -> Value {
        loop {
            let message = self.read();
            if message.get("method").is_none() {
                return message;
            }
            self.heard.push(message);
        }
    }

    pub fn tell(&mut self, method: &str, params: Value) {
        self.send(json!({ "jsonrpc": "2.0", "method": method, "params": params }).to_string());
    }

    /// Sends a request, and leaves its reply unread.
    pub fn request(&mut self, method: &str, params: Value) {
        self.send(json!({ "jsonrpc": "2.0", "id": 1, "method": method, "params": params }).to_string());
    }

    pub fn ask(&mut self, method: &str, params: Value) -> Value {
        self.request(method, params);
        self.reply()
    }

    /// The result of a request about a place in a document.
    pub fn ask_at(&mut self, method: &str, uri: &str, line: u32, character: u32) -> Value {
        let place = json!({ "textDocument": { "uri": uri }, "position": { "line": line, "character": character } });
        let reply = self.ask(&format!("textDocument/{method}"), place);
        assert!(reply["error"].is_null(), "{reply}");
        reply["result"].clone()
    }

    /// Sends a notification, and waits for the check that follows.
    pub fn check_after(&mut self, method: &str, params: Value) -> Marks {
        self.tell(method, params);
        self.heard = vec![self.read()];
        // A check publishes all its lists before the server answers anything more.
        self.ask("test/ping", json!({}));
        let marks = self.heard.iter().map(|message| {
            let (uri, found) = (&message["params"]["uri"], message["params"]["diagnostics"].as_array().unwrap());
            let errors = found.iter().filter(|mistake| mistake["severity"] == 1);
            (uri.as_str().unwrap().to_owned(), errors.map(|it| it["message"].as_str().unwrap().to_owned()).collect())
        });
        marks.collect()
    }

    pub fn open(&mut self, uri: &str, text: &str) -> Marks {
        let document = json!({ "uri": uri, "languageId": "cardlaw", "version": 0, "text": text });
        self.check_after("textDocument/didOpen", json!({ "textDocument": document }))
    }

    pub fn close(&mut self, uri: &str) -> Marks {
        self.check_after("textDocument/didClose", json!({ "textDocument": { "uri": uri } }))
    }

    pub fn report_change_on_disk(&mut self, uri: &str) -> Marks {
        self.check_after("workspace/didChangeWatchedFiles", json!({ "changes": [{ "uri": uri, "type": 2 }] }))
    }

    /// Waits for the server to end while its input is still open. Gives its status and all that it sent last.
    pub fn ending(mut self) -> (Option<i32>, Vec<Value>) {
        let last = std::iter::from_fn(|| self.try_read()).collect();
        drop(self.is_running);
        (self.watchdog.join().unwrap(), last)
    }
}
