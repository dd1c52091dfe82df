//! `cardlaw graph`.

use cardlaw_lang::ids::StateId;
use clap::{Args, ValueEnum};
use serde::Serialize;

use super::output::{Outcome, Output};
use super::setup::GameArgs;
use crate::Game;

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

#[derive(Serialize)]
pub struct Graph<'a> {
    states: Vec<&'a str>,
    transitions: Vec<Edge<'a>>,
}

#[derive(Serialize)]
struct Edge<'a> {
    from: &'a str,
    to: &'a str,
    when: Option<String>,
}

impl<'a> Graph<'a> {
    pub fn of(game: &'a Game) -> Graph<'a> {
        let states = &game.inner.schema().states;
        let edge = |exit: &cardlaw_lang::program::Transition| {
            let written = exit.when.as_ref().filter(|when| when.span != exit.span);
            Edge {
                from: states.name(exit.from),
                to: states.name(exit.to),
                when: written.map(|when| game.sources().quote(when.span)),
            }
        };
        let in_order = || states.ids().filter(|&state| state != StateId::END).chain([StateId::END]);
        Graph {
            states: in_order().map(|state| states.name(state)).collect(),
            transitions: in_order().flat_map(|state| game.inner.exits(state)).map(edge).collect(),
        }
    }

    fn mermaid(&self) -> String {
        let edge = |Edge { from, to, when }: &Edge| {
            let escape =
                |text: &str| text.replace('#', "#35;").replace('"', "#quot;").replace('<', "#lt;").replace('>', "#gt;");
            format!(
                "    {from} -->{} {to}\n",
                when.as_ref().map(|when| format!("|\"{}\"|", escape(when))).unwrap_or_default()
            )
        };
        let states: String = self.states.iter().map(|state| format!("    {state}\n")).collect();
        format!("flowchart TD\n{states}{}", self.transitions.iter().map(edge).collect::<String>())
    }

    fn dot(&self) -> String {
        let edge = |Edge { from, to, when }: &Edge| {
            let label =
                when.as_ref().map(|when| format!(" [label=\"{}\"]", when.replace('\\', "\\\\").replace('"', "\\\"")));
            format!("    \"{from}\" -> \"{to}\"{};\n", label.unwrap_or_default())
        };
        let states: String = self.states.iter().map(|state| format!("    \"{state}\";\n")).collect();
        format!("digraph {{\n{states}{}}}", self.transitions.iter().map(edge).collect::<String>())
    }
}

pub fn run(arguments: &GraphArgs, out: &mut Output) -> Outcome {
    let game = arguments.game.load(out)?;
    let graph = Graph::of(&game);
    out.answer(&graph, || match arguments.format {
        Format::Mermaid => graph.mermaid(),
        Format::Dot => graph.dot(),
    })?;
    Ok(true.into())
}
