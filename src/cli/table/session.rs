//! The one game at the table, and what the page can ask of it.

use std::path::PathBuf;
use std::time::Duration;

use cardlaw_lang::ids::Seat;
use serde::Deserialize;
use serde_json::{Value, json};

use super::reload::{Snag, replay_under};
use super::scenario;
use super::scene::{Scene, Token};
use super::shelf::Shelf;
use crate::cli::autosave::Autosave;
use crate::cli::seating::{Seating, time_limit};
use crate::cli::setup::fresh_seed;
use crate::error::first_few;
use crate::game::{Start, no_such_scenario};
use crate::save::Save;
use crate::{Diagnostic, Error, Position};

/// Bots go on for this long through decisions that leave nothing to show.
const QUIET_TIME: Duration = Duration::from_millis(300);

/// A `version` is that of the table which the page has drawn. A click on an older one does nothing.
#[derive(Deserialize)]
#[serde(tag = "cmd", rename_all = "lowercase", deny_unknown_fields)]
pub enum Command {
    Look {
        version: Option<u64>,
    },
    Play {
        version: u64,
        r#move: String,
    },
    Bot {
        version: u64,
    },
    Undo {
        version: u64,
    },
    /// First that the last person has left the screen, and then that the next is at it.
    Sit {
        version: u64,
    },
    /// Takes the changed rules, from just before the move that they refuse.
    Rewind {
        version: u64,
    },
    New {
        players: Option<usize>,
        people: Option<usize>,
        seed: Option<u64>,
        scenario: Option<String>,
    },
    Designer {
        on: bool,
    },
    Save {},
    /// About a move, or else the nearest one to what is pointed at.
    Why {
        version: u64,
        r#move: Option<String>,
        pointed: Option<Vec<Token>>,
    },
    /// About the past of a card, a rule or a value, or of a line of the log.
    Past {
        version: u64,
        about: String,
    },
    Source {
        file: String,
    },
    /// It names every hidden card, so it needs the designer's switch, or to have been warned of.
    Scenario {
        #[serde(default)]
        warned: bool,
    },
}

pub struct Session {
    position: Position,
    seating: Seating,
    shelf: Shelf,
    autosave: Autosave,
    /// False for a save of some other game than the one whose files are watched.
    follows_files: bool,
    snag: Option<Snag>,
    /// Nobody, while a shared screen is on its way to the next person.
    at_screen: Option<Seat>,
    is_designer: bool,
    version: u64,
    notice: Option<String>,
}

impl Session {
    pub fn new(position: Position, is_saved: bool, seating: Seating, shelf: Shelf, command: String) -> Session {
        let autosave = Autosave::new(&position, command, &seating, true);
        let mut session = Session {
            position: position.clone(),
            seating,
            shelf,
            autosave,
            follows_files: true,
            snag: None,
            at_screen: None,
            is_designer: false,
            version: 1,
            notice: None,
        };
        session.seat_at(position, is_saved);
        session
    }

    pub fn answer(&mut self, command: Command) -> Result<Value, Error> {
        if self.shelf.refresh() {
            (self.version, self.notice) = (self.version + 1, None);
            self.follow_rules();
        }
        let notice = match command {
            Command::Look { version } if version == Some(self.version) => return Ok(json!({})),
            Command::Why { version, .. } | Command::Past { version, .. } if version != self.version => {
                return Ok(json!({}));
            }
            Command::Look { .. } => return Ok(self.table()),
            Command::Play { version, .. }
            | Command::Bot { version }
            | Command::Undo { version }
            | Command::Sit { version }
            | Command::Rewind { version }
                if version != self.version =>
            {
                return Ok(self.table());
            }
            Command::Why { r#move, pointed, .. } => return self.why(r#move, &pointed.unwrap_or_default()),
            Command::Past { .. } if self.is_covered() => return Ok(json!({})),
            Command::Past { about, .. } => return Ok(json!({ "past": self.position.why_for(&about, self.reader())? })),
            Command::Source { file } => return self.source(&file),
            Command::Scenario { warned } if warned || self.is_designer => {
                return Ok(json!({ "scenario": scenario::write(&self.position)? }));
            }
            Command::Scenario { .. } => {
                return Err(Error::request("a scenario names every hidden card", "turn on the designer's switch"));
            }
            Command::Play { r#move, .. } => self.play(&r#move).map(|()| None)?,
            Command::Bot { .. } => self.let_bots_move(),
            Command::Undo { .. } => self.undo().map(|()| None)?,
            Command::Sit { .. } => {
                match (self.at_screen, self.awaited()) {
                    (None, awaited) => self.at_screen = awaited,
                    (Some(_), Some(_)) => self.at_screen = None,
                    (Some(_), None) => {}
                }
                None
            }
            Command::Rewind { .. } => self.rewind()?,
            Command::New { players, people, seed, scenario } => self.start(players, people, seed, scenario)?,
            Command::Designer { on } => {
                if std::mem::replace(&mut self.is_designer, on) && !on {
                    self.leave_screen();
                }
                None
            }
            Command::Save {} => named(self.autosave.save_now(&self.position))?.map(|path| format!("Saved as {path}.")),
        };
        Ok(self.changed(notice))
    }

    pub fn load(&mut self, save: &Save) -> Result<Value, Error> {
        let notice = self.replace(save.open(None)?, true)?;
        Ok(self.changed(notice.or(Some("Loaded, under the rules that the save holds.".to_owned()))))
    }

    fn changed(&mut self, notice: Option<String>) -> Value {
        (self.version, self.notice) = (self.version + 1, notice);
        self.table()
    }

    /// Whose eyes the page looks through. While nobody has the screen, nothing of the game is sent.
    fn reader(&self) -> Option<Seat> {
        (!self.is_designer).then(|| self.at_screen.unwrap_or(Seat(0)))
    }

    fn is_covered(&self) -> bool {
        !self.is_designer && self.at_screen.is_none()
    }

    /// Whoever clicked last, a shared screen then waits for somebody to say who they are.
    fn leave_screen(&mut self) {
        self.at_screen = (self.seating.people < 2).then_some(Seat(0));
    }

    fn next_person(&self) -> Option<Seat> {
        self.position.deciding().filter(|&seat| self.seating.is_person(seat))
    }

    /// Whether whoever is at the screen may move now.
    fn may_move(&self) -> bool {
        self.next_person().is_some_and(|seat| self.is_designer || self.at_screen == Some(seat))
    }

    /// Who should be given the screen. A game that is over is shown to the first seat.
    fn awaited(&self) -> Option<Seat> {
        let is_over = self.position.deciding().is_none();
        self.next_person().filter(|_| !self.may_move()).or((is_over && self.is_covered()).then_some(Seat(0)))
    }

    /// Those of the files as they are now, if the game follows them.
    fn warnings(&self) -> Option<Value> {
        let files = self.shelf.game(self.position.start.scenario.as_deref()).filter(|_| self.follows_files);
        let warnings = files.unwrap_or(&self.position.game).reading_warnings();
        let details = first_few(warnings.iter().map(Diagnostic::to_string));
        (!warnings.is_empty()).then(|| json!({ "count": warnings.len(), "details": details }))
    }

    fn table(&mut self) -> Value {
        let (reader, may_move, is_covered) = (self.reader(), self.may_move(), self.is_covered());
        let mistakes = self
            .shelf
            .mistakes
            .as_ref()
            .map(|error| json!({ "headline": "The changed files have errors.", "details": error.to_string() }));
        let game = self.shelf.game(None).unwrap_or(&self.position.game);
        json!({
            "version": self.version,
            "title": self.position.game.name(),
            "designer": self.is_designer,
            "viewer": self.next_person().filter(|_| self.is_designer).or(self.at_screen).unwrap_or(Seat(0)).to_string(),
            "people": self.seating.people,
            "seats": [game.players().start(), game.players().end()],
            "scenarios": self.shelf.scenarios(),
            "notice": self.notice,
            "trouble": mistakes.or_else(|| self.snag.as_ref().filter(|_| !is_covered).map(|snag| snag.describe(reader))),
            "warnings": self.warnings(),
            "canUndo": self.seating.last_decision(&self.position).is_some(),
            "botToMove": self.position.deciding().is_some() && self.next_person().is_none(),
            "handOver": self.awaited().map(|seat| seat.to_string()),
            "scene": (!is_covered).then(|| Scene::new(&self.position, reader).describe(may_move)),
        })
    }

    fn play(&mut self, text: &str) -> Result<(), Error> {
        if !self.may_move() {
            return Err(Error::request("it is not your decision", "wait for your turn"));
        }
        let (before, reader) = (self.position.moves_made(), self.reader());
        // A move that hits a fault stands, so that the table shows the fault and can undo it.
        self.position
            .play_as(text, reader)
            .or_else(|error| if self.position.moves_made() > before { Ok(()) } else { Err(error) })?;
        self.autosave.follow(&self.position, &self.seating);
        Ok(())
    }

    /// Until there is something new to show. The notice of the change before stays.
    fn let_bots_move(&mut self) -> Option<String> {
        let (told, is_late) = (self.position.inner.log_length(), time_limit(QUIET_TIME));
        while self.position.deciding().is_some() && self.next_person().is_none() {
            let action = self.seating.bot_move(&mut self.position);
            let has_failed = self.position.play_legal(action).is_err();
            if has_failed || is_late() || !self.position.inner.log_since(told, self.reader().as_slice()).is_empty() {
                break;
            }
        }
        self.autosave.follow(&self.position, &self.seating);
        self.notice.take()
    }

    fn undo(&mut self) -> Result<(), Error> {
        self.seating.undo(&mut self.position)?;
        self.autosave.follow(&self.position, &self.seating);
        if self.snag.is_some() {
            self.follow_rules();
        }
        Ok(())
    }

    fn why(&mut self, text: Option<String>, pointed: &[Token]) -> Result<Value, Error> {
        let reader = self.reader();
        if !self.may_move() {
            return Ok(json!({}));
        }
        let readings = match text {
            Some(text) => self.position.readings(&text, reader)?,
            None => self.position.inner.attempts_with(&Scene::new(&self.position, reader).values(pointed)?, reader),
        };
        if readings.is_empty() {
            let plain = "No move of this game takes it.";
            return Ok(
                json!({ "why": { "words": "use this", "legal": false, "plain": plain, "reasons": [], "remedies": [] } }),
            );
        }
        let action = self.position.nearest(&readings, reader);
        let mut why = json!(self.position.explain(action, reader)?);
        why["words"] = self.position.inner.move_words_for(&action, reader).into();
        Ok(json!({ "why": why }))
    }

    /// Only a text that the game was loaded from, and never a path on the disk.
    fn source(&self, name: &str) -> Result<Value, Error> {
        let sources = self.position.sources();
        let found = sources.files().find(|(_, file)| file.name == name);
        let (id, file) =
            found.ok_or_else(|| Error::request("the game has no such file", "name one that it imports"))?;
        Ok(json!({ "source": sources.numbered_lines(id).zip(file.text.lines()).collect::<Vec<_>>() }))
    }

    /// If the game cannot be played again under the files as they are now, it goes on under the rules that it had.
    fn follow_rules(&mut self) {
        let game = self.shelf.game(self.position.start.scenario.as_deref());
        self.snag = None;
        let Some(game) = game.filter(|game| self.follows_files && game.rulebook != self.position.game.rulebook) else {
            return;
        };
        match replay_under(game, &self.position) {
            Ok(position) => {
                self.position = position;
                if self.position.moves_made() > 0 {
                    self.autosave.follow(&self.position, &self.seating);
                } else {
                    self.autosave.rest(&self.position);
                }
                self.notice = Some("The rules are reloaded, and the game so far is replayed under them.".to_owned());
            }
            Err(snag) => self.snag = Some(snag),
        }
    }

    fn rewind(&mut self) -> Result<Option<String>, Error> {
        self.follow_rules();
        let Some(Snag::Move { before, .. }) = &self.snag else { return Ok(None) };
        let before = (**before).clone();
        let saved = named(self.autosave.save_now(&self.position))?;
        self.seat_at(before, false);
        Ok(saved.map(|path| format!("The game under the earlier rules is saved as {path}.")))
    }

    fn start(
        &mut self,
        players: Option<usize>,
        people: Option<usize>,
        seed: Option<u64>,
        scenario: Option<String>,
    ) -> Result<Option<String>, Error> {
        let game = self.shelf.game(scenario.as_deref()).unwrap_or(&self.position.game);
        if let Some(name) = scenario.as_ref().filter(|name| game.scenario(name).is_none()) {
            return Err(no_such_scenario(name, [game]));
        }
        let position = game.begin(Start {
            players: game.seats(players)?,
            seed: seed.unwrap_or_else(fresh_seed),
            scenario,
            ..Start::default()
        })?;
        let notice = self.replace(position, false)?;
        self.seating.people = people.unwrap_or(self.seating.people).min(self.position.inner.players());
        self.leave_screen();
        Ok(notice)
    }

    /// The game that was on the table is saved first, if a person was in the middle of it.
    fn replace(&mut self, position: Position, is_saved: bool) -> Result<Option<String>, Error> {
        let is_under_way = self.position.deciding().is_some() && self.seating.last_decision(&self.position).is_some();
        let saved = if is_under_way { named(self.autosave.save())? } else { None };
        self.seat_at(position, is_saved);
        Ok(saved.map(|path| format!("The earlier game is saved as {path}.")))
    }

    fn seat_at(&mut self, position: Position, is_saved: bool) {
        self.follows_files = !is_saved || self.shelf.game(None).is_some_and(|game| game.name() == position.game.name());
        self.autosave.rest(&position);
        self.seating.people = self.seating.people.min(position.inner.players());
        if !is_saved && position.moves_made() > 0 {
            self.autosave.follow(&position, &self.seating);
        }
        (self.position, self.snag) = (position, None);
        self.leave_screen();
    }
}

/// The name of the file that a game was saved in, if it needed saving.
fn named(saved: std::io::Result<Option<PathBuf>>) -> Result<Option<String>, Error> {
    let saved = saved.map_err(|error| {
        let message = format!("the game cannot be saved: {}", error.kind());
        Error::request(message, "it is still on the table; make room on the disk")
    })?;
    Ok(saved.map(|path| path.display().to_string()))
}
