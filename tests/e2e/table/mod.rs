//! `cardlaw table`, through its requests and its sockets.

mod designing;
mod friends;
mod one_screen;

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use serde_json::{Value, json};
use tempfile::TempDir;
use tungstenite::{Message, WebSocket};

use crate::support::*;

pub const GAME: &str = r#"define game "Sockets" for 2 players.
import std.hands.
define zone Field for each Player, in play.
define zone Gate in Field.
define zone Yard in Field.
define property Card.Weight (Number) = 1.
define state Main.
define transition Start to Main.
define transition Main to End when false.
define operation Play(Originator (Player), Card (Item), Destination (CardGroup))
    is Move(Originator, Card, empty, Originator.Hand, Destination).
after Transition(_, Main) then
    move "Ox" to P1.Hand.
    move "Scout" to P1.Hand.
    move "Hen" to P1.Hand.
    move "Secret" to P2.Hand.
Play(_, _, Destination is in Originator.Field) is allowed.
rule "Too heavy": Play(_, Card.Weight > 2, _) is not allowed.
rule "No hens at the gate": Play(_, "Hen", Destination.Name is Gate) is not allowed.
after Play(_, "Hen", _) then ActivePlayer = P2.
Card:
    Name: Ox
    Description: "<img src=x onerror='document.title=1'>"
    Weight: 3
Card:
    Name: Scout
    Event: Play as Card
        Owner picks Chosen in Owner.Hand asking "pick a card to throw away".
        move Chosen to State.General.Discard.
Card:
    Name: Hen
Card:
    Name: Secret
scenario "The ox alone":
    given state Main.
    given "Ox", "Hen" in P1.Hand.
"#;

/// All pick two cards at once, in secret, and pass them on. Then they play in turn.
pub const PASSING: &str = r#"define game "Passing" for 3 players.
import std.hands.
import std.turns.
define tag Animal { Ant, Bee, Cat, Dog, Eel, Fox, Gnu, Hen, Imp, Jay, Koi, Yak }
Card for each Animal: { Name: "{Animal}" }
define phases Start, Main until *.Hand is empty, End.
after Transition(_, Main) then
    shuffle Input.Deck.
    deal 4 from Input.Deck.
    for Player in Players at once, in secret:
        Player picks 2 Cards in Player.Hand.
        move Cards to Player.Next.Hand.
Discard(_, Card is in Originator.Hand) is allowed.
after Discard(_, _) then finish the turn.
"#;

pub const SUPPLY: &str = r#"define game "G" for 1 player.
define zone Supply.
define zone Mine for each Player.
define state Main.
define transition Start to Main.
define transition Main to End.
after Transition(_, Main) then move Input.Deck to State.General.Supply.
define operation Buy(Originator (Player), Card (Item)) is Move(Originator, Card, empty, State.General.Supply, Originator.Mine).
Buy(_, _) is allowed.
Card (200):
    Name: Penny
Card (10):
    Name: Forge
"#;

/// What one link gives.
pub struct Page {
    pub url: String,
    pub shown: Value,
}

impl Page {
    pub fn at(url: &str) -> Page {
        let mut page = Page { url: url.to_owned(), shown: Value::Null };
        page.look();
        page
    }

    pub fn host(&self) -> &str {
        self.url.split('/').nth(2).unwrap()
    }

    /// It starts and ends with a slash.
    pub fn path(&self) -> &str {
        self.url.split_once(self.host()).unwrap().1
    }

    pub fn raw(&self, head: &str, body: &str) -> (u16, String) {
        let (mut stream, mut reply) = (TcpStream::connect(self.host()).unwrap(), Vec::new());
        let request = format!("{head}\r\nConnection: close\r\nContent-Length: {}\r\n\r\n{body}", body.len());
        // A refusal may close the line before the whole request is read.
        let _ = stream.write_all(request.as_bytes());
        let _ = stream.read_to_end(&mut reply);
        let reply = String::from_utf8_lossy(&reply);
        (reply[9..12].parse().unwrap(), reply.split_once("\r\n\r\n").unwrap().1.to_owned())
    }

    pub fn get(&self, path: &str) -> (u16, String) {
        self.raw(&format!("GET {}{path} HTTP/1.1\r\nHost: {}", self.path(), self.host()), "")
    }

    pub fn send(&self, path: &str, body: &str) -> (u16, String) {
        let head =
            format!("POST {}{path} HTTP/1.1\r\nHost: {}\r\nContent-Type: application/json", self.path(), self.host());
        self.raw(&head, body)
    }

    pub fn post(&mut self, path: &str, body: &str) -> Value {
        let reply = loop {
            match self.send(path, body) {
                (429, _) => std::thread::sleep(Duration::from_millis(100)),
                (_, reply) => break serde_json::from_str::<Value>(&reply).unwrap(),
            }
        };
        if reply["version"].is_u64() {
            self.shown = reply.clone();
        }
        reply
    }

    pub fn ask(&mut self, command: Value) -> Value {
        self.post("command", &command.to_string())
    }

    pub fn look(&mut self) -> Value {
        self.ask(json!({ "cmd": "look" }))
    }

    pub fn act(&mut self, mut command: Value) -> Value {
        command["version"] = self.shown["version"].clone();
        self.ask(command)
    }

    pub fn play(&mut self, text: &str) -> Value {
        self.act(json!({ "cmd": "play", "move": text }))
    }

    /// Makes the move at this place among those that the page has now, counting round, and gives its text.
    pub fn play_nth(&mut self, place: usize) -> String {
        let moves = self.look()["scene"]["moves"].as_array().unwrap().clone();
        let text = moves[place % moves.len()]["text"].as_str().unwrap().to_owned();
        let reply = self.play(&text);
        assert!(reply["error"].is_null(), "{text}: {reply}");
        text
    }

    /// Looks until the table is as wanted, as it comes to be when bots or passes are made.
    pub fn wait_until(&mut self, is_wanted: impl Fn(&Value) -> bool) -> Value {
        for _ in 0..1200 {
            if is_wanted(&self.look()) {
                return self.shown.clone();
            }
            std::thread::sleep(Duration::from_millis(50));
        }
        panic!("it never came: {}", self.shown);
    }

    pub fn listen(&self) -> Socket {
        let stream = TcpStream::connect(self.host()).unwrap();
        stream.set_read_timeout(Some(Duration::from_secs(60))).unwrap();
        Socket(tungstenite::client(format!("{}socket", self.url.replacen("http", "ws", 1)), stream).unwrap().0)
    }
}

pub struct Socket(pub WebSocket<TcpStream>);

impl Socket {
    /// The next table and its story, or nothing once the line is closed.
    pub fn next(&mut self) -> Option<Value> {
        loop {
            let Message::Text(text) = self.0.read().ok()? else { continue };
            let message: Value = serde_json::from_str(&text).unwrap();
            if message["table"].is_object() {
                return Some(message);
            }
        }
    }

    /// All that is sent, up to and with the first table that is as wanted.
    pub fn until(&mut self, is_wanted: impl Fn(&Value) -> bool) -> Vec<Value> {
        let mut sent = vec![self.next().unwrap()];
        while !is_wanted(&sent[sent.len() - 1]["table"]) {
            sent.push(self.next().unwrap());
        }
        sent
    }
}

/// A running `cardlaw table`. It is its host's page too.
pub struct Table {
    child: Child,
    /// Its line of JSON.
    pub links: Value,
    host: Page,
}

impl Table {
    pub fn open(folder: &Path, arguments: &[&str]) -> Table {
        let mut command = Command::new(BINARY);
        command.args(["table", "--no-open", "--json", "--bots", "random"]).args(arguments).current_dir(folder);
        let mut child = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        let line = BufReader::new(child.stdout.take().unwrap()).lines().next().expect("it starts").unwrap();
        let links: Value = serde_json::from_str(&line).unwrap();
        Table { child, host: Page::at(links["url"].as_str().unwrap()), links }
    }

    pub fn share(folder: &Path, people: usize, arguments: &[&str]) -> Table {
        Table::open(folder, &[arguments, &["--share", "127.0.0.1", "--people", &people.to_string()]].concat())
    }

    /// Of a seat, or of `watch`.
    pub fn link(&self, name: &str) -> &str {
        self.links["seats"][name].as_str().or(self.links[name].as_str()).unwrap()
    }

    pub fn page(&self, name: &str) -> Page {
        Page::at(self.link(name))
    }
}

impl std::ops::Deref for Table {
    type Target = Page;

    fn deref(&self) -> &Page {
        &self.host
    }
}

impl std::ops::DerefMut for Table {
    fn deref_mut(&mut self) -> &mut Page {
        &mut self.host
    }
}

impl Drop for Table {
    fn drop(&mut self) {
        self.child.kill().unwrap();
        self.child.wait().unwrap();
    }
}

fn sockets(arguments: &[&str]) -> (TempDir, Table) {
    let folder = game_folder(GAME);
    let table = Table::open(folder.path(), &[&["."], arguments].concat());
    (folder, table)
}

/// The names of the cards of a seat's hand, as a table shows them, sorted.
fn hand(table: &Value, seat: usize) -> Vec<String> {
    let zones = table["scene"]["seats"][seat]["zones"].as_array().unwrap();
    let cards = zones.iter().find(|zone| zone["isHand"] == true).unwrap()["cards"].as_array().unwrap();
    let names = cards
        .iter()
        .flat_map(|card| vec![card["name"].as_str().unwrap().to_owned(); card["count"].as_u64().unwrap() as usize]);
    let mut names: Vec<String> = names.collect();
    names.sort();
    names
}
