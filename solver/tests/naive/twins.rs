//! A legal move may be left out of the list only if a listed one, with other copies, leads to the same game.

use cardlaw_lang::ids::*;
use cardlaw_lang::program::Holder;
use cardlaw_lang::value::Value;

use crate::position::{Position, Solver};
use crate::state::{Action, RandomBot};

/// How far two games are played on, to see whether they part.
const DECISIONS: usize = 12;

/// A value, with an item as its card and zone, so that no copy is told from another.
fn nameless(position: &Position, value: Value) -> String {
    let of_item = |item: ItemId| format!("{} in {:?}", position.game.schema().item_name(item), position.location(item));
    value.item().map_or_else(|| format!("{value:?}"), of_item)
}

fn values_of(position: &Position, kind: fn(Holder) -> bool, holder: Value) -> String {
    let (game, world) = (&*position.game, &position.state.world);
    let stored =
        game.schema().properties.iter().filter(|(id, property)| game.code().assigned[*id] && kind(property.holder));
    let values = stored.flat_map(|(id, property)| match property.ty.list {
        true => world.list_property(game, id, holder).to_vec(),
        false => vec![world.property(game, id, holder)],
    });
    let mut values: Vec<String> = values.map(|value| nameless(position, value)).collect();
    values.insert(0, nameless(position, holder));
    values.join(" ")
}

fn with_values(position: &Position, value: Value) -> String {
    let of_item = |_| values_of(position, |holder| matches!(holder, Holder::Item(_)), value);
    value.item().map_or_else(|| nameless(position, value), of_item)
}

fn outline(position: &Position, action: &Action) -> (OperationId, [String; 6]) {
    (action.operation, action.arguments.map(|value| with_values(position, value)))
}

/// The listed moves that differ from this one only in which copies they name.
pub fn alike<'p>(position: &'p Position, action: &'p Action) -> impl Iterator<Item = Action> + 'p {
    position.moves().iter().copied().filter(|listed| outline(position, listed) == outline(position, action))
}

/// All that a player could note down, but for the order of each zone.
fn move_usage(position: &Position) -> Vec<String> {
    let world = &position.state.world;
    let mut lines: Vec<String> = world.items(&position.game).map(|item| with_values(position, item.into())).collect();
    lines.sort();
    lines.extend(world.seats().map(|seat| values_of(position, |holder| holder == Holder::Player, seat.into())));
    lines.push(values_of(position, |holder| holder == Holder::State, Value::EMPTY));
    lines.push(format!("{:?} {:?}", position.phase(), position.deciding()));
    lines
}

/// Whether two moves lead to games that stay alike, until chance meets cards in an order that no rule reads.
pub fn play_alike(position: &Position, mut moves: [Action; 2], solver: &mut Solver) -> bool {
    let (mut games, mut bot) = ([position.clone(), position.clone()], RandomBot::new(0));
    for _ in 0..DECISIONS {
        games.iter_mut().zip(moves).for_each(|(game, action)| game.play(solver, action));
        if format!("{:?}", games[0].state.rng) != format!("{:?}", position.state.rng) {
            return true;
        }
        let [first, second] = games.each_ref().map(|game| {
            let depths = |action: &Action| {
                action
                    .items()
                    .map(|item| game.contents(game.location(item)).position(|own| own == item))
                    .collect::<Vec<_>>()
            };
            let mut listed: Vec<_> =
                game.moves().iter().map(|action| (outline(game, action), depths(action), *action)).collect();
            listed.sort();
            listed
        });
        if move_usage(&games[0]) != move_usage(&games[1])
            || !first.iter().map(|one| &one.0).eq(second.iter().map(|one| &one.0))
        {
            return false;
        }
        if first.is_empty() {
            break;
        }
        let next = bot.choose(first.len());
        moves = [first[next].2, second[next].2];
    }
    true
}
