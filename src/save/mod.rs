//! Saved games: the rules, how the game started, and the text of each move. One loads by being played again.

pub(crate) mod disk;

use std::path::Path;
use std::sync::Arc;

use cardlaw_lang::source::{Guess, normal_form};
use cardlaw_lang::{Request, SaveFormat};
pub use disk::{LARGEST, read, read_json, rewrite, stem, write_new};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::error::ErrorCode;
use crate::files::archive::Archive;
use crate::files::{Decoded, decode};
use crate::game::Start;
use crate::luck::Luck;
use crate::position::Played;
use crate::{Diagnostic, Error, Game, Position, Severity};

const FORMAT: &str = "cardlaw save";
/// Starts an effect that was typed in `play --debug`, among the moves.
const TYPED: &str = "debug: ";

/// A saved game. It serialises as the JSON that [`Position::save`] gives.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Save {
    format: String,
    version: u64,
    /// For whoever reads the file. Loading does not use it.
    pub game: String,
    /// What a player at the table had to say of this position.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub note: Option<Note>,
    players: usize,
    /// As text, since many JSON readers round a large number.
    seed: String,
    deck: Vec<String>,
    /// Each seat's place among the deck lists, unless they take those in turn.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    decks: Vec<usize>,
    #[serde(default, skip_serializing_if = "Luck::is_empty")]
    luck: Luck,
    scenario: Option<String>,
    /// The text of each move.
    pub moves: Vec<String>,
    rules: Arc<Archive>,
    /// Of the file that it was read from.
    #[serde(skip)]
    guess: Option<Guess>,
}

/// A remark on a saved position.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Note {
    /// Who made it.
    pub by: String,
    /// What they said.
    pub text: String,
}

fn damaged(cause: impl std::fmt::Display) -> Error {
    Error::new(
        ErrorCode::DamagedFile,
        format!("this save is damaged: {cause}"),
        "it has not been changed; open an earlier copy of it",
    )
}

impl Save {
    /// Reads a save as it lies on a disk, in any encoding.
    pub fn from_bytes(bytes: &[u8]) -> Result<Save, Error> {
        let Ok(Decoded { text, guess }) = decode(bytes) else { return Save::from_json(Value::Null) };
        Ok(Save { guess, ..Save::parse(&text)? })
    }

    /// Reads a save's text.
    pub fn parse(text: &str) -> Result<Save, Error> {
        let text = text.trim_start_matches('\u{feff}');
        match crate::json::parse(text) {
            Ok(value) => Save::from_json(value),
            Err(error) if text.trim_start().starts_with('{') => Err(damaged(error)),
            Err(_) => Save::from_json(Value::Null),
        }
    }

    /// Reads a save that has been parsed as JSON.
    pub fn from_json(value: Value) -> Result<Save, Error> {
        if value["format"] != FORMAT {
            return Err(Error::new(
                ErrorCode::DamagedFile,
                "this is not a saved game",
                "`save FILE` in `cardlaw play` writes one",
            ));
        }
        let newest = SaveFormat::default().number();
        match value["version"].as_u64() {
            Some(version) if SaveFormat::numbered(version).is_some() => {
                let save: Save = crate::json::convert(value).map_err(damaged)?;
                Ok(Save { moves: save.moves.iter().map(|text| normal_form(text).into_owned()).collect(), ..save })
            }
            Some(newer) if newer > newest => Err(Error::new(
                ErrorCode::NewerFormat,
                format!("this save is in format {newer}, and this cardlaw reads formats up to {newest}"),
                "it has not been changed; open it with a newer cardlaw",
            )),
            _ => Err(damaged("its `version` is missing, or is not a whole number from 1 up")),
        }
    }

    /// Brings it up to the game that it was made from, which has since gone on or else back, without copying every
    /// move again.
    pub fn keep_up_with(&mut self, position: &Position) {
        if !Arc::ptr_eq(&self.rules, &position.game.archive) {
            *self = position.to_save();
        }
        self.moves.truncate(position.moves_made());
        self.moves.extend(position.played_from(self.moves.len()).map(|(_, text)| text.clone()));
    }

    /// As it is written to a file.
    pub fn text(&self) -> String {
        serde_json::to_string_pretty(self).unwrap_or_default() + "\n"
    }

    /// Plays the game again. A `question` is checked with its rules. If its last move hit a fault, so does this.
    pub(crate) fn open(&self, question: Option<&str>) -> Result<Position, Error> {
        let game = self.load_rules(question).map_err(|error| {
            if question.is_some() { error } else { damaged(format!("its rules do not load ({})", error.headline())) }
        })?;
        self.replay(&game)
    }

    fn load_rules(&self, question: Option<&str>) -> Result<Game, Error> {
        let effects = self.moves.iter().filter_map(|text| text.strip_prefix(TYPED)).map(str::to_owned).collect();
        let (question, format) = (question.map(str::to_owned), SaveFormat::numbered(self.version).unwrap_or_default());
        let mut game = Game::read(&*self.rules, &Request { question, effects, format, ..self.rules.request() })?;
        game.save_warning = self.guess.as_ref().map(|guess| Diagnostic::of_guess("in the save", guess).into());
        Ok(game)
    }

    pub(crate) fn replay(&self, game: &Game) -> Result<Position, Error> {
        let seed = self.seed.parse().map_err(|_| damaged("its seed is not a whole number"))?;
        let start = Start {
            players: self.players,
            seed,
            deck: self.deck.clone(),
            decks: self.decks.clone(),
            luck: self.luck.clone(),
            scenario: self.scenario.clone(),
        };
        let mut position = game.begin(start).map_err(|error| damaged(error.headline()))?;
        match position.repeat(self.moves.iter()) {
            Ok(()) => Ok(position),
            Err((number, Error::Fault(_))) if number == self.moves.len() && position.moves_made() == number => {
                Ok(position)
            }
            Err((number, error)) => Err(damaged(format!("move {number} cannot be made ({})", error.headline()))),
        }
    }
}

impl Game {
    /// All the files that it was loaded from, with its options, as one JSON text. It is the `rules` of a save, with that
    /// save's `version`.
    pub fn to_json(&self) -> String {
        serde_json::json!({ "version": self.inner.schema().format.number(), "rules": self.archive }).to_string()
    }

    /// Loads what [`Game::to_json`] gave.
    pub fn from_json(text: &str) -> Result<Game, Error> {
        #[derive(Deserialize)]
        struct Packed {
            version: u64,
            rules: Archive,
        }
        let refuse = |cause| {
            Error::new(
                ErrorCode::DamagedFile,
                format!("these are no packed rules: {cause}"),
                "load the game from its files",
            )
        };
        let Packed { version, rules } = crate::json::parse(text).and_then(crate::json::convert).map_err(refuse)?;
        let format =
            SaveFormat::numbered(version).ok_or_else(|| refuse(format!("this cardlaw has no format {version}")))?;
        Game::read(&rules, &Request { format, ..rules.request() })
    }
}

impl Position {
    /// The game so far, as JSON. It holds the rules too, so it opens whatever becomes of the game's files. It also
    /// gives away every hidden card.
    pub fn save(&self) -> String {
        self.to_save().text()
    }

    /// Opens what [`Position::save`] gave, at the same decision, with every move there to undo.
    pub fn load(save: &str) -> Result<Position, Error> {
        Save::parse(save)?.open(None)
    }

    /// Opens what [`Position::to_save`] gave.
    pub fn from_save(save: &Save) -> Result<Position, Error> {
        save.open(None)
    }

    /// Writes a save whole or not at all. It replaces an earlier save, and no other file.
    pub fn save_file(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        disk::write(&self.to_save(), path.as_ref())
    }

    /// Opens what [`Position::save_file`] wrote.
    pub fn load_file(path: impl AsRef<Path>) -> Result<Position, Error> {
        disk::read(path.as_ref())?.open(None)
    }

    /// The game after an effect such as `P1.Score += 5.`, which counts as a move.
    /// The rules are checked again with it, and the game played again.
    pub fn after_effect(&self, effect: &str) -> Result<Position, Error> {
        let mut save = self.to_save();
        save.moves.push(format!("{TYPED}{effect}"));
        let game = save.load_rules(None).map_err(|error| match error {
            Error::Mistakes(found) => {
                Error::Request(found.into_iter().filter(|found| found.severity == Severity::Error).collect())
            }
            other => other,
        })?;
        save.replay(&game)?.unless_failed()
    }

    /// Makes recorded moves, from the start of a game. The error has the number of the first that fails, from 1.
    pub(crate) fn repeat<'a>(&mut self, moves: impl Iterator<Item = &'a String>) -> Result<(), (usize, Error)> {
        let mut effects = 0..self.inner.game().code().typed.len();
        for (number, text) in (1..).zip(moves) {
            let typed =
                self.deciding().filter(|_| text.starts_with(TYPED)).and_then(|seat| Some((seat, effects.next()?)));
            let played = match typed {
                Some((seat, effect)) => self.advance(Played::Effect(seat, effect), text.clone()),
                None => self.play(text),
            };
            played.map_err(|error| (number, error))?;
        }
        Ok(())
    }

    /// Like [`Position::save`], as a value.
    pub fn to_save(&self) -> Save {
        let Start { players, seed, deck, decks, luck, scenario } = self.start.clone();
        Save {
            format: FORMAT.to_owned(),
            version: self.inner.game().schema().format.number(),
            game: self.game.name().to_owned(),
            note: None,
            players,
            seed: seed.to_string(),
            deck,
            decks,
            luck,
            scenario,
            moves: self.played.iter().map(|(_, text)| text.clone()).collect(),
            rules: Arc::clone(&self.game.archive),
            guess: None,
        }
    }
}
