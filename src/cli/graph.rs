//! `cardlaw graph`.

use clap::{Args, ValueEnum};

use super::output::{Outcome, Output};
use super::setup::GameArgs;

#[derive(Args)]
pub struct GraphArgs {
    #[command(flatten)]
    game: GameArgs,
    #[arg(long, value_enum, default_value_t = Format::Mermaid)]
    format: Format,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    Mermaid,
    Dot,
}

pub fn run(arguments: &GraphArgs, out: &mut Output) -> Outcome {
    let graph = arguments.game.load(out)?.phase_graph();
    out.answer(&graph, || match arguments.format {
        Format::Mermaid => graph.mermaid(),
        Format::Dot => graph.dot(),
    })?;
    Ok(true.into())
}
