//! `picks` and `find`.

use super::Checker;
use crate::diagnostic::ErrorCode;
use crate::english::singulars;
use crate::ids::*;
use crate::limits;
use crate::program::*;
use crate::source::Span;
use crate::syntax::ast::{self, Amount, ExprKind as Ast, Name, Qualifier};
use crate::value::Value;

/// Whether a name after this count holds a list: `2 Cards` does, and `1 Card` does not.
pub fn is_plural(count: Option<&ast::Expr>, name: &Name) -> bool {
    count.is_some_and(|count| !matches!(count.kind, Ast::Number(1)) || !singulars(&name.text).is_empty())
}

/// What a selection ranges over, before its name is bound.
struct Candidates {
    among: Expr,
    element: Register,
    condition: Option<Expr>,
    reason: Option<TagId>,
}

#[derive(Default)]
struct Qualifiers<'s> {
    reason: Option<&'s Name>,
    source: Option<&'s Qualifier>,
    of_type: Option<&'s Name>,
    at_random: Option<Span>,
    by_place: Option<Span>,
}

impl Checker<'_> {
    fn qualifiers<'s>(&mut self, selection: &'s ast::Selection) -> Qualifiers<'s> {
        let mut found = Qualifiers::default();
        for (qualifier, span) in &selection.qualifiers {
            let repeated = match qualifier {
                Qualifier::For(reason) => found.reason.replace(reason).is_some(),
                Qualifier::In(_) | Qualifier::Between(..) => found.source.replace(qualifier).is_some(),
                Qualifier::OfType(name) => found.of_type.replace(name).is_some(),
                Qualifier::AtRandom => found.at_random.replace(*span).or(found.by_place).is_some(),
                Qualifier::ByPlace => found.by_place.replace(*span).or(found.at_random).is_some(),
            };
            if repeated {
                self.error(
                    ErrorCode::DefinedTwice,
                    *span,
                    "the sentence has said this already",
                    "say it once, and put further conditions after `where`",
                );
            }
        }
        found
    }

    pub(super) fn pick(&mut self, pick: &ast::Pick, span: Span) -> Option<Step> {
        let &ast::Pick { ref player, is_target, ref amount, ref selection, ref such_that, ref prompt } = pick;
        let (player, name) = (self.expect(player, Type::PLAYER), &selection.name);
        let (fewest, count) = match amount {
            Amount::One => (None, None),
            Amount::Exactly(count) | Amount::UpTo(count) => (None, Some(count)),
            Amount::AtLeast(fewest) => (Some(fewest), None),
            Amount::Between(fewest, count) => (Some(fewest), Some(count)),
        };
        if matches!(amount, Amount::One) && singulars(&name.text).iter().any(|noun| self.sort_named(noun).is_some()) {
            let help = format!("write `picks 2 {0}` or `picks up to 2 {0}`, or use the singular", name.text);
            self.error(
                ErrorCode::Incomplete,
                name.span,
                format!("this does not say how many `{}` to pick", name.text),
                help,
            );
        }
        let plural = fewest.is_some() || is_plural(count, name);
        let fewest = fewest.map(|fewest| self.expect(fewest, Type::NUMBER));
        let most = Value::from_count(if fewest.is_some() { limits::ITEMS } else { 1 });
        let count = count.map_or(Expr::constant(most, Type::NUMBER, span), |count| self.expect(count, Type::NUMBER));
        let known = |bound: &Expr| bound.as_constant()?.number();
        if fewest.as_ref().and_then(known).zip(known(&count)).is_some_and(|(fewest, most)| fewest > most) {
            self.error(
                ErrorCode::InvalidValue,
                span,
                "this asks for more picks than it allows",
                "put the smaller number first",
            );
        }
        let qualifiers = self.qualifiers(selection);
        let candidates = self.candidates_of(selection, &qualifiers, plural, Some(&player));
        let (at_random, by_place) = (qualifiers.at_random.is_some(), qualifiers.by_place.is_some());
        let is_settled = at_random || by_place || self.is_in_play(&candidates.among) && self.schema.has_new_objects;
        let is_card = |value: &Expr| {
            value.as_constant().and_then(Value::item).is_some()
                || matches!(value.kind, ExprKind::Global(Global::Copies(_)))
        };
        if !is_settled
            && matches!(&candidates.among.kind, ExprKind::List(named) if named.iter().all(|one| one.parts().into_iter().any(is_card)) && !named.is_empty())
        {
            let help = "to have a card named and not chosen, give the cards a tag, as in `picks Guess of type Role`; or add `at random`";
            self.warn(
                ErrorCode::LikelyMistake,
                span,
                "this pick is made at random whenever one of these cards is hidden from the picker",
                help,
            );
        } else if !is_settled && !self.effect().has_looked && self.may_be_hidden(&candidates, &player) {
            let help = "add `at random` if that is meant, or `by place` to have them point at one; otherwise pick `in` a zone that they see, or let them look first: `P looks at ZONE.`";
            self.warn(
                ErrorCode::LikelyMistake,
                span,
                "this pick is made at random whenever a candidate is hidden from the picker",
                help,
            );
        }
        let manner = self.manner(prompt.as_ref());
        let selection = self.bind_selection(candidates, name, plural);
        let up_to = !matches!(amount, Amount::One | Amount::Exactly(_));
        let implied = || if up_to { Expr::constant(Value::ZERO, Type::NUMBER, span) } else { count.clone() };
        let fewest = fewest.or_else(|| such_that.as_ref().map(|_| implied()));
        let set = fewest.and_then(|fewest| self.set_demand(fewest, such_that.as_ref(), selection.into, span));
        Some(Step::Pick(Box::new(Pick {
            noun: name.text.clone(),
            player,
            count,
            up_to,
            set,
            at_random,
            by_place,
            is_target,
            selection,
            manner,
        })))
    }

    fn set_demand(
        &mut self,
        fewest: Expr,
        such_that: Option<&ast::Expr>,
        into: Variable,
        span: Span,
    ) -> Option<SetDemand> {
        // It is searched, like a `where`, so it takes no chance.
        let check =
            |checker: &mut Self, _| such_that.map_or(Expr::all([], span), |condition| checker.condition(condition));
        let (condition, _) = self.with_element(&[], Type::ANY, span, check);
        if let Variable::List(slot) = into {
            return Some(SetDemand { fewest, condition, slot, taker: None, is_exact: true });
        }
        if !condition.parts().iter().any(|part| part.ty.is_broken()) {
            self.error(
                ErrorCode::Unsupported,
                condition.span,
                "`such that` is about several picks together, and this picks one",
                "write `where`, or pick `2 Cards`",
            );
        }
        None
    }

    pub(super) fn manner(&mut self, prompt: Option<&Name>) -> Manner {
        Manner { prompt: prompt.map(|text| self.template(text)), in_secret: self.effect().in_secret }
    }

    pub(super) fn find(&mut self, selection: &ast::Selection) -> Option<Step> {
        let plural = selection.all || !singulars(&selection.name.text).is_empty();
        let qualifiers = self.qualifiers(selection);
        if let Some(span) = qualifiers.at_random.or(qualifiers.by_place) {
            self.error(
                ErrorCode::Unsupported,
                span,
                "`find` takes what fits, in order",
                "for chance, write `Owner picks Card … at random.`",
            );
        }
        let candidates = self.candidates_of(selection, &qualifiers, plural, None);
        Some(Step::Find(Box::new(self.bind_selection(candidates, &selection.name, plural))))
    }

    /// `(find …)`: a list, with no operation behind it.
    pub(super) fn found(&mut self, selection: &ast::Selection) -> Expr {
        let qualifiers = self.qualifiers(selection);
        if let Some(span) = qualifiers.reason.map(|reason| reason.span).or(qualifiers.at_random).or(qualifiers.by_place)
        {
            let help = "make it a sentence of its own, without the brackets";
            self.error(
                ErrorCode::Unsupported,
                span,
                "a `find` in brackets only looks, so it takes no reason and no chance",
                help,
            );
        }
        let Candidates { among, element, condition, .. } = self.candidates_of(selection, &qualifiers, true, None);
        let ty = among.ty;
        condition.into_iter().fold(among, |among, condition| among.search(Search::Where, element, condition, ty))
    }

    fn bind_selection(&mut self, candidates: Candidates, name: &Name, plural: bool) -> Selection {
        let Candidates { among, element, condition, reason } = candidates;
        let into = self.bind(name, Type { sort: among.ty.sort, list: plural && !among.ty.is_broken() });
        Selection { among, element, condition, reason, into }
    }

    fn candidates_of(
        &mut self,
        selection: &ast::Selection,
        qualifiers: &Qualifiers,
        plural: bool,
        picker: Option<&Expr>,
    ) -> Candidates {
        let name = &selection.name;
        let mut names = if plural { singulars(&name.text) } else { Vec::new() };
        if names.is_empty() {
            names.push(name.text.clone());
        }
        let among = self.source(qualifiers, &names, name.span);
        let among = self.narrow(among, qualifiers, &names, picker);
        let check = |checker: &mut Self, element: Register| {
            (element, selection.condition.as_ref().map(|condition| checker.condition(condition)))
        };
        let problems = self.problems.len();
        let ((element, condition), used) = self.with_element(&names, among.ty.sort.one(), name.span, check);
        if let Some(condition) = condition.as_ref().filter(|_| !used && self.problems.len() == problems) {
            let help = format!(
                "the candidate is called `{}` here; to skip the whole sentence, put it under an `if`",
                names[0]
            );
            self.warn(ErrorCode::NoEffect, condition.span, "this condition says nothing about the candidate", help);
        }
        Candidates {
            among,
            element,
            condition,
            reason: qualifiers.reason.and_then(|reason| self.schema.tags.find(&reason.text)),
        }
    }

    /// The list after `in`, or else every value of the sort that the sentence names.
    fn source(&mut self, qualifiers: &Qualifiers, names: &[String], span: Span) -> Expr {
        let by_type = qualifiers.of_type.and_then(|name| {
            self.sort_named(&name.text).or_else(|| self.tag_in(TagSetId::ZONE_TYPES, &name.text).map(|_| Sort::Zone))
        });
        let by_name = || {
            names.iter().find_map(|name| if name == "Opponent" { Some(Sort::Player) } else { self.sort_named(name) })
        };
        let sort = by_type.or_else(by_name).unwrap_or(Sort::Item(None));
        match (qualifiers.source, sort) {
            (Some(Qualifier::Between(low, high)), _) => self.range(low, high),
            (Some(Qualifier::In(source)), _) => {
                let source = self
                    .value(source, Some(if matches!(source.kind, Ast::List(_)) { sort.many() } else { Type::ZONE }));
                if (source.ty, sort) != (Type::ZONE, Sort::Zone) {
                    return self.as_list(source);
                }
                let zones = Expr::global(Global::Every, sort.many(), source.span);
                self.keep(zones, |_, zone| {
                    let span = zone.span;
                    Expr::all(
                        [
                            zone.clone().test(Binary::IsWithin, source),
                            zone.unary(Unary::HasSubZones, Type::BOOLEAN).negated(),
                        ],
                        span,
                    )
                })
            }
            (_, Sort::Entry) => Expr::global(Global::Stack, sort.many(), span),
            (_, Sort::Player) => Expr::global(Global::Players, sort.many(), span),
            (_, Sort::Number | Sort::Decimal | Sort::Text) => self.error(
                ErrorCode::Unbounded,
                span,
                "there is no end to the values to choose from",
                "give a range, as in `picks Amount from 1 to 5`",
            ),
            _ => Expr::global(Global::Every, sort.many(), span),
        }
    }

    /// Applies `of type`, a name that is a kind, and `Opponent`.
    fn narrow(&mut self, mut among: Expr, qualifiers: &Qualifiers, names: &[String], picker: Option<&Expr>) -> Expr {
        if let Some(name) = qualifiers.of_type.filter(|name| self.sort_named(&name.text) != Some(among.ty.sort)) {
            among = self.keep(among, |checker, element| checker.type_test(element, name));
        }
        let kind = qualifiers
            .of_type
            .map(|name| &name.text)
            .into_iter()
            .chain(names)
            .find_map(|name| self.schema.kinds.find(name));
        if let Some(kind) = kind.filter(|_| matches!(among.ty.sort, Sort::Item(_))) {
            if self.schema.cards.values().any(|card| !self.schema.inherits(card.kind, kind)) {
                among =
                    self.keep(among, |_, element| element.unary(Unary::IsOf(Sort::Item(Some(kind))), Type::BOOLEAN));
            }
            among.ty.sort = Sort::Item(Some(kind));
        }
        match picker.filter(|_| among.ty.sort == Sort::Player && names.iter().any(|name| name == "Opponent")) {
            Some(picker) => self.keep(among, |_, player| {
                player.test(Binary::IsAmong, picker.clone().unary(Unary::Team, Sort::Player.many())).negated()
            }),
            None => among,
        }
    }

    fn keep(&mut self, list: Expr, test: impl FnOnce(&mut Self, Expr) -> Expr) -> Expr {
        let (ty, span) = (list.ty, list.span);
        let check = |checker: &mut Self, element: Register| {
            (element, test(checker, Expr::register(element, ty.sort.one(), span)))
        };
        let ((element, test), _) = self.with_element(&[], ty.sort.one(), span, check);
        list.search(Search::Where, element, test, ty)
    }

    /// Whether a list is sure to be of cards in play.
    fn is_in_play(&self, mut among: &Expr) -> bool {
        while let ExprKind::Search { search: Search::Where, parts, .. } = &among.kind {
            among = &parts[0];
        }
        let kind = among.as_unary(Unary::Contents).and_then(|zone| self.zone_kind_of(zone));
        kind.is_some_and(|kind| self.schema.zone_kinds[kind].in_play)
    }

    /// Whether the sentence itself shows that the picker may not see a candidate.
    fn may_be_hidden(&self, candidates: &Candidates, picker: &Expr) -> bool {
        if candidates.condition.iter().flat_map(Expr::conjuncts).any(|test| self.schema.is_face_down_test(test)) {
            return true;
        }
        self.may_be_unseen(&candidates.among, candidates.condition.as_ref(), picker)
    }

    pub(super) fn may_be_unseen(&self, mut among: &Expr, condition: Option<&Expr>, picker: &Expr) -> bool {
        while let ExprKind::Search { parts, .. } | ExprKind::Binary(Binary::Take, parts) = &among.kind {
            among = &parts[0];
        }
        let Some(mut zone) = among.as_unary(Unary::Contents) else {
            let tests_place = |condition: &Expr| condition.parts().iter().any(|part| part.as_location().is_some());
            return among.kind == ExprKind::Global(Global::Every)
                && matches!(among.ty.sort, Sort::Item(_))
                && !condition.is_some_and(tests_place);
        };
        let Some(kind) = self.zone_kind_of(zone) else { return false };
        while let ExprKind::Unary(Unary::Zone(_), holder) = &zone.kind {
            zone = holder;
        }
        // On a turn of their own, these are usually one player.
        let is_actor = |player: &Expr| {
            matches!(player.kind, ExprKind::Global(Global::ActivePlayer))
                || matches!(player.as_register(), Some(Register(0) | Register::OWNER))
        };
        let fixed_owner = zone.as_constant().and_then(Value::zone).and_then(|zone| self.schema.zones[zone].owner);
        let is_own = zone == picker
            || (is_actor(zone) && is_actor(picker))
            || fixed_owner
                .is_some_and(|seat| picker.as_constant() == Some(seat.into()) || is_actor(picker) && seat == Seat(0));
        match self.schema.zone_kinds[kind].visibility {
            Visibility::Everyone => false,
            Visibility::Owner | Visibility::Team => !is_own,
            Visibility::Others => is_own,
            Visibility::Nobody => true,
        }
    }
}
