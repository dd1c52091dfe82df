//! Answers that have had no consequence yet, so that they can be given in any order, or taken back.

use cardlaw_lang::ids::*;
use cardlaw_lang::program::Seats;
use cardlaw_lang::value::Value;

use super::{Position, Solver};
use crate::state::{Action, Asking, ELEMENTS, Entry};
use crate::vm::Meter;
use crate::watch::{Evaluator, Onlooker};

/// How far the open pick has come.
#[derive(Clone, Debug)]
pub struct Picking {
    /// Each took one move.
    pub picked: Vec<Value>,
    pub fewest: usize,
    /// Absent if there is no bound.
    pub most: Option<usize>,
    /// What the sentence calls its picks.
    pub noun: String,
}

impl Position {
    pub fn picking(&self) -> Option<Picking> {
        let meter = Meter::default();
        let (pick, eval) = Evaluator::open_pick(self.context(&meter), &self.state, Value::EMPTY)?;
        let question = self.state.question.as_ref().filter(|open| matches!(open.asking, Asking::Pick { .. }))?;
        let fewest = pick.set.as_ref().map_or(0, |set| eval.value(&set.fewest).count());
        Some(Picking {
            picked: self.state.named_lists(self.state.asker()?).get(ELEMENTS).cloned().unwrap_or_default(),
            fewest: if pick.up_to { fewest } else { question.most },
            most: (question.most < cardlaw_lang::limits::ITEMS).then_some(question.most),
            noun: pick.noun.clone(),
        })
    }

    pub fn has_question(&self) -> bool {
        self.state.question.is_some()
    }

    /// If the open question is asked `in secret`: how many of the last moves were secret answers of which nothing has come.
    pub fn secret_answers(&self) -> Option<usize> {
        self.state.question.as_ref().filter(|question| question.in_secret)?;
        let mut answers = 0;
        for logged in self.log.as_ref()?.entries.iter().rev().take_while(|logged| logged.audience != Seats::ALL) {
            match &logged.entry {
                Entry::Decision(_) => answers += 1,
                Entry::Did(performed) if performed.chain[0].operation.belongs_to_effects() => {}
                Entry::NothingToPick(..) => {}
                _ => break,
            }
        }
        Some(answers)
    }

    /// Whether a seat knows anything that it did not at an earlier position of this game, or chance has had a say since.
    pub fn has_learnt_since(&self, earlier: &Position, seat: Seat) -> bool {
        let knows = |position: &Position, item: ItemId| {
            position.state.sees(&self.game, seat, item)
                || position.state.knowledge.as_ref().is_some_and(|knowledge| knowledge.of(item).zone.has(seat))
        };
        let hints = |position: &Position| position.state.knowledge.as_ref().map(|knowledge| knowledge.hints.len());
        let is_told = self
            .entries_since(earlier.log_length())
            .any(|logged| logged.audience.has(seat) && matches!(logged.entry, Entry::Told(_) | Entry::Shown { .. }));
        is_told
            || self.state.rng != earlier.state.rng
            || hints(self) != hints(earlier)
            || earlier.state.world.items(&self.game).any(|item| knows(self, item) && !knows(earlier, item))
    }

    /// Whether a seat could have worked out from what it sees here all that these moves lead to. Each comes with the
    /// members of its set, if it has one.
    pub fn can_foresee(&self, seat: Seat, moves: &[(Action, &[Value])]) -> bool {
        let (mut position, mut solver) = (self.without_moves(), Solver::default());
        let mut onlooker = Onlooker::new(seat, &self.state);
        onlooker.follows_triggers = true;
        for &(action, members) in moves {
            let action =
                if action.set().is_some() { position.holding(action, members) } else { position.unveiled(action) };
            position.run_before(&mut solver, Some(&onlooker), |machine| machine.choose(action));
        }
        !onlooker.is_lost()
    }

    /// How long the log is. Pass it to [`Position::log_since`] later to get what is new.
    pub fn log_length(&self) -> usize {
        self.log.as_ref().map_or(0, |log| log.entries.len())
    }

    /// Whether a turn has begun since the log was so long.
    pub fn has_new_turn_since(&self, start: usize) -> bool {
        let is_turn = |log: &crate::state::Log| {
            (start..log.entries.len()).any(|at| matches!(log.entries[at].entry, Entry::Turn(_)))
        };
        self.log.as_ref().is_some_and(is_turn)
    }

    /// The entries on the stack from the top down, each with its player.
    pub fn stack(&self) -> impl Iterator<Item = (EntryId, Option<Seat>)> {
        self.state.world.stack().map(|entry| (entry.id, entry.originator().seat()))
    }
}
