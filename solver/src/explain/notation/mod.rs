//! Moves as text: written out, read back, and typed loosely at a prompt.

mod givens;
mod pointed;
mod sets;
mod spelling;
mod typed;

use cardlaw_lang::diagnostic::{Diagnostic, ErrorCode};
use cardlaw_lang::english::count;
use cardlaw_lang::ids::*;
use cardlaw_lang::limits::PARAMETERS;
use cardlaw_lang::program::*;
use cardlaw_lang::value::Value;

use crate::explain::Reader;
use crate::position::{Position, Solver};
use crate::state::{Action, Asking};
use crate::vm::Meter;
use crate::watch::Evaluator;

/// When a move could mean more than this many illegal ones, only these are compared.
const MOST_READINGS: usize = 20_000;

/// Every way to give `template` one of the options for each argument after the first `skip`, up to a bound.
pub fn combinations(template: Action, skip: usize, options: &[Vec<Value>]) -> Vec<Action> {
    options.iter().enumerate().fold(vec![template], |so_far, (at, values)| {
        so_far
            .iter()
            .flat_map(|action| values.iter().map(move |&value| action.with(skip + at, value)))
            .take(MOST_READINGS)
            .collect()
    })
}

impl Position {
    /// The arguments that a move is written with: a pick's reason and any trailing `empty` reason are left out.
    pub fn written_arguments<'a>(&'a self, action: &'a Action) -> impl Iterator<Item = (usize, Value, Sort)> + 'a {
        let parameters = &self.game.schema().operations[action.operation];
        let last = parameters.len() - 1;
        let omits_last = self.game.schema().may_omit_last(action.operation)
            && (action.operation == OperationId::PICK || action.arguments[last].is_empty());
        (0..parameters.len() - usize::from(omits_last)).map(|at| (at, action.arguments[at], parameters[at].sort))
    }

    /// How far down the stack an entry is, counted from 1.
    pub fn stack_place(&self, value: Value) -> Option<usize> {
        Some(1 + self.stack_depth(value)?)
    }

    pub fn entry_text(&self, value: Value) -> Option<String> {
        self.stack_place(value).map(|place| format!("State.Stack #{place}"))
    }

    /// `P2.Field #2`, if this argument is a card that is picked by its place.
    fn place_text(&self, action: &Action, at: usize) -> Option<String> {
        let (zone, place) = action.place().filter(|_| at == parameter::CARD)?;
        Some(format!("{} #{place}", self.game.schema().zone_path(zone)))
    }

    /// Seats, card names, tags, numbers and zone paths.
    pub fn argument_texts(&self, action: &Action) -> Vec<String> {
        self.written_arguments(action)
            .map(|(at, value, sort)| {
                self.entry_text(value)
                    .or_else(|| self.place_text(action, at))
                    .or_else(|| self.set_text(value, sort))
                    .unwrap_or_else(|| self.game.schema().show(value, sort))
            })
            .collect()
    }

    /// `Play(P1, "Oak Arm", P1.PlayArea.LeftArm)`. No two legal moves have the same text.
    pub fn move_text(&self, action: &Action) -> String {
        self.move_text_for(action, None)
    }

    /// The same, for a seat that has named the move. It does not say where a card is that the seat cannot see.
    pub fn move_text_for(&self, action: &Action, seat: Option<Seat>) -> String {
        let schema = self.game.schema();
        let spell = |(at, value, sort): (usize, Value, Sort)| {
            let place = self.telling_apart(action, at, seat).map(|(zone, copy)| {
                format!(" in {}{}", schema.zone_path(zone), copy.map(|copy| format!(" #{copy}")).unwrap_or_default())
            });
            self.entry_text(value)
                .or_else(|| self.place_text(action, at))
                .or_else(|| self.set_text(value, sort))
                .unwrap_or_else(|| schema.spell(value, sort) + &place.unwrap_or_default())
        };
        format!(
            "{}({})",
            schema.operations.name(action.operation),
            self.written_arguments(action).map(spell).collect::<Vec<_>>().join(", ")
        )
    }

    /// The arguments, with each item as its card and no more.
    fn by_name(&self, action: &Action) -> [Result<CardId, Value>; PARAMETERS] {
        action.arguments.map(|value| value.item().map(|item| self.game.schema().card_of(item)).ok_or(value))
    }

    /// The legal moves as a player is shown them. The order tells nothing of which copy of a card came where.
    pub fn shown_moves(&self) -> Vec<Action> {
        let mut moves = self.moves.clone();
        // Passing and ending a turn read best last.
        let is_bare = |action: &Action| self.game.schema().operations[action.operation].len() == 1;
        moves.sort_by_cached_key(|action| {
            (
                is_bare(action),
                action.operation,
                self.by_name(action),
                self.game.has_copies.then(|| self.move_text(action)),
            )
        });
        moves
    }

    /// Where the card at one argument is, if a legal move with the same words has another copy there, and which of
    /// the copies in that zone it is, if that matters too.
    pub(crate) fn telling_apart(
        &self,
        action: &Action,
        at: usize,
        seat: Option<Seat>,
    ) -> Option<(ZoneId, Option<usize>)> {
        let schema = self.game.schema();
        let item = action.arguments[at].item().filter(|&item| schema.cards[schema.card_of(item)].has_copies())?;
        if seat.is_some_and(|seat| !self.state.sees(&self.game, seat, item)) && !self.moves.contains(action) {
            return None;
        }
        let by_name = |action: &Action| self.by_name(action);
        let alike =
            self.moves.iter().filter(|other| other.operation == action.operation && by_name(other) == by_name(action));
        let others: Vec<ItemId> =
            alike.filter_map(|other| other.arguments[at].item()).filter(|&other| other != item).collect();
        let zone = self.location(item);
        let copy = || {
            self.contents(zone)
                .filter(|&other| schema.card_of(other) == schema.card_of(item))
                .position(|other| other == item)
                .map(|at| at + 1)
        };
        (!others.is_empty())
            .then(|| (zone, others.iter().any(|&other| self.location(other) == zone).then(copy).flatten()))
    }

    /// Each move that `written` could mean, with its copies told apart. There is at least one. The position holds on to
    /// the set that it names, if it names one.
    pub fn readings(&mut self, written: &WrittenMove) -> Result<Vec<Action>, Diagnostic> {
        let readings = self.plain_readings(written)?;
        let Some(set @ (WrittenArgument::Cards(_) | WrittenArgument::Set(_))) = written.arguments.last() else {
            return Ok(readings);
        };
        let set = self.written_set(set)?;
        readings
            .into_iter()
            .map(|action| {
                self.with_set(action, &set).map_err(|fault| Diagnostic { span: written.span.placed(), ..fault })
            })
            .collect()
    }

    /// The same, but for its set.
    pub(crate) fn plain_readings(&self, written: &WrittenMove) -> Result<Vec<Action>, Diagnostic> {
        let meter = Meter::default();
        let (schema, eval) = (self.game.schema(), Evaluator::new(self.context(&meter)));
        let mut options: Vec<Vec<Value>> = Vec::new();
        for argument in &written.arguments {
            let (card, zone, copy) = match argument {
                WrittenArgument::Card { card, zone, copy } => {
                    (*card, zone.as_ref().map(|zone| eval.value(zone)), *copy)
                }
                WrittenArgument::Entry(place) => {
                    let entry = self.state.world.stack().nth(place.wrapping_sub(1)).ok_or_else(|| {
                        Diagnostic::error(
                            ErrorCode::UnknownName,
                            written.span,
                            format!("the stack has no entry #{place}"),
                        )
                        .help("they are counted from 1, at the top")
                    })?;
                    options.push(vec![entry.id.into()]);
                    continue;
                }
                WrittenArgument::Place(zone, place) => {
                    let zone = eval.value(zone);
                    let card = zone.zone().and_then(|zone| self.contents(zone).nth(place.wrapping_sub(1))).ok_or_else(
                        || {
                            Diagnostic::error(
                                ErrorCode::UnknownName,
                                written.span,
                                format!("{} has no card #{place}", schema.show(zone, Sort::Zone)),
                            )
                            .help("they are counted from 1, at the top")
                        },
                    )?;
                    let action = self.template(written.operation).with(0, options[0][0]);
                    let is_seen = self.state.sees(&self.game, self.deciding(), card);
                    let by_place = action.with(parameter::CARD, zone).with(Action::PLACE, Value::from_count(*place));
                    let named = action.with(parameter::CARD, card.into());
                    return Ok(vec![if self.picks_by_place() {
                        self.by_place(named)
                    } else if is_seen {
                        named
                    } else {
                        by_place
                    }]);
                }
                WrittenArgument::Cards(_) | WrittenArgument::Set(_) => continue,
                WrittenArgument::Value(value) => {
                    options.push(vec![eval.value(value)]);
                    continue;
                }
            };
            let copies: Vec<Value> = match zone {
                Some(zone) => zone
                    .zone()
                    .into_iter()
                    .flat_map(|zone| self.contents(zone))
                    .filter(|&item| schema.card_of(item) == card)
                    .map(Value::from)
                    .collect(),
                None => self.state.world.copies(&self.game, card).map(Value::from).collect(),
            };
            let chosen =
                copy.map_or(copies.clone(), |copy| copies.get(copy.wrapping_sub(1)).copied().into_iter().collect());
            if chosen.is_empty() {
                let place = zone.map_or("the game".to_owned(), |zone| schema.show(zone, Sort::Zone));
                let message =
                    format!("{place} holds {} called \"{}\"", count(copies.len(), "card"), schema.cards.name(card));
                let help = if zone.is_some() || copy.is_some() {
                    "leave out `in` and `#` to mean any copy"
                } else {
                    "none has been created"
                };
                return Err(Diagnostic::error(ErrorCode::UnknownName, written.span, message).help(help));
            }
            // A label or a rule may have the name of a card.
            let text = schema
                .texts
                .find(schema.cards.name(card))
                .filter(|_| written.operation == OperationId::PICK)
                .map(Value::from);
            let is_offered = |text: &Value| self.moves.iter().any(|action| action.arguments.contains(text));
            options.push(chosen.into_iter().chain(text.filter(is_offered)).collect());
        }
        if let Some(fault) = meter.take_fault() {
            return Err(fault);
        }
        let template = self.template(written.operation);
        let is_meant = |action: &&Action| {
            action.operation == written.operation
                && action.arguments[options.len()..] == template.arguments[options.len()..]
                && options.iter().zip(&action.arguments).all(|(options, value)| options.contains(value))
        };
        let listed: Vec<Action> = self.moves.iter().filter(is_meant).copied().collect();
        Ok(if listed.is_empty() { combinations(template, 0, &options) } else { listed })
    }

    /// Whether reading a move would tell `seat` nothing hidden: it computes no value, and searches no unseen zone.
    pub fn is_open_to(&self, written: &WrittenMove, seat: Seat) -> bool {
        let meter = Meter::default();
        let is_plain = |value: &Expr| {
            value.parts().iter().all(|part| {
                matches!(
                    part.kind,
                    ExprKind::Constant(_) | ExprKind::Global(Global::Seat(_)) | ExprKind::Unary(Unary::Zone(_), _)
                ) || part.ty.sort == Sort::Entry && matches!(part.kind, ExprKind::Global(_) | ExprKind::Unary(..))
            })
        };
        let is_seen = |zone: &Expr| {
            Evaluator::new(self.context(&meter))
                .value(zone)
                .zone()
                .is_some_and(|zone| self.contents(zone).all(|item| self.state.sees(&self.game, seat, item)))
        };
        // Whether a card has been created at all may be a secret.
        let exists = |card: CardId| {
            self.game.schema().cards[card].copies > 0
                || self.state.world.copies(&self.game, card).any(|item| self.state.sees(&self.game, seat, item))
        };
        written.arguments.iter().all(|argument| match argument {
            WrittenArgument::Value(value) => is_plain(value),
            WrittenArgument::Set(list) => {
                matches!(list.kind, ExprKind::List(_)) && list.children().into_iter().all(is_plain)
            }
            WrittenArgument::Cards(cards) => cards.iter().copied().all(exists),
            WrittenArgument::Entry(_) => true,
            WrittenArgument::Place(zone, _) => seat == self.deciding() && is_plain(zone),
            WrittenArgument::Card { card, zone, copy } => {
                zone.as_ref().map_or(copy.is_none() && exists(*card), |zone| is_plain(zone) && is_seen(zone))
            }
        })
    }

    /// The deciding player's move of this operation, with only an open pick's reason filled in.
    pub(crate) fn template(&self, operation: OperationId) -> Action {
        let action = Action::new(operation, &[self.state.world.deciding().into()]);
        match self.state.question.as_ref().map(|question| question.asking) {
            Some(Asking::Pick { reason, .. }) if operation == OperationId::PICK => {
                action.with(parameter::REASON, reason.into())
            }
            _ => action,
        }
    }

    /// Of several readings, the first that is legal, or else the one that comes nearest.
    pub fn nearest(&self, _solver: &mut Solver, readings: &[Action], seat: Option<Seat>) -> Option<Action> {
        if let [only] = readings {
            return Some(*only);
        }
        let (meter, reader) = (Meter::default(), Reader::new(self, seat));
        let mut listed: Vec<Action> = self.moves.iter().filter(|listed| readings.contains(listed)).copied().collect();
        if seat.is_none() {
            // Of copies that differ only by place or past, a bare name means the first that the rules find. Saves and
            // scenarios rest on that. A seat gets the first that it is shown, since the test looks at hidden values.
            self.keep_one_of_each(&mut listed, Position::are_alike);
        }
        if !listed.is_empty() {
            return self.shown_moves().into_iter().find(|shown| listed.contains(shown));
        }
        let unseen = |reading: &Action| reading.items().filter(|&item| !reader.sees(item.into())).count();
        let fewest_unseen = readings.iter().map(unseen).min()?;
        let readings = readings.iter().filter(|reading| unseen(reading) == fewest_unseen);
        // Of equals, the choice must not rest on which copy is which.
        let looks = |reading: &Action| {
            let place = |item: ItemId| {
                let zone = self.location(item);
                (zone, self.contents(zone).position(|other| other == item))
            };
            (
                self.by_name(reading),
                reading.arguments.map(|value| value.item().filter(|_| reader.sees(value)).map(place)),
            )
        };
        // Comparing the readings would tell an onlooker of the open question.
        if fewest_unseen > 0 || !reader.is_among(self.state.world.deciding().into()) {
            return readings.min_by_key(|reading| looks(reading)).copied();
        }
        let sight = reader.sight(self.context(&meter));
        let distance = |reading: &&Action| {
            let examination = sight.examine(**reading, &self.moves);
            let (is_illegal, built_in, _, blockers) = examination.distance(self.game.code());
            let lacking = crate::explain::why::fewest_lacking(&sight, &examination.chain);
            let not_held = reading
                .items()
                .filter(|&item| self.state.world.controller(&self.game, item) != reading.player())
                .count();
            (is_illegal, built_in, lacking, blockers, not_held, looks(reading))
        };
        readings.min_by_key(distance).copied()
    }
}
