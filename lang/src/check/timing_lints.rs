//! Points from the ways in which timing is often first written to the forms that say it.

use crate::diagnostic::{Diagnostic, ErrorCode};
use crate::ids::*;
use crate::program::*;
use crate::source::{SourceMap, Span};
use crate::syntax::NEW_OBJECTS;

pub fn warn(schema: &Schema, code: &Code, sources: &SourceMap, problems: &mut Vec<Diagnostic>) {
    let lints = Lints { schema, code };
    let is_own = |found: &Diagnostic| found.span.is_some_and(|span| !sources.is_standard(span.file));
    if !schema.has_new_objects && schema.stack.is_some() {
        // One sentence mends them all, so one warning is enough.
        problems.extend(lints.lost_objects().find(is_own));
    }
    let of_rules = code.rules.values().filter_map(|rule| {
        lints
            .top_card_only(rule)
            .or_else(|| lints.pausing_guard(rule))
            .or_else(|| lints.every_trigger(rule))
            .or_else(|| lints.never_empty(rule))
            .or_else(|| lints.kept_gift(rule))
    });
    let of_steps =
        code.bodies.values().flat_map(|body| &body.steps).filter_map(|(step, span)| lints.used_again(step, *span));
    problems.extend(of_rules.chain(of_steps).filter(is_own));
}

struct Lints<'a> {
    schema: &'a Schema,
    code: &'a Code,
}

fn is_kept_card(value: &Expr) -> bool {
    value.ty.is_item() && matches!(value.kind, ExprKind::Variable(Variable::Local(_)))
}

impl Lints<'_> {
    fn lost_objects(&self) -> impl Iterator<Item = Diagnostic> {
        let Lints { schema, code } = *self;
        let stacked = code.bodies.values().filter_map(|body| self.stacked_act(body));
        let stacked = stacked.map(|span| (span, "this acts on the card even if it has left and come back by then"));

        let counts_this = |part: &&Expr| matches!(&part.kind, ExprKind::History { test, .. } if test.registers() & Register::THIS.bit() != 0);
        let tests = code.rules.values().flat_map(|rule| rule.demand.iter().chain([&rule.about]));
        let counted = tests.flat_map(Expr::parts).filter(counts_this);
        let counted = counted.map(|part| (part.span, "this count goes on when the card leaves and comes back"));

        let replaces_arrival = move |rule: &&Rule| {
            rule.timing() == Some(Timing::Instead)
                && !code.continuous.is_empty()
                && code.arrival(schema, rule.operation).is_some()
        };
        let arrivals = code.rules.values().filter(replaces_arrival);
        let arrivals =
            arrivals.map(|rule| (rule.span, "this sees the card before it arrives, and not as it would be in play"));

        let is_masked = move |kind: &ZoneKind| {
            kind.in_play
                && kind.place.is_none()
                && kind.parent.is_some_and(|outer| schema.zone_kinds[outer].visibility != kind.visibility)
        };
        let masked = schema.zone_kinds.iter().filter(move |(_, kind)| is_masked(kind));
        let masked = masked.map(|(id, _)| {
            (
                schema.zone_kinds.span(id),
                "a card that turns over by leaving this zone is a new object, and a pick among its cards is random",
            )
        });

        let twins = code.rules.values().filter(|rule| self.asks_each_of_a_group(rule));
        let twins =
            twins.map(|rule| (rule.span, "every card of the group matches, so its player is asked once for each"));

        let found = stacked.chain(counted).chain(arrivals).chain(masked).chain(twins);
        found.map(|(span, message)| {
            Diagnostic::warning(ErrorCode::LikelyMistake, span, message)
                .help(format!("if that is not meant, add `{NEW_OBJECTS}.` to the game"))
        })
    }

    /// A step under `on the stack:` that moves or changes a card which an event gave, or that reads where `this` is.
    fn stacked_act(&self, body: &Body) -> Option<Span> {
        let is_target = |register: Register| {
            let picks = |(step, _): &(Step, Span)| matches!(step, Step::Pick(pick) if pick.selection.into == Variable::Register(register));
            body.steps.iter().any(picks)
        };
        let block = |(at, (step, _)): (usize, &(Step, Span))| match step {
            Step::Push { exit, is_trigger, .. } => {
                Some(body.steps[at..*exit].iter().zip(std::iter::repeat(*is_trigger)))
            }
            _ => None,
        };
        body.steps.iter().enumerate().filter_map(block).flatten().find_map(|((step, span), is_trigger)| {
            let card = match step {
                Step::Assign(Assignment { target: Target::Property(id, card), .. })
                    if self.schema.properties[*id].resets =>
                {
                    card
                }
                Step::Perform(call) if call.operation == OperationId::MOVE && is_trigger => {
                    &call.arguments[parameter::CARD]
                }
                Step::JumpUnless(test, _) => test
                    .parts()
                    .into_iter()
                    .filter_map(Expr::as_location)
                    .find(|card| card.as_register() == Some(Register::THIS))?,
                _ => return None,
            };
            card.as_register().filter(|&register| !is_target(register)).map(|_| *span)
        })
    }

    fn asks_each_of_a_group(&self, rule: &Rule) -> bool {
        let RuleKind::Check(id) = rule.kind else { return false };
        let Check { domains, body, kind, .. } = &self.code.checks[id];
        let finds_another = |part: &&Expr| {
            matches!(part.kind, ExprKind::Search { search: Search::Any, .. })
                && part.registers() & Register(0).bit() != 0
        };
        *kind == CheckKind::Each
            && domains.first().is_some_and(|cards| cards.ty.element().is_item())
            && rule.about.parts().iter().any(finds_another)
            && self.code.bodies[*body].steps.iter().any(|(step, _)| matches!(step, Step::Pick(_)))
    }

    fn top_card_only(&self, rule: &Rule) -> Option<Diagnostic> {
        let is_top_of_destination = |top: &Expr| {
            let zone = top.as_unary(Unary::Top).and_then(|cards| cards.as_unary(Unary::Contents));
            zone.and_then(Expr::as_register) == Some(Register::argument(parameter::DESTINATION))
        };
        let is_idiom =
            |test: &&Expr| test.as_binary(Binary::Equals).is_some_and(|sides| sides.iter().any(is_top_of_destination));
        let is_after_move = rule.operation == OperationId::MOVE && rule.timing() == Some(Timing::After);
        let test = rule.about.conjuncts().iter().filter(|_| is_after_move).find(is_idiom)?;
        Some(
            Diagnostic::warning(
                ErrorCode::LikelyMistake,
                test.span,
                "this singles out one move of a batch, but not of one that takes cards out of play",
            )
            .help("to run once for a batch, write `one or more` before the pattern, and drop this test"),
        )
    }

    fn pausing_guard(&self, rule: &Rule) -> Option<Diagnostic> {
        let (Home::Added(id), RuleKind::Continuous(_)) = (rule.home, rule.kind) else { return None };
        let Addition { name, until, until_turn, as_long_as, .. } = &self.code.additions[id];
        let never_ends = name.is_none() && until.is_empty() && until_turn.is_none() && as_long_as.is_none();
        let guard =
            rule.about.conjuncts().iter().find(|test| never_ends && test.parts().into_iter().any(is_kept_card))?;
        Some(
            Diagnostic::warning(ErrorCode::LikelyMistake, guard.span, "this only pauses the effect, which starts again whenever it holds again")
                .help("to end it for good, write `add rule for as long as CONDITION:`; if it should come back, give the rule a name"),
        )
    }

    fn every_trigger(&self, rule: &Rule) -> Option<Diagnostic> {
        let is_on_push = self.schema.stack.is_some_and(|[push, ..]| push == rule.operation);
        let is_blunt =
            matches!(rule.about.conjuncts(), [only] if only.as_unary(Unary::OfEntry(EntryPart::IsTrigger)).is_some());
        (is_on_push && is_blunt && rule.kind == RuleKind::Prohibition && rule.names.is_empty() && matches!(rule.home, Home::Card(..))).then(|| {
            Diagnostic::warning(ErrorCode::LikelyMistake, rule.span, "this stops the triggers of every event")
                .help("for one kind of event, write `PATTERN does not trigger Other.`; if all are meant, give the rule a name")
        })
    }

    /// An event for all of a player's cards of one type, in a game where cards of that type can lose their rules.
    fn kept_gift(&self, rule: &Rule) -> Option<Diagnostic> {
        let (code, tests) = (self.code, rule.about.conjuncts());
        let is_plain_event = rule.timing() == Some(Timing::After)
            && rule.names.is_empty()
            && matches!(rule.home, Home::Card(_, Reach::InPlay))
            && matches!(code.acts[rule.operation], Act::Own)
            && !rule.operation.is_built_in();
        let is_owners = |test: &Expr| {
            test.as_binary(Binary::Equals).is_some_and(|[card, owner]| {
                card.as_unary(Unary::Controller).is_some() && owner.as_register() == Some(Register::OWNER)
            })
        };
        let type_in = |test: &Expr| test.as_binary(Binary::HasType)?[1].as_constant();
        let tag = tests.iter().find_map(type_in).filter(|_| is_plain_event && tests.iter().any(is_owners))?;

        let takes_rules = |(step, _): &(Step, Span)| {
            matches!(step, Step::Assign(Assignment { target: Target::Aspect(Aspect::Rules, _), .. }))
        };
        let silences = |effect: &Continuous| {
            effect.subjects.iter().flat_map(Expr::parts).any(|part| type_in(part) == Some(tag))
                && effect.parts.iter().any(|(_, body)| code.bodies[*body].steps.iter().any(takes_rules))
        };
        code.continuous.values().any(silences).then(|| {
            Diagnostic::warning(
                ErrorCode::LikelyMistake,
                rule.span,
                "this event stays with this card, though those that it is about lose their rules",
            )
            .help(
                "to give it to them, write `Card gains:` in a layer; if it is this card's own, put it in a named rule",
            )
        })
    }

    fn never_empty(&self, rule: &Rule) -> Option<Diagnostic> {
        let is_test = |part: &&Expr| {
            part.as_binary(Binary::Equals).is_some_and(|[card, other]| {
                is_kept_card(card) && other.as_constant().is_some_and(|own| own.is_empty())
            })
        };
        let applies = self.schema.has_new_objects && matches!(rule.home, Home::Added(_));
        let test = rule.about.parts().into_iter().filter(|_| applies).find(is_test)?;
        Some(
            Diagnostic::warning(
                ErrorCode::LikelyMistake,
                test.span,
                "a card that has moved is not `empty` in this game",
            )
            .help("test its `IsGone`, which also holds for `empty`"),
        )
    }

    fn used_again(&self, step: &Step, span: Span) -> Option<Diagnostic> {
        let Step::Perform(call) = step else { return None };
        let card = call.arguments.get(parameter::CARD).filter(|_| Some(call.operation) == self.schema.use_operation)?;
        card.as_unary(Unary::OfEntry(EntryPart::Card)).map(|_| {
            Diagnostic::warning(ErrorCode::LikelyMistake, span, "this pays and picks all over again")
                .help("for a copy with the same choices, write `copy Entry.`")
        })
    }
}
