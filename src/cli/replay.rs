//! `cardlaw replay`: a saved game, a move at a time.

use std::path::PathBuf;

use cardlaw::text::{count, seat_name};
use cardlaw::{Position, Replay, Step};
use clap::Args;
use serde_json::json;

use super::input::Input;
use super::output::{BOLD, Failure, Outcome, Output, indented};
use super::setup::AskerArgs;

#[derive(Args)]
pub struct ReplayArgs {
    /// A saved game
    file: PathBuf,
    #[command(flatten)]
    asker: AskerArgs,
}

const KEYS: &str = "Enter for the next move, `back`, a move's number, `end` or `quit`> ";

fn show(number: usize, step: &Step) -> String {
    let heading = match &step.r#move {
        _ if number == 0 => "Set-up".to_owned(),
        text => format!("{number}. {}", text.as_deref().unwrap_or_default()),
    };
    format!("{BOLD}{}{BOLD:#}\n{}", heading.trim_end(), indented(&step.log))
}

/// Gives whether the person stayed to the end.
fn step_through(
    replay: &mut Replay,
    seat: Option<usize>,
    input: &mut Input,
    out: &mut Output,
) -> Result<bool, Failure> {
    let mut number = 0;
    while number <= replay.moves() {
        let step = replay.step(number)?;
        out.say(&format!("\n{}\n{}", show(number, &step), replay.position().table_text(seat)?.rendered()))?;
        number = match input.read(KEYS)?.as_deref().map(str::trim) {
            None | Some("q" | "quit") => return Ok(false),
            Some("") => number + 1,
            Some("b" | "back") => number.saturating_sub(1),
            Some("e" | "end") => replay.moves(),
            Some(other) => other.parse().map_or(number, |wanted: usize| wanted.min(replay.moves())),
        };
    }
    Ok(true)
}

pub fn run(arguments: &ReplayArgs, out: &mut Output) -> Outcome {
    let mut position = Position::load_file(&arguments.file)?;
    out.warn_of_misreading(position.game());
    let seat = arguments.asker.seat(&position)?;
    let (mut replay, mut input) = (Replay::new(position.clone(), seat)?, Input::new()?);
    let (title, players, moves) = (position.game().name(), position.players(), replay.moves());
    let heading = format!("{BOLD}{title}{BOLD:#}, for {}: {}.", count(players, "player"), count(moves, "move"));
    if input.is_terminal() && !out.json {
        out.say(&heading)?;
        if !step_through(&mut replay, seat, &mut input, out)? {
            return Ok(true.into());
        }
    } else {
        let steps: Vec<Step> = (0..=moves).map(|number| replay.step(number)).collect::<Result<_, _>>()?;
        let (scores, over, table) = (position.json_scores(), position.to_move().is_none(), position.table_text(seat)?);
        out.answer(
            &json!({ "game": title, "players": players, "steps": steps, "over": over, "scores": scores }),
            || {
                let steps: String = steps.iter().enumerate().map(|(number, step)| show(number, step)).collect();
                format!("{heading}\n{steps}\n{}", table.rendered())
            },
        )?;
    }
    position.fault()?;
    if !out.json {
        match position.to_move() {
            Some(seat) => out.say(&format!("The game waits for {}.", seat_name(seat)))?,
            None => out.say(position.ending().unwrap_or_default().rendered())?,
        }
    }
    Ok(true.into())
}
