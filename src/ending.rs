//! How a game has ended, in words.

use cardlaw_lang::english::list;
use cardlaw_lang::ids::Seat;

use crate::answers::render_reasons;
use crate::{Position, Status, Text};

impl Position {
    /// Who won and the scores, or the rules that have stalled the game. There is none for a game that goes on or has
    /// failed. The reasons for a stall may name hidden cards.
    pub fn ending(&mut self) -> Option<Text> {
        match self.status() {
            Status::Finished => Some(Text(self.result())),
            Status::Stalled(seat) => {
                let headline = format!("The game is stalled: {} has no legal move.", Seat::at(seat));
                Some(Text(render_reasons(&headline, &self.why_stalled())))
            }
            Status::Deciding(_) | Status::Failed => None,
        }
    }

    fn result(&self) -> String {
        let winners = self.winners();
        let result = match winners.len() {
            0 if self.inner.players() == 1 => "P1 loses".to_owned(),
            0 => "Nobody wins".to_owned(),
            count => format!(
                "{} {}",
                list(winners.into_iter().map(|seat| Seat::at(seat).to_string()), "and"),
                if count == 1 { "wins" } else { "share the win" }
            ),
        };
        let schema = self.inner.game().schema();
        let score = |(seat, score): (usize, i64)| format!("{} {}", Seat::at(seat), schema.show_score(score));
        let scores: Vec<String> = self.inner.scores().enumerate().map(score).collect();
        let scores = if self.inner.game().code().keeps_score() {
            format!(" Scores: {}.", scores.join(", "))
        } else {
            String::new()
        };
        format!("The game is over. {result}.{scores}")
    }
}
