//! `cardlaw lsp`: the checks in `tests/editor/neovim.lua`, the protocol's rules, and what no sound client would send.

mod editor;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use editor::{Editor, Marks};
use serde_json::{Value, json};
use tempfile::TempDir;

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

#[test]
fn a_description_is_completed_and_explained() {
    let card =
        |name: &str, text: &str| format!("Card:\n    Name: {name}\n    Category: Spell\n    Description: \"{text}\"\n");
    let head = "define game \"Texts\" for 2 players.\nimport std.battler.\ncards do what they say.\n";
    let text = [head, &card("Hex", "Freeze a minion."), &card("Jinx", "Deal 2 damage to a fr")].concat();
    let at = |line, character| json!({ "textDocument": { "uri": "untitled:one" }, "position": { "line": line, "character": character } });
    let found = replies(&text, vec![("textDocument/hover", at(6, 20)), ("textDocument/completion", at(10, 39))]);
    assert!(found[0]["result"]["contents"]["value"].as_str().unwrap().contains("freeze Chosen."));
    let offered = found[1]["result"].to_string();
    assert!(
        offered.contains("\"friendly\"") && offered.contains("\"minion\"") && !offered.contains("\"draw"),
        "{offered}"
    );
}

/// It names the card `Ox` at line 6, column 16, counted from 0.
const GAME: &str = r#"define game "Herd" for 2 players.
import "cards.law".
define property Card.Weight (Number) = 1.
define state Main.
define transition Start to Main. define transition Main to End.
after Transition(_, Main) then
    P1.Score += "Ox".Weight.
"#;
const CARDS: &str = "Card:\n    Name: Ox\n    Weight: 3\n";
const MISSPELT_CARDS: &str = "Card:\n    Name: Ox\n    Wieght: 3\n";
const OTHER_CARDS: &str = "Card:\n    Name: Bull\n    Weight: 3\n";

/// A temporary folder, and its path with no link in it.
fn real_folder() -> (TempDir, PathBuf) {
    let folder = TempDir::new().unwrap();
    let path = folder.path().canonicalize().unwrap();
    (folder, path)
}

/// Writes a game, and gives the URIs of its `game.law` and `cards.law`.
fn write_game(folder: &Path, cards: &str) -> (String, String) {
    fs::create_dir_all(folder).unwrap();
    fs::write(folder.join("game.law"), GAME).unwrap();
    fs::write(folder.join("cards.law"), cards).unwrap();
    (encoded_uri(&folder.join("game.law")), encoded_uri(&folder.join("cards.law")))
}

fn raw_uri(path: &Path) -> String {
    format!("file://{}", path.display())
}

fn encoded_uri(path: &Path) -> String {
    let encode = |byte: u8| match byte {
        b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'/' | b'-' | b'.' | b'_' | b'~' => char::from(byte).to_string(),
        _ => format!("%{byte:02X}"),
    };
    format!("file://{}", path.to_str().unwrap().bytes().map(encode).collect::<String>())
}

/// The URIs that have errors.
fn marked(marks: &Marks) -> Vec<&str> {
    marks.iter().filter(|(_, errors)| !errors.is_empty()).map(|(uri, _)| uri.as_str()).collect()
}

const NONE: [&str; 0] = [];

#[cfg(unix)]
fn assert_odd_paths_are_served(spell: fn(&Path) -> String) {
    let (_folder, top) = real_folder();
    let marks = "[]|^{}`\\%#? \t\"<>&+;=@!$'()*,é🂡".chars().map(|mark| format!("a{mark}b"));
    for name in marks.chain(["50%25", "x%20y", "e\u{301}"].map(String::from)) {
        let folder = top.join(&name);
        let (_, closed_cards) = write_game(&folder, MISSPELT_CARDS);
        let (game, cards) = (spell(&folder.join("game.law")), spell(&folder.join("cards.law")));
        let mut editor = Editor::new(&top);

        let marks = editor.open(&game, GAME);
        assert_eq!(marked(&marks), [&closed_cards], "{name}");
        assert!(marks.contains_key(&game), "{name}");
        assert_eq!(editor.ask_at("definition", &game, 1, 10)[0]["uri"], closed_cards);

        assert_eq!(marked(&editor.open(&cards, MISSPELT_CARDS)), [&cards], "{name}");
        assert_eq!(editor.heard.last().unwrap()["params"]["uri"], cards, "the old URI is cleared first");
        assert_eq!(editor.heard.last().unwrap()["params"]["diagnostics"][0]["code"], "unknown-name");
        assert!(editor.heard.iter().any(|told| told["params"]["uri"] == closed_cards));
        assert_eq!(editor.ask_at("definition", &game, 1, 10)[0]["uri"], cards);
        let line = json!({ "start": { "line": 2, "character": 0 }, "end": { "line": 2, "character": 0 } });
        let asked = json!({ "textDocument": { "uri": cards }, "range": line, "context": { "diagnostics": [] } });
        let fixes = editor.ask("textDocument/codeAction", asked);
        assert_eq!(fixes["result"][0]["edit"]["changes"][&cards][0]["newText"], "Weight", "{fixes}");

        assert_eq!(marked(&editor.close(&cards)), [&closed_cards], "{name}");
    }
}

#[test]
#[cfg(unix)]
fn any_character_may_stand_in_a_percent_encoded_path() {
    assert_odd_paths_are_served(encoded_uri);
}

#[test]
#[cfg(unix)]
fn any_character_may_stand_in_a_raw_path() {
    assert_odd_paths_are_served(raw_uri);
}

#[test]
fn unsaved_text_counts_when_the_disk_spells_its_name_with_other_accents() {
    let (_folder, top) = real_folder();
    let cards = top.join("cafe\u{301}.law");
    fs::write(&cards, CARDS).unwrap();
    let (mut editor, game) = (Editor::new(&top), encoded_uri(&top.join("game.law")));
    assert_eq!(marked(&editor.open(&game, &GAME.replace("cards.law", "café.law"))), NONE);
    assert_eq!(marked(&editor.open(&encoded_uri(&cards), OTHER_CARDS)), [&game]);
}

#[test]
fn a_burst_of_edits_is_checked_once() {
    let mut editor = Editor::new(root());
    let (document, more_than_a_pipe_holds) = (json!({ "uri": "untitled:one" }), "x".repeat(4 << 20));
    editor.open("untitled:one", "");
    editor.heard.clear();
    // The refusal repeats the method, so the server is held up in writing it until the burst has all been sent.
    editor.request(&more_than_a_pipe_holds, json!({}));
    for version in 1..=50 {
        let changes = json!([{ "text": format!("import std.gone{version}.\ndefine state Step{version}.\n") }]);
        let document = json!({ "uri": "untitled:one", "version": version });
        editor.tell("textDocument/didChange", json!({ "textDocument": document, "contentChanges": changes }));
    }
    editor.request("textDocument/documentSymbol", json!({ "textDocument": document }));
    editor.request("shutdown", Value::Null);
    editor.tell("test/padding", json!([more_than_a_pipe_holds]));

    let [_, outline, _] = [(); 3].map(|()| editor.reply());
    assert_eq!(outline["result"][0]["name"], "Step50");
    let [published] = &editor.heard[..] else { panic!("there were {} checks", editor.heard.len()) };
    assert_eq!(published["params"]["version"], 50);
    assert!(published["params"]["diagnostics"][0]["message"].as_str().unwrap().contains("`gone50`"));
}

#[test]
fn files_are_watched_where_the_editor_can_watch_them() {
    let (_folder, top) = real_folder();
    let (game, cards) = write_game(&top, CARDS);
    let mut unable = Editor::new(&top);
    unable.ask("test/ping", json!({}));
    assert_eq!(unable.heard, [Value::Null; 0]);

    let can_watch = json!({ "workspace": { "didChangeWatchedFiles": { "dynamicRegistration": true } } });
    let mut editor = Editor::with_capabilities(&top, can_watch);
    editor.ask("test/ping", json!({}));
    let asked = editor.heard.pop().expect("it asks the editor to watch");
    let registration = &asked["params"]["registrations"][0];
    assert_eq!(asked["method"], "client/registerCapability");
    assert_eq!(registration["method"], "workspace/didChangeWatchedFiles");
    let glob = registration["registerOptions"]["watchers"][0]["globPattern"].as_str().unwrap();
    let endings: Vec<_> = glob.strip_prefix("**/*.{").unwrap().trim_end_matches('}').split(',').collect();
    assert!(["law", "csv", "tsv", "xlsx", "ods"].iter().all(|ending| endings.contains(ending)), "{glob}");
    editor.send(json!({ "jsonrpc": "2.0", "id": asked["id"], "result": null }).to_string());

    assert_eq!(marked(&editor.open(&game, GAME)), NONE);
    fs::write(top.join("cards.law"), MISSPELT_CARDS).unwrap();
    assert_eq!(marked(&editor.report_change_on_disk(&cards)), [&cards]);
    fs::remove_file(top.join("cards.law")).unwrap();
    let marks = editor.report_change_on_disk(&cards);
    assert_eq!((marked(&marks), marks[&cards].len()), (vec![&*game], 0));
}

#[test]
fn a_text_that_is_not_a_file_never_stands_in_for_one() {
    let (_folder, top) = real_folder();
    let (game, cards) = write_game(&top, CARDS);
    let path = cards.strip_prefix("file://").unwrap();
    let mut editor = Editor::new(&top);
    editor.open(&game, GAME);
    for uri in [format!("git:{path}?%7B%7D"), format!("vscode-vfs://{path}"), format!("untitled:{path}"), path.into()] {
        assert_eq!(editor.open(&uri, OTHER_CARDS)[&game], NONE, "{uri}");
        assert_eq!(editor.ask_at("definition", &game, 6, 17)[0]["uri"], cards);
        assert_eq!(editor.ask_at("documentSymbol", &uri, 0, 0)[0]["name"], "Bull");
        editor.close(&uri);
    }
    editor.open(&cards, OTHER_CARDS);
    editor.open(&format!("git:{path}"), CARDS);
    assert_eq!(marked(&editor.close(&format!("git:{path}"))), [&game], "the file's unsaved text is kept");
}

#[test]
fn an_untitled_text_is_served_on_its_own() {
    let (_folder, top) = real_folder();
    write_game(&top, MISSPELT_CARDS);
    let mut editor = Editor::new(&top);
    let whole = GAME.replace("import \"cards.law\".", "import std.hands.") + CARDS;
    assert_eq!(marked(&editor.open("untitled:Untitled 1", &whole)), NONE);
    assert_eq!(editor.ask_at("definition", "untitled:Untitled 1", 6, 17)[0]["uri"], "untitled:Untitled 1");

    // The folder that the server was started in has nothing to do with the text.
    let marks = editor.open("untitled:two", GAME);
    assert_eq!(marked(&marks), ["untitled:two"]);
    assert!(marks["untitled:two"][0].contains("not saved in a folder"), "{marks:?}");
    editor.close("untitled:two");

    let marks = editor.open("untitled:three", &GAME.replace("cards.law", top.join("cards.law").to_str().unwrap()));
    assert_eq!(marked(&marks), ["untitled:three"]);
    assert!(marks["untitled:three"][0].starts_with("cards.law:3: "), "{marks:?}");
}

#[test]
fn a_request_after_shutdown_is_refused_and_exit_then_succeeds() {
    let mut editor = Editor::new(root());
    assert_eq!(editor.ask("shutdown", Value::Null).get("result"), Some(&Value::Null));
    editor.tell("textDocument/didOpen", json!({ "textDocument": { "uri": "untitled:one", "text": "?" } }));
    for method in ["textDocument/hover", "no/such", "shutdown", "initialize"] {
        assert_eq!(editor.ask(method, json!({}))["error"]["code"], -32600, "{method}");
    }
    assert_eq!(editor.heard, [Value::Null; 0]);
    editor.tell("exit", Value::Null);
    assert_eq!(editor.ending(), (Some(0), vec![]));
}

#[test]
fn exit_without_shutdown_ends_with_status_1() {
    for mut editor in [Editor::new(root()), Editor::start(root())] {
        editor.tell("exit", Value::Null);
        assert_eq!(editor.ending(), (Some(1), vec![]));
    }
    assert_eq!(run(&["lsp"]).status, 1);
}

#[test]
fn a_message_out_of_turn_does_not_end_the_server() {
    let mut editor = Editor::start(root());
    assert_eq!(editor.ask("shutdown", Value::Null)["error"]["code"], -32002);
    assert!(editor.ask("initialize", json!({}))["result"]["capabilities"].is_object());
    editor.tell("$/setTrace", json!({ "value": "off" }));
    assert_eq!(editor.ask("initialize", json!({}))["error"]["code"], -32600);
    assert_eq!(marked(&editor.open("untitled:one", "?")), ["untitled:one"]);
}

#[test]
fn a_malformed_message_is_refused_and_the_server_goes_on() {
    let mut editor = Editor::new(root());
    for (body, id, code) in [
        ("{ not JSON", Value::Null, -32700),
        ("", Value::Null, -32700),
        (&"[".repeat(100_000), Value::Null, -32700),
        ("7", Value::Null, -32600),
        (r#"[1, "shutdown"]"#, Value::Null, -32600),
        (r#"{ "id": 4, "method": 5 }"#, json!(4), -32600),
        (r#"{ "id": 1.5, "method": "shutdown" }"#, json!(1.5), -32600),
    ] {
        editor.send(body);
        let reply = editor.reply();
        assert_eq!((reply.get("id"), &reply["error"]["code"]), (Some(&id), &json!(code)), "{reply}");
    }
    editor.send(r#"{ "id": null, "error": { "code": -32700, "message": "a response gets no reply" } }"#);
    editor.send(b"{ \"id\": 2, \"method\": \"caf\xe9\" }");
    assert_eq!(editor.reply()["error"]["code"], -32601);
}

#[test]
fn a_bad_header_ends_the_server_without_a_panic() {
    for header in ["Content-Length: many\r\n\r\n", "hello\r\n", "Content-Type: text\r\n\r\n{}"] {
        let ran = run_in(root(), &["lsp"], header);
        assert!(ran.status == 2 && ran.err.contains("`Content-Length`"), "{}", ran.err);
    }
    let ran = run_in(root(), &["lsp"], &format!("Content-Length: {}\r\n\r\n{{}}", u64::MAX));
    assert_eq!((ran.status, &*ran.err), (1, ""));
}

#[test]
#[cfg(unix)]
fn a_file_may_be_deleted_or_renamed_while_it_is_open() {
    let (_folder, top) = real_folder();
    write_game(&top.join("real/herd"), CARDS);
    std::os::unix::fs::symlink(top.join("real"), top.join("link")).unwrap();
    let uri = |path: &str| encoded_uri(&top.join("link").join(path));
    let (game, cards) = (uri("herd/game.law"), uri("herd/cards.law"));
    let mut editor = Editor::new(&top);
    editor.open(&game, GAME);
    assert_eq!(marked(&editor.open(&cards, MISSPELT_CARDS)), [&cards]);

    fs::rename(top.join("real/herd"), top.join("real/flock")).unwrap();
    assert_eq!(marked(&editor.report_change_on_disk(&cards)), [&cards]);
    assert_eq!(editor.ask_at("definition", &game, 6, 17)[0]["uri"], cards);

    fs::remove_file(top.join("link")).unwrap();
    let marks = editor.close(&cards);
    assert_eq!((marked(&marks), marks[&cards].len()), (vec![&*game], 0));
    assert_eq!(editor.close(&game), Marks::from([(game, vec![])]));
}

#[test]
#[cfg(unix)]
fn a_file_may_be_open_under_two_names() {
    let (_folder, top) = real_folder();
    let (_, cards) = write_game(&top.join("real"), CARDS);
    std::os::unix::fs::symlink(top.join("real"), top.join("link")).unwrap();
    let (mut editor, linked) = (Editor::new(&top), encoded_uri(&top.join("link/cards.law")));
    editor.open(&cards, MISSPELT_CARDS);
    assert_eq!(marked(&editor.open(&linked, MISSPELT_CARDS)), [&linked, &cards]);
    assert_eq!(marked(&editor.close(&linked)), [&cards]);
    editor.open(&linked, OTHER_CARDS);
    assert_eq!(editor.ask_at("documentSymbol", &cards, 0, 0)[0]["name"], "Ox");
    assert_eq!(editor.ask_at("documentSymbol", &linked, 0, 0)[0]["name"], "Bull");
}

#[test]
fn a_text_that_is_too_large_is_not_taken_for_the_one_on_disk() {
    let folder = game_folder("define   state   Main.");
    let (mut editor, game) = (Editor::new(folder.path()), encoded_uri(&folder.path().join("game.law")));
    editor.open("untitled:one", "");
    let marks = editor.open(&game, &" ".repeat(cardlaw_lang::limits::FILE_BYTES + 1));
    assert_eq!(editor.ask_at("formatting", &game, 0, 0), Value::Null);
    assert!(marks[&game][0].contains("larger than 16 MiB"), "{marks:?}");
}
