//! Which rules and triggers are in force, and on whose behalf.

use cardlaw_lang::ids::*;
use cardlaw_lang::program::*;
use cardlaw_lang::value::Value;

use crate::action::Action;
use crate::eval::{Eval, Scene};
use crate::gates::{Gate, Phases};
use crate::world::{Removal, World};

/// What a rule is consulted for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Permit,
    /// Prohibitions, requirements, preferences, and the exemptions from them.
    Limit,
    Instead,
    Before,
    After,
    Continuous,
    Check,
    Panel,
}

impl Role {
    pub const ALL: [Role; 8] = [
        Role::Permit,
        Role::Limit,
        Role::Instead,
        Role::Before,
        Role::After,
        Role::Continuous,
        Role::Check,
        Role::Panel,
    ];

    fn of(rule: &Rule) -> Role {
        match rule.kind {
            RuleKind::Permission => Role::Permit,
            RuleKind::Trigger(Timing::Instead, _) => Role::Instead,
            RuleKind::Trigger(Timing::Before, _) => Role::Before,
            RuleKind::Trigger(Timing::After, _) => Role::After,
            RuleKind::Continuous(_) => Role::Continuous,
            RuleKind::Check(_) => Role::Check,
            RuleKind::Panel(..) => Role::Panel,
            _ => Role::Limit,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Source {
    Game,
    Card(ItemId),
    /// By its serial number.
    Added(u64),
}

/// One sentence, in force for one card or one `add rule`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Instance {
    pub rule: RuleId,
    pub source: Source,
}

/// The rules of one operation and role.
#[derive(Debug, Default)]
pub struct Shelf {
    pub game: Vec<RuleId>,
    anywhere: Vec<(CardId, RuleId)>,
    pub on_cards: bool,
    /// Whether some card has one that applies to the card itself wherever it is.
    pub about_own_card: bool,
    pub added: bool,
    pub is_used: bool,
    pub has_steps: bool,
    /// Those in which any of them could match.
    pub phases: Phases,
    /// Whether all are the game's own.
    is_fixed: bool,
}

impl Shelf {
    /// Whether the rules in force are just those in `game`, which need no `this` or `Owner`.
    #[inline]
    pub fn is_plain(&self, world: &World) -> bool {
        self.is_fixed && world.removed.is_empty()
    }
}

#[derive(Debug)]
pub struct RuleIndex {
    shelves: List<OperationId, [Shelf; Role::ALL.len()]>,
    /// Each card's rules, but for those that apply anywhere.
    printed: List<CardId, Vec<RuleId>>,
    added: List<AdditionId, Vec<RuleId>>,
    pub counters: List<OperationId, Vec<CounterId>>,
    /// Whether a layer can give any card the text of another.
    has_copying: bool,
    pub gates: List<RuleId, Gate>,
    /// Whether no rule, trigger or count of history is about the operation.
    pub is_ignored: List<OperationId, bool>,
}

impl RuleIndex {
    pub fn new(Program { schema, code, .. }: &Program) -> RuleIndex {
        let mut index = RuleIndex {
            shelves: schema.operations.ids().map(|_| Default::default()).collect(),
            printed: schema.cards.ids().map(|_| Vec::new()).collect(),
            added: code.additions.ids().map(|_| Vec::new()).collect(),
            counters: schema.operations.ids().map(|_| Vec::new()).collect(),
            has_copying: code.alters(Aspect::Face),
            gates: code.rules.values().map(Gate::of).collect(),
            is_ignored: schema.operations.ids().map(|_| true).collect(),
        };
        let mut rules: Vec<_> = code.rules.iter().skip(BuiltIn::MATCHED_BY_SOLVER.len()).collect();
        rules.sort_by_key(|(_, rule)| rule.timing().map(|_| rule.precedence));
        for (id, rule) in rules {
            index.is_ignored[rule.operation] &= rule.kind == RuleKind::Permission;
            let shelf = &mut index.shelves[rule.operation][Role::of(rule) as usize];
            shelf.is_fixed = (shelf.is_fixed || !shelf.is_used) && matches!(rule.home, Home::BuiltIn(_) | Home::Game);
            (shelf.is_used, shelf.phases) = (true, shelf.phases.or(index.gates[id].phases));
            shelf.has_steps |= rule.step.is_some();
            match rule.home {
                Home::BuiltIn(_) | Home::Game => shelf.game.push(id),
                Home::Card(card, Reach::Anywhere) => shelf.anywhere.push((card, id)),
                Home::Card(card, reach) => {
                    (shelf.on_cards, shelf.about_own_card) = (true, shelf.about_own_card || reach == Reach::Itself);
                    index.printed[card].push(id);
                }
                Home::Added(addition) => {
                    shelf.added = true;
                    index.added[addition].push(id);
                }
            }
        }
        for (id, counter) in code.counters.iter() {
            index.counters[counter.operation].push(id);
            index.is_ignored[counter.operation] = false;
        }
        index
    }

    #[inline]
    pub fn shelf(&self, operation: OperationId, role: Role) -> &Shelf {
        &self.shelves[operation][role as usize]
    }

    pub fn added_by(&self, addition: AdditionId) -> &[RuleId] {
        &self.added[addition]
    }

    #[inline]
    pub fn may_have_text(&self, card: CardId) -> bool {
        self.has_copying || !self.printed[card].is_empty()
    }
}

impl<'a> Scene<'a> {
    /// Whether any rule of `role` could match, as far as a glance can tell.
    #[inline(always)]
    pub fn may_match(self, action: &Action, role: Role) -> bool {
        let (index, phase) = (&self.game.rules, self.world.phase());
        let shelf = index.shelf(action.operation, role);
        shelf.phases.has(phase)
            && (!shelf.is_fixed || shelf.game.iter().any(|&rule| index.gates[rule].admits(phase, action)))
    }

    /// Visits the rules in force whatever the move: the game's in their order, then cards', then added ones.
    #[inline]
    pub fn in_force(self, operation: OperationId, role: Role, mut visit: impl FnMut(Instance)) {
        let (index, world) = (&self.game.rules, self.world);
        let shelf = index.shelf(operation, role);
        let mut offer = |rule: RuleId, source: Source| {
            if world.removed.is_empty() || !self.is_removed(Instance { rule, source }) {
                visit(Instance { rule, source });
            }
        };
        shelf.game.iter().for_each(|&rule| offer(rule, Source::Game));
        if shelf.is_fixed {
            return;
        }
        let looked_at = usize::from(shelf.on_cards) * world.in_play.len()
            + usize::from(shelf.added) * world.added.len()
            + shelf.anywhere.len();
        if !self.meter.spend(looked_at as u64, self.game.schema().operations.span(operation)) {
            return;
        }
        for &item in world.in_play.iter().filter(|_| shelf.on_cards) {
            self.shelved(self.printed_on(item), operation, role).for_each(|rule| offer(rule, Source::Card(item)));
        }
        for &(card, rule) in &shelf.anywhere {
            let mimics = world
                .in_play
                .iter()
                .copied()
                .filter(|&item| index.has_copying && self.game.schema().card_of(item) != card);
            let bearers = world.copies(self.game, card).chain(mimics).filter(|&item| self.text_of(item) == Some(card));
            bearers.for_each(|item| offer(rule, Source::Card(item)));
        }
        for added in world.added.iter().filter(|_| shelf.added) {
            self.shelved(&index.added[added.addition], operation, role)
                .for_each(|rule| offer(rule, Source::Added(added.serial)));
        }
    }

    /// The rules that a card now has, but for those that apply anywhere.
    #[inline]
    pub fn printed_on(self, item: ItemId) -> &'a [RuleId] {
        self.text_of(item).map_or(&[], |card| &self.game.rules.printed[card])
    }

    /// Visits the rules that a card out of play has about itself.
    #[inline]
    pub fn about_itself(self, item: ItemId, operation: OperationId, role: Role, visit: impl FnMut(Instance)) {
        let printed = self.printed_on(item);
        if !printed.is_empty() && !self.world.is_in_play(self.game, item) {
            let own = self
                .shelved(printed, operation, role)
                .filter(|&rule| matches!(self.game.code().rules[rule].home, Home::Card(_, Reach::Itself)));
            own.map(|rule| Instance { rule, source: Source::Card(item) })
                .filter(|&instance| !self.is_removed(instance))
                .for_each(visit);
        }
    }

    #[inline]
    fn shelved<'r>(
        self,
        rules: &'r [RuleId],
        operation: OperationId,
        role: Role,
    ) -> impl Iterator<Item = RuleId> + use<'a, 'r> {
        rules.iter().copied().filter(move |&id| {
            let rule = &self.game.code().rules[id];
            rule.operation == operation && Role::of(rule) == role
        })
    }

    pub fn is_removed(self, instance: Instance) -> bool {
        let names = &self.game.code().rules[instance.rule].names;
        let covers = |card: Option<ItemId>| match instance.source {
            Source::Game => card.is_none(),
            Source::Card(item) => card.is_none_or(|card| card == item),
            Source::Added(_) => false,
        };
        let means = |removal: Removal| match removal {
            Removal::Named(name) => names.contains(&name),
            Removal::Only(rule) => rule == instance.rule,
        };
        self.world.removed.iter().any(|&(removal, card)| means(removal) && covers(card))
    }

    /// Whether this is an added rule that ends the first time that it counts.
    pub fn is_single_use(self, source: Source) -> bool {
        let Source::Added(serial) = source else { return false };
        self.world.added(serial).is_some_and(|added| self.game.code().additions[added.addition].once)
    }
}

impl Eval<'_> {
    /// Gives `this`, `Owner` and an added rule's kept names their meaning for one rule.
    #[inline]
    pub fn stand_for(&mut self, instance: Instance) {
        let Scene { game, world, .. } = self.scene;
        let (this, owner) = match instance.source {
            Source::Game => (Value::EMPTY, Value::EMPTY),
            Source::Card(item) => {
                let last = world.last_controller(item).filter(|_| game.code().rules[instance.rule].timing().is_some());
                (item.into(), self.scene.controller(item).or(last).into())
            }
            Source::Added(serial) => {
                let Some(added) = world.added(serial) else { return };
                (self.locals, self.lists) = (&added.kept.locals, &added.kept.lists);
                (added.this, added.owner)
            }
        };
        self.wording = match instance.source {
            Source::Added(serial) => world.added(serial).map_or(&[], |added| &added.kept.wording),
            Source::Card(_) => self.scene.wording(this),
            Source::Game => &[],
        };
        self.set(Register::THIS, this);
        self.set(Register::OWNER, owner);
    }
}
