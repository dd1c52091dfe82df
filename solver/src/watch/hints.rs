//! `points out`: what it rules out at each place, and how the log tells of it.

use std::sync::Arc;

use cardlaw_lang::english::list;
use cardlaw_lang::ids::*;
use cardlaw_lang::program::*;
use cardlaw_lang::value::Value;

use crate::state::{Hint, State};
use crate::vm::{EvalContext, Game, Meter};
use crate::watch::phrasing::Phraser;
use crate::watch::{Evaluator, Sight};

fn audience(eval: &Evaluator, hint: &PointOut) -> Seats {
    eval.collect(&hint.audience).into_iter().filter_map(Value::seat).collect()
}

/// The zone, and its cards from the top down, each with whether it is pointed out.
fn marks(eval: &Evaluator, hint: &PointOut) -> Option<(ZoneId, Vec<(ItemId, bool)>)> {
    let (zone, card, test) = hint.parts()?;
    let zone = eval.value(zone).zone()?;
    let mark = |item: ItemId| {
        eval.set(card, item.into());
        (item, eval.holds(test))
    };
    Some((zone, eval.context.world.contents(eval.context.game, zone).map(mark).collect()))
}

/// The test reads only what is printed, so any one copy of a card answers for them all.
pub fn take_note(game: &Game, state: &mut State, hint: &PointOut) {
    let (schema, meter) = (game.schema(), Meter::default());
    let context = EvalContext { game, world: &state.world, meter: &meter, partial: None };
    let (Some(frame), Some((_, card, test))) = (state.frames.last(), hint.parts()) else { return };
    // A card that is yet to be created needs a copy to be tested on.
    let mut with_all = state.world.clone();
    let created: Vec<_> = (0..schema.first_past).filter_map(|place| with_all.create(game, place)).collect();
    let copy =
        |id: CardId| schema.cards[id].items().chain(created.iter().copied()).find(|&item| schema.card_of(item) == id);
    let trial = Evaluator::in_frame(EvalContext { world: &with_all, ..context }, state, frame);
    let passes = |id: CardId| {
        trial.set(card, copy(id)?.into());
        Some(trial.holds(test))
    };
    let outcomes: Vec<Option<bool>> = schema.cards.ids().map(passes).collect();
    let could_be =
        [false, true].map(|mark| outcomes.iter().map(|own| own.is_none_or(|own| own == mark)).collect::<Arc<[bool]>>());
    let eval = Evaluator::in_frame(context, state, frame);
    let (seats, marks) = (audience(&eval, hint), marks(&eval, hint));
    let Some((knowledge, (_, marks))) = state.knowledge.as_mut().zip(marks) else { return };
    for (item, mark) in marks {
        knowledge.hint(Hint { item, seats, could_be: Arc::clone(&could_be[usize::from(mark)]) });
    }
}

/// "P1 points out cards 1 and 3 of P2's hand, whose Colour is Red."
pub fn words(state: &State, eval: &Evaluator, hint: &PointOut) -> Option<(Seats, String)> {
    let (game, (zone, marks), (_, card, test)) = (eval.context.game, marks(eval, hint)?, hint.parts()?);
    let places: Vec<String> =
        (1..).zip(marks).filter(|(_, (_, mark))| *mark).map(|(place, _)| place.to_string()).collect();
    let sight = &Sight::new(eval.context, state, None);
    let phraser = Phraser::new(sight, eval, None).over(card);
    let player = game.schema().show(eval.value(&hint.player), Sort::Player);
    let (zone, test) = (game.term(zone.into(), Sort::Zone, None), filled_in(phraser, eval, test, card));
    // A test that opens with a property's name is of the card's own value.
    let test = format!("{} {test}", if test.starts_with(char::is_uppercase) { "whose" } else { "where" });
    let words = match places.len() {
        0 => format!("{player} points out that {zone} has no card {test}."),
        1 => format!("{player} points out card {} of {zone}, {test}.", places[0]),
        _ => format!("{player} points out cards {} of {zone}, {test}.", list(places, "and")),
    };
    Some((audience(eval, hint), words))
}

/// The test in words, with the values of the parts that are not about the card.
fn filled_in(phraser: Phraser, eval: &Evaluator, test: &Expr, card: Register) -> String {
    let schema = phraser.game.schema();
    let side = |value: &Expr| match &value.kind {
        _ if value.registers() & card.bit() == 0 && !value.ty.list => {
            eval.context.game.term(eval.value(value), value.ty.sort, None)
        }
        ExprKind::Stored(id, holder) | ExprKind::Computed(id, holder) if holder.as_register() == Some(card) => {
            schema.properties[*id].term()
        }
        _ => phraser.phrase(value),
    };
    // A part that no card passes, as when a colour is compared with a number, says nothing.
    let is_telling = |part: &&Expr| {
        let passes = |item: ItemId| {
            eval.set(card, item.into());
            eval.holds(part)
        };
        schema.items.ids().any(passes)
    };
    match &test.kind {
        ExprKind::Binary(Binary::Equals, sides) => {
            let mut sides = sides.each_ref();
            sides.sort_by_key(|side| side.registers() & card.bit() == 0);
            sides.map(side).join(" is ")
        }
        ExprKind::Or(parts) if parts.iter().any(|part| is_telling(&part)) => parts
            .iter()
            .filter(is_telling)
            .map(|part| filled_in(phraser, eval, part, card))
            .collect::<Vec<_>>()
            .join(" or "),
        _ => phraser.clause(test, true),
    }
}
