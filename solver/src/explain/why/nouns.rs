//! Words for values: what one is called, what it comes to, and how.

use cardlaw_lang::english::{amount, count, is_plural, list, plural};
use cardlaw_lang::ids::*;
use cardlaw_lang::program::*;
use cardlaw_lang::value::Value;

use super::Explainer;
use super::{Account, Narrator};
use crate::state::Counted;
use crate::watch::phrasing::{as_written, be, have};

impl Narrator<'_> {
    /// Whether it is written as its own value. An option is not.
    pub fn is_literal(&self, value: &Expr) -> bool {
        let value = as_written(value);
        let is_as_printed =
            value.as_unary(Unary::Reworded).is_some_and(|word| self.eval.value(word) == self.eval.value(value));
        (is_as_printed || matches!(value.kind, ExprKind::Constant(_) | ExprKind::Global(Global::Seat(_))))
            && !self.schema().is_option(&self.eval.context.game.program.sources, value)
    }

    pub fn is_secret(&self, value: &Expr) -> bool {
        self.sight.is_secret(&self.eval, value)
    }

    /// What it comes to.
    pub fn shown(&self, value: &Expr) -> String {
        let value = as_written(value);
        match value.ty.list {
            _ if self.is_secret(value) => if value.ty.is_item() { "a hidden card" } else { "hidden" }.to_owned(),
            false if let Some(rounded) = self.rounded(value) => rounded,
            true if value.ty.sort == Sort::State => {
                list(self.eval.collect(value).into_iter().map(|state| self.reader.name(state, Sort::State)), "or")
            }
            true => self.reader.names(&self.eval.collect(value), value.ty.sort),
            false => self.reader.name(self.eval.value(value), value.ty.sort),
        }
    }

    fn rounded(&self, value: &Expr) -> Option<String> {
        let (ExprKind::Stored(id, _) | ExprKind::Computed(id, _)) = value.kind else { return None };
        self.schema().properties[id].rounded(self.eval.value(value)).filter(|_| self.reader.is_plain())
    }

    /// Like [`Narrator::shown`], with a list in brackets.
    pub fn shown_in_order(&self, value: &Expr) -> String {
        let value = as_written(value);
        match value.ty.list && !value.ty.is_nested() && !self.is_secret(value) {
            true => self.reader.bracketed(&self.eval.collect(value), value.ty.sort),
            false => self.shown(value),
        }
    }

    /// "HandLimit (4)", or just "4".
    pub fn named(&self, value: &Expr) -> String {
        let (noun, shown) = (self.noun(value), self.shown(value));
        let is_plain =
            self.is_literal(value) || value.ty.list || noun == shown || value.as_register() == Some(Register::THIS);
        let is_brief = matches!(as_written(value).kind, ExprKind::Stored(..) | ExprKind::Computed(..));
        match self.reader.is_plain() {
            _ if is_plain => shown,
            true if is_brief && self.eval.value(value).number().is_some() => format!("{noun} of {shown}"),
            true => shown,
            false => format!("{noun} ({shown})"),
        }
    }

    /// What it is called, with its holders' values filled in: "Oak Arm's Weight".
    pub fn noun(&self, value: &Expr) -> String {
        let value = as_written(value);
        match value
            .as_unary(Unary::ZoneName)
            .unwrap_or(value)
            .as_register()
            .and_then(|own| self.parameters.get(own.index()))
        {
            Some(Parameter { name, .. }) if self.reader.is_plain() => {
                return format!(
                    "the {}",
                    if name == "Originator" { "player".to_owned() } else { self.reader.term(name).to_lowercase() }
                );
            }
            _ if self.reader.is_plain() => return self.phraser().noun(value),
            _ => {}
        }
        let of = |holder: &Expr, member: &str| match self.eval.value(holder).is_empty() {
            true => format!("the {member} of {}", self.noun(holder)),
            false => format!("{}'s {member}", self.shown(holder)),
        };
        let place = |among: &Expr| {
            among.as_unary(Unary::Contents).map_or_else(|| format!("`{}`", self.quote(among)), |zone| self.shown(zone))
        };
        match &value.kind {
            ExprKind::Variable(Variable::Register(register))
                if let Some(parameter) = self.parameters.get(register.index()) =>
            {
                format!("the {}", parameter.name)
            }
            ExprKind::Variable(Variable::Register(Register::OWNER)) => "this card's owner".to_owned(),
            ExprKind::Variable(_) | ExprKind::Constant(_) if !self.is_literal(value) => self.quote(value),
            ExprKind::Constant(_) | ExprKind::Global(Global::Seat(_)) | ExprKind::Unary(Unary::Zone(_), _) => {
                self.shown(value)
            }
            ExprKind::Global(Global::ActivePlayer | Global::PlayerInTurn) => "the active player".to_owned(),
            ExprKind::Global(Global::DecidingPlayer) => "the deciding player".to_owned(),
            ExprKind::Global(Global::Phase) => "the phase".to_owned(),
            ExprKind::Stored(property, holder) | ExprKind::Computed(property, holder) => {
                match &self.schema().properties[*property] {
                    Property { holder: Holder::State, name, .. } => name.clone(),
                    Property { name, .. } => of(holder, name),
                }
            }
            ExprKind::Binary(Binary::OrElse, sides) => self.noun(&sides[0]),
            ExprKind::Unary(Unary::Location | Unary::LastLocation, card) => of(card, "place"),
            ExprKind::Unary(Unary::Controller, card) => of(card, "controller"),
            ExprKind::Unary(Unary::Reworded, word) => format!("its text's `{}`", self.quote(word)),
            ExprKind::Unary(Unary::Position(_), tag) => format!("the position of {}", self.noun(tag)),
            ExprKind::Unary(Unary::ZoneOwner, zone) => zone
                .as_location()
                .map_or_else(|| format!("the owner of {}", self.shown(zone)), |card| of(card, "controller")),
            ExprKind::Unary(Unary::ZoneName, zone) => self.noun(zone),
            ExprKind::Unary(Unary::Next, player) => format!("the player after {}", self.shown(player)),
            ExprKind::Unary(Unary::Previous, player) => format!("the player before {}", self.shown(player)),
            ExprKind::Unary(Unary::Top, among) => format!("the top of {}", place(among)),
            ExprKind::Unary(Unary::Bottom, among) => format!("the bottom of {}", place(among)),
            ExprKind::Unary(Unary::Count, among) if among.as_unary(Unary::Contents).is_some() => {
                format!("the count of {}", place(among))
            }
            ExprKind::Unary(Unary::Seat, player) => of(player, "seat"),
            ExprKind::Binary(Binary::Depth, sides) => of(&sides[0], "depth"),
            ExprKind::Call(id, arguments) => {
                let arguments: Vec<String> = arguments.iter().map(|argument| self.shown_in_order(argument)).collect();
                format!("{}({})", self.schema().functions.name(*id), arguments.join(", "))
            }
            ExprKind::Search { search: search @ (Search::Sum | Search::Max | Search::Min), parts, .. }
                if parts[0].span != value.span =>
            {
                let measure = match &as_written(&parts[1]).kind {
                    ExprKind::Stored(property, _) | ExprKind::Computed(property, _) => {
                        self.schema().properties[*property].name.clone()
                    }
                    _ => format!("`{}`", self.quote(&parts[1])),
                };
                let which = if *search == Search::Sum {
                    "total"
                } else if *search == Search::Max {
                    "highest"
                } else {
                    "lowest"
                };
                format!("the {which} {measure} in {}", place(&parts[0]))
            }
            _ => format!("`{}`", self.quote(value)),
        }
    }

    /// One fact that gives its value: "P1's Hand holds 5 cards".
    pub fn statement(&self, value: &Expr) -> Account {
        let value = as_written(value);
        let counted = value.as_unary(Unary::Count).map(|among| match &among.kind {
            ExprKind::Search { search: Search::Where, element, parts } => {
                (parts[0].as_unary(Unary::Contents), self.sought(*element, &parts[1]))
            }
            _ => (among.as_unary(Unary::Contents), Some("card".to_owned())),
        });
        let number = self.eval.value(value).number().unwrap_or(0) as usize;
        let parts = self.eval_parts(value);
        let fact = match (&value.kind, counted) {
            (ExprKind::Global(Global::Phase), _) if self.reader.is_plain() => format!("this is {}", self.shown(value)),
            (_, Some((Some(zone), Some(noun)))) if !self.is_secret(value) => {
                format!("{} {}", self.zone_holds(zone), count(number, &noun))
            }
            (ExprKind::Global(Global::Phase), _) => format!("the game is in {}", self.shown(value)),
            (ExprKind::History { .. }, _) => self.history(value),
            (ExprKind::Binary(Binary::Arithmetic(_), _), _)
                if parts.iter().all(|part| matches!(part.kind, ExprKind::History { .. })) && number > 0 =>
            {
                let happened = parts.iter().filter(|part| self.eval.value(part) != Value::ZERO);
                return Account::of(list(happened.map(|part| self.history(part)), "and"));
            }
            _ if self.reader.is_plain() => self.plain_statement(value),
            _ => format!("{} is {}", self.noun(value), self.shown(value)),
        };
        Account::detailed(fact, self.workings(value))
    }

    /// "Bear is tapped", "you have 3 Coins", "Bear's Power is 2".
    fn plain_statement(&self, value: &Expr) -> String {
        let (noun, shown, own) = (self.noun(value), self.shown(value), self.eval.value(value));
        match &value.kind {
            _ if self.is_secret(value) => format!("{noun} {} hidden", be(&noun, value, self.schema())),
            _ if value.ty == Type::BOOLEAN => self.phraser().clause(value, own == Value::TRUE),
            ExprKind::Stored(id, holder) | ExprKind::Computed(id, holder) if !value.ty.list => {
                let (term, is_games) =
                    (self.schema().properties[*id].term(), self.schema().properties[*id].holder == Holder::State);
                let (name, is_count) = (self.phraser().phrase(holder), own.number().is_some() && is_plural(&term));
                match (own.is_empty(), is_games) {
                    (true, true) => format!("there {} no {term}", be(&noun, value, self.schema())),
                    (true, false) => format!("{name} {} no {term}", have(&name)),
                    (_, true) if is_count => {
                        format!("there {} {}", if shown == "1" { "is" } else { "are" }, amount(&shown, &term))
                    }
                    (_, false) if is_count => format!("{name} {} {}", have(&name), amount(&shown, &term)),
                    _ => format!("{noun} {} {shown}", be(&noun, value, self.schema())),
                }
            }
            _ if noun == shown => format!("it is {shown}"),
            _ => format!("{noun} {} {shown}", be(&noun, value, self.schema())),
        }
    }

    /// The terms of a sum, other than plain numbers.
    fn eval_parts<'e>(&self, value: &'e Expr) -> Vec<&'e Expr> {
        match &as_written(value).kind {
            ExprKind::Binary(Binary::Arithmetic(_), sides) => {
                sides.iter().flat_map(|side| self.eval_parts(side)).collect()
            }
            _ if self.is_literal(value) => Vec::new(),
            _ => vec![as_written(value)],
        }
    }

    /// How a sum or a computed property comes to its value.
    pub fn workings(&self, value: &Expr) -> Vec<String> {
        let mut account = Account::default();
        match &as_written(value).kind {
            _ if self.reader.is_plain() => {}
            ExprKind::Binary(Binary::Arithmetic(_), _) => {
                self.eval_parts(value).into_iter().for_each(|part| account.add(self.statement(part)))
            }
            ExprKind::Stored(id, holder) | ExprKind::Computed(id, holder)
                if self.eval.layered(*id, holder).is_some() =>
            {
                let explainer = Explainer { reader: self.reader, context: self.eval.context, sight: self.sight };
                return explainer.layer_lines(Aspect::Property(*id), self.eval.value(holder));
            }
            ExprKind::ByCard(cards, formulas) => return self.workings(self.eval.own_formula(cards, formulas)),
            ExprKind::If(parts) => {
                account = self.account(&parts[0]);
                let mut lines = self.workings(self.eval.branch(parts));
                lines.retain(|line| !account.facts.iter().any(|fact| fact.starts_with(&format!("{line},"))));
                account.details.extend(lines);
            }
            ExprKind::Computed(property, holder) if value.ty != Type::BOOLEAN && !value.ty.list => {
                let inner = self
                    .eval
                    .formula(*property, holder)
                    .and_then(|(eval, formula)| Some(self.in_formula(eval)?.workings(formula)));
                return self.led_by(value, inner.unwrap_or_default());
            }
            ExprKind::Call(id, arguments) if value.ty != Type::BOOLEAN && !value.ty.list && !self.is_secret(value) => {
                let inner = |eval, body| Some(self.deeper(eval, &[])?.way_to_return(body));
                return self
                    .led_by(value, self.eval.calling(*id, arguments, value.span, inner).flatten().unwrap_or_default());
            }
            ExprKind::Let(name, parts) => return self.workings(self.eval.naming(*name, parts)),
            _ => {}
        }
        (!account.facts.is_empty()).then(|| list(account.facts, "and")).into_iter().chain(account.details).collect()
    }

    /// A formula in English, as far as the branch that it takes.
    pub fn recipe(&self, formula: &Expr) -> String {
        match &formula.kind {
            ExprKind::ByCard(cards, formulas) => self.recipe(self.eval.own_formula(cards, formulas)),
            ExprKind::If(parts) => {
                let (branch, grounds) = (self.eval.branch(parts), self.account(&parts[0]).in_brief());
                let is_last = !matches!(branch.kind, ExprKind::If(_));
                match grounds.filter(|_| is_last && self.is_literal(branch)) {
                    Some(grounds) => format!("that is because {grounds}"),
                    None => self.recipe(branch),
                }
            }
            _ if self.is_literal(formula) => "the rules say so".to_owned(),
            _ => format!("that is {}", self.phraser().phrase(formula)),
        }
    }

    fn led_by(&self, value: &Expr, mut lines: Vec<String>) -> Vec<String> {
        // Its value has been given already.
        let lead = |grounds: &mut String| *grounds = format!("behind {}: {grounds}", self.noun(value));
        lines.iter_mut().take(1).for_each(lead);
        lines
    }

    /// Why a function returns what it does: the `if` that it took, and what the value that it returned is made of.
    fn way_to_return(&self, mut body: &Expr) -> Vec<String> {
        let mut account = Account::default();
        loop {
            body = match &body.kind {
                ExprKind::Let(name, parts) => self.eval.naming(*name, parts),
                ExprKind::If(parts) if self.eval.holds(&parts[0]) => {
                    account.add(self.account(&parts[0]));
                    &parts[1]
                }
                ExprKind::If(parts) => &parts[2],
                _ => break,
            };
        }
        // Only the outermost calls are followed, since each of a recursion's would say much the same.
        let parts = self.eval_parts(body).into_iter().map(|part| self.statement(part));
        parts.for_each(|part| account.add(part.without_details()));
        (!account.facts.is_empty()).then(|| list(account.facts, "and")).into_iter().chain(account.details).collect()
    }

    /// "`Play(…)` has happened once this turn (P1: play Oak Arm to P1's LeftArm)".
    fn history(&self, value: &Expr) -> String {
        let ExprKind::History { counter, this_turn, test } = &value.kind else { return String::new() };
        let (game, position) = (self.eval.context.game, self.reader.position);
        let (number, declared) =
            (self.eval.value(value).number().unwrap_or(0) as usize, &game.code().counters[*counter]);
        let tallies: Vec<usize> = self.eval.counted(*counter, test).map(|(place, _)| place).collect();
        let tell = |Counted { action, seen_by, .. }: &Counted| {
            let order = game.action_words(action, |_, value, sort| match value.item() {
                Some(item) if self.reader.is_among(*seen_by) => self.schema().item_name(item).to_owned(),
                Some(_) => "a hidden card".to_owned(),
                None => self.reader.name(value, sort),
            });
            (self.reader.name(action.arguments[0], Sort::Player), order)
        };
        // The count takes in the latest events.
        let events = position.log.iter().flat_map(|log| log.counted(&tallies).rev());
        let mut events: Vec<(String, String)> = events.take(number.min(4)).map(tell).collect();
        events.reverse();
        let times = if number == 1 { "once".to_owned() } else { format!("{number} times") };
        if self.reader.is_plain() {
            let (period, name) = (self.phraser().period(*counter, *this_turn), game.operation_term(declared.operation));
            let such =
                if declared.matches.conjuncts().is_empty() && test.conjuncts().is_empty() { "" } else { "such " };
            return match (&events[..], number) {
                (_, 0) => format!("there has been no {such}{name} {period}"),
                _ if declared.operation == OperationId::TRANSITION => format!("that phase has begun {times} {period}"),
                ([(player, order)], 1) => format!("{player} already chose to {order} {period}"),
                (_, 1) => format!("there has been one {such}{name} {period}"),
                _ => format!("there have been {number} {such}{} {period}", plural(&name)),
            };
        }
        let pattern = game.program.sources.quote(declared.span);
        let period = match &declared.since[..] {
            _ if *this_turn => "this turn".to_owned(),
            [] => "in this game".to_owned(),
            states => {
                format!("since {}", list(states.iter().map(|&state| self.schema().states.name(state).to_owned()), "or"))
            }
        };
        let events: Vec<String> = events.iter().map(|(player, order)| format!("{player}: {order}")).collect();
        match (number, events.len()) {
            (0, _) => format!("`{pattern}` has not happened {period}"),
            (_, 1..=3) => format!("`{pattern}` has happened {times} {period} ({})", events.join("; ")),
            _ => format!("`{pattern}` has happened {times} {period}"),
        }
    }

    pub fn item_words(&self, item: ItemId) -> String {
        self.reader.name(item.into(), Sort::Any)
    }
}
