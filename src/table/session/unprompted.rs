//! What the table does with nobody's click: bots' moves, and passes.

use std::time::Duration;

use cardlaw_lang::ids::{EntryId, Seat};
use cardlaw_solver::Action;
use web_time::Instant;

use super::{Session, Table};
use crate::table::play::pass_in;
use crate::table::{Decision, Role, Turn};

/// With no page open, the table goes on for so long after a request.
const LINGER: Duration = Duration::from_secs(5);

/// A player's wish to pass until the next turn begins.
pub struct Passing {
    /// How long the log was when they said so.
    since: usize,
    /// What was on the stack. Another player's new entry gives them the choice again.
    known: Vec<EntryId>,
}

/// What has come of [`Session::advance`].
#[derive(Debug)]
pub enum Progress {
    /// A bot's move or a pass has been made, and another may follow at once.
    Moved,
    /// One is ready, and waits so long for the last to be seen.
    Wait(Duration),
    /// A bot must decide first. Requests can be answered meanwhile.
    Think(Box<Turn>),
    /// Nothing will happen until a page opens or asks for something.
    Idle,
}

impl Session {
    /// Makes the next move that needs no click, if one is due.
    pub fn advance(&self) -> Progress {
        let mut table = self.lock();
        let (game, changes) = (table.games, table.play.changes);
        let may_go_on = table.is_attended() && table.undo_request.is_none() && !table.is_held;
        let action = match table.position().deciding().filter(|_| may_go_on) {
            Some(seat) if table.seating.is_person(seat.index()) => table.pass_for(seat),
            Some(_) if let Some((_, action)) = table.thought.filter(|(then, _)| *then == changes) => Some(action),
            Some(_) => {
                let (position, seating) = (table.position().clone(), table.seating.clone());
                return Progress::Think(Box::new(Turn { position, seating, game, changes }));
            }
            None => None,
        };
        let Some(action) = action else { return Progress::Idle };
        let left = table.seen_at.saturating_duration_since(Instant::now());
        if table.is_paced && !left.is_zero() {
            return Progress::Wait(left);
        }
        let text = table.position().inner.move_text(&action);
        table.play.play(action, text);
        table.publish();
        Progress::Moved
    }

    /// Takes a bot's move, for [`Session::advance`] to make. If the game has changed since its turn, it is dropped.
    pub fn accept(&self, decision: Decision) {
        let mut table = self.lock();
        if decision.changes != table.play.changes {
            return;
        }
        table.thought = decision.action_in(table.position()).map(|action| (decision.changes, action));
        if let Some(failure) = decision.failure {
            table.notify(Role::Host, format!("A bot moved at random: {failure}"));
        }
    }
}

impl Table {
    fn is_attended(&self) -> bool {
        self.pages.values().any(|page| page.is_open()) || self.asked_at.is_some_and(|then| then.elapsed() < LINGER)
    }

    /// The pass that is to be made for the deciding person. A forced one takes as long as one that was chosen ahead, so
    /// that nobody can tell which it was. At a screen that several use, it waits until its player has the screen.
    pub(super) fn pass_for(&self, seat: Seat) -> Option<Action> {
        let (pass, is_forced) = pass_in(self.position()).filter(|_| self.position().deciding() == Some(seat))?;
        let is_present = self.is_shared() || self.is_designer || self.at_screen == Some(seat);
        let is_made = is_forced && is_present && !self.passing_by_hand.contains(&seat.index());
        (!self.is_held && (self.is_passing(seat) || is_made)).then_some(pass)
    }

    /// Whether a seat's wish to pass until the next turn covers the present decision.
    pub(super) fn is_passing(&self, seat: Seat) -> bool {
        self.passing.contains_key(&seat) && pass_in(self.position()).is_some()
    }

    pub(super) fn end_lapsed_passing(&mut self) {
        let position = &self.play.position().inner;
        self.passing.retain(|&seat, passing| {
            let is_news =
                |(entry, player): (EntryId, Option<Seat>)| player != Some(seat) && !passing.known.contains(&entry);
            !position.has_new_turn_since(passing.since) && !position.stack().any(is_news)
        });
    }

    pub(super) fn pass_to_next_turn(&mut self, seat: Seat, is_on: bool) {
        let position = &self.play.position().inner;
        self.passing.remove(&seat);
        if is_on {
            let known = position.stack().map(|(entry, _)| entry).collect();
            self.passing.insert(seat, Passing { since: position.log_length(), known });
        }
    }

    pub(super) fn set_forced_passes(&mut self, seat: Seat, are_automatic: bool) {
        self.passing_by_hand.remove(&seat.index());
        if !are_automatic {
            self.passing_by_hand.insert(seat.index());
        }
    }
}
