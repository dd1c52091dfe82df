//! Plays a game again under changed rules.

use cardlaw_lang::ids::Seat;
use serde_json::{Value, json};

use crate::{Error, Game, Position};

/// Why a game cannot be played again in full.
pub enum Snag {
    SetUp(Error),
    Move {
        /// Under the new rules, just before the move.
        before: Box<Position>,
        player: Option<Seat>,
        text: String,
    },
}

pub fn replay_under(game: &Game, old: &Position) -> Result<Position, Snag> {
    let mut position = game.begin(old.start.clone()).map_err(Snag::SetUp)?;
    let Err((number, _)) = position.repeat(old.played.iter().map(|(_, text)| text)) else { return Ok(position) };
    position.go_back_to(number - 1);
    let (played, text) = old.played[number - 1].clone();
    Err(Snag::Move { before: Box::new(position), player: played.player(), text })
}

impl Snag {
    /// With no `reader`, for the designer. A seat is told why only of a move of its own.
    pub fn describe(&self, reader: Option<Seat>) -> Value {
        let (before, player, text) = match self {
            Snag::SetUp(error) => {
                return json!({ "headline": "The changed rules cannot set this game up.", "details": error.to_string() });
            }
            Snag::Move { before, player, text } => (before, player, text),
        };
        if reader.is_some() && reader != *player {
            let headline = "Under the changed rules, another seat's move is no longer legal.";
            return json!({ "headline": headline, "details": "The designer's switch shows which, and why.", "rewinds": true });
        }
        let number = if reader.is_none() { format!("move {}, ", before.moves_made() + 1) } else { String::new() };
        let details = before.clone().play_as(text, reader).err().map(|error| error.to_string());
        json!({ "headline": format!("Under the changed rules, {number}{text} can no longer be played."), "details": details, "rewinds": true })
    }
}
