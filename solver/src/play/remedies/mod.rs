//! What would make a refused move legal: another move like it, a run of the player's own moves, or a change of values.
//!
//! Runs and changes are tried only in games that are dealt afresh from what the player knows, so no answer can rest on a
//! hidden card.

mod alternatives;
mod runs;
mod values;

use std::ops::Range;

use cardlaw_lang::english::sentence;
use cardlaw_lang::ids::{CardId, Seat};
use cardlaw_lang::value::Value;

use super::determinize::Dealer;
use crate::explain::Reader;
use crate::position::{Position, Solver};
use crate::state::{Action, Rng, Start, State};
use crate::vm::Meter;
use crate::watch::Onlooker;

/// In how many imagined games a remedy must work.
const DEALS: u64 = 8;

#[derive(Clone, Debug, Default)]
pub struct Remedy {
    pub message: String,
    /// The moves to make first, in full.
    pub moves: Vec<String>,
    /// The move to make in its place, in full.
    pub instead: Option<String>,
    /// The cards that that move names.
    pub cards_instead: Vec<CardId>,
    /// Whether it only says how things would have to be, and is nothing that a player could set about.
    pub is_hypothetical: bool,
}

/// One refused move, and the games that its player could be in.
struct Search<'a> {
    position: &'a Position,
    action: Action,
    members: Vec<Value>,
    seat: Seat,
    dealer: Dealer<'a>,
    /// The one that is searched.
    first: Position,
}

impl Position {
    /// The best first. There are none for a move of a player who is not deciding, or of a card that they cannot see.
    pub fn remedies(&self, solver: &mut Solver, action: Action) -> Vec<Remedy> {
        let (seat, members) = (self.deciding(), self.members(&action).to_vec());
        let reader = Reader::new(self, Some(seat));
        if self.moves.is_empty()
            || action.player() != Some(seat)
            || !action.arguments.iter().chain(&members).all(|&own| reader.sees(own))
        {
            return Vec::new();
        }
        let dealer = Dealer::new(self, self.deciding(), Default::default());
        let Some(first) = deals(&dealer, solver, 0..DEALS).next() else { return Vec::new() };
        let search = Search { position: self, action, members, seat, dealer, first };
        let way = search.run(solver).or_else(|| search.change(solver));
        match search.alternative(solver) {
            // The same card in another place is nearer to what was meant than any other way.
            Some((other, true)) => [other].into_iter().chain(way).collect(),
            other if way.as_ref().is_some_and(|way| way.is_hypothetical) => {
                other.map(|(other, _)| other).into_iter().chain(way).collect()
            }
            other => way.into_iter().chain(other.map(|(other, _)| other)).collect(),
        }
    }
}

/// A deal may fail to lead back to the decision, and is then left out.
fn deals(dealer: &Dealer, solver: &mut Solver, seeds: Range<u64>) -> impl Iterator<Item = Position> {
    seeds.filter_map(|seed| Some(dealer.determinize(solver, &mut Rng::new(seed), &[])?.0))
}

impl Search<'_> {
    fn always(&self, solver: &mut Solver, works: impl Fn(Position, &mut Solver) -> bool) -> bool {
        let deals: Vec<Position> = deals(&self.dealer, solver, 0..DEALS).collect();
        deals.into_iter().all(|deal| works(deal, solver))
    }

    fn reader(&self) -> Reader<'_> {
        Reader::new(self.position, Some(self.seat))
    }

    /// A move in the words that a player is told to make it in.
    fn order(&self, position: &Position, action: &Action) -> String {
        match action.place() {
            Some(_) => position.move_words(action),
            None => Reader::new(position, Some(self.seat)).speaking_to(Some(self.seat)).order(action),
        }
    }

    /// The refused move as it would be made in another position.
    fn target(&self, position: &mut Position) -> Action {
        if self.action.set().is_some() { position.holding(self.action, &self.members) } else { self.action }
    }

    fn is_legal_in(&self, position: &mut Position, solver: &mut Solver) -> bool {
        let action = self.target(position);
        position.context(solver.meter()).examine(&position.state, action).verdict.legal
    }

    /// The searched game as it starts, with what the seat knows of the counts of history.
    fn start(&self) -> State {
        let mut start = State::clone(&self.first.state);
        start.knowledge.clone_from(&self.position.state.knowledge);
        start
    }

    /// Has the onlooker judge whether the seat could have known that a move would be legal.
    fn foresee(onlooker: &Onlooker, position: &Position, action: Action) {
        onlooker.look_on(&position.game, &position.state, |sight| {
            !action.items().all(|item| sight.sees(item.into()))
                || !sight.examine(action, &position.moves).in_doubt.is_empty()
        });
        if position.state.question.is_none() && position.game.has_costs {
            let meter = Meter::default();
            let context = position.context(&meter);
            context.try_cost(&context.chain(action), Start::Chosen, Some(onlooker));
        }
    }
}

fn remedy(words: &str) -> Remedy {
    Remedy { message: sentence(words), ..Remedy::default() }
}
