//! Which rules are about which operation, and where each is written.

use cardlaw_lang::ids::*;
use cardlaw_lang::program::*;
use rustc_hash::FxHashSet;

use crate::tables::Lanes;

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
    Triggering,
}

impl Role {
    pub const ALL: [Role; 9] = [
        Role::Permit,
        Role::Limit,
        Role::Instead,
        Role::Before,
        Role::After,
        Role::Continuous,
        Role::Check,
        Role::Panel,
        Role::Triggering,
    ];

    #[inline]
    pub fn of(rule: &Rule) -> Role {
        match rule.kind {
            RuleKind::Permission => Role::Permit,
            RuleKind::Trigger(Timing::Instead, _) => Role::Instead,
            RuleKind::Trigger(Timing::Before, _) => Role::Before,
            RuleKind::Trigger(Timing::After, _) => Role::After,
            RuleKind::Continuous(_) => Role::Continuous,
            RuleKind::Check(_) => Role::Check,
            RuleKind::Panel(..) => Role::Panel,
            RuleKind::Triggering(_) => Role::Triggering,
            _ => Role::Limit,
        }
    }
}

/// The rules of one operation and role.
#[derive(Debug, Default)]
pub struct RuleBucket {
    pub game: Vec<RuleId>,
    /// Those that come and go with cards, or with `add rule`.
    pub varying: Vec<RuleId>,
    pub anywhere: Vec<(CardId, RuleId)>,
    /// The bit that the cards with such a rule have, or 0 if there are none. Buckets past the 64th share bits.
    pub bit: u64,
    /// Whether some card has one that applies to the card itself wherever it is.
    pub about_own_card: bool,
    /// In a game where each card has a lane, those that could have such a rule.
    pub own_lanes: Lanes,
    pub added: bool,
    pub is_used: bool,
}

impl RuleBucket {
    #[inline]
    pub fn on_cards(&self) -> bool {
        self.bit != 0
    }

    #[inline]
    pub fn varies(&self) -> bool {
        !self.varying.is_empty()
    }
}

/// What it takes to pass a rule over, kept small so that many lie together.
#[derive(Clone, Copy, Debug)]
pub struct RuleKey {
    pub operation: OperationId,
    pub role: Role,
    pub is_about_itself: bool,
    /// Whether it can only match an action that names its card. One with a step is not tested until its turn comes.
    pub needs_its_card: bool,
    /// The registers that its conditions read, a bit each.
    pub reads: u32,
}

impl RuleKey {
    fn of(rule: &Rule) -> RuleKey {
        let is_about_itself = matches!(rule.home, Home::Card(_, Reach::Itself));
        RuleKey {
            operation: rule.operation,
            role: Role::of(rule),
            is_about_itself,
            needs_its_card: is_about_itself && rule.step.is_none(),
            reads: rule.demand.iter().fold(rule.about.registers(), |all, demand| all | demand.registers()),
        }
    }
}

#[derive(Debug)]
pub struct RuleIndex {
    buckets: List<OperationId, [RuleBucket; Role::ALL.len()]>,
    /// Each card's rules, but for those that apply anywhere.
    pub printed: List<CardId, Vec<RuleId>>,
    /// The bits of those rules' buckets.
    pub bits: List<CardId, u64>,
    /// The same for those that could match an action which does not name the card.
    pub general_bits: List<CardId, u64>,
    pub keys: List<RuleId, RuleKey>,
    added: List<AdditionId, Vec<RuleId>>,
    pub counters: List<OperationId, Vec<CounterId>>,
    /// Whether a layer can give any card the text of another, or a further one.
    pub has_copying: bool,
    /// Whether an effect could take each out of force.
    pub is_removable: List<RuleId, bool>,
}

impl RuleIndex {
    pub fn new(Program { schema, code, .. }: &Program) -> RuleIndex {
        let mut index = RuleIndex {
            buckets: schema.operations.ids().map(|_| Default::default()).collect(),
            printed: code.options.ids().map(|_| Vec::new()).collect(),
            bits: code.options.ids().map(|_| 0).collect(),
            general_bits: code.options.ids().map(|_| 0).collect(),
            keys: code.rules.values().map(RuleKey::of).collect(),
            added: code.additions.ids().map(|_| Vec::new()).collect(),
            counters: schema.operations.ids().map(|_| Vec::new()).collect(),
            has_copying: code.alters(Aspect::Face) || code.alters(Aspect::Gifts),
            is_removable: removable(code),
        };
        let mut rules: Vec<_> = code.rules.iter().skip(BuiltIn::MATCHED_BY_SOLVER.len()).collect();
        rules.sort_by_key(|(_, rule)| rule.timing().map(|_| rule.precedence));
        let mut next_bit = 1u64;
        for (id, rule) in rules {
            let bucket = &mut index.buckets[rule.operation][Role::of(rule) as usize];
            bucket.is_used = true;
            if matches!(rule.home, Home::Card(..) | Home::Added(_)) {
                bucket.varying.push(id);
            }
            match rule.home {
                Home::BuiltIn(_) | Home::Game => bucket.game.push(id),
                Home::Card(card, Reach::Anywhere) => bucket.anywhere.push((card, id)),
                Home::Card(card, reach) => {
                    if !bucket.on_cards() {
                        (bucket.bit, next_bit) = (next_bit, next_bit.rotate_left(1));
                    }
                    if reach == Reach::Itself {
                        let lanes =
                            || schema.cards[card].items().fold(0, |all, item| all | Lanes::wrapping_shl(1, item.0));
                        bucket.own_lanes |= if index.has_copying { Lanes::MAX } else { lanes() };
                        bucket.about_own_card = true;
                    }
                    index.printed[card].push(id);
                    index.bits[card] |= bucket.bit;
                    if !index.keys[id].needs_its_card {
                        index.general_bits[card] |= bucket.bit;
                    }
                }
                Home::Added(addition) => {
                    bucket.added = true;
                    index.added[addition].push(id);
                }
            }
        }
        // A card's triggers run in the order in which they are visited, and those that apply anywhere come last.
        for &(card, _) in index.buckets.values().flatten().flat_map(|bucket| &bucket.anywhere) {
            index.general_bits[card] = index.bits[card];
        }
        for (id, counter) in code.counters.iter() {
            index.counters[counter.operation].push(id);
        }
        index
    }

    #[inline]
    pub fn bucket(&self, operation: OperationId, role: Role) -> &RuleBucket {
        &self.buckets[operation][role as usize]
    }

    pub fn added_by(&self, addition: AdditionId) -> &[RuleId] {
        &self.added[addition]
    }

    #[inline]
    pub fn may_have_text(&self, card: CardId) -> bool {
        self.has_copying || self.bits[card] != 0
    }
}

fn removable(code: &Code) -> List<RuleId, bool> {
    let removes_itself = |rule: &Rule| {
        let body = match rule.kind {
            RuleKind::Trigger(_, body) => body,
            RuleKind::Check(check) => code.checks[check].body,
            _ => return false,
        };
        code.bodies[body].steps.iter().any(|(step, _)| matches!(step, Step::RemoveThisRule))
    };
    let named = code.steps().filter_map(|step| if let Step::RemoveRule(name) = step { Some(*name) } else { None });
    let names: FxHashSet<RuleNameId> =
        named.chain(code.rules.values().filter(|rule| removes_itself(rule)).filter_map(Rule::name)).collect();
    let is_removable =
        |rule: &Rule| rule.step.is_some() || removes_itself(rule) || rule.names.iter().any(|name| names.contains(name));
    code.rules.values().map(is_removable).collect()
}
