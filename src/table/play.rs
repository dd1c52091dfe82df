//! The game at the table: moves, secret answers that are given before their turn, and taking things back.

use std::collections::BTreeMap;

use cardlaw_lang::ids::{OperationId, Seat};
use cardlaw_lang::program::parameter::CARD;
use cardlaw_lang::value::Value;
use cardlaw_solver::{Action, Recording, Solver};

use crate::error::ErrorCode;
use crate::position::Played;
use crate::{Error, Position};

/// A secret round of more answers than this is asked in turn.
const FARTHEST_AHEAD: usize = 500;

pub struct Play {
    position: Position,
    /// Whether seats may answer a secret round before their turn, as they can with a screen each.
    looks_ahead: bool,
    /// Each with its text, which is read again when its turn comes.
    held: BTreeMap<Seat, Vec<(Action, String)>>,
    /// Counts every change, so that what was worked out from an earlier position can be told from the present.
    pub changes: u64,
    /// What has happened since the pages were last told, and how long the log was then. Absent if the past has changed.
    untold: Option<(Recording, usize)>,
}

fn is_answer(played: &Played) -> bool {
    played.action().is_some_and(|action| action.operation.belongs_to_effects())
}

/// The deciding player's pass, if they have one, and whether it is their only move.
pub fn pass_in(position: &Position) -> Option<(Action, bool)> {
    let (moves, passes) = (position.inner.moves(), &position.inner.game().code().display.passes);
    moves.iter().find(|action| passes.contains(&action.operation)).map(|&pass| (pass, moves.len() == 1))
}

impl Play {
    pub fn new(position: Position, looks_ahead: bool) -> Play {
        Play { position, looks_ahead, held: BTreeMap::new(), changes: 0, untold: None }
    }

    pub fn position(&self) -> &Position {
        &self.position
    }

    pub fn replace(&mut self, position: Position) {
        self.position = position;
        self.held.clear();
        self.rewrite();
    }

    fn rewrite(&mut self) {
        (self.changes, self.untold) = (self.changes + 1, None);
    }

    pub fn take_untold(&mut self) -> Option<(Recording, usize)> {
        self.untold.replace((Recording::default(), self.position.inner.log_length()))
    }

    /// Makes a legal move of the deciding seat. One that hits a fault stands, so that the table shows it and can undo it.
    fn make(&mut self, action: Action) {
        let (position, mut solver) = (&mut self.position, Solver::default());
        std::mem::swap(&mut solver, &mut position.solver);
        let recording = solver.record(self.untold.is_some(), |solver| {
            std::mem::swap(solver, &mut position.solver);
            let _ = position.play_legal(action);
            std::mem::swap(solver, &mut position.solver);
        });
        position.solver = solver;
        if let Some((untold, _)) = &mut self.untold {
            untold.append(recording);
        }
        // Answers that are left over must not be taken for the next round's.
        if position.inner.secret_answers().is_none_or(|answers| answers == 0) {
            self.held.clear();
        }
        self.changes += 1;
    }

    /// Makes a move that is legal in [`Play::decision_of`] its player, or holds it until their turn comes.
    pub fn play(&mut self, action: Action, text: String) {
        if action.player() == self.position.deciding() && action.set().is_none() {
            self.make(action);
        } else if let Some(seat) = action.player() {
            // A set lives in the position that read it, so that move is read again too.
            self.held.entry(seat).or_default().push((action, text));
        }
        self.changes += 1;
        self.make_held();
    }

    /// An answer that has turned out not to be legal is dropped, and its player is asked again.
    fn make_held(&mut self) {
        while let Some(seat) = self.position.deciding()
            && let Some(held) = self.held.get_mut(&seat).filter(|held| !held.is_empty())
        {
            let (_, text) = held.remove(0);
            match legal_move(&mut self.position, &text, Some(seat)) {
                Ok(action) => self.make(action),
                Err(_) => held.clear(),
            }
        }
    }

    pub fn held(&self) -> BTreeMap<usize, Vec<String>> {
        let texts = |held: &[(Action, String)]| held.iter().map(|(_, text)| text.clone()).collect();
        self.held.iter().map(|(seat, held)| (seat.index(), texts(held))).collect()
    }

    /// Gives these answers again, each seat's as far as they are legal.
    pub fn give_again(&mut self, held: BTreeMap<usize, Vec<String>>) {
        for (seat, texts) in held {
            for text in texts {
                let seat = Seat::at(seat);
                let Some(mut position) = self.decision_of(seat) else { break };
                let Ok(action) = legal_move(&mut position, &text, Some(seat)) else { break };
                self.play(action, text);
            }
        }
    }

    /// The position in which a seat decides now: the game itself, or one that is ahead of it in a secret round.
    pub fn decision_of(&self, seat: Seat) -> Option<Position> {
        if self.position.deciding()? == seat {
            return Some(self.position.clone());
        }
        self.position.inner.secret_answers().filter(|_| self.looks_ahead)?;
        // If it matters what the others answer, the seat must wait for them.
        let [first, last] = [self.run_ahead(seat, <[Action]>::first)?, self.run_ahead(seat, <[Action]>::last)?];
        let asked = |position: &Position| (position.legal_moves(), position.inner.table(Some(seat)).prompt);
        (asked(&first) == asked(&last)).then_some(first)
    }

    /// Answers for the others with stand-ins. Nothing may come of any answer, or the seat would be shown a lie.
    fn run_ahead(&self, seat: Seat, stand_in: fn(&[Action]) -> Option<&Action>) -> Option<Position> {
        let (mut ahead, given) = (self.position.clone(), self.position.inner.secret_answers()?);
        let mut held = self.held.get(&seat).into_iter().flatten();
        for answers in given + 1..given + FARTHEST_AHEAD {
            let action = match ahead.deciding()? {
                other if other != seat => *stand_in(ahead.inner.moves())?,
                _ if let Some((_, text)) = held.next() => legal_move(&mut ahead, text, Some(seat)).ok()?,
                _ => return (!ahead.inner.has_learnt_since(&self.position.inner, seat)).then_some(ahead),
            };
            ahead.play_legal(action).ok()?;
            ahead.inner.secret_answers().filter(|own| *own == answers)?;
        }
        None
    }

    /// How many of the last moves are answers that have had no consequence: a secret round's, or the open pick's.
    fn open_answers(&self) -> usize {
        let inner = &self.position.inner;
        let answers = inner.secret_answers().or_else(|| Some(inner.picking()?.picked.len())).unwrap_or(0);
        self.position.played.iter().rev().take(answers).take_while(|(played, _)| is_answer(played)).count()
    }

    /// A seat's own among those, and then the ones that it holds.
    fn answers_of(&self, seat: Seat) -> Vec<Action> {
        let made = self.position.played_from(self.position.moves_made() - self.open_answers());
        let made = made.filter_map(|(played, _)| played.action()).filter(|action| action.player() == Some(seat));
        made.chain(self.held.get(&seat).into_iter().flatten().map(|(action, _)| *action)).collect()
    }

    /// What a seat has picked and can still put back. A card that it picked unseen is left out.
    pub fn picked_by(&self, seat: Seat) -> Vec<Value> {
        let is_named = |action: &Action| action.operation == OperationId::PICK && action.place().is_none();
        self.answers_of(seat).into_iter().filter(is_named).map(|action| action.arguments[CARD]).collect()
    }

    /// Takes back one of [`Play::picked_by`], and leaves every other answer as it was.
    pub fn put_back(&mut self, seat: Seat, picked: &[Value]) -> Result<(), Error> {
        let answers = self.answers_of(seat);
        let at =
            answers.iter().rposition(|own| own.operation == OperationId::PICK && picked.contains(&own.arguments[CARD]));
        let at = at.ok_or_else(|| {
            Error::new(ErrorCode::WrongMoment, "you have not picked that", "click a card that is marked")
        })?;
        let is_kept = |place: usize| place < at || place > at && answers[place].operation == OperationId::PICK;
        self.revise(seat, is_kept).ok_or_else(|| {
            Error::new(ErrorCode::HiddenInformation, "that pick has shown you something", "ask to undo it")
        })
    }

    /// Takes back a seat's last answer, if that affects nobody else. Gives whether it did.
    pub fn take_back_answer(&mut self, seat: Seat) -> bool {
        let last = self.answers_of(seat).len().checked_sub(1);
        last.and_then(|last| self.revise(seat, |place| place != last)).is_some()
    }

    /// Gives all the open answers again, but of this seat's only those that are kept, by their places.
    fn revise(&mut self, seat: Seat, is_kept: impl Fn(usize) -> bool) -> Option<()> {
        let start = self.position.moves_made() - self.open_answers();
        let earlier = self.at(start);
        if self.position.inner.has_learnt_since(&earlier.inner, seat) {
            return None;
        }
        let mut answers: BTreeMap<Seat, Vec<(Action, String)>> = BTreeMap::new();
        for (played, text) in self.position.played_from(start) {
            answers.entry(played.player()?).or_default().push((played.action()?, text.clone()));
        }
        self.held.iter().for_each(|(&seat, held)| answers.entry(seat).or_default().extend_from_slice(held));
        let own = answers.remove(&seat).unwrap_or_default().into_iter().enumerate();
        let own = own.filter(|(place, _)| is_kept(*place)).map(|(_, (_, text))| text).collect();
        self.replace(earlier);
        self.held = answers;
        self.make_held();
        self.give_again([(seat.index(), own)].into());
        Some(())
    }

    fn at(&self, moves: usize) -> Position {
        let mut earlier = self.position.clone();
        earlier.go_back_to(moves);
        earlier
    }

    pub fn go_back_to(&mut self, moves: usize) {
        self.replace(self.at(moves));
    }

    /// How many moves came before the one that a seat is in the middle of, if it has learnt nothing by beginning it.
    pub fn begun_move(&self, seat: Seat) -> Option<usize> {
        let position = &self.position;
        position.deciding().filter(|&deciding| deciding == seat && position.inner.has_question())?;
        let own = position.played.iter().rev().take_while(|(played, _)| played.player() == Some(seat));
        let answers = { own }.position(|(played, _)| !is_answer(played))?;
        let start = position.moves_made() - 1 - answers;
        let earlier = self.at(start);
        let is_pass = pass_in(&earlier).is_some_and(|(pass, _)| position.played[start].0.action() == Some(pass));
        let has_gone_on = earlier.inner.phase() != position.inner.phase()
            || position.inner.has_new_turn_since(earlier.inner.log_length());
        if is_pass || has_gone_on || position.inner.has_learnt_since(&earlier.inner, seat) {
            return None;
        }
        // Otherwise a seat could try each move in turn, and read a hidden hand off what they do.
        let moves = position.played_from(start).map(|(played, _)| match played {
            Played::Move(action) => Some((*action, &[][..])),
            Played::Set(action, members) => Some((*action, &members[..])),
            Played::Effect(..) => None,
        });
        earlier.inner.can_foresee(seat, &moves.collect::<Option<Vec<_>>>()?).then_some(start)
    }

    /// How many moves came before the last that one of these seats chose. A pass that was made for them is no choice.
    pub fn last_choice(&self, is_theirs: impl Fn(Seat) -> bool, passes_for: impl Fn(Seat) -> bool) -> Option<usize> {
        let (mut earlier, passes) = (self.position.clone(), &self.position.inner.game().code().display.passes);
        (0..self.position.moves_made()).rev().find(|&at| {
            let played = &self.position.played[at].0;
            let Some(seat) = played.player().filter(|&seat| is_theirs(seat)) else { return false };
            if !passes_for(seat) || !played.action().is_some_and(|action| passes.contains(&action.operation)) {
                return true;
            }
            earlier.go_back_to(at);
            earlier.inner.moves().len() > 1
        })
    }
}

/// The legal move that a text names, or why there is none.
pub fn legal_move(position: &mut Position, text: &str, reader: Option<Seat>) -> Result<Action, Error> {
    let readings = position.readings(text, reader)?;
    position.refuse_several(text, &readings)?;
    position.legal_reading(&readings, reader)
}
