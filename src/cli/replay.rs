//! `cardlaw replay`: a saved game, a move at a time.

use std::path::PathBuf;

use cardlaw_lang::english::count;
use cardlaw_lang::ids::Seat;

use clap::Args;
use serde::Serialize;
use serde_json::json;

use super::input::Input;
use super::output::{BOLD, Failure, Outcome, Output};
use super::setup::AskerArgs;
use crate::Position;
use crate::position::Played;
use crate::screen;

#[derive(Args)]
pub struct ReplayArgs {
    /// A saved game
    file: PathBuf,
    #[command(flatten)]
    asker: AskerArgs,
}

const KEYS: &str = "Enter for the next move, `back`, a move's number, `end` or `quit`> ";

/// One move and what came of it. The first step is the set-up.
#[derive(Serialize)]
struct Step {
    /// Nothing, for another seat's move: its text may name a hidden card.
    r#move: Option<String>,
    log: Vec<String>,
}

struct Replay {
    position: Position,
    moves: Vec<(Played, String)>,
    seat: Option<Seat>,
}

impl Replay {
    /// Goes to just after this many moves.
    fn step(&mut self, number: usize) -> Step {
        let before = number.saturating_sub(1);
        if self.position.moves_made() > before {
            self.position.go_back_to(before);
        }
        let mut told = 0;
        for (played, text) in &self.moves[self.position.moves_made()..number] {
            told = self.position.inner.log_length();
            // Only the last move can hit a fault, and that is reported at the end.
            let _ = self.position.advance(played.clone(), text.clone());
        }
        let own = self.moves[..number].last().filter(|(played, _)| self.seat.is_none() || played.player() == self.seat);
        Step {
            r#move: own.map(|(_, text)| text.clone()),
            log: self.position.inner.log_since(told, self.seat.as_slice()),
        }
    }

    fn show(&self, number: usize, step: &Step) -> String {
        let heading = match &step.r#move {
            _ if number == 0 => "Set-up".to_owned(),
            text => format!("{number}. {}", text.as_deref().unwrap_or_default()),
        };
        format!("{BOLD}{}{BOLD:#}\n{}", heading.trim_end(), screen::log(&step.log))
    }

    fn table(&self) -> String {
        screen::table(&self.position.inner.table(self.seat))
    }

    /// Gives whether the person stayed to the end.
    fn step_through(&mut self, input: &mut Input, out: &mut Output) -> Result<bool, Failure> {
        let mut number = 0;
        while number <= self.moves.len() {
            let step = self.step(number);
            out.say(&format!("\n{}\n{}", self.show(number, &step), self.table()))?;
            number = match input.read(KEYS)?.as_deref().map(str::trim) {
                None | Some("q" | "quit") => return Ok(false),
                Some("") => number + 1,
                Some("b" | "back") => number.saturating_sub(1),
                Some("e" | "end") => self.moves.len(),
                Some(other) => other.parse().map_or(number, |wanted: usize| wanted.min(self.moves.len())),
            };
        }
        Ok(true)
    }
}

pub fn run(arguments: &ReplayArgs, out: &mut Output) -> Outcome {
    let position = Position::load_file(&arguments.file)?;
    out.warn_of_misreading(&position.game);
    let mut replay =
        Replay { seat: arguments.asker.seat(&position)?, moves: position.played.iter().cloned().collect(), position };
    let (title, players, moves) =
        (replay.position.game.name().to_owned(), replay.position.inner.players(), replay.moves.len());
    let (heading, mut input) =
        (format!("{BOLD}{title}{BOLD:#}, for {}: {}.", count(players, "player"), count(moves, "move")), Input::new()?);
    if input.is_terminal() && !out.json {
        out.say(&heading)?;
        if !replay.step_through(&mut input, out)? {
            return Ok(true.into());
        }
    } else {
        let steps: Vec<Step> = (0..=moves).map(|number| replay.step(number)).collect();
        let (scores, over) = (replay.position.json_scores(), replay.position.deciding().is_none());
        out.answer(
            &json!({ "game": title, "players": players, "steps": steps, "over": over, "scores": scores }),
            || {
                let steps: String = steps.iter().enumerate().map(|(number, step)| replay.show(number, step)).collect();
                format!("{heading}\n{steps}\n{}", replay.table())
            },
        )?;
    }
    replay.position.fault()?;
    if !out.json {
        let waiting = replay.position.deciding().map(|seat| format!("The game waits for {seat}."));
        out.say(&waiting.unwrap_or_else(|| replay.position.ending().unwrap_or_default().rendered().to_owned()))?;
    }
    Ok(true.into())
}
