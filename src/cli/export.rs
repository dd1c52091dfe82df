//! `cardlaw export`.

use cardlaw::Error;
use clap::Args;

use super::output::{Outcome, Output};
use super::setup::GameArgs;

#[derive(Args)]
pub struct ExportArgs {
    #[command(flatten)]
    game: GameArgs,
}

pub fn run(arguments: &ExportArgs, out: &mut Output) -> Outcome {
    arguments.game.load(out)?;
    Err(Error::request("this build has no engine for the browser", "use `cardlaw table`").into())
}
