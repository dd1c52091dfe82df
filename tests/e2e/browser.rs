//! Drives the table in headless Chromium, through WebDriver.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use serde_json::{Value, json};

use crate::support::game_folder;
use crate::table::{GAME, Table};

const ELEMENT: &str = "element-6066-11e4-a52e-4f735466cecf";
const ENTER: &str = "\u{e007}";
const ESCAPE: &str = "\u{e00c}";
const RIGHT: &str = "\u{e014}";

struct Browser {
    driver: Child,
    agent: ureq::Agent,
    session: String,
}

impl Browser {
    fn open(url: &str) -> Browser {
        let mut command = Command::new("chromedriver");
        let mut driver = command.arg("--port=0").stdout(Stdio::piped()).spawn().expect("chromedriver is on the path");
        let mut lines = BufReader::new(driver.stdout.as_mut().unwrap()).lines().map(Result::unwrap);
        let port = lines.find_map(|line| Some(line.split_once("successfully on port ")?.1.replace('.', ""))).unwrap();
        let agent = ureq::Agent::config_builder().proxy(None).http_status_as_error(false).build().into();
        let mut browser = Browser { driver, agent, session: format!("http://127.0.0.1:{port}/session") };
        let mut flags = vec![
            "--headless",
            "--disable-gpu",
            "--disable-quic",
            "--no-first-run",
            "--disable-background-networking",
            "--disable-component-update",
            "--disable-sync",
            "--disable-dev-shm-usage",
            "--window-size=1300,1100",
        ];
        // Chromium refuses to start as root with its sandbox.
        let is_root = Command::new("id").arg("-u").output().is_ok_and(|id| id.stdout == b"0\n");
        flags.extend(is_root.then_some("--no-sandbox"));
        let started =
            browser.post("", json!({ "capabilities": { "alwaysMatch": { "goog:chromeOptions": { "args": flags } } } }));
        browser.session += &format!("/{}", started["sessionId"].as_str().unwrap_or_else(|| panic!("{started}")));
        browser.post("/url", json!({ "url": url }));
        browser
    }

    fn post(&self, path: &str, body: Value) -> Value {
        let mut reply = self.agent.post(format!("{}{path}", self.session)).send_json(body).unwrap();
        reply.body_mut().read_json::<Value>().unwrap()["value"].take()
    }

    /// The first visible element that fits and holds this text, as soon as there is one.
    fn find(&self, selector: &str, text: &str) -> Value {
        let script = "return [...document.querySelectorAll(arguments[0])]
            .find((element) => element.checkVisibility() && element.textContent.includes(arguments[1]))";
        for _ in 0..600 {
            let found = self.post("/execute/sync", json!({ "script": script, "args": [selector, text] }));
            if found[ELEMENT].is_string() {
                return found;
            }
            std::thread::sleep(Duration::from_millis(50));
        }
        panic!("no {selector} holds {text:?}:\n{}", self.script("return document.body.innerText"));
    }

    fn pointer(&self, selector: &str, text: &str, then: &[Value]) {
        let steps =
            [&[json!({ "type": "pointerMove", "origin": self.find(selector, text), "x": 0, "y": 0 })], then].concat();
        let failure =
            self.post("/actions", json!({ "actions": [{ "type": "pointer", "id": "mouse", "actions": steps }] }));
        assert_eq!(failure, Value::Null);
    }

    fn click(&self, selector: &str, text: &str) {
        self.pointer(selector, text, &["pointerDown", "pointerUp"].map(|kind| json!({ "type": kind, "button": 0 })));
    }

    fn script(&self, script: &str) -> Value {
        self.post("/execute/sync", json!({ "script": script, "args": [] }))
    }

    /// The second click comes once the page has had time to answer the first.
    fn double_click(&self, selector: &str, text: &str) {
        let click = ["pointerDown", "pointerUp"].map(|kind| json!({ "type": kind, "button": 0 }));
        self.pointer(selector, text, &[&click[..], &[json!({ "type": "pause", "duration": 250 })], &click].concat());
    }

    fn press(&self, key: &str) {
        let steps = ["keyDown", "keyUp"].map(|kind| json!({ "type": kind, "value": key }));
        self.post("/actions", json!({ "actions": [{ "type": "key", "id": "keys", "actions": steps }] }));
    }
}

impl Drop for Browser {
    fn drop(&mut self) {
        let _ = self.agent.delete(&self.session).call();
        self.driver.kill().unwrap();
        self.driver.wait().unwrap();
    }
}

#[test]
#[ignore = "needs chromium and chromedriver; .ci/run installs them and runs it"]
fn a_refusal_a_pick_an_undo_and_a_reload() {
    let folder = game_folder(GAME);
    let table = Table::open(folder.path(), &["."]);
    let browser = Browser::open(&table.url);

    browser.find(".card .text", "<img src=x");
    browser.find("body:not(:has(img))", "");
    browser.pointer(".card.refused", "Ox", &[]);
    browser.find("#why", "Too heavy: Ox's Weight is 3");
    browser.click("#why .source-link", "The rules behind it");
    browser.click("dialog .source-link", "game.law:18");
    browser.find("dialog .marked", "Play(_, Card.Weight > 2, _) is not allowed");
    browser.press(ESCAPE);

    browser.click(".card.playable", "Hen");
    browser.pointer("[data-zone='P1 Field Gate'] .target.refused", "", &[]);
    browser.find("#why", "No hens at the gate");
    browser.press(ESCAPE);

    browser.click(".card.playable", "Scout");
    browser.click("[data-zone='P1 Field Gate'] .target.playable", "");
    browser.find("#prompt", "Pick a card to throw away");
    browser.click(".card.playable", "Ox");
    browser.find("[data-zone='Discard'] .card", "Ox");

    browser.click("#log li", "Ox goes from P1's hand");
    browser.find("dialog .story", "Scout takes effect");
    browser.press(ESCAPE);

    browser.click("#undo", "");
    browser.find(".hand .card.playable", "Ox");
    browser.press(RIGHT);
    browser.find(".card.playable:focus", "Ox");
    browser.press(ENTER);
    browser.find("[data-zone='Discard'] .card", "Ox");

    let edit = |from: &str, to: &str| std::fs::write(folder.path().join("game.law"), GAME.replace(from, to)).unwrap();
    edit("Card.Weight > 2", "Card.Wieght > 2");
    browser.find("#trouble", "did you mean `Weight`?");
    edit("Card.Weight > 2", "Card.Weight > 0");
    browser.find("#trouble", "Play(P1, \"Scout\", P1.Field.Gate) can no longer be played");
    edit("Name: Hen", "Name: Hen\n    Description: Lays eggs.");
    browser.find(".hand .card", "Lays eggs.");
    browser.post("/refresh", json!({}));
    browser.find("[data-zone='P1 Field Gate'] .card", "Scout");
}

#[test]
#[ignore = "needs chromium and chromedriver; .ci/run installs them and runs it"]
fn a_shared_screen_shows_no_hand_by_accident() {
    let folder = game_folder(GAME);
    let table = Table::open(folder.path(), &[".", "--people", "2"]);
    let browser = Browser::open(&table.url);
    let shows = |card: &str| browser.script("return document.body.innerText").as_str().unwrap().contains(card);
    browser.find(".cover", "Pass the screen to P1");
    assert!(!shows("Scout"));
    browser.click(".cover button", "I am P1");
    browser.click(".card.playable", "Hen");
    browser.click("[data-zone='P1 Field Yard'] .target.playable", "");
    browser.double_click("#prompt button", "Hide my cards");

    browser.click("#scenario", "");
    browser.find("dialog", "names every card");
    browser.find(".cover", "Pass the screen to P2");
    assert!(!shows("Secret"));
    browser.click("dialog button", "Show every card");
    browser.find("dialog pre", "Secret");
    browser.press(ESCAPE);
    browser.find("body:not(:has(dialog[open])) .cover", "Pass the screen to P2");
    assert!(!shows("Secret"));
}

#[test]
#[ignore = "needs chromium and chromedriver; .ci/run installs them and runs it"]
fn the_page_finds_a_table_that_was_started_again_between_two_looks() {
    let folder = game_folder(GAME);
    let table = Table::open(folder.path(), &["."]);
    let (browser, port) =
        (Browser::open(&table.url), table.url.trim_end_matches('/').rsplit(':').next().unwrap().to_owned());
    browser.click(".card.playable", "Scout");
    browser.click("[data-zone='P1 Field Gate'] .target.playable", "");
    browser.find("#prompt", "Pick a card to throw away");
    // The page's next request is held back, so that none of them fails.
    browser.script(
        "const send = fetch;
        const released = new Promise((release) => { window.release = release; });
        window.fetch = async (...request) => { document.body.dataset.held = 'yes'; await released; return send(...request); };",
    );
    browser.find("body[data-held]", "");
    drop(table);
    let _table = Table::open(folder.path(), &[".", "--port", &port]);
    browser.script("release()");
    browser.click(".hand .card.playable", "Scout");
    browser.click("[data-zone='P1 Field Yard'] .target.playable", "");
    browser.find("[data-zone='P1 Field Yard'] .card", "Scout");
}
