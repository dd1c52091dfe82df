//! Moves as values, so that playing one reads no text.

use std::collections::HashMap;

use cardlaw_lang::english::cut_short;
use cardlaw_lang::program::{Sort, parameter};
use cardlaw_solver::{self as solver, Action, Numbered};
use serde::Serialize;

pub use crate::view::Value;
use crate::view::ValueReader;
use crate::{Error, ErrorCode, Position};

/// A legal move.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Move {
    /// Such as `Play(P1, "QS")`. It is unique among the legal moves, and `play` and `why` accept it.
    pub text: String,
    /// Such as `Play`.
    pub operation: String,
    /// Seats, card names, tags, numbers and zone paths.
    pub args: Vec<String>,
    /// The same arguments, typed.
    #[serde(skip)]
    pub arguments: Vec<Value>,
    /// Its number in the game's [action space](crate::env), which is the same in every game and for every seat. Each
    /// listed move has one. A move that was typed with its whole set has none.
    pub id: Option<u32>,
    #[serde(skip)]
    pub(crate) action: Action,
}

/// Moves that are written alike are equal, whichever copy of a card each takes.
impl PartialEq for Move {
    fn eq(&self, other: &Move) -> bool {
        self.text == other.text
    }
}

impl Eq for Move {}

impl Move {
    pub(crate) fn new(position: &solver::Position, action: &Action) -> Move {
        Move::all(position, std::slice::from_ref(action)).remove(0)
    }

    pub(crate) fn all(position: &solver::Position, actions: &[Action]) -> Vec<Move> {
        let ids: HashMap<Action, u32> =
            numbered(position).iter().map(|own| (position.moves()[own.place as usize], own.id)).collect();
        let describe = |action: &Action| Move {
            text: position.move_text(action),
            operation: position.game().schema().operations.name(action.operation).to_owned(),
            args: position.argument_texts(action),
            arguments: arguments(position, action),
            id: ids.get(action).copied(),
            action: *action,
        };
        actions.iter().map(describe).collect()
    }
}

fn numbered(position: &solver::Position) -> Vec<Numbered> {
    let mut numbered = Vec::new();
    position.number_moves(&mut numbered);
    numbered
}

fn arguments(position: &solver::Position, action: &Action) -> Vec<Value> {
    let schema = position.game().schema();
    let reader = ValueReader { schema, sees: &|_| true, stack_place: &|entry| position.stack_place(entry) };
    let argument = |(at, value, sort): (usize, cardlaw_lang::value::Value, Sort)| match (action.place(), sort) {
        (Some((zone, place)), _) if at == parameter::CARD => Value::Place { zone: schema.zone_path(zone), place },
        (_, Sort::List(element)) => reader.of_type(position.members(action), element.sort().many()),
        _ => reader.one(value, sort),
    };
    position.written_arguments(action).map(argument).collect()
}

pub(crate) fn no_such_action(position: &solver::Position, id: u32, legal: impl Iterator<Item = u32>) -> Error {
    let game = position.game();
    let name = game.action_space().name(game.schema(), id as usize);
    let legal: Vec<String> = legal.map(|id| id.to_string()).collect();
    let help = if legal.is_empty() {
        "no move is".to_owned()
    } else {
        format!("these are: {}", cut_short(&legal.join(", "), 200))
    };
    Error::new(ErrorCode::IllegalMove, format!("action {id}, {name}, is not legal now"), help)
}

impl Position {
    /// In a stable order. Copies of a card that nothing tells apart give one move.
    pub fn legal_moves(&self) -> Vec<Move> {
        Move::all(&self.inner, &self.inner.shown_moves())
    }

    /// Makes one of [`Position::legal_moves`]. A move of another position is taken as its text would be.
    pub fn play_move(&mut self, chosen: &Move) -> Result<(), Error> {
        if self.inner.moves().contains(&chosen.action) && self.inner.move_text(&chosen.action) == chosen.text {
            self.play_legal(chosen.action)
        } else {
            self.play(&chosen.text)
        }
    }

    /// Makes the legal move that has this [id](Move::id).
    pub fn play_id(&mut self, id: u32) -> Result<(), Error> {
        let legal = numbered(&self.inner);
        match legal.iter().find(|own| own.id == id) {
            Some(own) => self.play_legal(self.inner.moves()[own.place as usize]),
            None => Err(no_such_action(&self.inner, id, legal.iter().map(|own| own.id))),
        }
    }
}
