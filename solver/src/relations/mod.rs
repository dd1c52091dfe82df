//! A game's relations and card types: solved on demand, and kept until something that they read changes.

mod datalog;

use std::sync::{Arc, OnceLock};

use cardlaw_lang::diagnostic::Diagnostic;
use cardlaw_lang::ids::*;
use cardlaw_lang::program::{Aspect, Predicate, Program};
use cardlaw_lang::value::Value;
pub use datalog::{BLANK, Derivation, Row, row_of, solve};

use crate::eval::{Meter, Scene};
use crate::game::Game;

/// One stratum's facts, sorted.
#[derive(Debug, Default)]
pub struct Solved(Vec<(Predicate, Row)>);

/// What is derived once for a whole game.
#[derive(Debug)]
pub struct Derived {
    types: List<TagId, Bearers>,
    /// The strata that read nothing that changes.
    fixed: Vec<OnceLock<Arc<Solved>>>,
}

/// The items that have a type.
#[derive(Debug)]
enum Bearers {
    /// Sorted.
    Fixed(Vec<ItemId>),
    /// Those that have it as a category, which a layer can change.
    Layered,
    Derived,
}

impl Derived {
    pub fn new(program: &Program) -> Derived {
        let (schema, logic) = (&program.schema, &program.code.logic);
        let mut types: List<TagId, Bearers> = schema.tags.ids().map(|_| Bearers::Fixed(Vec::new())).collect();
        for (item, &card) in schema.items.iter() {
            for &tag in &schema.cards[card].categories {
                let Bearers::Fixed(bearers) = &mut types[tag] else { continue };
                bearers.extend((bearers.last() != Some(&item)).then_some(item));
            }
        }
        for tag in schema.tags.ids().filter(|_| program.code.alters(Aspect::Types)) {
            types[tag] = Bearers::Layered;
        }
        for tag in schema.tags.ids().filter(|&tag| logic.stratum_of.contains_key(&Predicate::Type(tag))) {
            types[tag] = Bearers::Derived;
        }
        Derived { types, fixed: logic.strata.ids().map(|_| OnceLock::new()).collect() }
    }

    /// Whether the same cards have this type all game long.
    pub fn is_fixed(&self, tag: TagId) -> bool {
        matches!(self.types[tag], Bearers::Fixed(_))
    }
}

impl Game {
    pub(crate) fn solve_fixed_types(&mut self) -> Result<(), Diagnostic> {
        let meter = Meter::default();
        for id in self.code().logic.strata.ids() {
            let stratum = &self.program.code.logic.strata[id];
            for &predicate in stratum.predicates.iter().filter(|_| stratum.reads.is_empty()) {
                let Predicate::Type(tag) = predicate else { continue };
                let bearers = Scene { game: self, world: &self.blank, meter: &meter, partial: None }.facts(predicate);
                self.derived.types[tag] = Bearers::Fixed(bearers.iter().filter_map(|row| row[0].item()).collect());
            }
        }
        meter.take_fault().map_or(Ok(()), Err)
    }
}

impl<'a> Scene<'a> {
    /// The facts of the stratum that concludes `predicate`, if any does.
    fn solved(self, predicate: Predicate) -> &'a [(Predicate, Row)] {
        let logic = &self.game.code().logic;
        let Some(&id) = logic.stratum_of.get(&predicate) else { return &[] };
        let stratum = &logic.strata[id];
        let kept = match self.partial {
            _ if stratum.reads.is_empty() => &self.game.derived.fixed[id.index()],
            Some(overlay) => &overlay.solved[id.index()],
            None => &self.world.solved[id.index()],
        };
        if kept.get().is_none() {
            let facts = solve(self, stratum).facts;
            // An answer spoilt by a fault must not outlive the report of it.
            if !self.meter.has_failed() {
                kept.get_or_init(|| Arc::new(Solved(facts)));
            }
        }
        kept.get().map_or(&[], |solved| &solved.0)
    }

    pub fn facts(self, predicate: Predicate) -> Vec<Row> {
        match predicate {
            Predicate::Type(tag) if let Bearers::Layered = self.game.derived.types[tag] => {
                self.with_category(tag).map(row_of).collect()
            }
            Predicate::Type(tag) if let Bearers::Fixed(bearers) = &self.game.derived.types[tag] => {
                let created = self.world.created_items(self.game).filter(|&item| self.has_type(item, tag));
                bearers.iter().copied().chain(created).map(row_of).collect()
            }
            _ => self.solved(predicate).iter().filter(|(own, _)| *own == predicate).map(|(_, row)| *row).collect(),
        }
    }

    pub fn with_category(self, tag: TagId) -> impl Iterator<Item = ItemId> + 'a {
        self.world.items(self.game).filter(move |&item| self.categories(item).any(|own| own == tag))
    }

    /// The first fact that fits `pattern`, where `None` fits anything.
    pub fn find_fact(self, predicate: Predicate, pattern: &[Option<Value>]) -> Option<Row> {
        let facts = self.solved(predicate);
        let mut least = BLANK;
        let known =
            pattern.iter().map_while(|value| *value).zip(&mut least).map(|(value, place)| *place = value).count();
        let from = facts.partition_point(|fact| *fact < (predicate, least));
        let mut candidates =
            facts[from..].iter().take_while(|(own, row)| *own == predicate && row[..known] == least[..known]);
        candidates.find(|(_, row)| fits(pattern, row)).map(|(_, row)| *row)
    }

    pub fn holds(self, predicate: Predicate, pattern: &[Option<Value>]) -> bool {
        self.find_fact(predicate, pattern).is_some()
    }

    #[inline]
    pub fn has_type(self, item: ItemId, tag: TagId) -> bool {
        match &self.game.derived.types[tag] {
            Bearers::Fixed(bearers) if item.creatable().is_none() => bearers.binary_search(&item).is_ok(),
            Bearers::Fixed(_) | Bearers::Layered => self.categories(item).any(|own| own == tag),
            Bearers::Derived => self.holds(Predicate::Type(tag), &[Some(item.into())]),
        }
    }

    /// Its categories first, then the types that follow.
    pub fn types(self, item: ItemId) -> impl Iterator<Item = TagId> + 'a {
        let schema = self.game.schema();
        let mut types: Vec<TagId> = Vec::new();
        for tag in self.categories(item).chain(schema.tag_sets[TagSetId::TYPES].iter().copied()) {
            types.extend((!types.contains(&tag) && self.has_type(item, tag)).then_some(tag));
        }
        types.into_iter()
    }
}

pub fn fits(pattern: &[Option<Value>], row: &Row) -> bool {
    pattern.iter().zip(row).all(|(wanted, value)| wanted.is_none_or(|wanted| wanted == *value))
}
