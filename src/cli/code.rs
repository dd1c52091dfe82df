//! `cardlaw code`.

use cardlaw::Routine;
use clap::Args;
use serde::Serialize;

use super::output::{Outcome, Output};
use super::setup::GameArgs;

#[derive(Args)]
pub struct CodeArgs {
    #[command(flatten)]
    game: GameArgs,
    /// Only the routines whose titles hold this text
    #[arg(long, value_name = "TEXT", default_value = "", hide_default_value = true)]
    only: String,
}

#[derive(Serialize)]
struct Code {
    routines: Vec<Routine>,
}

pub fn run(arguments: &CodeArgs, out: &mut Output) -> Outcome {
    let mut code = Code { routines: arguments.game.load(out)?.routines() };
    code.routines.retain(|routine| routine.title.contains(&arguments.only));
    out.answer(&code, || match &code.routines[..] {
        [] => format!("No routine has `{}` in its title.", arguments.only),
        routines => routines.iter().map(Routine::to_string).collect::<Vec<_>>().join("\n\n"),
    })?;
    Ok(true.into())
}
