//! The language's own rules, in words.

use cardlaw_lang::english::{count, list};
use cardlaw_lang::ids::*;
use cardlaw_lang::program::parameter::{CARD, DESTINATION, SOURCE};
use cardlaw_lang::program::*;
use cardlaw_lang::value::Value;

use super::Narrator;
use super::{Explainer, Reason, ReasonKind};
use crate::datalog::Match;
use crate::state::Action;
use crate::vm::Examination;
use crate::watch::Evaluator;

impl Explainer<'_> {
    pub(super) fn built_in(&self, which: BuiltIn, found: &Match, examination: &Examination) -> Reason {
        let (action, question) = (&examination.chain[found.level], self.reader.position.state.question.as_ref());
        let (game, world) = (self.context.game, self.context.world);
        let (schema, deciding) = (game.schema(), world.deciding());
        let parameters = &schema.operations[action.operation];
        let operation = schema.operations.name(action.operation);
        let argument = |at: usize| self.asked_name(action.arguments[at], parameters[at].sort);
        let answer = || self.reader.prompt().unwrap_or_default();
        let parameter = |at: usize| match self.reader.is_plain() {
            true => format!("the {}", self.reader.term(&parameters[at].name).to_lowercase()),
            false => format!("the `{}` of `{operation}`", parameters[at].name),
        };
        let message = match which {
            _ if let Some(words) = self.plain_built_in(which, action).filter(|_| self.reader.is_plain()) => words,
            BuiltIn::Answer => format!("it answers the open question, which needs no permission: {}", answer()),
            BuiltIn::GameOver => "the game is over".to_owned(),
            BuiltIn::NotDeciding => format!("the game is waiting for {deciding}, not for {}", argument(0)),
            BuiltIn::QuestionOpen => {
                let position = self.reader.position;
                let instead = position
                    .shown_moves()
                    .into_iter()
                    .find(|answer| answer.items().any(|item| action.items().any(|own| own == item)));
                let hint = instead.map(|answer| format!("; did you mean `{}`?", position.move_words(&answer)));
                format!("{deciding} must first {}{}", answer(), hint.unwrap_or_default())
            }
            BuiltIn::NoQuestion => {
                format!("nothing is being asked, and `{operation}` only comes about inside an effect")
            }
            BuiltIn::MustPickMore => format!("this pick cannot be cut short: {}", answer()),
            BuiltIn::AlreadyPicked => format!("{} has been picked already", argument(CARD)),
            BuiltIn::OutsidePick | BuiltIn::FailsPickCondition => return self.pick_objection(which, action),
            BuiltIn::CannotPay | BuiltIn::DeadEnd => return self.unpaid(examination),
            BuiltIn::NoSuchOption => {
                let labels = self.context.options_of(action.arguments[CARD]).map(|option| option.label);
                match &labels.collect::<Vec<_>>()[..] {
                    [] => format!("{} has no effect to use", argument(CARD)),
                    [Value::EMPTY] => format!("the effect of {} has no label", argument(CARD)),
                    labels if self.reader.is_plain() => {
                        let labels = labels.iter().map(|&label| format!("“{}”", self.reader.name(label, Sort::Text)));
                        format!("{} is used for {}", argument(CARD), cardlaw_lang::english::list(labels, "or"))
                    }
                    labels => format!(
                        "name one of the effects of {}: {}",
                        argument(CARD),
                        self.reader.names(labels, Sort::Text)
                    ),
                }
            }
            BuiltIn::HasShortcuts => {
                let is_shortcut = |id: &OperationId| {
                    game.code().chain(*id).skip(1).any(|inner| inner == action.operation)
                        && !game.code().has_shortcuts(*id)
                };
                let shortcuts =
                    schema.operations.ids().filter(is_shortcut).map(|id| format!("`{}`", schema.operations.name(id)));
                format!(
                    "players are never offered a bare `{operation}`, only its shortcuts: {}",
                    list(shortcuts, "and")
                )
            }
            BuiltIn::NotOffered => {
                let at = self.context.unoffered_argument(action).unwrap_or(parameters.len() - 1);
                format!("{} is not on offer as {}", argument(at), parameter(at))
            }
            BuiltIn::NothingToMove => {
                let source = examination.chain[examination.chain.len() - 1].arguments[SOURCE];
                let is_bare = source.zone().is_some_and(|zone| world.count(game, zone) == 0);
                format!(
                    "there is no card to move{}",
                    if is_bare {
                        format!(": {} is empty", self.reader.name(source, Sort::Zone))
                    } else {
                        String::new()
                    }
                )
            }
            BuiltIn::NotInSource => match action.moved().filter(|&card| self.reader.sees(card.into())) {
                Some(card) => format!(
                    "{} is in {}, not in {}",
                    argument(CARD),
                    self.reader.name(world.location(card).into(), Sort::Zone),
                    argument(SOURCE)
                ),
                None => format!("{} is not in {}", argument(CARD), argument(SOURCE)),
            },
            BuiltIn::SameZone => format!("{} is in {} already", argument(CARD), argument(DESTINATION)),
            BuiltIn::ParentZone => {
                let leaves =
                    action.arguments[DESTINATION].zone().into_iter().flat_map(|zone| &schema.zones[zone].leaves);
                let leaves = list(
                    leaves.filter(|&&leaf| world.is_present(game, leaf.into())).map(|&leaf| schema.zone_path(leaf)),
                    "or",
                );
                if leaves.is_empty() {
                    "the card has nowhere to go".to_owned()
                } else {
                    format!("{} is made of other zones; a card goes to one of them: {leaves}", argument(DESTINATION))
                }
            }
            BuiltIn::NoSuchTransition => {
                let exits = list(game.exits(world.phase()).map(|exit| schema.states.name(exit.to).to_owned()), "or");
                let exits = if exits.is_empty() { exits } else { format!(", only to {exits}") };
                format!("no transition leads from {} to {}{exits}", schema.states.name(world.phase()), argument(1))
            }
            BuiltIn::WrongArgument(at) if let Some(range) = game.code().ranges.get(&(action.operation, at)) => {
                let narrator = self.narrator(found.instance, action);
                let name = |bound| if self.reader.is_plain() { narrator.shown(bound) } else { narrator.named(bound) };
                let bounds: Vec<String> = range.children().into_iter().map(name).collect();
                match &bounds[..] {
                    [low, high]
                        if self.reader.is_plain()
                            && !narrator.is_secret(range)
                            && narrator.eval.collect(range).is_empty() =>
                    {
                        format!("{} would have to be at least {low}, and can be no more than {high}", parameter(at))
                    }
                    _ => format!("{} runs from {}, and this is {}", parameter(at), bounds.join(" to "), argument(at)),
                }
            }
            BuiltIn::WrongArgument(at) if parameters[at].set_of().is_some() => self.stray_member(found, action),
            BuiltIn::WrongArgument(at) => match &parameters[at].range {
                Some(range) => {
                    format!("{} runs {}, and this is {}", parameter(at), describe_range(range), argument(at))
                }
                None if self.reader.is_plain() => format!("{} will not do as {}", argument(at), parameter(at)),
                None => format!("{} is not {}", argument(at), schema.describe_type(parameters[at].sort.one())),
            },
        };
        let span = match which {
            BuiltIn::Answer | BuiltIn::QuestionOpen | BuiltIn::MustPickMore | BuiltIn::AlreadyPicked => {
                question.map(|open| open.span)
            }
            BuiltIn::WrongArgument(_) | BuiltIn::NothingToMove => Some(schema.operations.span(action.operation)),
            _ => None,
        };
        Reason { span: span.and_then(|span| span.placed()), ..Reason::plain(ReasonKind::BuiltIn, message) }
    }

    /// For a player, those whose usual words name operations, phases or the paths of zones.
    fn plain_built_in(&self, which: BuiltIn, action: &Action) -> Option<String> {
        let (game, deciding) = (self.context.game, self.context.world.deciding());
        let name = |at: usize| self.asked_name(action.arguments[at], Sort::Any);
        Some(match which {
            BuiltIn::Answer => ": it answers the question".to_owned(),
            BuiltIn::NotDeciding => format!(
                "the game is waiting for {}, not for {}",
                self.reader.name(deciding.into(), Sort::Player),
                name(0)
            ),
            BuiltIn::QuestionOpen => {
                format!("there is a question to answer first: {}", self.reader.prompt().unwrap_or_default())
            }
            BuiltIn::NoQuestion => format!(
                "there is nothing to {} now",
                if action.operation == OperationId::DONE {
                    "finish".to_owned()
                } else {
                    game.operation_term(action.operation)
                }
            ),
            BuiltIn::HasShortcuts => {
                format!("you cannot simply {} things in this game", game.operation_term(action.operation))
            }
            BuiltIn::ParentZone => format!("{} has several places, and you must name one", name(DESTINATION)),
            BuiltIn::NoSuchTransition => {
                format!(
                    "{} does not lead to {}",
                    self.reader.name(self.context.world.phase().into(), Sort::State),
                    name(1)
                )
            }
            _ => return None,
        })
    }

    /// All that a seat is told of another player's move, or of a card that it cannot see: the rules in its way would
    /// say where that card is.
    pub(super) fn out_of_sight(&self, action: &Action) -> Option<Reason> {
        let deciding = self.reader.seat.map(|_| self.context.world.deciding())?;
        let members = self.reader.position.members(action).iter().filter_map(|member| member.item());
        let unseen = action.items().chain(members).find(|&item| !self.reader.sees(item.into()));
        let message = match action.player().filter(|&player| player != deciding && !self.reader.position.state.is_over)
        {
            Some(other) => {
                let [deciding, other] = [deciding, other].map(|seat| self.reader.name(seat.into(), Sort::Player));
                format!("the game is waiting for {deciding}, not for {other}")
            }
            None => {
                let name = self.asked_name(unseen?.into(), Sort::Any);
                match self.open_source(action, unseen?).filter(|_| self.reader.is_plain()) {
                    Some(zone) => format!("{name} is not in {}", self.reader.name(zone.into(), Sort::Zone)),
                    None => format!("{name} is not among the cards that you can see"),
                }
            }
        };
        Some(Reason::plain(ReasonKind::BuiltIn, message))
    }

    /// The zone that a move would take a card from, if the move names it outright and the reader sees all that it holds.
    fn open_source(&self, action: &Action, card: ItemId) -> Option<ZoneId> {
        let (schema, link) = (self.context.game.schema(), *self.context.chain(*action).last()?);
        let zone = link.arguments[SOURCE].zone().filter(|_| link.moved() == Some(card))?;
        let is_open = schema.face_down.is_none() && self.reader.is_among(schema.viewers(zone));
        let is_hand = schema.zones[zone].owner == action.player() && action.operation != OperationId::MOVE;
        // A source that is worked out from the card would differ for another card, and so might tell of this one.
        let mut other = *action;
        other.arguments.iter_mut().filter(|own| own.item() == Some(card)).for_each(|own| *own = Value::EMPTY);
        let is_fixed = self.context.chain(other).last()?.arguments[SOURCE] == zone.into();
        (is_open && is_hand && is_fixed).then_some(zone)
    }

    fn stray_member(&self, found: &Match, action: &Action) -> String {
        let position = self.reader.position;
        let Some((among, source)) = position.set_source(action) else { return String::new() };
        match position.members(action).iter().find(|member| !source.contains(member)) {
            Some(&stray) => self
                .narrator(found.instance, action)
                .absence(stray, &self.asked_name(stray, Sort::Any), among)
                .facts
                .join("; "),
            None => "the list is empty, and a move takes at least one".to_owned(),
        }
    }

    /// Whoever asks about a card has named it themselves.
    fn asked_name(&self, value: Value, sort: Sort) -> String {
        value
            .item()
            .map_or_else(|| self.reader.name(value, sort), |item| self.context.game.schema().item_name(item).to_owned())
    }

    /// A pick's `in` and `where` are requirements like any other.
    fn pick_objection(&self, which: BuiltIn, action: &Action) -> Reason {
        let (state, picked) = (&self.reader.position.state, action.arguments[CARD]);
        let (name, candidates) =
            (self.asked_name(picked, Sort::Any), state.question.as_ref().map_or(&[][..], |open| &open.candidates));
        let choices = format!(
            "the choice is among {}: {}",
            count(candidates.len(), "candidate"),
            self.reader.names(candidates, Sort::Any)
        );
        let Some(((pick, eval), frame)) = Evaluator::open_pick(self.context, state, picked).zip(state.asker()) else {
            return Reason {
                details: vec![choices],
                ..Reason::plain(ReasonKind::Requirement, format!("{name} is not among the choices that are open"))
            };
        };
        let Selection { among, condition, .. } = &pick.selection;
        let narrator = Narrator::new(self.reader, self.sight, eval, &[]);
        let (span, mut account) = match condition.as_ref().filter(|_| which == BuiltIn::FailsPickCondition) {
            Some(condition) => (condition.span, narrator.account(condition)),
            None => (among.span, narrator.absence(picked, &name, among)),
        };
        account.details.extend((which == BuiltIn::OutsidePick).then_some(choices));
        let this = state.names(frame)[Register::THIS.index()];
        let card = this.item().map(|card| format!(" on the card {}", self.reader.name(card.into(), Sort::Any)));
        let message = match account.in_brief().filter(|_| self.reader.is_plain()) {
            Some(facts) if this.is_empty() => format!("you cannot pick that: {facts}"),
            Some(facts) => format!("you cannot pick that for {}: {facts}", self.reader.name(this, Sort::Any)),
            None => format!("the pick{} does not take it: {}", card.unwrap_or_default(), account.facts.join("; ")),
        };
        Reason { kind: ReasonKind::Requirement, rule: None, span: span.placed(), message, details: account.details }
    }
}
