//! `cardlaw pipe`: one JSON request a line in, and one reply a line out.

use std::collections::BTreeMap;
use std::io::{self, BufRead, Read, Write};

use serde::Deserialize;
use serde_json::{Value, json};

use super::ask::status;
use super::output::{Outcome, Output, json_line};
use super::setup::GameArgs;

use crate::bots::HINT_PLAYOUTS;
use crate::game::Start;
use crate::save::{Save, disk};
use crate::{Diagnostic, Error, Game, Position, read_request, seed_from};

/// The most sets of options whose games are kept loaded.
const MOST_GAMES: usize = 64;
const REQUESTS: &str = "send one JSON object a line, whose `cmd` is new, play, undo, why, hint, view, save or load";

type Settings = BTreeMap<String, String>;

#[derive(Deserialize)]
#[serde(tag = "cmd", rename_all = "lowercase", deny_unknown_fields)]
enum Request {
    New {
        players: Option<usize>,
        seed: Option<Value>,
        options: Option<BTreeMap<String, Value>>,
        deck: Option<Vec<String>>,
    },
    Play {
        r#move: String,
    },
    Undo {},
    Why {
        r#move: String,
    },
    Hint {
        playouts: Option<u32>,
    },
    View {
        player: String,
    },
    Save {},
    Load {
        save: Value,
    },
}

struct Pipe<'a> {
    arguments: &'a GameArgs,
    games: BTreeMap<Settings, Game>,
    position: Option<Position>,
}

pub fn run(arguments: &GameArgs, out: &mut Output) -> Outcome {
    let mut pipe = Pipe { arguments, games: [(Settings::new(), arguments.load(out)?)].into(), position: None };
    let (mut input, mut output, mut line) = (io::stdin().lock(), io::stdout().lock(), Vec::new());
    while input.by_ref().take(disk::LARGEST as u64).read_until(b'\n', &mut line)? > 0 {
        let reply = if line.len() == disk::LARGEST && !line.ends_with(b"\n") {
            input.skip_until(b'\n')?;
            Err(Error::request(format!("this request is longer than {} MiB", disk::LARGEST >> 20), REQUESTS))
        } else {
            read_request(&line, REQUESTS).and_then(|(request, guess)| pipe.reply(request, guess))
        };
        let mut reply = reply.unwrap_or_else(|error| json!({ "ok": false, "error": error.in_words() }));
        reply["ok"] = reply.get("error").is_none().into();
        output.write_all(json_line(&reply)?.as_bytes())?;
        output.flush()?;
        line.clear();
    }
    Ok(true.into())
}

/// Saves and `simulate` write a seed as a string, since many JSON readers round large numbers.
fn read_seed(seed: Value) -> Result<u64, Error> {
    let refusal = || {
        Error::request("cannot read this `seed`", "give a whole number from 0 to 2^64 - 1, or its digits as a string")
    };
    seed.as_u64().or_else(|| seed_from(seed.as_str()?).ok()).ok_or_else(refusal)
}

impl Pipe<'_> {
    /// Warnings go in the reply, since a program that never reads standard error would block once that was full.
    fn reply(&mut self, request: Request, guess: Option<Diagnostic>) -> Result<Value, Error> {
        let opens_game = matches!(request, Request::New { .. } | Request::Load { .. });
        let mut reply = self.answer(request)?;
        let mut warnings: Vec<Diagnostic> = guess.into_iter().collect();
        if opens_game {
            warnings.extend(self.position()?.game.reading_warnings());
        }
        if !warnings.is_empty() {
            reply["warnings"] = json!(warnings);
        }
        Ok(reply)
    }

    fn answer(&mut self, request: Request) -> Result<Value, Error> {
        match request {
            Request::New { players, seed, options, deck } => {
                let game = self.game(options.unwrap_or_default())?;
                let start = Start {
                    luck: Default::default(),
                    players: game.seats(players)?,
                    seed: seed.map_or(Ok(0), read_seed)?,
                    deck: deck.unwrap_or_default(),
                    decks: Vec::new(),
                    scenario: None,
                };
                self.position = Some(game.begin(start)?);
            }
            Request::Load { save } => {
                let save = if let Value::String(text) = &save { Save::parse(text) } else { Save::from_json(save) };
                self.position = Some(save?.open(None)?.unless_failed()?);
            }
            Request::Play { r#move } => {
                let position = self.position()?;
                let before = position.moves_made();
                position.play_for(&r#move, Some(position.inner.deciding())).inspect_err(|_| {
                    // A move that hits a fault in the rules changes nothing either.
                    if position.moves_made() > before {
                        position.undo();
                    }
                })?;
            }
            Request::Undo {} if self.position()?.undo() => {}
            Request::Undo {} => {
                return Err(Error::request("there is no move to undo", "this is the game's first decision"));
            }
            Request::Why { r#move } => {
                let position = self.position()?;
                return Ok(json!(position.why_for(&r#move, Some(position.inner.deciding()))?));
            }
            Request::Hint { playouts } => {
                return Ok(json!({ "hints": self.position()?.hints(playouts.unwrap_or(HINT_PLAYOUTS))? }));
            }
            Request::View { player } => {
                let position = self.position()?;
                return Ok(json!({ "view": position.view(position.seat_called(&player)?)? }));
            }
            Request::Save {} => return Ok(json!({ "save": self.position()?.to_save() })),
        }
        let mut status = status(self.position()?);
        // The reasons for a stall are written for the designer, and may name hidden cards.
        status.as_object_mut().map(|fields| fields.remove("reasons"));
        Ok(status)
    }

    fn position(&mut self) -> Result<&mut Position, Error> {
        self.position.as_mut().ok_or_else(|| Error::request("no game has started", "send `new` or `load` first"))
    }

    fn game(&mut self, options: BTreeMap<String, Value>) -> Result<Game, Error> {
        let written = |value: Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
        let settings: Settings = options.into_iter().map(|(option, value)| (option, written(value))).collect();
        if let Some(game) = self.games.get(&settings) {
            return Ok(game.clone());
        }
        let mut options = self.arguments.options();
        options.request.options.retain(|(option, _)| !settings.contains_key(option));
        options.request.options.extend(settings.clone());
        let game = Game::load_with(&self.arguments.game, &options)?;
        if self.games.len() == MOST_GAMES {
            self.games.pop_last();
        }
        self.games.insert(settings, game.clone());
        Ok(game)
    }
}
