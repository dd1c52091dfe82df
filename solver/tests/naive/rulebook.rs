//! What a rulebook leaves out never happens in play.

use std::sync::Arc;

use cardlaw_lang::ids::*;

use super::{children, games_in, project};
use crate::explain::rulebook::Usage;
use crate::position::{Position, Setup, Solver};
use crate::state::{Entry, RandomBot};
use crate::vm::Game;

/// Gives the number of entries in the log that were looked at.
fn compare(game: &Arc<Game>, name: &str) -> usize {
    let (schema, usage, solver) = (game.schema(), Usage::of(&game.program), &mut Solver::default());
    let simplifier = usage.simplifier(&game.program);
    let setup = Setup { keeps_log: true, ..Setup::new(schema.most_players, 5) };
    let (mut position, mut bot) = (Position::start(game, &setup, solver), RandomBot::new(5));
    for _ in 0..250 {
        let Some(&action) = position.moves().get(bot.choose(position.moves().len().max(1))) else { break };
        position.play(solver, action);
    }
    let log = position.log.unwrap();
    for logged in log.entries.iter() {
        match &logged.entry {
            Entry::Did(did) => {
                for operation in did.chain.iter().map(|action| action.operation) {
                    assert!(usage.operations[operation.index()], "{name}: {}", schema.operations.name(operation));
                }
            }
            // The engine names the winners itself.
            Entry::Set { property, from, value, .. } if from != value && *property != PropertyId::HAS_WON => {
                assert!(usage.changed[property.index()], "{name}: {}", schema.properties.name(*property));
            }
            Entry::SetList { property, gained, lost, .. } if gained != lost => {
                assert!(usage.changed[property.index()], "{name}: {}", schema.properties.name(*property));
            }
            Entry::Ran { rule, .. } | Entry::Blocked(_, rule) | Entry::Replaced(_, rule) => {
                let rule = &game.code().rules[rule.rule];
                let is_told = rule.built_in().is_some() || usage.about(&simplifier, rule).is_some();
                assert!(is_told, "{name}: {}", game.describe_rule(rule));
            }
            Entry::Entered(state) => assert!(usage.states[state.index()], "{name}: {}", schema.states.name(*state)),
            _ => {}
        }
    }
    log.entries.len()
}

#[test]
fn no_rule_operation_or_change_that_a_rulebook_leaves_out_is_in_any_log() {
    let others = ["tests/language", "tests/acceptance"].map(|folder| project().join(folder));
    let games = children(project().join("examples")).chain(others).flat_map(games_in);
    assert!(games.map(|(name, game)| compare(&game, &name)).sum::<usize>() > 10_000);
}
