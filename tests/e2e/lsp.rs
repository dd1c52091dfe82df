//! `cardlaw lsp`: the checks in `tests/editor/neovim.lua`, and what no sound client would send.

use std::process::Command;

use serde_json::{Value, json};

use crate::support::*;

#[test]
#[ignore = "needs Neovim; .ci/run installs it and runs this"]
fn neovim_is_served() {
    let folder = tempfile::tempdir().unwrap();
    let mut neovim = Command::new("nvim");
    neovim.args(["--headless", "--clean", "-n", "-c", "lua dofile(os.getenv('CHECKS'))", "-c", "cquit"]);
    neovim.env("CARDLAW", BINARY).env("CHECKS", root().join("tests/editor/neovim.lua"));
    let ran = neovim.current_dir(folder.path()).output().expect("nvim is on the path");
    let said = String::from_utf8_lossy(&ran.stderr);
    assert!(ran.status.success() && said.contains("all checks passed"), "{said}");
}

/// The replies to these requests, about one unsaved text.
fn replies(text: &str, requests: Vec<(&str, Value)>) -> Vec<Value> {
    let opening = [
        json!({ "id": "hello", "method": "initialize", "params": { "capabilities": {} } }),
        json!({ "method": "initialized", "params": {} }),
        json!({ "method": "textDocument/didChange", "params": 7 }),
        json!({ "method": "textDocument/didOpen", "params": {
            "textDocument": { "uri": "untitled:one", "languageId": "cardlaw", "version": 1, "text": text } } }),
    ];
    let asked =
        requests.iter().zip(0..).map(|((method, params), id)| json!({ "id": id, "method": method, "params": params }));
    let closing = [json!({ "id": "bye", "method": "shutdown" }), json!({ "method": "exit" })];
    let frame = |mut message: Value| {
        message["jsonrpc"] = "2.0".into();
        format!("Content-Length: {}\r\n\r\n{message}", message.to_string().len())
    };
    let ran = run_in(root(), &["lsp"], &opening.into_iter().chain(asked).chain(closing).map(frame).collect::<String>());
    assert_eq!(ran.status, 0, "{}", ran.err);
    let bodies = ran.out.split("Content-Length: ").skip(1).map(|part| part.split_once("\r\n\r\n").unwrap().1);
    bodies.map(|body| serde_json::from_str::<Value>(body).unwrap()).filter(|reply| reply["id"].is_u64()).collect()
}

#[test]
fn a_bad_request_is_refused_and_the_server_goes_on() {
    let found = replies("", vec![("textDocument/hover", json!(3)), ("no/such", json!({}))]);
    assert_eq!(json!([found[0]["error"]["code"], found[1]["error"]["code"]]), json!([-32602, -32601]));
}

#[test]
fn every_place_in_a_broken_file_gets_an_answer() {
    let text = "import std.hands.\r\nCard:\n\tName: Cafe\u{301} 🂡\n  Event: Play as\ntell P1. \"{Owner.\n/* \u{7}";
    let places = (0..7).flat_map(|line| (0..20).map(move |character| json!({ "line": line, "character": character })));
    let asked = places.flat_map(|position| {
        let place = json!({ "textDocument": { "uri": "untitled:one" }, "position": position });
        ["textDocument/hover", "textDocument/completion"].map(|method| (method, place.clone()))
    });
    let found = replies(text, asked.collect());
    assert!(found.len() == 280 && found.iter().all(|reply| reply["error"].is_null()));
}
