//! What only the host does to the game: following its files, starting another, loading and saving.

use cardlaw_lang::limits;
use serde_json::{Value, json};

use super::Table;
use crate::error::ErrorCode;
use crate::game::{Start, no_such_scenario};
use crate::save::Note;
use crate::table::reload::replay_under;
use crate::table::scene::Faces;
use crate::table::{Occasion, Role};
use crate::text::first_few;
use crate::{Diagnostic, Error, Game, Position};
use crate::{fresh_seed, seed_from};

impl Table {
    /// Every change to a file is answered, even one that changes nothing.
    pub(super) fn follow_files(&mut self) {
        let Some(roots) = self.storage.changed_files() else { return };
        self.loaded.update(roots);
        if self.follow_rules() {
            self.notify_guests("The host has changed the rules or the cards.");
            self.notify(Role::Host, "The rules are reloaded, and the game so far is replayed under them.".to_owned());
        } else if self.failure.is_some() || self.game_mistakes().is_some() {
            self.notify(
                Role::Host,
                "The files are read again, and the game goes on under the rules that it had.".to_owned(),
            );
        } else if self.follows_files {
            self.notify(Role::Host, "The files are read again. The rules in play are the same.".to_owned());
        } else {
            self.notify(
                Role::Host,
                "The files are read again. This save is of another game, and does not follow them.".to_owned(),
            );
        }
        self.publish();
    }

    /// The game as the files have it now, in the file that has the scenario if it began with one.
    fn game_on_shelf(&self) -> Option<&Game> {
        self.loaded.game(self.position().start.scenario.as_deref())
    }

    /// Why the files do not give the game that is being played.
    fn game_mistakes(&self) -> Option<&Error> {
        let scenario = self.position().start.scenario.as_ref();
        let is_missing = scenario.zip(self.game_on_shelf()).is_some_and(|(name, game)| game.scenario(name).is_none());
        self.loaded.mistakes.as_ref().or(self.loaded.scenario_mistakes.as_ref().filter(|_| is_missing))
    }

    /// Gives whether the rules have changed. If the game cannot be played again under the files as they are now, it goes
    /// on under the rules that it had.
    pub(super) fn follow_rules(&mut self) -> bool {
        self.failure = None;
        let Some(game) = self.game_on_shelf().filter(|_| self.follows_files && self.game_mistakes().is_none()) else {
            return false;
        };
        let game = game.for_scenario(self.position().start.scenario.as_deref()).unwrap_or_else(|_| game.clone());
        if game.archive == self.position().game.archive {
            return false;
        }
        match replay_under(&game, self.position()) {
            Ok(position) => {
                let held = self.play.held();
                if position.moves_made() == 0 {
                    self.storage.begin(&position);
                }
                self.set_position(position);
                self.play.give_again(held);
                true
            }
            Err(failure) => {
                self.failure = Some(failure);
                false
            }
        }
    }

    pub(super) fn rewind(&mut self) -> Result<(), Error> {
        self.follow_rules();
        let Some(position) = self.failure.as_ref().and_then(|failure| failure.position()).cloned() else {
            return Ok(());
        };
        let saved = self.storage.save(self.play.position(), Occasion::Rewound)?;
        self.seat_at(position, false);
        self.notify_guests("The host has changed the rules or the cards, and with them the position.");
        if let Some(place) = saved {
            self.notify(Role::Host, format!("The game under the earlier rules is saved {place}."));
        }
        Ok(())
    }

    pub(super) fn start(
        &mut self,
        players: Option<usize>,
        people: Option<usize>,
        seed: Option<String>,
        scenario: Option<String>,
    ) -> Result<(), Error> {
        let game = self.loaded.game(scenario.as_deref()).unwrap_or(&self.position().game);
        if let Some(name) = scenario.as_ref().filter(|name| game.scenario(name).is_none()) {
            return Err(no_such_scenario(name, [game]));
        }
        let seed = seed.map(|seed| seed_from(&seed)).transpose().map_err(|_| {
            Error::new(
                ErrorCode::InvalidValue,
                format!("a seed is a whole number from 0 to {}", u64::MAX),
                "leave it empty for any",
            )
        })?;
        let start = Start {
            players: game.seats(players)?,
            seed: seed.unwrap_or_else(fresh_seed),
            scenario,
            ..Start::default()
        };
        let position = game.begin(start)?;
        let people = people.filter(|&people| people != self.people_invited());
        self.replace(position, false, "The host has started a new game.")?;
        if let Some(people) = people {
            (self.seating.people, self.seating.swapped) = (people.min(limits::PLAYERS), Default::default());
        }
        self.leave_screen();
        self.link_people()
    }

    /// With those for whom the present game has no seat.
    fn people_invited(&self) -> usize {
        (0..limits::PLAYERS).filter(|&seat| self.seating.is_person(seat)).count()
    }

    pub(super) fn load(&mut self, position: Position, note: Option<Note>) -> Result<(), Error> {
        let has_saved = self.replace(position, true, "The host has loaded a saved game.")?;
        self.is_held = note.is_some();
        match note {
            Some(Note { by, text }) => self.notify(Role::Host, format!("{by} wrote here: {text}")),
            None if !has_saved => self.notify(Role::Host, "Loaded, under the rules that the save holds.".to_owned()),
            None => {}
        }
        self.link_people()
    }

    pub(super) fn save(&mut self) -> Result<(), Error> {
        if let Some(place) = self.storage.save(self.play.position(), Occasion::Asked)? {
            self.notify(Role::Host, format!("Saved {place}."));
        }
        Ok(())
    }

    /// The game that was on the table is saved first, if a person was in the middle of it. Gives whether it was.
    fn replace(&mut self, position: Position, is_saved: bool, news: &str) -> Result<bool, Error> {
        let is_under_way =
            self.position().deciding().is_some() && self.seating.last_decision(self.position()).is_some();
        let saved = if is_under_way { self.storage.save(self.play.position(), Occasion::Replaced)? } else { None };
        self.seat_at(position, is_saved);
        self.notify_guests(news);
        if let Some(place) = &saved {
            self.notify(Role::Host, format!("The earlier game is saved {place}."));
        }
        Ok(saved.is_some())
    }

    pub(super) fn seat_at(&mut self, position: Position, is_saved: bool) {
        self.follows_files =
            !is_saved || self.loaded.game(None).is_some_and(|game| game.name() == position.game.name());
        self.storage.begin(&position);
        self.set_position(position);
        if is_saved {
            self.followed = self.play.changes;
        }
        self.failure = None;
        self.leave_screen();
    }

    fn set_position(&mut self, position: Position) {
        self.play.replace(position);
        self.games += 1;
        (self.faces, self.undo_request, self.is_held) = (Faces::default(), None, false);
        self.passing.clear();
        if self.position().moves_made() == 0 {
            self.followed = self.play.changes;
        }
    }

    /// What only the host's page is sent.
    pub(super) fn describe_design(&self) -> Value {
        let banner = |headline: &str, error: &Error| json!({ "headline": headline, "details": error.to_string() });
        let (mistakes, viewer) = (self.game_mistakes(), self.viewer(Role::Host));
        let failure = self.failure.as_ref().filter(|_| viewer.is_some());
        let reader = self.at_screen.filter(|_| !self.is_shared());
        let trouble = mistakes.map(|error| banner("The changed files have errors.", error));
        let elsewhere = self.loaded.scenario_mistakes.as_ref().filter(|_| mistakes.is_none());
        let game = self.loaded.game(None).unwrap_or(&self.position().game);
        let mut warnings =
            self.game_on_shelf().filter(|_| self.follows_files).unwrap_or(&self.position().game).reading_warnings();
        let others: Vec<_> =
            self.loaded.warnings.iter().filter(|own| self.follows_files && !warnings.contains(own)).cloned().collect();
        warnings.extend(others);
        let details = first_few(warnings.iter().map(Diagnostic::to_string));
        json!({
            "people": self.people_invited(),
            "seats": [game.players().start(), game.players().end()],
            "scenarios": self.loaded.scenarios(),
            "trouble": trouble.or_else(|| failure.map(|failure| failure.describe(self.is_designer, reader))),
            "scenarioTrouble": elsewhere.map(|error| banner("A file of scenarios has errors.", error)),
            "warnings": (!warnings.is_empty()).then(|| json!({ "count": warnings.len(), "details": details })),
            "notes": self.storage.notes(),
            "watchLink": self.links.as_ref().map(|links| links.url(Role::Watcher)),
            "isPaced": self.is_paced,
        })
    }
}
