//! The sentence for each kind of entry.

use cardlaw_lang::english::{Standing, count, is_plural, list, possessive, spaced, with_s};
use cardlaw_lang::ids::*;
use cardlaw_lang::program::*;
use cardlaw_lang::value::Value;

use super::Teller;
use super::sentence::{Piece, Sentence, card_names};
use crate::state::{Cited, Entry, Ground, LoggedAction, Loss};

impl Teller<'_> {
    pub fn name(self, value: Value, sort: Sort, seen_by: Seats) -> String {
        if value.item().is_some() && !self.saw(seen_by) {
            "a card".to_owned()
        } else {
            self.game.term(value, sort, None)
        }
    }

    /// Which rule met a card that is out of sight would tell what kind of card it is.
    pub fn rule(self, Cited { rule, seen_by }: Cited, cards_seen_by: Seats) -> String {
        let (rule, schema) = (&self.game.code().rules[rule], self.game.schema());
        let card = if let Home::Card(card, _) = rule.home { schema.printed_card(card) } else { None };
        match (rule.built_in(), self.game.rule_name(rule), card.map(|card| schema.cards.name(card))) {
            (Some(BuiltIn::NotInSource), ..) => "the card not being there".to_owned(),
            (Some(BuiltIn::SameZone), ..) => "the card being there already".to_owned(),
            (Some(BuiltIn::ParentZone), ..) => "the lack of a place for it".to_owned(),
            (Some(BuiltIn::NoSuchTransition), ..) => "the order of the phases".to_owned(),
            (Some(BuiltIn::CannotPay), ..) => "a cost that cannot be paid".to_owned(),
            (Some(BuiltIn::NoSuchOption), ..) => "the card having no such effect".to_owned(),
            (Some(_), ..) => "a value that does not fit".to_owned(),
            _ if !self.saw(cards_seen_by) => "a rule".to_owned(),
            _ if !self.saw(seen_by) => "a rule on a card".to_owned(),
            (_, Some(name), Some(card)) if self.game.clause_of(rule).is_none() => {
                format!("the rule “{name}” on {card}")
            }
            (_, Some(name), None) => format!("the rule “{name}”"),
            (_, _, Some(card)) => card.to_owned(),
            _ if let Some(clause) = self.game.clause_of(rule) => format!("the words “{clause}”"),
            _ => format!("the rule on line {}", self.game.program.sources.line(rule.span)),
        }
    }

    pub(super) fn sentence(self, at: usize) -> Sentence {
        let (game, schema) = (self.game, self.game.schema());
        let added = |addition: &AdditionId| match game.code().additions[*addition].name {
            Some(name) => format!("the rule “{}”", schema.rule_names.name(name)),
            None => "a rule".to_owned(),
        };
        let words = match self.entry(at) {
            Entry::Did(performed)
                if at > 0
                    && let Entry::Decision(Some(noun)) = self.entry(at - 1) =>
            {
                let [player, number] = [0, 1].map(|at| game.term(performed.chain[0].arguments[at], Sort::Number, None));
                format!("{player} picks {number} as the {}", spaced(noun).to_lowercase())
            }
            Entry::Did(performed) if self.comes_to_light(at, performed) => {
                return self.performed(&performed.clone().shown_to(self.readers));
            }
            Entry::Did(performed) => return self.performed(performed),
            entry @ (Entry::Told(_) | Entry::Warning(_)) => {
                return Sentence::verbatim(entry.message().unwrap_or_default());
            }
            &Entry::Set { property, holder, value, .. } if schema.properties[property].ty == Type::BOOLEAN => {
                return self.claim(property, holder, value == Value::TRUE, at);
            }
            &Entry::Set { property, holder, from, value, seen_by, .. } => {
                self.change(&schema.properties[property], property, holder, [from, value], seen_by) + &self.reason(at)
            }
            &Entry::Turned { card, is_down, seen_by } => {
                let verb = Piece::Verb(format!(" is turned face {}", if is_down { "down" } else { "up" }));
                let mut sentence = Sentence::new(vec![self.piece(&[(card, seen_by)], Sort::Any), verb]);
                (sentence.may_join, sentence.is_move) = (true, true);
                return sentence;
            }
            Entry::SetList { property, holder, gained, lost } => {
                let names = |verb: &str, tags: &[Value]| {
                    let names = tags.iter().map(|&tag| game.term(tag, Sort::Any, None));
                    (!tags.is_empty()).then(|| format!("{} {}", with_s(verb), list(names, "and")))
                };
                let change = list(names("gain", gained).into_iter().chain(names("lose", lost)), "and");
                let term = schema.properties[*property].term();
                match (holder.is_empty(), change.is_empty()) {
                    (_, true) => format!("there is a change to {}", self.held(*holder, &term)),
                    (true, _) => format!("the list of {term} {change}"),
                    _ => format!("{} {change}", self.name(*holder, Sort::Any, Seats::ALL)),
                }
            }
            Entry::LostTarget { entry, target, seen_by, loss } => {
                let cause = match loss {
                    Loss::Moved => "it has moved".to_owned(),
                    Loss::Gone => "it has left the stack".to_owned(),
                    Loss::Unfit(_) => "it is no longer of the kind that is asked for".to_owned(),
                    Loss::Barred(rule) => format!("it is barred by {}", self.rule(*rule, *seen_by)),
                };
                format!("{entry} loses its target, {}: {cause}", self.name(*target, Sort::Any, *seen_by))
            }
            Entry::NewTarget { entry, target, seen_by } => {
                format!("{entry} is now aimed at {}", self.name(*target, Sort::Any, *seen_by))
            }
            Entry::Ran { card: Some(card), .. } => format!("{} takes effect", schema.item_name(*card)),
            Entry::Ran { rule, .. } => format!("{} applies", self.rule(*rule, Seats::ALL)),
            Entry::Blocked(performed, rule) => {
                format!("stopped by {}: {}", self.rule(*rule, performed.seen_by), self.action_clause(performed))
            }
            Entry::Replaced(performed, rule) => {
                format!("replaced by {}: {}", self.rule(*rule, performed.seen_by), self.action_clause(performed))
            }
            Entry::Dealt { count: dealt, from } => {
                format!("each player is dealt {} from {}", count(*dealt, "card"), game.term(*from, Sort::Zone, None))
            }
            Entry::NothingToPick(seat, None) => format!("{seat} has nothing to pick"),
            Entry::NothingToPick(seat, Some(rule)) => {
                format!("{seat} has nothing to pick, because of {}", self.rule(*rule, Seats::ALL))
            }
            Entry::Turn(seat) => format!("{seat}'s turn begins"),
            Entry::Shown { player, cards, to_all, seen_by } => {
                let cards: Vec<_> = cards.iter().map(|card| card.item().filter(|_| self.saw(*seen_by))).collect();
                format!("{player} {} {}", if *to_all { "reveals" } else { "looks at" }, card_names(game, &cards))
            }
            Entry::RuleAdded(addition) => format!("{} is now in force", added(addition)),
            Entry::RuleEnded(addition) => format!("{} ends", added(addition)),
            Entry::Entered(state) => self.phase_begins((*state).into()),
            Entry::Won(winners, ground) => self.win(*winners, *ground),
            Entry::Decision(_) => "a player moves".to_owned(),
        };
        Sentence::new(vec![words.into()])
    }

    /// Whether a card that was played out of a hidden zone is seen as soon as it moves.
    fn comes_to_light(self, at: usize, performed: &LoggedAction) -> bool {
        let (action, mut parts) = (&performed.chain[0], vec![at as u32 + 1]);
        if self.saw(performed.seen_by) || action.items().count() != 1 || self.may_show_another(action.operation) {
            return false;
        }
        for later in (at + 1..self.log.entries.len()).take(16) {
            match self.entry(later) {
                _ if !parts.contains(&self.log.entries[later].cause) => {}
                Entry::Did(own) if let Some(card) = own.inner().moved() => {
                    return action.items().eq([card]) && self.is_seen(later) && self.saw(own.seen_by);
                }
                _ => parts.push(later as u32 + 1),
            }
        }
        false
    }

    /// Whether an operation might bring some other card to light, so that which one it was given stays a secret.
    fn may_show_another(self, operation: OperationId) -> bool {
        let Act::Body(body) = self.game.code().acts[operation] else { return true };
        let is_other = |part: &&Expr| part.as_unary(Unary::Contents).is_some() || part.reads_locals();
        let calls = self.game.code().bodies[body]
            .steps
            .iter()
            .filter_map(|(step, _)| if let Step::Perform(call) = step { Some(call) } else { None });
        let mut cards = calls
            .filter(|call| call.arguments.iter().all(|own| own.as_register().is_none() || !own.ty.is_item()))
            .flat_map(|call| &call.arguments);
        cards.any(|card| matches!(card.ty.sort, Sort::Item(_)) && card.parts().iter().any(is_other))
    }

    /// One sentence for two changes to a number, if they go the same way and neither has a reason of its own.
    pub(super) fn joint_change(self, first: usize, last: usize) -> Option<Sentence> {
        let (
            &Entry::Set { property, holder, from, value: between, .. },
            &Entry::Set { property: other, holder: whose, from: before, value, .. },
        ) = (self.entry(first), self.entry(last))
        else {
            return None;
        };
        let is_same_way = (between.number()? > from.number()?) == (value.number()? > before.number()?);
        let is_alike = (property, holder) == (other, whose) && is_same_way && self.reason(first) == self.reason(last);
        let words = || {
            self.change(&self.game.schema().properties[property], property, holder, [from, value], Seats::ALL)
                + &self.reason(last)
        };
        is_alike.then(|| Sentence::new(vec![words().into()]))
    }

    fn win(self, winners: Seats, ground: Ground) -> String {
        let seats = (0..self.game.schema().most_players).map(Seat::at).filter(|&seat| winners.has(seat));
        let names: Vec<String> = seats.map(|seat| seat.to_string()).collect();
        let ground = match ground {
            _ if names.is_empty() => return "nobody wins".to_owned(),
            Ground::LastLeft => ", since everyone else has lost",
            Ground::Score if !self.game.code().keeps_score() => "",
            Ground::Score if self.game.schema().lowest_wins => ", with the lowest score",
            Ground::Score => ", with the highest score",
            Ground::Named => "",
        };
        let verb = if names.len() == 1 { "wins" } else { "win" };
        format!("{} {verb}{ground}", list(names, "and"))
    }

    /// "P1's Life", or "the Pot".
    fn held(self, holder: Value, term: &str) -> String {
        match holder {
            Value::EMPTY => format!("the {term}"),
            _ => format!("{} {term}", possessive(&self.name(holder, Sort::Any, Seats::ALL))),
        }
    }

    fn claim(self, property: PropertyId, holder: Value, holds: bool, at: usize) -> Sentence {
        let (claim, reason) = (self.game.schema().properties[property].claim(), self.reason(at));
        let standing = if holds { Standing::Begins } else { Standing::Ends };
        let name = (!holder.is_empty()).then(|| self.name(holder, Sort::Any, Seats::ALL));
        let words = match (property, holds) {
            (PropertyId::HAS_WON, true) => format!("{} wins", name.unwrap_or_default()),
            (PropertyId::HAS_LOST, true) => format!("{} loses", name.unwrap_or_default()),
            (PropertyId::REVERSED, _) => "the order of play is reversed".to_owned(),
            _ if holder.item().is_some() && claim.subject.is_none() => {
                let verb = Piece::Verb(format!(" {}{reason}", claim.predicate(standing, false)));
                let mut sentence = Sentence::new(vec![Piece::Cards(vec![holder.item()]), verb]);
                sentence.may_join = true;
                return sentence;
            }
            _ => claim.about(name.as_deref(), standing),
        };
        Sentence::new(vec![(words + &reason).into()])
    }

    fn change(
        self,
        property: &Property,
        id: PropertyId,
        holder: Value,
        [from, to]: [Value; 2],
        seen_by: Seats,
    ) -> String {
        let shown =
            |value: Value| property.rounded(value).unwrap_or_else(|| self.name(value, property.ty.sort, seen_by));
        let step = from.number().zip(to.number()).and_then(|(from, to)| to.checked_sub(from)?.checked_abs());
        match step.and_then(Value::from_number).filter(|_| id == PropertyId::SCORE).map(shown) {
            Some(step) => {
                let (player, points) =
                    (self.name(holder, Sort::Player, Seats::ALL), if step == "1" { "point" } else { "points" });
                let verb = if to.number() > from.number() { "scores" } else { "loses" };
                let total = if from == Value::ZERO { String::new() } else { format!(", which makes {}", shown(to)) };
                format!("{player} {verb} {step} {points}{total}")
            }
            None => shift(&self.held(holder, &property.term()), [from, to], shown),
        }
    }

    /// An assignment's `because`.
    pub fn own_reason(self, at: usize) -> Option<String> {
        let Entry::Set { span, reason, .. } = self.entry(at) else { return None };
        Some(format!(
            ", because {}",
            Sentence::new(self.filled(self.game.code().reasons.get(span)?, reason)).clause(self.game)
        ))
    }

    /// That, or else for a score, a win or a loss the name of the rule that gave it.
    fn reason(self, at: usize) -> String {
        let Entry::Set { property, .. } = self.entry(at) else { return String::new() };
        if let Some(reason) = self.own_reason(at) {
            return reason;
        }
        let cause = self.log.entries[at].cause.checked_sub(1).map(|cause| self.entry(cause as usize));
        match cause.filter(|_| matches!(*property, PropertyId::SCORE | PropertyId::HAS_WON | PropertyId::HAS_LOST)) {
            Some(Entry::Ran { rule, card: None, .. }) if self.saw(rule.seen_by) && !self.has_rival(rule.rule, at) => {
                let name = self.game.rule_name(&self.game.code().rules[rule.rule]);
                name.map(|name| format!(", by the rule “{name}”")).unwrap_or_default()
            }
            _ => String::new(),
        }
    }

    /// Whether one of the game's triggers with another name has a step that could have made this entry. If none has,
    /// anyone can work out which one it was.
    pub fn has_rival(self, rule: RuleId, at: usize) -> bool {
        let code = self.game.code();
        let could_make = |(step, _): &(Step, _)| match (step, self.entry(at)) {
            (Step::Assign(Assignment { target: Target::Property(own, _), .. }), Entry::Set { property, .. }) => {
                own == property
            }
            (
                Step::Perform(call),
                Entry::Did(performed) | Entry::Blocked(performed, _) | Entry::Replaced(performed, _),
            ) => call.operation == performed.chain[0].operation,
            (_, Entry::Set { .. } | Entry::Did(_) | Entry::Blocked(..) | Entry::Replaced(..)) => false,
            _ => true,
        };
        let own = &code.rules[rule];
        let is_rival = |(id, other): (RuleId, &Rule)| {
            let is_same = other.span == own.span || own.name().is_some() && other.name() == own.name();
            let is_games = !matches!(other.home, Home::Card(..));
            is_games
                && !is_same
                && code.body_of_rule(id).is_some_and(|body| code.bodies[body].steps.iter().any(could_make))
        };
        self.readers != Seats::NONE && code.rules.iter().any(is_rival)
    }
}

/// "P1's Life falls by 2 to 18", "the Dealer is now P2".
pub fn shift(subject: &str, [from, to]: [Value; 2], shown: impl Fn(Value) -> String) -> String {
    let is_several = subject.rsplit(' ').next().is_some_and(is_plural);
    let (be, agree) =
        (if is_several { "are" } else { "is" }, |verb: &str| if is_several { verb.to_owned() } else { with_s(verb) });
    let step = from.number().zip(to.number()).and_then(|(from, to)| to.checked_sub(from));
    match step.and_then(|step| Some((step > 0, Value::from_number(step.checked_abs()?)?))) {
        Some((true, _)) if from == Value::ZERO => format!("{subject} {} to {}", agree("rise"), shown(to)),
        Some((rises, step)) => {
            format!("{subject} {} by {} to {}", agree(if rises { "rise" } else { "fall" }), shown(step), shown(to))
        }
        None if to.is_empty() => format!("{subject} {be} cleared"),
        None => format!("{subject} {be} now {}", shown(to)),
    }
}
