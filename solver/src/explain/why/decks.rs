//! Why a deck list is not allowed.

use std::sync::Arc;

use cardlaw_lang::ids::*;
use cardlaw_lang::program::Cause;
use rustc_hash::FxHashSet;

use super::{Explainer, Reason};
use crate::explain::words::Reader;
use crate::position::{Position, Setup, Solver};
use crate::state::Action;
use crate::vm::{Game, Meter};

/// By deck list, the rules on `Bring` and `Include` that it breaks. The error is a fault in one of them.
pub fn judge_decks(game: &Arc<Game>) -> Result<Vec<Vec<Reason>>, cardlaw_lang::diagnostic::Diagnostic> {
    let (schema, mut solver, meter) = (game.schema(), Solver::default(), Meter::default());
    let Some((kind, [bring, include])) = schema.deck_zone.zip(schema.deck_operations) else { return Ok(Vec::new()) };
    let judge = |(at, deck): (usize, &cardlaw_lang::program::DeckList)| {
        let mut position = Position::unstarted(game, &Setup::new(schema.fewest_players, 0), &mut solver);
        position.bring_decks(&[at]);
        let (reader, context, player) = (Reader::new(&position, None), position.context(&meter), Seat(0).into());
        let sight = &reader.sight(context);
        let objections = |action: Action| {
            Explainer { reader, context, sight }.objections(&context.examine_step(action, Cause::Choice))
        };

        let (mut reasons, mut met) = (objections(Action::new(bring, &[player])), FxHashSet::default());
        for item in position.contents(schema.zone(kind, Some(Seat(0)))).filter(|&item| met.insert(schema.card_of(item)))
        {
            let lines = deck.lines.iter().filter(|(card, ..)| *card == schema.card_of(item));
            let places = cardlaw_lang::english::list(lines.map(|&(.., span)| game.quote_with_place(span)), "and");
            for mut reason in objections(Action::new(include, &[player, item.into()])) {
                reason.details.push(format!("the list has {places}"));
                reasons.push(reason);
            }
        }
        meter.take_fault().map_or(Ok(reasons), Err)
    };
    schema.decks.iter().enumerate().map(judge).collect()
}
