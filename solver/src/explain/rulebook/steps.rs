//! One step of an effect as an instruction.

use cardlaw_lang::english::{Claim, Standing, capitalised, sentence};
use cardlaw_lang::ids::*;
use cardlaw_lang::program::*;
use cardlaw_lang::source::Span;
use cardlaw_lang::value::{Arithmetic, DECIMAL_SCALE, Value};

use super::descriptions::Description;
use super::document::Line;
use super::effects::Writer;
use super::events::Event;
use super::outline::{Node, flatten, outline};
use super::scope::{Holding, Scope, YOU, belonging};
use super::simplify::is_true;
use super::values::joined;
use crate::watch::phrasing::be;

/// An operation of more steps than this is defined once, and not told wherever it is run.
const MOST_INLINED: usize = 4;
const DEEPEST: usize = 3;

impl Scope<'_> {
    /// Whoever does a step that names nobody is the reader.
    fn doer(&self, player: &Expr) -> String {
        if player.as_register() == Some(Register::ACTOR) { YOU.to_owned() } else { self.say(player) }
    }

    /// An operation that an effect runs, or that a shortcut stands for.
    pub fn performed(&self, operation: OperationId, arguments: &[Expr], drawn: &str) -> Event {
        let arguments: Vec<Expr> = arguments.iter().map(|own| self.simplify(own)).collect();
        let is_named = arguments[0].as_register() != Some(Register::ACTOR);
        let scope = if is_named { self.about(&arguments[0]) } else { self.clone() };
        let say = |own: &Expr| (own.as_constant() != Some(Value::EMPTY)).then(|| scope.amount(own));
        let mut said: Vec<Option<String>> = arguments.iter().map(say).collect();
        said[0] = Some(self.doer(&arguments[0]));
        if operation == OperationId::MOVE {
            let (card, source) = (&arguments[parameter::CARD], &arguments[parameter::SOURCE]);
            let top_of = card.as_unary(Unary::Top).and_then(|cards| cards.as_unary(Unary::Contents));
            if source.as_location() == Some(card) || top_of == Some(source) {
                said[parameter::SOURCE] = None;
            }
            if !self.book.goes_by(&arguments[parameter::REASON]) {
                said[parameter::REASON] = None;
            }
            if let Some(depth) = arguments.get(parameter::DEPTH) {
                let zone = said[parameter::DESTINATION].take().unwrap_or_default();
                said[parameter::DESTINATION] = Some(format!("{} {zone}", self.depth(depth)));
            }
        }
        self.event(operation, &said, drawn)
    }

    fn depth(&self, depth: &Expr) -> String {
        match (depth.as_constant().and_then(Value::number), depth.ty) {
            (Some(0), _) => "the top of".to_owned(),
            (Some(DECIMAL_SCALE), Type::DECIMAL) => "the bottom of".to_owned(),
            (_, Type::DECIMAL) => format!("a point {} of the way down", self.say(depth)),
            _ => format!("a point under as many cards as {} in", self.say(depth)),
        }
    }

    /// The steps of an operation that is too slight to need a name.
    fn inlined(&self, call: &Call) -> Option<Vec<Line>> {
        let (book, Act::Body(body)) = (self.book, &self.book.code().acts[call.operation]) else { return None };
        let is_plain =
            matches!(call.repetition, Repetition::Once) && call.result.is_none() && call.arguments.len() == 1;
        let is_noticed =
            book.moves.contains(&call.operation) || book.rules.iter().any(|(rule, _)| rule.operation == call.operation);
        if !is_plain || is_noticed || self.depth >= DEEPEST {
            return None;
        }
        let nodes = outline(&book.simplifier, &book.code().bodies[*body]);
        let nodes = flatten(&nodes);
        if nodes.len() > MOST_INLINED || nodes.iter().any(|node| matches!(node, Node::Step(Step::Return(_)))) {
            return None;
        }
        let (mut inner, player) = (self.without_locals(), self.say(&call.arguments[0]));
        inner.name_register(Register(0), &player);
        inner.name_register(Register::ACTOR, player);
        inner.depth += 1;
        inner.phases.clone_from(&self.phases);
        Some(inner.effect(*body))
    }
}

impl Writer<'_> {
    pub fn step(&mut self, step: &Step) -> Vec<Line> {
        match step {
            Step::Perform(call) if let Some(lines) = self.scope.inlined(call) => lines,
            Step::AddRule(id) => Vec::from_iter(self.addition(*id)),
            _ => {
                let leads_to =
                    if let Step::RequestTransition(to) = step { to.as_constant().and_then(Value::state) } else { None };
                Vec::from_iter(self.instruction(step).map(|words| Line { leads_to, ..Line::new(sentence(&words)) }))
            }
        }
    }

    fn instruction(&mut self, step: &Step) -> Option<String> {
        let scope = &self.scope;
        let (book, say) = (scope.book, |value: &Expr| scope.say(value));
        Some(match step {
            // Its `because` is left out, since that need hold only when the value changes.
            Step::Assign(assignment) => self.assignment(assignment)?,
            Step::Perform(call) => self.call(call),
            Step::Deal(deal) => {
                let cards = self.counted(&Description::new("card"), &deal.count);
                let first =
                    deal.first.as_ref().map(|first| format!(", starting with {}", say(first))).unwrap_or_default();
                format!("deal {cards} from {} to each player's {}{first}", say(&deal.from), book.zone(deal.hand))
            }
            Step::Roll { low, high, into, .. } => {
                let words = format!("pick a number from {} to {} at random", say(low), say(high));
                words + &self.introduce(*into, low.ty, false)
            }
            // What everyone is told is a comment on the game, and no part of playing it.
            Step::Tell { players, .. } if matches!(players.kind, ExprKind::Global(_)) => return None,
            Step::Tell { players, text } => format!("tell {}: {}", say(players), scope.quote(text)),
            Step::Require { condition, because } if !is_true(&scope.simplify(condition)) => {
                format!("make sure that {}{}", scope.claim(condition), scope.reason(because.as_ref()))
            }
            Step::Renew(card) => format!("{} now counts as the newest card in play", say(card)),
            Step::CopyEntry { entry, into } => {
                format!("make a copy of {}", say(entry)) + &self.introduce(*into, Type::ENTRY, false)
            }
            Step::ListTargets { entry, into, .. } => {
                format!("find what else {} could target", say(entry)) + &self.introduce(*into, Type::ITEMS, false)
            }
            Step::Retarget { entry, targets, .. } => format!("make {} target {}", say(entry), say(targets)),
            Step::Pick(pick) => self.pick(pick),
            Step::Find(selection) => {
                let (thing, ty) = (Self::candidates(scope, selection), Self::bound_type(selection));
                let found = if ty.list {
                    format!("all the {}", thing.words(true))
                } else {
                    format!("the first {}", thing.words(false))
                };
                format!("find {found}") + &self.introduce(selection.into, ty, false)
            }
            Step::Offer(offer) => {
                let question = offer.manner.prompt.as_ref().map_or("yes or no".to_owned(), |own| scope.quote(own));
                Event::new(say(&offer.player), "decide", format!("on {question}")).instruction()
            }
            Step::Show { player, cards, to_all: true } => {
                Event::new(say(player), "show", format!("everyone {}", scope.about(player).say(cards))).instruction()
            }
            Step::Show { player, cards, .. } => {
                Event::new(say(player), "look", format!("at {}", say(cards))).instruction()
            }
            Step::PointOut(hint) => {
                let is_public = matches!(hint.audience.kind, ExprKind::Global(_));
                let audience = if is_public { "everyone".to_owned() } else { say(&hint.audience) };
                let rest = format!("out to {audience}, without showing them, {}", say(&hint.cards));
                Event::new(say(&hint.player), "point", rest).instruction()
            }
            Step::RemoveRule(name) => format!("the rule “{}” no longer applies", book.schema().rule_names.name(*name)),
            Step::RemoveStep(step) => format!("the rules at step {} no longer apply", say(step)),
            Step::RemoveThisRule => "this rule no longer applies".to_owned(),
            Step::Halt => "skip the rules with a step number that have yet to run".to_owned(),
            Step::Fail(text) => format!("the game cannot go on: {}", scope.quote(text)),
            Step::RequestTransition(state) if state.as_constant() == Some(StateId::END.into()) => {
                "the game ends".to_owned()
            }
            Step::RequestTransition(state) => format!("go on to {} once these steps are done", say(state)),
            Step::Return(None) => "stop here, and skip the rest of these steps".to_owned(),
            Step::Return(Some(value)) => format!("stop here: the result is {}", say(value)),
            _ => return None,
        })
    }

    fn counted(&self, thing: &Description, count: &Expr) -> String {
        thing.counted(&self.scope.amount(count), self.scope.simplify(count).as_constant().is_some())
    }

    fn bound_type(selection: &Selection) -> Type {
        Type { sort: selection.among.ty.sort, list: matches!(selection.into, Variable::List(_)) }
    }

    fn candidates(scope: &Scope, selection: &Selection) -> Description {
        let test = selection.condition.as_ref().map(|test| scope.simplify(test));
        let test = test.as_ref().filter(|test| !is_true(test)).map(|test| (selection.element, test));
        scope.elements(scope.phraser(), &scope.simplify(&selection.among), test)
    }

    fn pick(&mut self, pick: &Pick) -> String {
        let (scope, thing) = (&self.scope, Self::candidates(&self.scope.about(&pick.player), &pick.selection));
        let (count, all) =
            (scope.simplify(&pick.count), scope.simplify(&pick.selection.among).unary(Unary::Count, Type::NUMBER));
        let is_unfiltered = pick.selection.condition.is_none();
        let left =
            count.as_binary(Binary::Arithmetic(Arithmetic::Subtract)).filter(|sides| sides[0] == all && is_unfiltered);
        let fewest = pick.set.as_ref().map(|set| scope.simplify(&set.fewest));
        let fewest =
            fewest.filter(|own| pick.up_to && own.as_constant() != Some(Value::ZERO)).map(|own| scope.say(&own));
        let is_open =
            pick.up_to && (count == all || count.as_constant() == Some(Value::from_count(cardlaw_lang::limits::ITEMS)));
        let amount = match fewest {
            Some(fewest) if is_open => format!("{fewest} or more {}", thing.words(true)),
            Some(fewest) => format!("from {fewest} to {} {}", scope.say(&pick.count), thing.words(true)),
            None if is_open => format!("any number of {}", thing.words(true)),
            None if pick.up_to && pick.count.as_constant() == Some(Value::from_count(1)) => {
                format!("{}, or none", thing.one())
            }
            None if pick.up_to => format!("up to {}", self.counted(&thing, &pick.count)),
            None if let Some([_, left]) = left => {
                format!("all but {} of the {}", scope.amount(left), thing.words(true))
            }
            None if count == all && is_unfiltered => format!("all the {}, in any order", thing.words(true)),
            None => self.counted(&thing, &pick.count),
        };
        let manners = [
            (pick.manner.in_secret, ", in secret"),
            (pick.at_random, ", at random"),
            (pick.by_place, ", pointing at any that is hidden"),
            (pick.is_target, ", as a target"),
        ];
        let manner: String = manners.iter().filter(|(is_so, _)| *is_so).map(|(_, words)| *words).collect();
        let words = Event::new(scope.say(&pick.player), "choose", amount + &manner).instruction();
        let called = self.introduce(pick.selection.into, Self::bound_type(&pick.selection), true);
        let test = pick.set.as_ref().map(|set| self.scope.simplify(&set.condition)).filter(|test| !is_true(test));
        words + &called + &test.map(|test| format!(", so that {}", self.scope.claim(&test))).unwrap_or_default()
    }

    fn call(&mut self, call: &Call) -> String {
        let (scope, schema) = (&self.scope, self.scope.book.schema());
        let run = |drawn: &str| scope.performed(call.operation, &call.arguments, drawn).instruction();
        let mut words = match &call.repetition {
            Repetition::Times(times) => {
                let cards = self.counted(&Description::new("card"), times);
                // An operation that draws no card has no use for these words.
                Some(run(&cards)).filter(|words| *words != run("")).unwrap_or_else(|| self.repeats(times, &run("")))
            }
            Repetition::Create(made, times) => {
                let card = match made {
                    Made::Named(place) => scope.card_name(schema.creatable[*place]),
                    Made::Like(card) => format!("{}, as it is printed,", scope.say(card)),
                    Made::Copy(card) => scope.say(card),
                };
                let copies = self.counted(&Description::new("new copy"), times);
                format!("put {copies} of {card} in {}", scope.say(&call.arguments[parameter::DESTINATION]))
            }
            Repetition::Batch(at)
                if call.operation != OperationId::MOVE && !call.arguments[*at].ty.element().is_item() =>
            {
                run("a card") + ", one after another"
            }
            _ => run("a card"),
        };
        if let (OperationId::SHUFFLE, [_, _, from, to, _]) = (call.operation, &call.arguments[..]) {
            words += &format!(", but only from depth {} to depth {}", scope.say(from), scope.say(to));
        }
        if call.face_down {
            words += ", face down";
        }
        let Some(result) = call.result else { return words };
        let returns =
            matches!(scope.book.code().acts[call.operation], Act::Body(body) if scope.book.code().bodies[body].returns);
        let ty = Type { sort: Sort::Item(None), list: matches!(result, Variable::List(_)) };
        if returns {
            self.scope.name(result, "the result");
            return words;
        }
        words + &self.introduce(result, ty, false)
    }

    fn assignment(&self, assignment: &Assignment) -> Option<String> {
        let (scope, book) = (&self.scope, self.scope.book);
        let value = scope.simplify(&assignment.value);
        let (said, at) = (scope.say(&value), |kind: ExprKind| Expr { kind, ty: value.ty, span: Span::default() });
        let place = match &assignment.target {
            Target::ActivePlayer => return Some(format!("the turn passes to {said}")),
            Target::ActivePlayerOutOfTurn => {
                return Some(format!("the turn passes to {said}, and afterwards goes on from where it was"));
            }
            Target::DecidingPlayer => {
                return Some(format!("the next move falls to {said}, though the turn does not pass"));
            }
            Target::Variable(_) if assignment.change.is_some() && value.as_constant() == Some(Value::ZERO) => {
                return None;
            }
            Target::Variable(variable) => at(ExprKind::Variable(*variable)),
            Target::Property(id, holder) | Target::Aspect(Aspect::Property(id), holder) => {
                let property = &book.schema().properties[*id];
                let is_unnoticed = property.is_silent && !book.usage.read[id.index()];
                let changes_nothing = assignment.change.is_some() && book.simplifier.keeps_default(*id, assignment);
                if is_unnoticed || changes_nothing || !book.simplifier.varies(*id) {
                    return None;
                }
                let place = at(ExprKind::Stored(*id, Box::new(holder.clone())));
                if property.ty == Type::BOOLEAN {
                    return Some(self.truth(*id, &place, holder, &value));
                }
                place
            }
            Target::Aspect(aspect, card) => return self.aspect(*aspect, card, assignment),
        };
        let name = scope.say(&place);
        let is = be(&name, &place, book.schema());
        let is_nothing = value.as_constant() == Some(Value::EMPTY) || value.kind == ExprKind::List(Vec::new());
        Some(match (assignment.change, self.is_lasting && !value.ty.list) {
            (Some(Arithmetic::Add), true) => format!("{name} {is} raised by {said}"),
            (Some(_), true) => format!("{name} {is} lowered by {said}"),
            (None, true) => format!("{name} {is} {said}"),
            (Some(Arithmetic::Add), _) if said.split(' ').count() > 6 => format!("add this to {name}: {said}"),
            (Some(Arithmetic::Add), _) => format!("add {said} to {name}"),
            (Some(_), _) if value.ty.list => format!("remove {said} from {name}"),
            (Some(_), _) => format!("subtract {said} from {name}"),
            (None, _) if is_nothing => format!("clear {name}"),
            (None, _) => format!("set {name} to {said}"),
        })
    }

    fn truth(&self, id: PropertyId, place: &Expr, holder: &Expr, value: &Expr) -> String {
        let (scope, schema) = (&self.scope, self.scope.book.schema());
        let (property, name) = (&schema.properties[id], scope.say(holder));
        let claim = Claim::of(&scope.book.term(id), property.holder == Holder::State);
        let about = |standing: Standing| claim.about((property.holder != Holder::State).then_some(&name), standing);
        match (id, value.as_constant().map(|value| value == Value::TRUE)) {
            (PropertyId::HAS_WON, Some(true)) => Event::new(&name, "win", "the game").present(),
            (PropertyId::HAS_LOST, Some(true)) => Event::new(&name, "lose", "the game").present(),
            (PropertyId::REVERSED, _) if value.as_unary(Unary::Not) == Some(place) => {
                "play changes direction".to_owned()
            }
            (_, Some(is_down)) if Some(id) == schema.face_down => {
                format!("turn {name} face {}", if is_down { "down" } else { "up" })
            }
            (_, Some(holds)) if self.is_lasting => about(holds.into()),
            (_, Some(holds)) => about(if holds { Standing::Begins } else { Standing::Ends }),
            _ => format!("from now on {} if {}, and otherwise not", about(Standing::Holds), scope.claim(value)),
        }
    }

    fn aspect(&self, aspect: Aspect, card: &Expr, Assignment { change, value, .. }: &Assignment) -> Option<String> {
        let (card, said) = (self.scope.say(card), self.scope.say(value));
        Some(match (aspect, change, &value.kind) {
            (Aspect::Types, Some(Arithmetic::Add), _) => format!("{card} also counts as {said}"),
            (Aspect::Types, Some(_), _) => format!("{card} does not count as {said}"),
            (Aspect::Types, None, _) => format!("{card} counts only as {said}"),
            (Aspect::Controller, ..) => format!("{card} is controlled by {said}"),
            (Aspect::Face, ..) => format!("{card} is a copy of {said}"),
            (Aspect::Rules, ..) => format!("{card} has none of its own rules"),
            (Aspect::Wording, _, ExprKind::List(pair)) => {
                let [old, new] = [0, 1].map(|at| self.scope.say(&pair[at]));
                format!("{} reads {new} in place of {old}", belonging(&card, "text"))
            }
            (Aspect::Property(_) | Aspect::Wording, ..) => return None,
            (Aspect::Gifts, ..) => {
                let scope = self.scope.without_locals();
                let given = value.parts().into_iter().find_map(|part| part.as_constant()?.number());
                let lines = given.map(|text| scope.card_rules(CardId::at(text as usize))).unwrap_or_default();
                format!("{card} also has this text: “{}”", Line::run_together(&lines))
            }
        })
    }

    fn addition(&self, id: AdditionId) -> Option<Line> {
        let (scope, book) = (&self.scope, self.scope.book);
        let (addition, mut inner) = (&book.code().additions[id], scope.without_locals());
        for &(kept, variable) in &addition.keeps {
            inner.name(
                variable,
                scope.say(&Expr { kind: ExprKind::Variable(kept), ty: Type::ANY, span: Span::default() }),
            );
        }
        let phases = addition.until.iter().map(|&state| format!("{} next begins", book.phase(state)));
        let turn = addition.until_turn.iter().map(|player| Event::new(scope.say(player), "start", "a turn").present());
        let mut terms = Vec::from_iter(addition.once.then(|| "once only".to_owned()));
        terms.extend(
            Some(joined(phases.chain(turn).collect(), "or"))
                .filter(|own| !own.is_empty())
                .map(|own| format!("until {own}")),
        );
        terms.extend(addition.as_long_as.iter().map(|test| format!("for as long as {}", inner.claim(test))));
        let opening = if terms.is_empty() { "from now on".to_owned() } else { terms.join(", and ") };
        let name = addition.name.map(|name| format!(" (the rule “{}”)", book.schema().rule_names.name(name)));
        let rules = book.rules_of(Holding::Addition(id));
        let lines = rules.filter_map(|(rule, about)| inner.rule(rule, about, "a player")).collect();
        Line::opening(&(capitalised(&opening) + &name.unwrap_or_default()), lines)
    }
}
