//! What players can be offered: for each operation, the values of its arguments and its rules as sieves.

use std::borrow::Cow;
use std::sync::OnceLock;

use cardlaw_lang::ids::*;
use cardlaw_lang::program::*;
use cardlaw_lang::value::Value;

use super::sieve::{Sieve, Varying};
use crate::action::Action;
use crate::eval::Scene;
use crate::game::Game;
use crate::gates::Phases;
use crate::in_force::Role;
use crate::world::World;

#[derive(Debug, Default)]
pub struct Offers {
    /// Those between effects, in the order of their operations.
    pub free: Vec<Offer>,
    /// For picking a card.
    pub pick: Option<Sieves>,
    /// Every item, in order.
    pub items: Vec<Value>,
}

#[derive(Debug)]
pub struct Offer {
    pub operation: OperationId,
    /// For each number of players, worked out when it is first needed.
    domains: Vec<OnceLock<Vec<Vec<Value>>>>,
    takes_entries: bool,
    /// Those in which anything could permit it.
    pub phases: Phases,
    /// Present if one argument can be spread over lanes: a card, or else a last one that is a number.
    pub sieves: Option<Sieves>,
}

#[derive(Debug)]
pub struct Sieves {
    pub position: usize,
    /// How the arguments vary at each level of the chain of shortcuts.
    pub levels: Vec<Varying>,
    /// Present for the rules on the operations of the chain that can ever match.
    pub of_rule: List<RuleId, Option<Sieve>>,
}

impl Offers {
    pub fn new(game: &Game) -> Offers {
        let free = game.code().offered().into_iter().map(|operation| Offer::new(game, operation)).collect();
        let pick = Sieves::new(game, OperationId::PICK, parameter::CARD);
        Offers { free, pick, items: game.schema().items.ids().map(Value::from).collect() }
    }
}

impl Offer {
    /// The values of each argument after the player, sorted.
    #[inline]
    pub fn domains(&self, Scene { game, world, .. }: Scene) -> Cow<'_, [Vec<Value>]> {
        let positions = 1..game.schema().operations[self.operation].len();
        let work_out = || positions.map(|position| game.domain(self.operation, position, world)).collect();

        if world.created.is_empty() && !self.takes_entries {
            Cow::Borrowed(self.domains[world.players - 1].get_or_init(work_out))
        } else {
            Cow::Owned(work_out())
        }
    }

    fn new(game: &Game, operation: OperationId) -> Offer {
        let parameters = &game.schema().operations[operation];
        let domains = (0..game.schema().most_players).map(|_| OnceLock::new()).collect();
        let mut spreadable: Vec<usize> =
            (1..parameters.len()).filter(|&position| parameters[position].sort.one().is_item()).collect();
        if spreadable.is_empty() && parameters.len() > 1 && parameters[parameters.len() - 1].range.is_some() {
            spreadable.push(parameters.len() - 1);
        }
        let takes_entries = parameters.iter().any(|parameter| parameter.sort == Sort::Entry);
        Offer {
            operation,
            domains,
            takes_entries,
            phases: game
                .code()
                .chain(operation)
                .fold(Phases::default(), |all, link| all.or(game.rules.shelf(link, Role::Permit).phases)),
            sieves: spreadable.into_iter().find_map(|position| Sieves::new(game, operation, position)),
        }
    }
}

impl Game {
    /// The values that players are offered for one argument, sorted.
    pub(crate) fn domain(&self, operation: OperationId, position: usize, world: &World) -> Vec<Value> {
        let (schema, code) = (self.schema(), self.code());
        let declared = &schema.operations[operation][position];
        let mut values = world.values_of(self, declared.sort, declared.range.as_ref()).unwrap_or_default();
        if declared.sort == Sort::Tag(Some(TagSetId::REASONS)) {
            // A reason is offered only where a permission names it.
            let permissions =
                code.rules.values().filter(|rule| rule.kind == RuleKind::Permission && rule.operation == operation);
            let named: Vec<Value> =
                permissions.flat_map(|rule| rule.about.parts()).filter_map(Expr::as_constant).collect();
            values.retain(|reason| named.contains(reason));
            values.push(Value::EMPTY);
        } else if (Some(operation), position) == (schema.use_operation, parameter::EFFECT) {
            values.clone_from(&schema.effect_labels);
        } else if (operation, position) == (OperationId::MOVE, parameter::SOURCE) {
            values.retain(|zone| zone.zone().is_some_and(|zone| schema.is_leaf(zone)));
        }
        values.sort_unstable();
        values
    }
}

/// The zones, one of which a card must lie in to pass `test`, if the test says.
fn zones_of(test: &Expr, varying: Varying) -> Option<Vec<&Expr>> {
    match &test.kind {
        ExprKind::And(parts) => parts.iter().find_map(|part| zones_of(part, varying)),
        ExprKind::Or(parts) => {
            Some(parts.iter().map(|part| zones_of(part, varying)).collect::<Option<Vec<_>>>()?.concat())
        }
        _ => {
            let [place, zone] = test.as_binary(Binary::IsWithin)?;
            (place.as_unary(Unary::Location)?.as_register()? == varying.lane? && zone.registers() & varying.bits() == 0)
                .then(|| vec![zone])
        }
    }
}

impl Sieves {
    /// Those of `domain` that could be permitted: all, unless each permission in force says where its cards lie. So a large
    /// game does not look at the cards that are out of play. `unknown` has a bit for each other argument not yet filled in.
    pub fn permitted_cards(&self, scene: Scene, chain: &[Action], domain: &[Value], unknown: u32) -> Vec<Value> {
        let mut cards = Some(Vec::new());
        for (action, &varying) in chain.iter().zip(&self.levels) {
            let varying = Varying { computed: varying.computed | unknown, ..varying };
            let mut eval = scene.eval();
            eval.load(Register(0), &action.arguments);
            scene.in_force(action.operation, Role::Permit, |instance| {
                eval.stand_for(instance);
                match zones_of(&scene.game.code().rules[instance.rule].about, varying).zip(cards.as_mut()) {
                    _ if !scene.game.rules.gates[instance.rule].phases.has(scene.world.phase()) => {}
                    Some((zones, cards)) => {
                        let zones = zones.into_iter().filter_map(|zone| eval.value(zone).zone());
                        cards.extend(zones.flat_map(|zone| scene.world.contents(scene.game, zone)).map(Value::from));
                    }
                    None => cards = None,
                }
            });
        }
        let Some(mut cards) = cards else { return domain.to_vec() };
        cards.retain(|card| domain.binary_search(card).is_ok());
        cards.sort_unstable();
        cards.dedup();
        cards
    }

    /// Gives nothing if a shortcut computes some other card from this one, since that card's own rules would differ.
    fn new(game: &Game, operation: OperationId, position: usize) -> Option<Sieves> {
        let code = game.code();
        let chain: Vec<OperationId> = code.chain(operation).collect();
        let is_card =
            operation == OperationId::PICK || game.schema().operations[operation][position].sort.one().is_item();
        let mut levels = vec![Varying { lane: Some(Register::argument(position)), is_card, computed: 0 }];
        for &outer in &chain {
            let Act::Shortcut { arguments, .. } = &code.acts[outer] else { break };
            let above = levels[levels.len() - 1];
            let mut varying = Varying { lane: None, is_card, computed: 0 };
            for (at, argument) in
                arguments.iter().enumerate().filter(|(_, argument)| argument.registers() & above.bits() != 0)
            {
                match argument.ty.is_item() {
                    true if varying.lane.is_none() && above.lane.is_some() && argument.as_register() == above.lane => {
                        varying.lane = Some(Register::argument(at))
                    }
                    true => return None,
                    false => varying.computed |= Register::argument(at).bit(),
                }
            }
            levels.push(varying);
        }
        let sieve = |rule: &Rule| {
            let level = chain.iter().position(|&link| link == rule.operation).filter(|_| rule.timing().is_none())?;
            Sieve::of_rule(game, rule, levels[level])
        };
        let of_rule = code.rules.values().map(sieve).collect();
        // Whether a `Move` of no card is legal depends on triggers, which are matched a move at a time.
        let moves_another = chain.last() == Some(&OperationId::MOVE) && levels[levels.len() - 1].lane.is_none();
        (!moves_another).then_some(Sieves { position, levels, of_rule })
    }
}
