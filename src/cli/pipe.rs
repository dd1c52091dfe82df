//! `cardlaw pipe`: one JSON request a line in, and one reply a line out.

use std::collections::BTreeMap;
use std::io::{self, BufRead, Read, Write};

use cardlaw::env::Environment;
use cardlaw::save::{self, Save};
use cardlaw::{Diagnostic, Error, ErrorCode, Game, HINT_PLAYOUTS, Position, Start, read_request, seed_from};
use serde::Deserialize;
use serde_json::{Value, json};

use super::ask::status;
use super::output::{Outcome, Output, json_line};
use super::setup::GameArgs;

/// The most sets of options whose games are kept loaded.
const MOST_GAMES: usize = 64;
const MOST_FORKS: usize = 10_000;
const REQUESTS: &str = "send one JSON object a line, whose `cmd` is new, play, undo, why, hint, view, fork, drop, cards, actions, save or load";

type Settings = BTreeMap<String, String>;

#[derive(Deserialize)]
struct Addressed {
    /// The game that `new` starts is 0.
    #[serde(default)]
    fork: u64,
    #[serde(flatten)]
    request: Request,
}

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
        r#move: Option<String>,
        id: Option<u32>,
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
    Fork {},
    Drop {},
    Cards {},
    Actions {},
    Save {},
    Load {
        save: Value,
    },
}

struct Pipe<'a> {
    arguments: &'a GameArgs,
    games: BTreeMap<Settings, Game>,
    positions: BTreeMap<u64, Position>,
    /// No number is given twice, so a late request cannot reach the wrong fork.
    last_fork: u64,
}

pub fn run(arguments: &GameArgs, out: &mut Output) -> Outcome {
    let games = [(Settings::new(), arguments.load(out)?)].into();
    let mut pipe = Pipe { arguments, games, positions: BTreeMap::new(), last_fork: 0 };
    let (mut input, mut output, mut line) = (io::stdin().lock(), io::stdout().lock(), Vec::new());
    while input.by_ref().take(save::LARGEST as u64).read_until(b'\n', &mut line)? > 0 {
        let reply = if line.len() == save::LARGEST && !line.ends_with(b"\n") {
            input.skip_until(b'\n')?;
            Err(Error::new(
                ErrorCode::OverLimit,
                format!("this request is longer than {} MiB", save::LARGEST >> 20),
                REQUESTS,
            ))
        } else {
            read_request(&line, REQUESTS).and_then(|(request, guess)| pipe.reply(request, guess))
        };
        let mut reply = reply
            .unwrap_or_else(|error| json!({ "ok": false, "error": error.in_words(), "code": error.code().name() }));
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
        Error::new(
            ErrorCode::InvalidValue,
            "cannot read this `seed`",
            "give a whole number from 0 to 2^64 - 1, or its digits as a string",
        )
    };
    seed.as_u64().or_else(|| seed_from(seed.as_str()?).ok()).ok_or_else(refusal)
}

/// A move that hits a fault in the rules changes nothing, as an illegal one does.
fn play(position: &mut Position, text: Option<String>, id: Option<u32>) -> Result<(), Error> {
    let before = position.moves_made();
    let played = match (text, id) {
        (Some(text), None) => position.play_as(position.last_to_decide(), &text),
        (None, Some(id)) => position.play_id(id),
        _ => Err(Error::new(ErrorCode::BadRequest, "`play` takes a `move` or an `id`", "give one of the two")),
    };
    if played.is_err() && position.moves_made() > before {
        position.undo();
    }
    played
}

impl Pipe<'_> {
    /// Warnings go in the reply, since a program that never reads standard error would block once that was full.
    fn reply(&mut self, Addressed { fork, request }: Addressed, guess: Option<Diagnostic>) -> Result<Value, Error> {
        if fork != 0 {
            self.position(fork)?;
        }
        let opens_game = matches!(request, Request::New { .. } | Request::Load { .. });
        let mut reply = self.answer(fork, request)?;
        let mut warnings: Vec<Diagnostic> = guess.into_iter().collect();
        if opens_game {
            warnings.extend(self.position(fork)?.game().reading_warnings());
        }
        if !warnings.is_empty() {
            reply["warnings"] = json!(warnings);
        }
        Ok(reply)
    }

    fn answer(&mut self, fork: u64, request: Request) -> Result<Value, Error> {
        match request {
            Request::New { players, seed, options, deck } => {
                let game = self.game(options.unwrap_or_default())?;
                let start = Start::new(game.seats(players)?, seed.map_or(Ok(0), read_seed)?);
                self.positions.insert(fork, game.begin(start.deck(deck.unwrap_or_default()))?);
            }
            Request::Load { save } => {
                let save = if let Value::String(text) = &save { Save::parse(text) } else { Save::from_json(save) };
                self.positions.insert(fork, Position::from_save(&save?)?.unless_failed()?);
            }
            Request::Play { r#move, id } => play(self.position(fork)?, r#move, id)?,
            Request::Undo {} if self.position(fork)?.undo() => {}
            Request::Undo {} => {
                return Err(Error::new(
                    ErrorCode::WrongMoment,
                    "there is no move to undo",
                    "this is the game's first decision",
                ));
            }
            Request::Why { r#move } => {
                let position = self.position(fork)?;
                return Ok(json!(position.why_as(position.last_to_decide(), &r#move)?));
            }
            Request::Hint { playouts } => {
                return Ok(json!({ "hints": self.position(fork)?.hints(playouts.unwrap_or(HINT_PLAYOUTS))? }));
            }
            Request::View { player } => {
                let position = self.position(fork)?;
                return Ok(json!({ "view": position.view(position.seat_called(&player)?)? }));
            }
            Request::Fork {} if self.positions.len() > MOST_FORKS => {
                return Err(Error::new(
                    ErrorCode::OverLimit,
                    format!("there are {MOST_FORKS} forks already"),
                    "`drop` some",
                ));
            }
            Request::Fork {} => {
                let copy = self.position(fork)?.clone();
                self.last_fork += 1;
                self.positions.insert(self.last_fork, copy);
                return Ok(json!({ "fork": self.last_fork }));
            }
            Request::Drop {} if fork == 0 => {
                return Err(Error::new(
                    ErrorCode::BadRequest,
                    "`drop` needs a `fork`",
                    "give the number that `fork` gave",
                ));
            }
            Request::Drop {} => {
                self.positions.remove(&fork);
                return Ok(json!({}));
            }
            Request::Cards {} => return Ok(json!({ "cards": self.game_at(fork)?.cards() })),
            Request::Actions {} => {
                let environment = Environment::new(&self.game_at(fork)?, &Default::default())?;
                let names = (0..environment.action_count() as u32).map(|id| environment.action_name(id));
                return Ok(json!({ "actions": names.collect::<Result<Vec<_>, _>>()? }));
            }
            Request::Save {} => return Ok(json!({ "save": self.position(fork)?.to_save() })),
        }
        let mut status = status(self.position(fork)?);
        // The reasons for a stall are written for the designer, and may name hidden cards.
        status.as_object_mut().map(|fields| fields.remove("reasons"));
        Ok(status)
    }

    fn position(&mut self, fork: u64) -> Result<&mut Position, Error> {
        self.positions.get_mut(&fork).ok_or_else(|| match fork {
            0 => Error::new(ErrorCode::WrongMoment, "no game has started", "send `new` or `load` first"),
            _ => Error::new(
                ErrorCode::UnknownName,
                format!("there is no fork {fork}"),
                "give a number that `fork` gave, and not one that is dropped",
            ),
        })
    }

    /// Before any game has started, it is the one that the command names.
    fn game_at(&mut self, fork: u64) -> Result<Game, Error> {
        self.positions.get(&fork).map(|position| position.game().clone()).map_or_else(|| self.game(BTreeMap::new()), Ok)
    }

    fn game(&mut self, options: BTreeMap<String, Value>) -> Result<Game, Error> {
        let written = |value: Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
        let settings: Settings = options.into_iter().map(|(option, value)| (option, written(value))).collect();
        if let Some(game) = self.games.get(&settings) {
            return Ok(game.clone());
        }
        let options = settings.iter().fold(self.arguments.options(), |options, (name, value)| options.set(name, value));
        let game = Game::load_with(&self.arguments.game, &options)?;
        if self.games.len() == MOST_GAMES {
            self.games.pop_last();
        }
        self.games.insert(settings, game.clone());
        Ok(game)
    }
}
