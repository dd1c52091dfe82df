//! Drives the table in headless Chromium, through WebDriver.

mod exported;
mod friends;
mod one_screen;
mod printed;
mod telling;

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use serde_json::{Value, json};

const ELEMENT: &str = "element-6066-11e4-a52e-4f735466cecf";
const ENTER: &str = "\u{e007}";
const ESCAPE: &str = "\u{e00c}";
const TAB: &str = "\u{e004}";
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
        ];
        // Chromium refuses to start as root with its sandbox.
        let is_root = Command::new("id").arg("-u").output().is_ok_and(|id| id.stdout == b"0\n");
        flags.extend(is_root.then_some("--no-sandbox"));
        let started =
            browser.post("", json!({ "capabilities": { "alwaysMatch": { "goog:chromeOptions": { "args": flags } } } }));
        browser.session += &format!("/{}", started["sessionId"].as_str().unwrap_or_else(|| panic!("{started}")));
        browser.resize(1280, 800);
        browser.visit(url);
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

    fn devtools(&self, command: &str, params: Value) {
        self.post("/goog/cdp/execute", json!({ "cmd": command, "params": params }));
    }

    fn resize(&self, width: u32, height: u32) {
        let metrics = json!({ "width": width, "height": height, "deviceScaleFactor": 1, "mobile": false });
        self.devtools("Emulation.setDeviceMetricsOverride", metrics);
    }

    fn visit(&self, url: &str) {
        self.post("/url", json!({ "url": url }));
    }

    fn wait_for(&self, condition: &str) {
        for _ in 0..600 {
            if self.script(&format!("return Boolean({condition})")) == true {
                return;
            }
            std::thread::sleep(Duration::from_millis(50));
        }
        panic!("never {condition}:\n{}", self.script("return document.body.innerText"));
    }

    fn count(&self, selector: &str) -> u64 {
        self.script(&format!("return document.querySelectorAll({}).length", json!(selector))).as_u64().unwrap()
    }

    fn type_in(&self, selector: &str, text: &str) {
        let field = self.find(selector, "");
        let path = format!("/element/{}", field[ELEMENT].as_str().unwrap());
        self.script(&format!("document.querySelector({}).value = ''", json!(selector)));
        self.post(&format!("{path}/value"), json!({ "text": text }));
    }

    /// It waits first, as a person would, so that it is not taken for the second half of a double click.
    fn click(&self, selector: &str, text: &str) {
        self.find(selector, text);
        std::thread::sleep(Duration::from_millis(600));
        self.pointer(selector, text, &["pointerDown", "pointerUp"].map(|kind| json!({ "type": kind, "button": 0 })));
    }

    fn script(&self, script: &str) -> Value {
        self.post("/execute/sync", json!({ "script": script, "args": [] }))
    }

    /// The second click comes once the page has had time to answer the first.
    fn double_click(&self, selector: &str, text: &str) {
        self.find(selector, text);
        std::thread::sleep(Duration::from_millis(600));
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
