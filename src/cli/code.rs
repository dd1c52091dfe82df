//! `cardlaw code`.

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

#[derive(Serialize)]
struct Routine {
    title: String,
    slots: Vec<String>,
    instructions: Vec<String>,
}

impl Routine {
    fn text(&self) -> String {
        let line = |(at, instruction): (usize, &String)| format!("\n{at:>4}  {instruction}");
        let instructions: String = self.instructions.iter().enumerate().map(line).collect();
        format!("{}\n      {}{instructions}", self.title, self.slots.join(", "))
    }
}

pub fn run(arguments: &CodeArgs, out: &mut Output) -> Outcome {
    let game = arguments.game.load(out)?;
    let wanted = game.inner.printed_routines().into_iter().filter(|own| own.title.contains(&arguments.only));
    let routines = wanted.map(|own| Routine { title: own.title, slots: own.slots, instructions: own.instructions });
    let code = Code { routines: routines.collect() };
    out.answer(&code, || match &code.routines[..] {
        [] => format!("No routine has `{}` in its title.", arguments.only),
        routines => routines.iter().map(Routine::text).collect::<Vec<_>>().join("\n\n"),
    })?;
    Ok(true.into())
}
