//! Forms the candidate moves of one operation, a spread at a time, and matches the rules against them.

use std::ops::Range;

use cardlaw_lang::ids::*;
use cardlaw_lang::limits;
use cardlaw_lang::program::*;
use cardlaw_lang::value::Value;
use rustc_hash::FxHashSet;

use super::Solver;
use super::matching::{Candidates, Match};
use super::offers::{Offer, Sieves};
use super::sieve::Spread;
use crate::action::Action;
use crate::eval::{Fault, Scene};
use crate::in_force::Role;
use crate::run::{Asking, Question};
use crate::world::{Lanes, NARROW};

impl Solver {
    pub(super) fn gather(&mut self, scene: Scene, question: Option<&Question>, operation: OperationId) {
        let template = Action::new(operation, &[scene.world.deciding().into()]);
        match question {
            None => scene
                .game
                .offers
                .free
                .iter()
                .filter(|offer| offer.operation == operation)
                .for_each(|offer| self.gather_offer(scene, offer, template)),
            Some(Question { asking: Asking::Order, candidates, .. }) => {
                self.matches = vec![Match::built_in(BuiltIn::Answer)];
                candidates
                    .iter()
                    .for_each(|&value| self.classify(scene, template.with(parameter::CARD, value), None, 1));
            }
            Some(question @ Question { asking: Asking::Pick { reason, .. }, candidates, .. })
                if operation == OperationId::PICK =>
            {
                let template = template.with(parameter::REASON, (*reason).into());
                let dead_ends: FxHashSet<&Action> = question.dead_ends.iter().map(|(answer, _)| answer).collect();
                let open = candidates.iter().copied().filter(|&value| {
                    dead_ends.is_empty() || !dead_ends.contains(&template.with(parameter::CARD, value))
                });
                match scene
                    .game
                    .offers
                    .pick
                    .as_ref()
                    .filter(|_| candidates.first().is_some_and(|first| first.item().is_some()))
                {
                    Some(sieves) => self.gather_cards(scene, &[template], sieves, open, true),
                    None => open.for_each(|value| self.gather_one(scene, template.with(parameter::CARD, value), true)),
                }
            }
            Some(question) if question.dead_end(&template).is_some() => {}
            Some(_) => self.gather_one(scene, template, true),
        }
    }

    /// Goes through every combination of the arguments other than the spread card, the last changing fastest.
    pub(super) fn gather_offer(&mut self, scene: Scene, offer: &Offer, mut template: Action) {
        let spread = offer.sieves.as_ref().map(|sieves| sieves.position);
        let domains = offer.domains(scene);
        match (&offer.sieves, &domains[..]) {
            (None, []) => return self.gather_one(scene, template, false),
            (Some(sieves), [domain]) => return self.gather_spread(scene, template, sieves, domain),
            (Some(sieves), [cards, _]) if Some(offer.operation) == scene.game.schema().use_operation => {
                return self.gather_uses(scene, template, sieves, cards);
            }
            _ => {}
        }
        let counted = || {
            (1..=domains.len())
                .filter(|&position| Some(position) != spread)
                .map(|position| (position, &domains[position - 1]))
        };
        let combinations = counted().fold(1usize, |product, (_, domain)| product.saturating_mul(domain.len()));
        let numbers = offer
            .sieves
            .iter()
            .filter(|sieves| !sieves.levels[0].is_card)
            .map(|sieves| domains[sieves.position - 1].len());
        if numbers.fold(combinations, usize::saturating_mul) > limits::CANDIDATES {
            return self.give_up(scene, offer.operation);
        }
        for mut combination in 0..combinations as u32 {
            if self.listing.groups.len() + self.listing.cards.len() / 8 > limits::CANDIDATES || scene.meter.has_failed()
            {
                return self.give_up(scene, offer.operation);
            }
            for (position, domain) in counted().rev() {
                template.arguments[position] = domain[(combination % domain.len() as u32) as usize];
                combination /= domain.len() as u32;
            }
            match &offer.sieves {
                Some(sieves) => self.gather_spread(scene, template, sieves, &domains[sieves.position - 1]),
                None => self.gather_one(scene, template, false),
            }
        }
    }

    #[cold]
    fn give_up(&mut self, scene: Scene, operation: OperationId) {
        scene.meter.fail(Fault::TooManyMoves, scene.game.schema().operations.span(operation));
        self.listing.groups.clear();
    }

    /// Tries each card with its own labels, since a game may have as many labels as cards.
    fn gather_uses(&mut self, scene: Scene, template: Action, sieves: &Sieves, domain: &[Value]) {
        let cards = sieves.permitted_cards(scene, &[template], domain, Register::argument(parameter::EFFECT).bit());
        let uses = |card: Value| scene.options_of(card).iter().map(move |option| (option.label, card));
        let mut uses: Vec<(Value, Value)> = cards.into_iter().flat_map(uses).take(limits::CANDIDATES + 1).collect();
        if uses.len() > limits::CANDIDATES {
            return self.give_up(scene, template.operation);
        }
        uses.sort_unstable();
        uses.dedup();
        for alike in uses.chunk_by(|a, b| a.0 == b.0) {
            let chain = [template.with(parameter::EFFECT, alike[0].0)];
            self.gather_cards(scene, &chain, sieves, alike.iter().map(|(_, card)| *card), false);
        }
    }

    fn gather_spread(&mut self, scene: Scene, template: Action, sieves: &Sieves, domain: &[Value]) {
        let (Scene { game, world, .. }, chain) = (scene, scene.chain(template));
        if !sieves.levels[0].is_card {
            return self.gather_windows(scene, &chain, sieves, domain.iter().copied(), false);
        }
        // A card outside a move's source could only be refused, so it is not looked at.
        let (inner, varying) = (&chain[chain.len() - 1], sieves.levels[chain.len() - 1]);
        let has_one_source =
            inner.operation == OperationId::MOVE && varying.computed & Register::argument(parameter::SOURCE).bit() == 0;
        match inner.arguments[parameter::SOURCE].zone().filter(|_| has_one_source) {
            Some(source) if game.is_narrow => {
                self.gather_lanes(scene, &chain, sieves, 0..0, world.lanes(game, source), false)
            }
            Some(source) => {
                self.gather_cards(scene, &chain, sieves, world.contents(game, source).map(Value::from), false)
            }
            None if game.is_narrow => {
                self.gather_lanes(scene, &chain, sieves, 0..0, first_lanes(game.offers.items.len()), false)
            }
            None => {
                let cards = sieves.permitted_cards(scene, &chain, domain, 0);
                self.gather_cards(scene, &chain, sieves, cards.into_iter(), false)
            }
        }
    }

    fn gather_cards(
        &mut self,
        scene: Scene,
        chain: &[Action],
        sieves: &Sieves,
        cards: impl Iterator<Item = Value>,
        is_answer: bool,
    ) {
        if scene.game.is_narrow {
            let live = cards.filter_map(Value::item).fold(0, |lanes, item| lanes | 1 << item.0);
            return self.gather_lanes(scene, chain, sieves, 0..0, live, is_answer);
        }
        self.gather_windows(scene, chain, sieves, cards, is_answer);
    }

    /// Where a lane cannot be an id, takes the values a run at a time.
    fn gather_windows(
        &mut self,
        scene: Scene,
        chain: &[Action],
        sieves: &Sieves,
        cards: impl Iterator<Item = Value>,
        is_answer: bool,
    ) {
        let first = self.listing.cards.len();
        self.listing.cards.extend(cards);
        self.listing.cards[first..].sort_unstable();
        let end = self.listing.cards.len();
        for start in (first..end).step_by(NARROW) {
            let window = start..end.min(start + NARROW);
            self.gather_lanes(scene, chain, sieves, window.clone(), first_lanes(window.len()), is_answer);
        }
    }

    /// `window` is a stretch of the listing's cards, or empty if each lane is the card with that id.
    fn gather_lanes(
        &mut self,
        scene: Scene,
        chain: &[Action],
        sieves: &Sieves,
        window: Range<usize>,
        live: Lanes,
        is_answer: bool,
    ) {
        if live == 0 {
            return;
        }
        let cards = if window.is_empty() { &scene.game.offers.items[..] } else { &self.listing.cards[window.clone()] };
        let spread = Spread { template: &chain[0], position: sieves.position, cards, level: 0 };
        let live = permitted_matches(
            scene,
            Candidates { chain, cause: Cause::Choice, spread: Some((sieves, spread)), live },
            is_answer,
            &mut self.matches,
        );
        self.classify(scene, chain[0], Some((sieves.position, window.start)), live);
    }

    fn gather_one(&mut self, scene: Scene, action: Action, is_answer: bool) {
        let chain = scene.chain(action);
        let live = permitted_matches(scene, Candidates::one(&chain, Cause::Choice), is_answer, &mut self.matches);
        if live != 0 && scene.has_nothing_to_move(&chain) {
            self.matches.push(Match::built_in(BuiltIn::NothingToMove));
        }
        self.classify(scene, action, None, live);
    }
}

fn first_lanes(count: usize) -> Lanes {
    Lanes::MAX.checked_shr((NARROW - count) as u32).unwrap_or(0)
}

/// Matches the permissions, and then the other rules against the candidates that one permits. Gives those candidates.
#[inline]
fn permitted_matches(scene: Scene, mut candidates: Candidates, is_answer: bool, matches: &mut Vec<Match>) -> Lanes {
    matches.clear();
    if is_answer {
        matches.push(Match::built_in(BuiltIn::Answer));
    } else {
        scene.match_rules(&candidates, Role::Permit, |_, _| true, matches);
    }
    candidates.live &= matches.iter().fold(0, |lanes, found| lanes | found.lanes);
    if candidates.live != 0 {
        scene.match_rules(&candidates, Role::Limit, |_, _| true, matches);
    }
    candidates.live
}
