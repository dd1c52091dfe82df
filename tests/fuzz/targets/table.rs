//! Requests to a shared table. One that is refused must change nothing, and so must all of a watcher's.
//!
//! An input's first byte chooses a game. Each line after it is a letter for the sender, and then a request. `@v` stands for
//! the sender's version, and `@0` to `@9` for one of the moves that their page offers or refuses.

use std::sync::LazyLock;

use cardlaw::table::{Links, Progress, REQUEST_HELP, Role, Session, Setup};
use cardlaw::{Bot, Game, Position, Seating, read_request};
use serde_json::{Value, json};

const ROLES: [Role; 4] = [Role::Seat(0), Role::Seat(1), Role::Watcher, Role::Host];
/// No guest may make these requests.
const HOSTS_OWN: [&str; 11] =
    ["new", "designer", "save", "source", "scenario", "relink", "bot", "pace", "open_note", "sit", "rewind"];

/// Between them they have bets, secret rounds, a stack, sets of cards and picks.
static STARTS: LazyLock<[Position; 5]> = LazyLock::new(|| {
    ["leduc", "draft", "ambush", "rummy", "monster-lab"].map(|name| Game::load(name).unwrap().start(2, 1).unwrap())
});

struct FixedLinks;

impl Links for FixedLinks {
    fn roles(&self) -> Vec<Role> {
        ROLES.to_vec()
    }

    fn url(&self, role: Role) -> String {
        format!("/{role}")
    }

    fn renew(&self, _: Role) -> std::io::Result<()> {
        Ok(())
    }

    fn remove(&self, _: Role) {}
}

pub fn seeds() -> Vec<Vec<u8>> {
    let guests = [
        r#"{"cmd": "why", "version": @v, "move": "@7"}"#,
        r#"{"cmd": "why", "version": @v, "pointed": [1, 4]}"#,
        r#"{"cmd": "play", "version": @v, "move": "@1", "number": 2}"#,
        r#"{"cmd": "past", "version": @v, "about": "P1.Hand.Count"}"#,
        r#"{"cmd": "past", "version": @v, "about": "line 2"}"#,
        r#"{"cmd": "put_back", "version": @v, "pointed": 3}"#,
        r#"{"cmd": "cancel", "version": @v}"#,
        "{\"cmd\": \"undo\", \"version\": @v}\nb{\"cmd\": \"consent\", \"request\": 1, \"agrees\": true}",
        r#"{"cmd": "forced_passes", "automatic": false}"#,
        r#"{"cmd": "pass_to_next_turn", "version": @v, "on": true}"#,
        r#"{"cmd": "name", "name": "Zoë"}"#,
        r#"{"cmd": "note", "text": "Too strong"}"#,
    ];
    let hosts = [
        r#"{"cmd": "name", "seat": "P2", "name": "Guest"}"#,
        r#"{"cmd": "bot", "seat": "P2", "on": true}"#,
        r#"{"cmd": "designer", "on": true}"#,
        r#"{"cmd": "scenario", "warned": true}"#,
        r#"{"cmd": "relink", "link": "P1"}"#,
        r#"{"cmd": "new", "players": 2, "people": 2, "seed": "5"}"#,
        r#"{"cmd": "source", "file": "std.hands"}"#,
    ];
    let requests = guests.map(|own| format!("a{own}")).into_iter().chain(hosts.map(|own| format!("d{own}")));
    let play =
        |sender: char, place: u8| format!("{sender}{{\"cmd\": \"play\", \"version\": @v, \"move\": \"@{place}\"}}\n");
    let round = play('a', 0) + &play('b', 1) + &play('a', 2);
    let in_each_game =
        |request: String| ('0'..='4').map(|game| format!("{game}\n{round}{request}\n{round}")).collect::<Vec<_>>();
    let hint = "2\na{\"cmd\": \"hint\", \"version\": @v}".to_owned();
    requests.flat_map(in_each_game).chain([hint]).map(String::into_bytes).collect()
}

fn filled(line: &[u8], table: &Value) -> Vec<u8> {
    let Ok(text) = str::from_utf8(line) else { return line.to_vec() };
    let moves = ["moves", "refused"].iter().filter_map(|part| table["scene"][part].as_array()).flatten();
    let moves = moves.map(|own| own["text"].to_string()).collect::<Vec<_>>();
    let mut text = text.replace("@v", &table["version"].to_string());
    for (digit, written) in moves.iter().cycle().take(10).enumerate() {
        text = text.replace(&format!("\"@{digit}\""), written);
    }
    text.into_bytes()
}

pub fn run(bytes: &[u8]) -> bool {
    let [game, lines @ ..] = bytes else { return false };
    let game = usize::from(*game) % STARTS.len();
    let mut setup = Setup::new(STARTS[game].clone());
    setup.seating = Seating::new(2, vec![Bot::default()]).unwrap();
    setup.links = Some(Box::new(FixedLinks));
    let session = Session::open(setup).unwrap();
    session.answer(&Role::Host, json!({ "cmd": "pace", "waits": false })).unwrap();
    let look = || ROLES.map(|role| session.answer(&role, json!({ "cmd": "look" })).unwrap());

    let (mut tables, mut has_moved) = (look(), false);
    for line in lines.split(|byte| *byte == b'\n').take(40) {
        let [sender, request @ ..] = line else { continue };
        let sender = usize::from(sender.wrapping_sub(b'a')) % ROLES.len();
        let Ok((request, _)) = read_request::<Value>(&filled(request, &tables[sender]), REQUEST_HELP) else { continue };
        let (role, command) = (ROLES[sender], request["cmd"].as_str().unwrap_or_default().to_owned());
        // In all but the smallest game, a hint takes its two seconds.
        if command == "hint" && game != 0 {
            continue;
        }

        let answer = session.answer(&role, request.clone());
        let is_question = ["look", "why", "past", "hint"].contains(&&*command);
        assert!(answer.is_err() || role == Role::Host || !HOSTS_OWN.contains(&&*command), "{role} may {request}");
        if answer.is_err() || is_question || role == Role::Watcher {
            assert!(look() == tables, "{role} changed the table with {request}");
            continue;
        }
        has_moved |= command == "play";
        for _ in 0..6 {
            match session.advance() {
                Progress::Think(turn) => session.accept(turn.decide()),
                Progress::Moved => {}
                Progress::Wait(_) | Progress::Idle => break,
            }
        }
        tables = look();
    }
    has_moved
}
