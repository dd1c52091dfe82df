//! What the table does with nobody's click: bots' moves, passes, and watching the game's files.

use std::time::{Duration, Instant};

use cardlaw_lang::ids::{EntryId, Seat};
use cardlaw_solver::{Action, RandomBot};

use super::{Session, SharedSession};
use crate::cli::table::links::Role;
use crate::cli::table::play::pass_in;

const TICK: Duration = Duration::from_millis(10);
const BETWEEN_LOOKS_AT_FILES: Duration = Duration::from_millis(300);
/// With no page open, the table goes on for so long after a request.
const LINGER: Duration = Duration::from_secs(5);

/// A player's wish to pass until the next turn begins.
pub struct Passing {
    /// How long the log was when they said so.
    since: usize,
    /// What was on the stack. Another player's new entry gives them the choice again.
    known: Vec<EntryId>,
}

impl SharedSession {
    /// It never returns.
    pub fn run_unprompted(&self) {
        let (mut looked_at, mut thought) = (Instant::now(), None::<(u64, Action)>);
        loop {
            let mut session = self.lock();
            if looked_at.elapsed() > BETWEEN_LOOKS_AT_FILES {
                session.follow_files();
                looked_at = Instant::now();
            }
            let changes = session.play.changes;
            let action = match session
                .position()
                .deciding()
                .filter(|_| session.is_attended() && session.undo_request.is_none() && !session.is_held)
            {
                Some(seat) if session.seating.is_person(seat.index()) => session.pass_for(seat),
                Some(_) if let Some((_, action)) = thought.filter(|(then, _)| *then == changes) => Some(action),
                Some(_) => {
                    let (seating, mut position) = (session.seating.clone(), session.position().clone());
                    drop(session);
                    // The guests' game goes on, while the host mends the bot.
                    let action = seating.bot_move(&mut position).map(|chosen| chosen.action).unwrap_or_else(|error| {
                        self.lock().notify(Role::Host, format!("A bot moved at random: {}", error.headline()));
                        let moves = position.inner.moves();
                        moves[RandomBot::new(changes).choose(moves.len())]
                    });
                    thought = Some((changes, action));
                    continue;
                }
                None => None,
            };
            let action = action.filter(|_| !session.is_paced || session.seen_at <= Instant::now());
            if let Some(action) = action {
                let text = session.position().inner.move_text(&action);
                session.play.play(action, text);
                session.publish();
            }
            drop(session);
            // Even between moves, whoever waits for the lock must get it.
            std::thread::sleep(if action.is_some() { TICK / 10 } else { TICK });
        }
    }
}

impl Session {
    fn is_attended(&self) -> bool {
        self.pages.values().any(|page| page.is_open()) || self.asked_at.is_some_and(|then| then.elapsed() < LINGER)
    }

    /// The pass that is to be made for the deciding person. A forced one takes as long as one that was chosen ahead, so
    /// that nobody can tell which it was. At a screen that several use, it waits until its player has the screen.
    pub(super) fn pass_for(&self, seat: Seat) -> Option<Action> {
        let (pass, is_forced) = pass_in(self.position()).filter(|_| self.position().deciding() == Some(seat))?;
        let is_present = self.links.is_shared || self.is_designer || self.at_screen == Some(seat);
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
