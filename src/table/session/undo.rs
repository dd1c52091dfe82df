//! Taking moves back, and the consent that it needs at a shared table.

use std::collections::BTreeSet;

use cardlaw_lang::ids::Seat;
use serde_json::{Value, json};

use super::{NOT_YOURS, Table};
use crate::Error;
use crate::error::ErrorCode;
use crate::table::{Refusal, Role};

pub struct UndoRequest {
    /// Tells it from earlier ones, so that a late answer to one of those does not count.
    number: u64,
    by: Seat,
    /// How many moves would be left.
    kept: usize,
    waits_for: BTreeSet<Seat>,
}

impl Table {
    pub(super) fn can_undo(&self, role: Role) -> bool {
        match role {
            Role::Seat(_) if let Some(seat) = self.player(role) => {
                !self.play.picked_by(seat).is_empty()
                    || self.position().played.iter().rev().any(|(played, _)| played.player() == Some(seat))
            }
            Role::Host => self.seating.last_decision(self.position()).is_some(),
            _ => false,
        }
    }

    pub(super) fn cancel(&mut self, role: Role) -> Result<(), Refusal> {
        let begun = self.play.begun_move(self.player(role).ok_or(NOT_YOURS)?);
        self.go_back_to(begun.ok_or_else(|| {
            Error::new(ErrorCode::WrongMoment, "there is no move to cancel", "one that is made can be undone")
        })?);
        Ok(())
    }

    /// Everyone else at the table has seen a move, or made one since, unless it is an answer of which nothing has come.
    pub(super) fn undo(&mut self, role: Role) -> Result<(), Refusal> {
        let asker = role.seat().map(|_| self.player(role).ok_or(NOT_YOURS)).transpose()?;
        if asker.is_some_and(|seat| self.play.take_back_answer(seat)) {
            return Ok(());
        }
        let is_theirs = |seat: Seat| asker.map_or(self.seating.is_person(seat.index()), |asker| asker == seat);
        let kept = self.play.last_choice(is_theirs, |seat| !self.passing_by_hand.contains(&seat.index()));
        let kept = kept.ok_or_else(|| {
            Error::new(ErrorCode::WrongMoment, "there is no move to undo", "this is your first decision")
        })?;
        let Some(by) = asker else {
            self.notify_guests("The host has taken back a move.");
            self.go_back_to(kept);
            return Ok(());
        };
        if self.undo_request.as_ref().is_some_and(|request| request.by != by) {
            return Err(
                Error::new(ErrorCode::WrongMoment, "somebody else has asked to undo", "answer that first").into()
            );
        }
        let is_free = self.play.begun_move(by).is_some_and(|begun| begun <= kept);
        let waits_for = self.people().filter(|&seat| seat != by && !is_free).collect();
        self.undo_requests += 1;
        self.undo_request = Some(UndoRequest { number: self.undo_requests, by, kept, waits_for });
        self.settle_undo();
        Ok(())
    }

    pub(super) fn consent(&mut self, role: Role, number: u64, agrees: bool) -> Result<(), Refusal> {
        let request = self.undo_request.as_mut().filter(|request| request.number == number).ok_or(Refusal::Stale)?;
        let by = request.by;
        match role.seat() {
            None if agrees => request.waits_for.clear(),
            Some(seat) if seat == by && !agrees => self.undo_request = None,
            Some(seat) if !request.waits_for.remove(&seat) => return Err(Refusal::Forbidden("you are not asked")),
            _ if agrees => {}
            _ => {
                self.undo_request = None;
                self.notify(Role::of(by), format!("{} would rather play on.", self.name_of(role)));
            }
        }
        self.settle_undo();
        Ok(())
    }

    /// A seat that has gone to a bot no longer has a say.
    pub(super) fn settle_undo(&mut self) {
        let people: BTreeSet<Seat> = self.people().collect();
        if let Some(UndoRequest { by, kept, .. }) =
            self.undo_request.take_if(|request| request.waits_for.is_disjoint(&people))
        {
            if people.len() > 1 {
                self.notify_all(&format!("{} has taken back a move.", self.name_of(Role::of(by))));
            }
            self.go_back_to(kept);
        }
    }

    fn go_back_to(&mut self, moves: usize) {
        self.play.go_back_to(moves);
        self.undo_request = None;
        self.passing.clear();
        if self.failure.is_some() {
            self.follow_rules();
        }
    }

    pub(super) fn describe_undo_request(&self, role: Role) -> Option<Value> {
        let UndoRequest { number, by, waits_for, .. } = self.undo_request.as_ref()?;
        let is_asked = role == Role::Host || role.seat().is_some_and(|seat| waits_for.contains(&seat));
        let waits_for: Value = waits_for.iter().map(Seat::to_string).collect();
        Some(json!({ "number": number, "by": by.to_string(), "waitsFor": waits_for, "isAsked": is_asked }))
    }
}
