//! The phase graph.

use cardlaw_lang::ids::StateId;
use serde::Serialize;

use crate::Game;

/// A game's phases, and the ways between them.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct PhaseGraph {
    /// In the order of their declarations, with `End` last.
    pub states: Vec<String>,
    /// Those out of one phase are in the order in which they are tried.
    pub transitions: Vec<Transition>,
}

/// One way from a phase to another.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Transition {
    /// The phase that it leaves.
    pub from: String,
    /// The phase that it enters.
    pub to: String,
    /// Its condition as it is written, if it has one.
    pub when: Option<String>,
}

impl Game {
    /// Its phases, and the ways between them.
    pub fn phase_graph(&self) -> PhaseGraph {
        let states = &self.inner.schema().states;
        let edge = |exit: &cardlaw_lang::program::Transition| {
            let written = exit.when.as_ref().filter(|when| when.span != exit.span);
            Transition {
                from: states.name(exit.from).to_owned(),
                to: states.name(exit.to).to_owned(),
                when: written.map(|when| self.sources().quote(when.span)),
            }
        };
        let in_order = || states.ids().filter(|&state| state != StateId::END).chain([StateId::END]);
        PhaseGraph {
            states: in_order().map(|state| states.name(state).to_owned()).collect(),
            transitions: in_order().flat_map(|state| self.inner.exits(state)).map(edge).collect(),
        }
    }
}

impl PhaseGraph {
    /// As a Mermaid flowchart.
    pub fn mermaid(&self) -> String {
        let edge = |Transition { from, to, when }: &Transition| {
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

    /// In the language of Graphviz.
    pub fn dot(&self) -> String {
        let edge = |Transition { from, to, when }: &Transition| {
            let label =
                when.as_ref().map(|when| format!(" [label=\"{}\"]", when.replace('\\', "\\\\").replace('"', "\\\"")));
            format!("    \"{from}\" -> \"{to}\"{};\n", label.unwrap_or_default())
        };
        let states: String = self.states.iter().map(|state| format!("    \"{state}\";\n")).collect();
        format!("digraph {{\n{states}{}}}", self.transitions.iter().map(edge).collect::<String>())
    }
}
